import csv
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aquatwin.core.errors import InputError
from aquatwin.core.storage.tables import read_table, write_table


@pytest.fixture
def read(tmp_path):
    def from_text(text, optional=()):
        path = tmp_path / "table.csv"
        path.write_text(text, "utf-8", newline="")
        return read_table(path, ("name", "size_mm"), optional)

    return from_text


def test_unknown_values_are_written_empty_and_zero_is_not(tmp_path):
    write_table(tmp_path / "t.csv", "abcdef", [(None, math.nan, 0, -0.0, True, np.float64(-1.5))])
    assert (tmp_path / "t.csv").read_bytes() == b"a,b,c,d,e,f\r\n,,0,0,1,-1.5\r\n"


@pytest.mark.parametrize("name", ["=1+1", "+a.mp4", "-a.mp4", "@SUM(A1)", "\t=1", " =1"])
def test_text_that_a_spreadsheet_would_run_gets_an_apostrophe(tmp_path, name):
    write_table(tmp_path / "t.csv", ["name"], [[name]])
    with (tmp_path / "t.csv").open(newline="") as file:
        assert list(csv.reader(file))[1] == [f"'{name}"]


def test_letters_beyond_ascii_get_the_byte_order_mark_that_excel_needs(tmp_path):
    write_table(tmp_path / "t.csv", ["name"], [["å ñ 鱼"]])
    assert (tmp_path / "t.csv").read_bytes() == "\ufeffname\r\nå ñ 鱼\r\n".encode()


def test_a_write_that_fails_leaves_the_earlier_table(tmp_path):
    write_table(tmp_path / "t.csv", ["a"], [[1]])
    with pytest.raises(ZeroDivisionError):
        write_table(tmp_path / "t.csv", ["a"], ([1 / n] for n in (1, 0)))
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"a\r\n1\r\n"]


@given(st.text("ab=+-@'\",;\nø ").map(str.strip), st.floats(-1e12, 1e12))
def test_what_is_written_is_read_back(tmp_path_factory, name, size):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    write_table(path, ("name", "size_mm"), [(name, size)])
    (row,) = read_table(path, ("name", "size_mm"))
    assert (row.text("name"), row.number("size_mm")) == (name, pytest.approx(size, rel=1e-9))


@pytest.mark.parametrize(
    "text",
    [
        "name,size_mm\nrope,1234.5\n",
        "\ufeffname;size_mm\r\nrope;1234,5\r\n",
        "sep=;\nname;size_mm\nrope;1.234,5\n",
        "name\tsize_mm\nrope\t1\N{NO-BREAK SPACE}234,5\n",
        'Survey of pen 4,,\n,,\n NAME , Size (mm),\n\n rope , "1,234.5",\n,,\n',
        "note,size_mm,name\rok,1.2345E3,rope",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, text):
    assert [(row.text("name"), row.number("size_mm")) for row in read(text)] == [("rope", 1234.5)]


def test_other_numbers_settle_what_a_mark_means(read):
    assert read("name;size_mm\na;1.234\nb;0.5\n")[0].number("size_mm") == 1.234


@pytest.mark.parametrize("line", ["rope", "rope,", "rope,NaN", "rope,#N/A"])
def test_an_absent_column_or_value_is_unknown(read, line):
    (row,) = read(f"name,size_mm\n{line}\n", optional=["depth_m"])
    assert (row.optional_number("size_mm"), row.optional_number("depth_m")) == (None, None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name;size_mm\na;1.234\n", "line 2, column size_mm: '1.234' is ambiguous"),
        ('name,size_mm\na,"1,234"\n', "write 1234, or for decimals 1,2340"),
        ("name,size_mm\na,1,5\n", "line 2 has more cells"),
        ("name,size_mm,\na,1,5\n", "line 2 has more cells"),
        ("name,size_mm\n\na,nan\n", "line 3, column size_mm: expected a number"),
        ("name,size\na,1\n", "no column named size_mm"),
        ("name,size_mm,Size mm\na,1,2\n", "two columns are named size_mm"),
        ('name,size_mm\n"a,1\nb,2\n', "line 3 is not CSV"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)[0].number("size_mm")
