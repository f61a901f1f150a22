"""The TextMate grammar, as an independent engine reads it, against the compiler's words."""

import json
import re
from pathlib import Path

import pytest
from babi.highlight import Grammars, highlight_line

from pdec.language.lines import STATEMENT_KEYWORDS
from pdec.symbolic.builtins import FUNCTIONS, VALUES

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "editors" / "vscode"
MANIFEST = json.loads((FOLDER / "package.json").read_text("utf-8"))["contributes"]
(ENTRY,) = MANIFEST["grammars"]
GRAMMAR = json.loads((FOLDER / ENTRY["path"]).read_text("utf-8"))
LARK = (ROOT / "pdec/language/grammar.lark").read_text("utf-8")
WORDS = {
    "statement": set(STATEMENT_KEYWORDS),
    "word": set(re.findall(r'"([a-z]+)"', LARK)) - set(STATEMENT_KEYWORDS),
    "function": set(FUNCTIONS),
    "value": set(VALUES),
}
KINDS = {
    "comment.line.number-sign": "comment",
    "constant.language": "value",
    "constant.numeric": "number",
    "entity.name.function": "defined",
    "entity.name.tag": "label",
    "keyword.control": "word",
    "keyword.operator": "operator",
    "keyword.other": "statement",
    "punctuation.separator": "operator",
    "string.quoted.double": "string",
    "string.unquoted": "choice",
    "support.function": "function",
    "variable.parameter": "setting",
}


def coloured(text):
    """Each coloured token as `kind:text`."""
    compiler = Grammars(str((FOLDER / ENTRY["path"]).parent)).compiler_for_scope(ENTRY["scopeName"])
    state, tokens = compiler.root_state, []
    for row, line in enumerate(text.splitlines()):
        state, regions = highlight_line(compiler, state, f"{line}\n", first_line=row == 0)
        for start, end, (_, *scopes) in regions:
            if scopes:
                tokens.append(f"{KINDS[scopes[-1].removesuffix('.pdec')]}:{line[start:end]}")
    return tokens


def test_the_manifest_ties_the_grammar_to_pde_files():
    (language,) = MANIFEST["languages"]
    assert language["extensions"] == [".pde"]
    assert (ENTRY["language"], ENTRY["scopeName"]) == (language["id"], GRAMMAR["scopeName"])
    configuration = json.loads((FOLDER / language["configuration"]).read_text("utf-8"))
    assert configuration["comments"] == {"lineComment": "#"}


@pytest.mark.parametrize("kind", WORDS)
def test_the_coloured_words_are_the_compilers(kind):
    listed = re.match(r"\\b\((.*?)\)", GRAMMAR["repository"][kind]["match"])[1]
    assert set(listed.split("|")) == WORDS[kind]
    for word in WORDS[kind]:
        assert coloured(f"{word}(x)")[0] == f"{kind}:{word}"
        assert coloured(f"{word}_x(x) my{word}(x) ν{word}(x)") == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("space x[1..d] in [0, 1.]", "statement:space number:1 word:in number:0 number:1."),
        ("sum(i, i = 1..5)", "function:sum number:1 number:5"),
        ("u = -sin(pi*x2) at t = .5e-3", "function:sin value:pi word:at number:.5e-3"),
        ("1j*h_t = lap (h) #on", "number:1j function:lap comment:#on"),
        ('data "a#in.csv" #"b"', 'statement:data string:"a#in.csv" comment:#"b"'),
        ('data "open\nfield u', 'statement:data string:"open statement:field'),
        ("data: u = 0 on rest", "label:data number:0 word:on"),
        ("no-slip: u = 0", "label:no-slip number:0"),
        ("const delta = 2", "statement:const number:2"),
        ("let sign(s) = s", "statement:let defined:sign"),
        ("complex field h", "statement:complex statement:field"),
        (
            "train embedding = rbf-p, #a\n  time = 60 #b\ntime t",
            "statement:train setting:embedding choice:rbf-p comment:#a "
            "setting:time number:60 comment:#b statement:time",
        ),
    ],
)
def test_sample_lines(text, expected):
    assert [t for t in coloured(text) if not t.startswith("operator")] == expected.split()


def test_operators_are_taken_whole():
    signs = ["''", "**", "<=", "..", "&"]
    assert coloured("y''**a <= b..c & d") == [f"operator:{sign}" for sign in signs]
