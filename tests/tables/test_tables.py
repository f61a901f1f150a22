import csv
import io
from math import nan

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from pdec.errors import InputError
from pdec.tables import read_table, reading, write_table

seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)
finite = st.floats(allow_nan=False, allow_infinity=False)


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "obs.csv"

    def saved(text, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        return read_table(path)

    return saved


@pytest.mark.parametrize(
    "text",
    [
        "x,u\n0.5,-2\n1.25,30",
        "x;u\r\n0,5;-2\r\n1,25;3,0E+01\r\n",
        "x;u\n0.5;-2\n1.25;30\n",
        "x\tu\n0,5\t−2\n1,25\t30\n",
        " X , U \n .5 , -2 \n 1.25 , +30 \n",
        "x,\tu\n0.5,\t-2\n1.25,\t30\n",
        '"x", "u"\n"0,5", "-2"\n"1,25", "30"\n',
        "x [m],U (W/(m K))\n0.5,-2\n1.25,30\n",
        "x[m];u;u (std)\n0,5;-2;1\n1,25;30;1\n",
        "x,u\n[m],(K)\n0.5,-2\n1.25,30\n",
        "x,u\n-,-\n0.5,-2\n1.25,30\n",
        "# x,u\n0.5,-2\n1.25,30\n",
        "x,u,\n0.5,-2,\n1.25,30,\n",
        "x,u\n0.5,-2,\n1.25,30,\n",
        ",x,u\n0,0.5,-2\n1,1.25,30\n",
        "Rod,\n,\nx,u\n\n0.5,-2\n,\n1.25,30\n\n",
        "Rod, heated\nx,u\n0.5,-2\n1.25,30\n",
        "Rod, heated, in March\nx,u\n0.5,-2\n1.25,30\n",
        "Rod, heated\nx;u\n0,5;-2\n1,25;30\n",
        "Rod; heated\nx,u\n0.5,-2\n1.25,30\n",
        '"Rod" 2\nrate,100\n\nx,u\n0.5,-2\n1.25,30\n',
        "2024\nx,u\n0.5,-2\n1.25,30\n",
        "sep=;\nx;u\n0,5;-2\n1,25;30\n",
        'who,x,u,note,note\nA,0.5,-2,"a, b;\nc"\nB,1.25,30,nan,\n',
        "day,x,u,2024\n2024-01-02,0.5,-2,1\n2024-01-03,1.25,30,2\n",
        "x;u;depth, m\n0,5;-2;1\n1,25;30;2\n",
    ],
)
def test_saved_forms_read_like_the_clean_one(table, text):
    read = table(text)
    assert_array_equal(read.column("x"), [0.5, 1.25])
    assert_array_equal(read.column("u"), [-2, 30])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,u\n1,2\n2,abc\n", "row 3: 'abc' in column 'u'"),
        ("x,u\nabc,2\n2,3\n", "row 2: 'abc' in column 'x'"),
        ("x,u\n1,NaN\n", "row 2: 'NaN'"),
        ("x,u\n\n1,-inf\n", "row 3: '-inf'"),
        ("x,u\n1,1e999\n", "row 2: '1e999'"),
        ("x,u\n1,1_0\n", "row 2: '1_0'"),
        ("x,u\n1,2\nx,u\n3,4\n", "row 3: 'x'"),
        ("x,u\n1,2\n[m],[K]\n", r"row 3: '\[m\]'"),
        ("x,u\n(1),(2)\n1,2\n", r"row 2: '\(1\)'"),
        ("x,u [K],u [C]\n1,2,3\n", "row 1: columns 2 .* and 3 "),
        ("x;u\n1;12 34\n", "row 2: '12 34'"),
        ("x;u\n1;1,234.5\n2;0,5\n", "row 3: '0,5' .* decimal mark"),
        ("x,u\nm,K\n1,2\n", "row 2: this and row 1 both look like the header"),
        ("x,u,u\n1,2,3\n", "row 1: columns 2 .* and 3 "),
        ("x,u\n0,5,1,5\n", "row 2: there are 4 cells"),
        ("x,u\n1,2\n1,2,5\n", "row 3: there are 3 cells"),
        ('x,u\n1,2\n2,"1,234"\n', "row 3: '1,234' .* thousands"),
        ("x\tu\n1\t1,234\n", "row 2: '1,234' .* thousands"),
        ("x;u\n0,5;1.234\n", "row 2: '1.234' .* thousands"),
        ("x;u\n1;1.23,5\n", "row 2: '1.23,5'"),
        ("x;u\n1;1,5\n2;2.5\n", "row 3: '2.5' .* decimal mark"),
        ('x,u,note\n1,2,"open\n3,4,b\n', "row 2: a quotation mark is not closed"),
        ("1,2\n3,4\n", "no header"),
        ("0.5,2.5\n3.5,4.5\n", "no header"),
        ("", "no header"),
    ],
)
def test_faults_name_the_file_and_row(table, text, message):
    with pytest.raises(InputError, match=f"obs.csv.*{message}"):
        read = table(text)
        read.column("x")
        read.column("u")


def test_rows_names_and_empty_cells(table):
    read = table('Title\n\nx,u,note\n1,,"two\nlines"\n\n2\n3,4,\n')
    assert (read.names, len(read)) == (("x", "u", "note"), 3)
    assert_array_equal(read.row_numbers, [4, 7, 8])
    assert_array_equal(read.column("u"), [nan, nan, 4])
    assert read.column("v") is None


def test_letter_case(table):
    read = table("t,T,Ab,AB\n1,2,3,4\n")
    assert (read.column("t")[0], read.column("T")[0]) == (1, 2)
    with pytest.raises(InputError, match="could both be 'ab'"):
        read.column("ab")


@pytest.mark.parametrize("text", ["x\n0.5\n2\n", "x\n0,5\n2\n", "Points\nx\n0,5\n2\n"])
def test_one_column(table, text):
    assert_array_equal(table(text).column("x"), [0.5, 2])


@pytest.mark.parametrize("text", ["x,u\n", "x;u", "Title\nx\tu\n"])
def test_header_alone(table, text):
    assert table(text).column("u").shape == (0,)


@pytest.mark.parametrize(
    "cells",
    [
        "0.5 | -1,234.5 | 2,000",
        "0,5 | -1.234,5 | 2.000",
        "0,5 | -1\xa0234,5 | 2 000",
        "0.5 | -1'234.5 | 2'000",
    ],
)
def test_marks_between_thousands(table, cells):
    read = table("x;u\n" + "".join(f"1;{cell}\n" for cell in cells.split(" | ")))
    assert_array_equal(read.column("u"), [0.5, -1234.5, 2000])


def test_letter_case_tells_names_apart_under_a_unit(table):
    assert table("X [m],T [K]\n1,2\n").find(["x", "t", "T"]) == {"x": "X [m]", "T": "T [K]"}
    with pytest.raises(InputError, match="could both be 'ab'"):
        table("Ab,AB\n1,2\n").find(["ab"])


@pytest.mark.parametrize(
    "text",
    [
        "0.5,-2\n1.25,30\n",
        "\n0,5;-2\r\n1,25;30\r\n",
        "0,5\t-2\n1,25\t30",
        "  5.0e-01  -2 \n  1.25  30\n",
        "Plate\n\n0.5, -2\n1.25, 30\n",
        "Plate,\n0.5,-2\n1.25,30\n",
        "y,x\n-2,0.5\n30,1.25\n",
    ],
)
def test_columns_without_a_header_take_the_given_names(tmp_path, text):
    (tmp_path / "outline.csv").write_text(text)
    read = read_table(tmp_path / "outline.csv", unnamed="xy")
    assert_array_equal([read.column("x"), read.column("y")], [[0.5, 1.25], [-2, 30]])


@pytest.mark.parametrize("text", ["1,0.5,-2\n2,1.25,30\n", "y x\n-2 0.5\n", "0.5,a\n1,2\n3,4\n"])
def test_other_columns_do_not_take_them(tmp_path, text):
    (tmp_path / "outline.csv").write_text(text)
    try:
        assert read_table(tmp_path / "outline.csv", unnamed="xy").column("x") is None
    except InputError as error:
        assert "no header" in str(error)


def test_other_columns_settle_a_comma(table):
    assert table("x\tu\n0,5\t1,234\n").column("u")[0] == 1.234


@pytest.mark.parametrize("limit", ["MOST_LINES", "MOST_COLUMNS", "MOST_CELLS"])
def test_limits(table, monkeypatch, limit):
    monkeypatch.setattr(reading, limit, 1)
    with pytest.raises(InputError, match="limit"):
        table("x,u\n1,2\n")


@seeded
@given(
    rows=st.lists(st.tuples(finite, finite | st.just(nan)), min_size=1, max_size=6),
    marks=st.sampled_from([",.", ";.", ";,", "\t."]),
    title=st.sampled_from([[], ["Run 3"], ["Rod, ν; 2"], ["Rod", "", ""], ["rate", "100"]]),
    note=st.text('ab ,;\t"\nν', max_size=6),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_dialect_reads_back(table, rows, marks, title, note, quoting, encoding):
    cells = [[repr(v).replace("nan", "").replace(".", marks[1]) for v in row] for row in rows]
    stream = io.StringIO()
    writer = csv.writer(stream, delimiter=marks[0], quoting=quoting)
    writer.writerows([title, ["x", "note", "ν"], *([x, note, v] for x, v in cells)])
    read = table(stream.getvalue(), encoding)
    assert_array_equal(np.column_stack([read.column("x"), read.column("ν")]), rows)


@seeded
@given(st.text('xu12.,;\t"\n -e', max_size=30))
def test_any_text_is_read_or_refused(table, text):
    try:
        read = table(text)
        assert all(len(read.column(name)) == len(read) for name in read.names)
    except InputError as error:
        assert "obs.csv" in str(error)


def test_written_tables_read_back_exactly(tmp_path):
    rng = np.random.default_rng(0)
    columns = rng.normal(size=(3, 10_000)) * 10.0 ** rng.integers(-300, 300, (3, 10_000))
    columns[1, ::7] = nan
    names = ("x", "nan(u, ν)", "-k*u_x")
    write_table(tmp_path / "out.csv", names, columns)
    read = read_table(tmp_path / "out.csv")
    assert_array_equal([read.column(name) for name in names], columns)


def test_written_text():
    stream = io.StringIO()
    write_table(stream, ["x", "=u"], [[0.1, 2], [nan, 1e-30]])
    assert stream.getvalue() == "x, =u\n0.1,\n2.0,1e-30\n"


def test_writing_refusals(tmp_path):
    with pytest.raises(InputError, match="cannot write"):
        write_table(tmp_path / "missing" / "out.csv", ["x"], [[1]])
    with pytest.raises(ValueError, match="one length"):
        write_table(io.StringIO(), ["x", "u"], [[1], [1, 2]])
