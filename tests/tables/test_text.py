import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pdec.errors import InputError
from pdec.tables import read_text

LETTERS = "αβγνπρλΔΩ∂∇²×°µé≤−温度 #=+-*/()[]\"'\t\nuxt01"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(text=st.text(LETTERS, max_size=30))
@example(text="# µ é")
@example(text="ν")
def test_short_formulas_decode_exactly(tmp_path_factory, encoding, text):
    path = tmp_path_factory.getbasetemp() / "short.pde"
    path.write_bytes(text.encode(encoding))
    assert read_text(path) == text


@pytest.mark.parametrize("text", ["# µ é", "x;T in °C\n1;2\n", "é"])
def test_windows_text(tmp_path, text):
    (tmp_path / "a").write_bytes(text.encode("cp1252"))
    assert read_text(tmp_path / "a") == text


def test_line_endings(tmp_path):
    (tmp_path / "a").write_bytes(b"a\r\nb\rc\n")
    assert read_text(tmp_path / "a") == "a\nb\nc\n"


def test_refusals_name_the_cause(tmp_path):
    book = tmp_path / "book.xlsx"
    book.write_bytes(b"PK\x03\x04\x14\x00\x00\x00\x08\x00")
    with pytest.raises(InputError, match="book.xlsx is not plain text"):
        read_text(book)
    with pytest.raises(InputError, match="larger than the limit"):
        read_text(book, most_bytes=9)
    with pytest.raises(InputError, match="there is no file"):
        read_text(tmp_path / "missing")
    with pytest.raises(InputError, match="cannot read"):
        read_text(tmp_path)
