"""A mutation fuzzer for the compiler: any text must compile to Python or be refused, in time.

For a long run: `python tests/fuzz/fuzzer.py SECONDS [FIRST_SEED]`. A seed names one case, and each
new kind of fault is printed with its spec cut down to the lines that matter.
"""

import random
import re
import signal
import sys
import time
import traceback
import warnings
from collections import Counter
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from pdec.compiler import compile_spec
from pdec.language.diagnostics import SpecError

ROOT = Path(__file__).parents[2]
MANUAL = ROOT / "docs" / "language.md"
FILES = sorted([*ROOT.glob("specs/*.pde"), *ROOT.glob("tests/**/*.pde")])
SEEDS = [(path, path.read_text("utf-8")) for path in FILES] + [
    (ROOT / "specs" / "example.pde", text)
    for text in re.findall(r"```pde\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
]

TOKEN = re.compile(r'"[^"\n]*"|[0-9]+(?:\.[0-9]+)?(?:e-?[0-9]+)?|\w+|\.\.|\S')
NUMBERS = ["0", "1", "-1", "2", "0.5", "33", "1e-9", "1e9", "1e-320", "1e308", "1j", "pi", "(1/3)"]
SIGNS = [*"+-*/^&=<>,'()[]:\"\\\x00²\n", "..", "<=", " and ", " or ", " not ", " if ", " else "]
WORDS = ["normal", "tangent", "Id", "boundary", "rest", "in", "on", "at", "(0, 1)", "[0, 1]", '""']
FUNCTIONS = """sin tan asin exp log sqrt abs sign erf re im conj grad div curl lap dn norm tr sym
integral delta maximum inside table"""
WRAPPERS = [f"{name}({{0}})" for name in FUNCTIONS.split()] + [
    "({0})'", "({0})^{1}", "{1}/({0})", "({0} - {1})", "({0}*{1})", "({0}, {1})", "{0}[{1}]",
    "{0}({1})", "max({0}, {1})", "atan2({0}, {1})", "diff({0}, {1})", "dot({0}, {1})",
    "({0} if {1} < 0.5 else {1})", "sum({0}, i = 1..3)", "integral({0}, s = 0..{1})",
    "integral({0} on boundary)", "{0}*delta({1} - 0.5)",
]  # fmt: skip
SCALAR_WRAPPERS = [f"{name}({{0}})" for name in FUNCTIONS.split()[:12]] + [
    "({0})^{1}", "({0}/{1})", "({0} - {1})", "({0}*{1})", "min({0}, {1})", "integral({0})",
    "({0} if {1} < 0.5 else 1)",
]  # fmt: skip
STATEMENTS = [
    "report Z = {0}", "report Z = maximum({0})", "report Z = integral({0})", "guess {1} = {0}",
    "exact {1} = {0}", "{1} = {0} on boundary", "{1} = {0} at {2} = 0", "{1} = 0 on {0} < 0.5",
    "{1} = 0 in {0} > 0.5", "{1} = 0 at {0} = 0.5", "periodic {2}", "axisymmetric {2}",
    "param m in [1, 2]", "field Z({2})\nZ = {0}", "complex field Z\nZ = {0}",
]  # fmt: skip


class Hang(BaseException):
    """Not an `Exception`, so that no handler in the compiler or in SymPy can swallow it."""


def tokens(text):
    return list(TOKEN.finditer(re.sub("#.*", lambda comment: " " * len(comment[0]), text)))


def replaced(text, rng, pattern, new):
    """The text with `new(old)` for one of the tokens that match the pattern."""
    found = [token for token in tokens(text) if re.match(pattern, token[0])]
    if not found:
        return text
    token = rng.choice(found)
    return text[: token.start()] + new(token[0]) + text[token.end() :]


def operand(text, rng):
    declared = re.findall(r"(?m)(?:^(?:space|time|param|field|let|unknown) |, )([^\W\d]\w*)", text)
    return rng.choice(declared if declared and rng.random() < 0.75 else NUMBERS)


def formula(text, rng, depth=3):
    if rng.random() * 3 >= depth:
        return operand(text, rng)
    wrapper = rng.choice(WRAPPERS if rng.random() < 0.3 else SCALAR_WRAPPERS)
    return wrapper.format(formula(text, rng, depth - 1), formula(text, rng, depth - 2))


def add_formula(text, rng):
    """A term at the end of an equation's left side, or a statement of its own."""
    axes = re.findall(r"(\w+) in ", text) or ["x"]
    new = rng.choice(["{0}", "{0}", "diff({0}, {1})", "diff({0}, {1}, 2)", "lap({0})"])
    new = new.format(formula(text, rng), rng.choice(axes))
    sides = list(
        re.finditer(r"(?m)^(?!const|let|exact|guess|re|unknown|train|#)[^=\n]*(?==)", text)
    )
    if sides and rng.random() < 0.7:
        end = rng.choice(sides).end()
        return f"{text[:end]}{rng.choice('+*')} {new} {text[end:]}"
    statement = rng.choice(STATEMENTS)
    return f"{text}\n{statement.format(new, operand(text, rng), rng.choice(axes))}"


def change_number(text, rng):
    return replaced(text, rng, "[0-9]", lambda _: rng.choice([*NUMBERS, operand(text, rng)]))


def change_name(text, rng):
    return replaced(text, rng, r"[^\W\d]", lambda _: operand(text, rng))


def change_token(text, rng):
    other = rng.choice([*SIGNS, *WORDS, *(token[0] for token in tokens(text))])
    return replaced(text, rng, ".", lambda old: rng.choice(["", other, old + other, old * 2]))


def change_operator(text, rng):
    return replaced(text, rng, "[-+*/^]", lambda _: rng.choice("+-*/^"))


def wrap_operand(text, rng):
    """Keeps the syntax sound, so that the later stages get their share of cases."""
    lines = text.split("\n")
    formulas = [i for i, line in enumerate(lines) if "=" in line] or [0]
    i, wrapper = rng.choice(formulas), rng.choice(WRAPPERS)
    head, body = re.match(r"((?:let|const|exact|guess|report) [^=]*=|\w+:|)(.*)", lines[i]).groups()
    lines[i] = head + replaced(
        body, rng, r"(?!(on|at|in|if|else|or|and|boundary|rest)$)\w",
        lambda old: wrapper.format(old, operand(text, rng)),
    )  # fmt: skip
    return "\n".join(lines)


def change_line(text, rng):
    lines = text.split("\n")
    i, foreign = rng.randrange(len(lines)), rng.choice(rng.choice(SEEDS)[1].split("\n"))
    lines[i : i + 1] = rng.choice([[], [lines[i]] * 2, [foreign], [lines[i], foreign]])
    return "\n".join(lines)


def splice(text, rng):
    other = rng.choice(SEEDS)[1]
    return text[: rng.randrange(len(text) + 1)] + other[rng.randrange(len(other) + 1) :]


MUTATIONS = {
    add_formula: 12, wrap_operand: 6, change_number: 4, change_name: 2, change_operator: 2,
    change_token: 2, change_line: 3, splice: 1,
}  # fmt: skip


def case(seed):
    rng = random.Random(seed)
    path, text = rng.choice(SEEDS)
    for mutate in rng.choices([*MUTATIONS], [*MUTATIONS.values()], k=rng.choice([1, 1, 2, 2, 4])):
        text = mutate(text, rng)
    return path, text


@contextmanager
def time_limit(seconds):
    """Of processor time, so that a busy machine is no hang."""

    def interrupt(*_):
        raise Hang

    previous = signal.signal(signal.SIGPROF, interrupt)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)


def outcome(path, text, seconds):
    """Compiled, refused, or a fault's type and the last functions that it came through."""
    try:
        with time_limit(seconds), warnings.catch_warnings():
            warnings.simplefilter("error", RuntimeWarning)
            compile(compile_spec(path, text=text).code.encode(), "module", "exec")
    except SpecError:
        return "refused"
    except (Exception, Hang) as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if "pdec" in f.filename]
        trail = (f"{Path(f.filename).stem}.{f.name}" for f in frames[:-5:-1])
        return f"{type(error).__name__} in {' < '.join(trail)}"
    return "compiled"


def shrunk(path, text, fault, seconds):
    lines = text.split("\n")
    for i in reversed(range(0 if fault.startswith("Hang") else len(lines))):
        if outcome(path, "\n".join(fewer := lines[:i] + lines[i + 1 :]), seconds) == fault:
            lines = fewer
    return "\n".join(lines)


def main(duration, first=0, seconds=5):
    seen, end = Counter(), time.monotonic() + duration
    for seed in count(first):
        if time.monotonic() > end:
            break
        path, text = case(seed)
        seen[found := outcome(path, text, seconds)] += 1
        if seen[found] == 1 and found not in ("compiled", "refused"):
            print(f"--- seed {seed}: {found}\n{shrunk(path, text, found, seconds)}", flush=True)
    print(*(f"{number:6} {kind}" for kind, number in seen.most_common()), sep="\n")
    return bool(seen.keys() - {"compiled", "refused"})


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
