import io
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from xlsxwriter import Workbook

from kinesics_ml.errors import InputError
from kinesics_ml.tables import parse_number, read_rows, read_table, write_csv, write_xlsx

CLEAN = [("ann", "1.5"), ("日本語", "2")]


@pytest.mark.parametrize(
    "text",
    [
        "name,score\nann,1.5\n日本語,2\n",
        "\ufeffname;score\r\nann;1.5\r\n日本語;2",
        "name\tscore\rann\t1.5\r日本語\t2\r",
        "sep=|\nname|score\nann|1.5\n日本語|2\n",
        'Results, 2 May, final,\n,,\n\nName , SCORE\n"ann", 1.5\n,,\n日本語,2\n\n',
        "name,score\nann,1.5\nname,score\n日本語,2\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text):
    table = read_table(text.encode(), expect=("name", "score"))
    assert [(row.cell(table.require("name")), row.cell(table.require("score"))) for row in table.rows] == CLEAN


def test_a_table_of_one_column_is_not_cut_at_its_punctuation():
    table = read_table(b'Proposal\nno smile; frown\nlook left, then right\n"a|b"\n', expect=["proposal"])
    assert [row.cells for row in table.rows] == [("no smile; frown",), ("look left, then right",), ("a|b",)]


def test_a_nul_never_leaves_a_table():
    for content in (b"a,b\n" + b"1,2\n" * 400 + b"x\0,y\n", write_xlsx({"s": (["a", "b"], [["x\0", "y"]])})):
        assert read_table(content).rows[-1].cells == ("x", "y")


def test_rows_keep_the_lines_on_which_they_start():
    table = read_table(b'A title\n\na,b\n1,"two\nlines"\n\n3,4\n', "t.csv")
    assert [table.place(row) for row in table.rows] == ["t.csv, line 4", "t.csv, line 7"]


def test_a_workbook_gives_the_sheet_with_the_expected_columns():
    notes = (["About"], [["a long read-me"]] * 10)
    table = read_table(
        write_xlsx({"Notes": notes, "Data": (["name", "score"], [["ann", 1.5], ["日本語", 2]])}), expect=["score"]
    )
    assert [(row.line, row.cells) for row in table.rows] == [(2, CLEAN[0]), (3, CLEAN[1])]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        ("1,5;1.234,5", [1.5, 1234.5]),
        ("1,234;0.5", [1234, 0.5]),
        ("1.234;0,5", [1234, 0.5]),
        ("−1 234,5;(2)", [-1234.5, -2]),
    ],
)
def test_the_other_numbers_settle_the_decimal_mark(cells, numbers):
    table = read_table(f"a;b\n{cells}\n".encode())
    assert [table.number(table.rows[0], column) for column in (0, 1)] == numbers


@pytest.mark.parametrize("text", ["nan", "inf", "1e999", "1_000", "1,2,3", "", "five"])
def test_only_finite_numbers_are_numbers(text):
    assert parse_number(text) is None


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        ("a,b\né,1".encode("latin-1"), "not UTF-8"),
        ("a,b\n1,2".encode("utf-16"), "not UTF-8"),
        (b'a,b\n1,"open\n2,3\n', "line 2: a quotation mark"),
        (b"PK\x03\x04 and no more", "cannot be read as a spreadsheet"),
        (b"x" * 2_000_000, "at most 1,000,000 characters"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_be_read_names_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read_table(content)


def test_a_missing_column_is_named_beside_those_that_there_are():
    with pytest.raises(InputError, match=r"needs a column “code”\. Line 1 has: a, b"):
        read_table(b"a,b\n1,2\n").require("code")


def test_a_stray_cell_in_a_far_corner_is_refused_before_the_sheet_is_padded():
    file = io.BytesIO()
    with Workbook(file) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 1)
    with pytest.raises(InputError, match="XFD1048576"):
        read_rows(file.getvalue())


def test_a_formula_stays_text_and_a_negative_number_stays_a_number():
    rows = [["=1+1", -2], ["@sum", "+x"]]
    assert write_csv(["a", "b"], rows) == b"\xef\xbb\xbfa,b\n'=1+1,-2\n'@sum,'+x\n"
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(write_xlsx({"s": (["a", "b"], rows)}))).read(
        "xl/worksheets/sheet1.xml"
    )


@given(st.lists(st.tuples(*[st.text("'=+-@\",;\t\n a1日", max_size=8).map(str.strip)] * 2), min_size=1, max_size=8))
def test_any_text_survives_our_own_round_trip(pairs):
    rows = [(str(number), *pair) for number, pair in enumerate(pairs)]
    for content in (write_csv(["id", "a", "b"], rows), write_xlsx({"s": (["id", "a", "b"], rows)})):
        assert [row.cells for row in read_table(content, expect=["id", "a", "b"]).rows] == rows


def test_a_workbook_keeps_repeated_column_names_mixed_columns_and_the_header_of_an_empty_table():
    rows = [[1, "007", None], ["x" * 40_000, 2.5, float("nan")], ["short"]]
    table = read_table(write_xlsx({"s": (["a", "b", "a"], rows)}), expect=["a", "b"])
    assert table.header.cells == ("a", "b", "a")
    assert [[row.cell(at) for at in range(3)] for row in table.rows] == [
        ["1", "007", ""],
        ["x" * 32_767, "2.5", ""],
        ["short", "", ""],
    ]
    assert [row.cells for row in read_rows(write_xlsx({"s": (["a", "b"], [])}))] == [("a", "b")]


@given(st.binary(max_size=60) | st.text('a1.,;"\t\r\n ', max_size=60).map(str.encode))
def test_no_bytes_give_anything_but_a_table_or_a_message(content):
    with suppress(InputError):
        assert any(read_table(content).header.cells)
