"""Past a limit a spec is refused by name; large problems below the limits compile."""

import pytest

from pdec.compiler import compile_spec
from pdec.errors import InputError

HEAD = "space x in [0, 1]\nfield u\nu = 0 on boundary\n"
CUBE = "space x[1..100] in [0, 1]\nfield u\nu = 0 on boundary\n"


def lines(template, count, separator="\n"):
    return separator.join(template.format(i=i, j=i + 1) for i in range(count))


def source(expression, before=""):
    return f"{HEAD}{before}\nu'' = {expression}"


def chain(step, count, first="let a0 = u + x"):
    return source(f"a{count}", f"{first}\n{lines(step, count)}")


def nested(function, count, inner):
    return f"{function}(" * count + inner + ")" * count


TOO_MUCH = {
    "file": (HEAD + "#" * 2**18, "limit"),
    "brackets": (source(nested("", 41, "x")), "at most 40 deep"),
    "signs": (source("-" * 100_000 + "x"), "nested too deeply|limit"),
    "tower": (source("x^" * 50_000 + "x"), "nested too deeply|limit"),
    "long sum": (source(lines("sin({j}*x)", 15_000, "+")), "limit"),
    "many lines": (source("1", lines("u={i} at x=.5", 14_000)), "limit"),
    "many fields": (source("1", "field " + lines("v{i}", 30_000, ",")), "limit"),
    "order by name": (source("u_" + "x" * 33), "order"),
    "order by long name": (source("u_" + "x" * 100_000), "order|limit"),
    "order by primes": (source("u" + "'" * 100_000), "order|limit"),
    "order of a formula": (source("sin(x)" + "'" * 5000), "order"),
    "order by lap": (source(nested("lap", 17, "u")), "order"),
    "dimension": ("space x[1..101] in [0, 1]\nfield u\nu = 1", "100 coordinates"),
    "power": (source("9^9^9"), "finite"),
    "power of constants": (source("a^a^a", "const a = 9"), "finite"),
    "squared constants": (chain("const a{j} = a{i}*a{i}", 60, "const a0 = 9"), "finite"),
    "squared numbers": (chain("let a{j} = a{i}*a{i}", 60, "let a0 = 9"), "finite"),
    "doubling lets": (chain("let a{j} = sin(a{i}) + cos(a{i})", 60), "limit"),
    "doubling products": (chain("let a{j} = (a{i} + 1)*(a{i} + 2)", 60), "limit"),
    "doubling vectors": (chain("let a{j} = (a{i}, a{i})", 60), "limit"),
    "doubling roots": (chain("let a{j} = sqrt(a{i} + 1)/exp(a{i})", 60), "limit"),
    "doubling branches": (chain("let a{j} = a{i} + 1 if x < 1/{j} else a{i}^2", 60), "limit"),
    "doubling derivatives": (chain("let a{j} = diff(a{i}*a{i}, x)", 60), "limit"),
    "doubling functions": (
        source("f60(u)", "let f0(s) = s\n" + lines("let f{j}(s) = f{i}(s) + f{i}(s + 1)", 60)),
        "limit",
    ),
    "doubling conditions": (
        source("(1 if a60 else 0)", "let a0 = x < 1\n" + lines("let a{j} = a{i} and a{i}", 60)),
        "limit|condition",
    ),
    "doubling regions": (
        "space x, y in r60\nfield u\nu = 1\nregion r0 = disc((0, 0), 1)\n"
        + lines("region r{j} = r{i} + r{i}", 60),
        "limit|at most",
    ),
    "long chain": (chain("let a{j} = sin(a{i})", 3000), "nested too deeply|limit"),
    "diff of a product": (source("diff(prod(sin(i*x) + u, i = 1..30), x, 20)"), "limit"),
    "diff of a long product": (source("diff(prod(x + i*u, i = 1..1000), x, 2)"), "limit"),
    "diff of a nest": (source(f"diff({nested('tan', 30, 'u')}, x, 32)"), "limit"),
    "diff of a quotient": (source("diff(exp(u)/(1 + u^2), x, 32)"), "limit"),
    "sum": (source("sum(x^i, i = 1..1e9)"), "at most 1,000 terms"),
    "sums": (source("sum(sum(sin(i*x + j), i = 1..1000), j = 1..1000)"), "limit"),
    "products": (source("prod(prod(i + j, i = 1..1000), j = 1..1000)"), "finite|limit"),
    "deltas": (source("sum(delta(x - i/1001), i = 1..1000)"), "at most 200"),
    "order of a function": (source("f" + "'" * 5000 + "(x)", "let f(s) = exp(-s^2)"), "order"),
    "gradients": (CUBE + f"{nested('grad', 9, 'u')} = 0", "limit"),
    "laplacians": (CUBE + f"{nested('lap', 9, 'u')} = 0", "limit"),
    "matrix product": (CUBE + "let H = grad(grad(u))\ntr(dot(H, dot(H, H))) = 0", "limit"),
}

SPECIES = "\n".join(
    [
        "space x in [0, 1]\ntime t in [0, 1]\nfield " + lines("c{i}", 50, ", "),
        *(
            f"const k{i} = {i + 1}\nlet r{i} = k{i}*c{i}*c{(i + 7) % 50}/(1 + c{(i + 3) % 50})\n"
            f"c{i}_t = c{i}_xx/100 - r{i} - r{(i - 7) % 50} + 2*r{(i - 1) % 50}\n"
            f"c{i} = 1 + cos(pi*x)/{i + 2} at t = 0\ndn(c{i}) = 0 on boundary"
            for i in range(50)
        ),
    ]
)
NAVIER_STOKES = """
space x, y, z in box([0, 4], [0, 1], [0, 1]) - ball((1, 0.5, 0.5), 0.2)
time t in [0, 1]
field u, v, w, p
const nu = 0.01
let U = (u, v, w)
let stress = 2*nu*sym(grad(U)) - p*Id
U_t + dot(U, grad(U)) = div(stress)
div(U) = 0
U = 0 at t = 0
U = (t*y*(1 - y)*z*(1 - z), 0, 0) on x = 0
dot(normal, stress) = 0 on x = 4
U = 0 on rest
"""
LARGE = {
    "50 species": (SPECIES, 50),
    "3-D Navier-Stokes": (NAVIER_STOKES, 4),
    "100 dimensions": (CUBE + "lap(u) = sum(sin(x[i]), i = 1..100)", 1),
    "1,000 terms": (source("sum(x^i/i, i = 1..1000)"), 1),
    "40 brackets": (source(nested("sin", 40, "x")), 1),
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_a_spec_past_a_limit_is_refused(name):
    text, words = TOO_MUCH[name]
    with pytest.raises(InputError, match=words):
        compile_spec("large.pde", text=text)


@pytest.mark.parametrize("name", LARGE)
def test_a_large_problem_compiles(name):
    text, count = LARGE[name]
    terms = compile_spec("large.pde", text=text).problem.layout.terms
    assert sum(term.form.size for term in terms if term.kind == "equation") == count
