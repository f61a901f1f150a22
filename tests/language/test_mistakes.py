"""What students type, and the cause and the fix that they are shown."""

from pathlib import Path

import pytest

from pdec.language.diagnostics import SpecError
from pdec.symbolic.analysis import analyse

HEAT = """space x in [0, 1], y in [0, 1]
time t in [0, 1]
field u
const k = 2
u_t = k*lap(u)
u = 0 at t = 0
u = 0 on rest
"""

# The line => the cause => the fix
MISTAKES = r"""
u = 0,5 on x = 0 => a decimal takes a point => write 0.5
const a = 0,5 => a decimal takes a point => write 0.5
const a = 5 m/s => missing before 'm/s' => put a unit in a comment
const a = 1 000 => no spaces => write 1000
const a = 1.2.3 => one decimal point => check the number
const a = 1e => exponent is missing => 1e-3
const a => expected '=' => const a = 1
const a := 2 => ':=' cannot be used => write =
const 2a = 1 => expected a name => const a = 1
const a = 1 b = 2 => a comma is missing before 'b' => put a comma
const a = (1, 2) => this is a vector of 2 => name a vector with 'let'
a = 2 => 'a' is not declared => const a = 1
f(x) = x^2 => 'f' is not declared => let f(s) =
def f(x): return x => defined with 'let' => let f(s) =
import numpy as np => not Python => built in
u = np.sin(x) on x = 0 => 'np.' is not needed => write sin
u = Sin(x) on x = 0 => 'Sin' is not declared => did you mean 'sin'
u = sin[x] on x = 0 => needs arguments => sin(...)
u = sinx on x = 0 => 'sinx' is not declared => sin(x)
u = xy on x = 0 => 'xy' is not declared => write x*y
u = kx on x = 0 => 'kx' is not declared => write k*x
u = 2pi on x = 0 => missing before 'pi' => write 2*pi
u = PI on x = 0 => 'PI' is not declared => did you mean 'pi'
u = 2i on x = 0 => missing before 'i' => write 2j
u = (x+1)(x-1) on x = 0 => is not a function => (x+1)*(...)
u = (x+1)x on x = 0 => missing before 'x' => (...)*x
u = [x+1]*2 on x = 0 => square brackets => round brackets
u = x.^2 on x = 0 => '.^' cannot be used => write ^
u = \sin(x) on x = 0 => not LaTeX => without the backslash
u = √x on x = 0 => '√' cannot be used => sqrt(...)
u = log10(x) on x = 0 => 'log10' is not declared => log(x)/log(10)
u = pow(x, 2) on x = 0 => 'pow' is not declared => x^2
u = cot(x) on x = 0 => 'cot' is not declared => 1/tan(x)
u = heaviside(x) on x = 0 => 'heaviside' is not declared => (1 if x > 0 else 0)
u = y/(k - 2) on x = 0 => not a finite real number with k = 2 => a division by zero
u = sqrt(1 - k) on x = 0 => not a finite real number with k = 2 => a root of a negative
u = 0 on x = 0; => ';' cannot be used => one statement a line
u = 0 // wall => a comment starts with '#' => write #
u = 0 on left => 'left' is not declared => 'on x = 0'
u = 0 on the boundary => not a place => 'on boundary'
u = 0 on Boundary => 'Boundary' is not declared => 'on boundary'
u = 0 at boundary => not a place => 'on boundary'
u = 0 on x = 0, x = 1 => a comma cannot join places => x = 0 or x = 1
u = 0 on x = 0 or 1 => expected a condition => x = 0 or x = 1
u = 0 on x = 0 && y < 1 => '&&' cannot be used => 'and'
u = 0 on x != 0 => no 'not equal' => 'on rest'
u = 0 on x = 0 and y =< 1 => '=<' cannot be used => write <=
u = 0 on x = 0 at t = 0 => one place => x = 0 and t = 0
u = 0 on x = 0 and y in [0, 0.5] => takes no interval => 0 <= y <= 0.5
u = 0 at (0, 0) => expected a condition => x = 0 and y = 0
u = 0, x = 0 => a place starts with => at x = 0
u = 0 if x = 0 => a place starts with => at x = 0
u(0) = 0 => takes the arguments (x, y, t) => 'at t = 0'
u|x=0 = 0 => a place follows the equation => at x=0
u_t - k*lap(u) => expected '=' => LEFT = RIGHT
u > 0 => an inequality => LEFT = RIGHT
+ u_x => does not go on from the one above => the end of that line
u_n = 0 on x = 0 => 'u_n' is not declared => dn(u)
u_{xx} = 0 on x = 0 => takes no braces => write u_xx
uxx = 0 on x = 0 => 'uxx' is not declared => write u_xx
u" = 0 on x = 0 => two primes => write u''
grad(u) = 1 on x = 0 => a vector of 2 and a scalar => take a component
grad(u)^2 = 1 on x = 0 => this is a vector of 2 => norm(...)
grad(u)*normal = 1 on x = 0 => one scalar side => dot(a, b)
diff(u) = 0 on x = 0 => needs a coordinate => diff(u^2, x)
u = (x < 1 ? 1 : 0) on y = 0 => how a choice is written => (A if CONDITION else B)
u = if(x < 1, 1, 0) on y = 0 => how a choice is written => (A if CONDITION else B)
u = sum(x^i, i, 1, 3) on y = 0 => a term and a range => i = 1..d
u = sum(x^i, i = 1:3) on y = 0 => two dots => i = 1..3
space z = [0, 1] => expected 'in' => space x in [0, 1]
space z in [0; 1] => two numbers with a comma => [0, 1]
space 0 < z < 1 => expected a name => space x in [0, 1]
z in [0, 1] => needs 'space' or 'time' => space z in [0, 1]
field v w => found 'w' => field u, v
var v => no statement starts with 'var' => field u
constant a = 1 => no statement starts with 'constant' => did you mean 'const'
param a = 1 => expected 'in' => for one value, use const
data obs.csv => double quotes => data "values.csv"
data 'obs.csv' => double quotes => data "values.csv"
region a = circle((0, 0), 1) => 'circle' is not a region => disc
region a = disc(0, 0, 1) => expected 2 arguments => disc((0, 0), 1)
region a = box(0, 1, 0, 1) => an interval for each axis => box([x0, x1], [y0, y1])
left wall: u = 0 on x = 0 => a label is one word => left_wall:
exact u(x, y, t) = 0 => expected '=' => exact u = sin(x)
periodic x in [0, 1] => found 'in' => write it like periodic x
"""


@pytest.mark.parametrize(
    ("line", "cause", "fix"), [row.split(" => ") for row in MISTAKES.strip().splitlines()]
)
def test_the_cause_and_the_fix_are_shown_on_the_line(line, cause, fix):
    with pytest.raises(SpecError) as raised:
        analyse(Path("a.pde"), text=HEAT + line)
    (found,) = raised.value.diagnostics
    assert found.line == 8
    assert cause in found.message
    assert fix in found.hint


def test_a_branch_may_guard_a_constants_arithmetic():
    problem = analyse(Path("a.pde"), text=HEAT + "u = (1/(k - 2) if k > 2 else 0) on x = 0")
    assert problem.layout.terms[-1].line == 8
