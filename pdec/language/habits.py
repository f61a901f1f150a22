"""Habits from textbooks and other languages, looked for only in a statement that did not parse."""

from __future__ import annotations

import re

FORMS = {
    "space": "space x in [0, 1], y in [0, 2]",
    "time": "time t in [0, 1]",
    "param": "param nu in [0.01, 0.1]; for one value, use const",
    "periodic": "periodic x",
    "axisymmetric": "axisymmetric r",
    "field": "field u, v",
    "complex": "complex field h",
    "const": "const a = 1, b = 2",
    "let": "let g = x^2, or let f(s) = s^2",
    "region": "region hole = disc((0, 0), 1)",
    "unknown": "unknown a = 1 in [0, 5]",
    "guess": "guess u = sin(x)",
    "exact": "exact u = sin(x)",
    "report": "report Q = integral(u)",
    "data": 'data "obs.csv"',
    "reference": 'reference "u.csv"',
}

# A pattern, the cause and the fix. The first whose match touches the fault is the one shown.
_HABITS = (
    (r"\A(data|reference)\s+(?!\"[^\"]*\").*", "a file's name needs double quotes round it",
     r'write it like \1 "values.csv"'),
    (r"\A(import|from)\s+\w+.*", "a spec is not Python", "remove it: sin, exp and pi are built in"),
    (r"\A(def|function)\s+\w+.*", "a function is defined with 'let'", "write let f(s) = s^2"),
    (r"\A(var|variable|solve)\s+\w+", r"no statement starts with '\1'",
     "declare an unknown function like field u"),
    (r"\A(\w+)\s+in\s*\[", "a coordinate needs 'space' or 'time' before it",
     r"write space \1 in [0, 1], or time \1 in [0, 1]"),
    (r"\A(\w+) (\w+)\s*:(?!=)", "a label is one word", r"write \1_\2:"),
    (r"\A([-+*/])[^=]*\Z", r"a line that starts with '\1' does not go on from the one above",
     r"move the '\1' to the end of that line"),
    (r"=\s*-?(\d+),(\d+)", "a decimal takes a point, not a comma", r"write \1.\2"),
    (r"\d*\.\d+\.\d+", "a number has one decimal point at most", "check the number"),
    (r"\b(\d+) (\d{3})\b", "a number has no spaces in it", r"write \1\2"),
    (r"\d[eE]\b(?!\s*\^)", "this number's exponent is missing", "write it like 1e-3"),
    (r"\b(\d+)i\b", "an operator is missing before 'i'",
     r"for an imaginary number write \1j, and to multiply \1*i"),
    (r":=", "':=' cannot be used here", "write ="),
    (r"\b(np|numpy|math|torch|sp|sympy)\.(\w+)", r"'\1.' is not needed", r"write \2"),
    (r"\.([*/^])", r"'.\1' cannot be used here", r"write \1, which works point by point"),
    (r"//|/\*", "a comment starts with '#'", "write # before a comment, or one / to divide"),
    (r"&&", "'&&' cannot be used here", "write 'and'"),
    (r"\|\|\s*\w+\s*[<=>]", "'||' cannot be used here", "write 'or'"),
    (r"[!~]=", "there is no 'not equal'", "name the part with < or >, or write 'on rest'"),
    (r"=([<>])", r"'=\1' cannot be used here", r"write \1="),
    (r"\?[^?]*:|\bif\s*\([^()]*,", "this is not how a choice is written",
     "write (A if CONDITION else B)"),
    (r"\\([a-zA-Z]+)", "a spec is not LaTeX", r"write \1 without the backslash, and a/b to divide"),
    (r"(\w+)_\{(\w+)\}", "a derivative takes no braces", r"write \1_\2"),
    (r"(\w+)\"", "a second derivative takes two primes, not a double quote", r"write \1''"),
    (r"\w\s*\|\s*_?\{?(\w+\s*=\s*[\w.]+)", "a place follows the equation", r"end it with: at \1"),
    (r"=\s*\w+\s*:\s*\w+\s*\)", "a range takes two dots", "write it like i = 1..3"),
    (r"\bon (the|all|every) \w+", "this is not a place", "write 'on boundary'"),
    (r"\b(on|at)\s.*\b(\w+)\s+in\s*\[([^][,]+),\s*([^][,]+)\]", "a place takes no interval",
     r"write \3 <= \2 <= \4"),
    (r"\b(on|at)\s.*\s(on|at|in)\s", "a statement has one place",
     "join the conditions with 'and', as in at x = 0 and t = 0"),
    (r"\b(on|at)\s[^(),]*,", "a comma cannot join places",
     "write x = 0 or x = 1 for both, and x = 0 and y = 0 for where they meet"),
    (r"\A(?!const|let)[^=]*=[^=]*(?:,|\bif)\s*(\w+\s*=\s*[\w.]+)\Z",
     "a place starts with 'on' or 'at'", r"end it with: at \1"),
    (r"\bin\s*\[[^][,]*\]", "an interval is two numbers with a comma between them",
     "write it like [0, 1]"),
    (r"(?<![\w)\]])\[[^][,]*\]", "square brackets hold an interval or an index",
     "group with round brackets"),
    (r"\A(?!space|time|param)[^=<>]*[<>]=?", "an inequality cannot be solved for",
     "write an equation, LEFT = RIGHT"),
)  # fmt: skip
_DEFINITIONS = re.compile(r"(const|let)\b[^=]*=.*[^,\s] \Z")
_UNIT = re.compile(r"(?<=[\d.] )[^\W\d][\w/*^-]*\s*(,|\Z)")


def habit(line: str, at: int) -> tuple[str, str] | None:
    """The cause and the fix, if the fault at offset `at` of the statement is a known habit."""
    if _DEFINITIONS.match(line, 0, at):
        if named := re.compile(r"([^\W\d]\w*)\s*=").match(line, at):
            return f"a comma is missing before '{named[1]}'", "put a comma between definitions"
        if line.startswith("const") and (unit := _UNIT.match(line, at)):
            hint = "put a unit in a comment, after #; to multiply, write *"
            return f"an operator is missing before '{unit[0].strip(', ')}'", hint
    # The patterns backtrack, so a long statement is searched only near the fault.
    start = max(0, at - 100)
    for pattern, message, hint in _HABITS:
        for found in re.compile(pattern).finditer(line, start, at + 100):
            if found.start() <= at <= found.end():
                return found.expand(message), found.expand(hint)
    return None


def form_hint(line: str) -> str:
    """How a statement of this kind is written."""
    keyword = re.split(r"\W", line, maxsplit=1)[0]
    if keyword in FORMS:
        return f"write it like {FORMS[keyword]}"
    return "an equation is LEFT = RIGHT, then perhaps a place, as in u = 0 on x = 0"
