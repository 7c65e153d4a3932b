import bz2
import csv
import gzip
import io
import json
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from akgp.errors import InputError
from akgp.tables import read_table, read_tables, reading, write_csv

CLEAN = b'image path,answer\na.jpg,NA\nb.jpg,007\nc.jpg,"red, 5"" wide"\n'
ROWS = [["a.jpg", "NA"], ["b.jpg", "007"], ["c.jpg", 'red, 5" wide']]
OBJECTS = [json.dumps({"image_path": picture, "Answer": answer}) for picture, answer in ROWS]
SAVED = {
    "clean.csv": CLEAN,
    "excel.CSV": b"\xef\xbb\xbfImage Path;ANSWER;;\r\na.jpg;NA;;\r\n;;;\r\nb.jpg;007;;\r\n"
    b'c.jpg;"red, 5"" wide";;\r\n',
    "typed.csv": b'\n image-path , answer\n\na.jpg , NA\nb.jpg, 007\nc.jpg, "red, 5"" wide"',
    "title.csv": b"Answers, by hand\n\n" + CLEAN.replace(b",", b";", 4),
    "hint.csv": b"sep=,\n# Exported today\n" + CLEAN,
    "title.tsv": b'Answers\nimage_path\tanswer\na.jpg\tNA\nb.jpg\t007\nc.jpg\tred, 5" wide\n',
    "groups.csv": b"Given,,Judged\n" + CLEAN.replace(b"answer", b"answer,by"),
    "joined.csv": CLEAN.replace(b"b.jpg", b"\xef\xbb\xbfImage Path,Answer\nb.jpg"),
    "wrapped.json": '{{"version": 1,\n"data": [{}]}}'.format(",".join(OBJECTS)).encode(),
    "keyed.json": json.dumps({f"k{i}": json.loads(row) for i, row in enumerate(OBJECTS)}).encode(),
    "pandas.json": json.dumps(
        {name: dict(enumerate(cells)) for name, *cells in zip(["image_path", "answer"], *ROWS, strict=True)}
    ).encode(),
    "tabs.csv": b'image_path\tanswer\na.jpg\tNA\nb.jpg\t007\nc.jpg\tred, 5" wide\n',
    "totals.csv": CLEAN.replace(b"answer\n", b"answer,mass\n,,(kg)\n") + b"Total,,12.5\n",
    "lists.json": json.dumps([["image path", "answer"], *ROWS]).encode(),
    "mac.csv": CLEAN.replace(b"\n", b"\r"),
    "bare.tsv": b'image_path\tanswer\na.jpg\tNA\nb.jpg\t007\nc.jpg\tred, 5" wide\n',
    "quoted.txt": b'image_path\tanswer\na.jpg\tNA\nb.jpg\t"007"\nc.jpg\t"red, 5"" wide"\n',
    "packed.csv.gz": gzip.compress(CLEAN),
    "packed.csv.bz2": bz2.compress(CLEAN),
    "lines.jsonl": "\r\n\r\n".join(OBJECTS).encode(),
    "list.json": "\ufeff[\n{}\n]".format(",\n".join(OBJECTS)).encode(),
}


def rows_of(path, data=None):
    if data is not None:
        path.write_bytes(data)
    return list(read_table(path, known=("image_path", "answer")).rows)


@pytest.mark.parametrize("name", SAVED)
def test_however_it_was_saved_the_cells_are_the_same(tmp_path, name):
    assert [
        [row.get("image_path"), row.get("answer")] for row in rows_of(tmp_path / name, SAVED[name])
    ] == ROWS


def test_rows_are_numbered_as_a_spreadsheet_shows_them(tmp_path):
    assert [row.number for row in rows_of(tmp_path / "a.csv", b'a,b\n1,"x\ny"\n\n2,z\n')] == [2, 4]


def test_typed_cells_become_their_text(tmp_path):
    pq.write_table(
        pa.table({"n": [3.0, None], "list": [[1, 2], []], "flag": [True, False]}), tmp_path / "a.parquet"
    )
    first, second = rows_of(tmp_path / "a.parquet")
    assert (first.get("n"), second.get("n"), first.get_list("list"), first.get("flag")) == (
        "3",
        "",
        ["1", "2"],
        "True",
    )
    assert rows_of(tmp_path / "a.jsonl", b'{"n": 1.50}')[0].get("n") == "1.50"


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.csv", None, "does not exist"),
        ("a.csv", b"\n\n", "is empty"),
        ("a.csv", "a,b\ncafé,1\n".encode("cp1252"), "not UTF-8"),
        ("a.csv", "a,b\n".encode("utf-16"), "not UTF-8"),
        ("a.csv", b"a,A\n1,2\n", "column a twice"),
        ("a.csv", b"a,b\n1,2\n1,2,3\n", "row 3: 3 cells under 2 columns"),
        ("a.csv", b'a,b\n1,"open\n2,3\n', "row 2: .* Close each quote"),
        ("a.csv.gz", gzip.compress(CLEAN)[:-12], "whole file"),
        ("a.jsonl", b'{"a": 1}\n{"a": \n', "line 2: not valid JSON"),
        ("a.jsonl", b'{"a": 1}\n7\n', "row 2: not an object"),
        ("a.jsonl", b'{"a": "\\ud83d"}\n', "line 1: .* half of a character"),
        ("a.json", b"[" * 100_000, "nested too deeply"),
        ("a.parquet", b"PAR1", "cannot be read as Parquet"),
        ("a.xlsx", None, "does not exist"),
        ("a.xlsx", b"PK", "cannot be read as a workbook"),
        ("a.pdf", b"%PDF", "Save it as CSV UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_names_the_cause(tmp_path, name, data, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        rows_of(tmp_path / name, data)


@given(st.lists(st.lists(st.text(), min_size=2, max_size=2)), st.sampled_from(",;"))
def test_any_text_survives_csv(tmp_path_factory, rows, delimiter):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([["a", "b"], *rows])
    found = rows_of(tmp_path_factory.getbasetemp() / "any.csv", file.getvalue().encode())
    stripped = [[cell.strip() for cell in row] for row in rows]
    assert [[row.get("a"), row.get("b")] for row in found] == [row for row in stripped if any(row)]


def test_written_text_never_runs_as_a_formula():
    file = io.StringIO()
    write_csv(file, ["=a"], [["=1+1", "@x", " +A1", "-2+3", "-2.5", -3, "a=b"]])
    assert file.getvalue() == "'=a\r\n'=1+1,'@x,' +A1,'-2+3,-2.5,-3,a=b\r\n"


def test_a_quoted_cell_of_a_tsv_keeps_its_lines_and_a_stray_quote_joins_none(tmp_path):
    data = b'id\ttext\n1\t"one\n\n""two""\nthree"\n2\t"stray\n3\tplain\n'
    rows = rows_of(tmp_path / "table.tsv", data)
    assert [row.get("text") for row in rows] == ['one\n\n"two"\nthree', '"stray', "plain"]


def test_what_is_not_read_is_named(tmp_path):
    (tmp_path / "a.csv").write_text("Birds,,\n,,\n,name,eats\n0,heron,eel\n,name,eats\n1,puffin,sprat\n")
    table = read_table(tmp_path / "a.csv")
    assert [row.cells for row in table.rows] == [
        {"name": "heron", "eats": "eel"},
        {"name": "puffin", "eats": "sprat"},
    ]
    assert table.left_out == [
        "row 1, above the header: 'Birds'",
        "column 1, which has no heading",
        "row 5, which repeats the header",
    ]


def test_a_workbook_gives_each_sheet_as_it_is_shown(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"default_date_format": "dd/mm/yyyy"}) as workbook:
        workbook.add_worksheet("Notes").write(0, 0, "Exported today")
        workbook.add_worksheet("Empty")
        sheet = workbook.add_worksheet("Stock")
        sheet.write(1, 1, "Our stock")
        sheet.write_row(3, 1, ["Code", "Count", "Weight (kg)", "Since"])
        sheet.write_row(4, 1, ["007", 12, 0.1 + 0.2, date(2020, 2, 1)])
    notes, stock = read_tables(tmp_path / "a.xlsx")
    assert (notes.sheet, stock.sheet, stock.headings["weight_(kg)"]) == ("Notes", "Stock", "Weight (kg)")
    [row] = stock.rows
    assert (row.number, list(row.cells.values())) == (5, ["007", "12", "0.3", "2020-02-01"])
    with pytest.raises(InputError, match="several tables: Notes, Stock"):
        read_table(tmp_path / "a.xlsx")


@pytest.mark.parametrize("states_its_size", [True, False])
def test_a_workbook_keeps_percentages_and_leading_zeros(tmp_path, states_its_size):
    cells = {"0%": 0.05, "0.0%": 0.072, "000": 7, '0"%"': 12, "0.00": 3.5}
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(2, 1, list("abcde"))
        for place, (shown, value) in enumerate(cells.items(), start=1):
            sheet.write(3, place, value, workbook.add_format({"num_format": shown}))
        if not states_its_size:
            sheet._write_dimension = lambda: sheet._xml_empty_tag("dimension", [("ref", "A1")])
    assert list(rows_of(tmp_path / "a.xlsx")[0].cells.values()) == ["5%", "7.2%", "007", "12", "3.5"]


@pytest.mark.parametrize(
    ("other", "masses", "read"),
    [
        ("0,5", ["1.200", "80"], ["1200", "80"]),
        ("0.5", ["1.200", "80"], ["1.200", "80"]),
        ("1,2", ["1.200", "0.5"], ["1.200", "0.5"]),
    ],
)
def test_a_point_divides_thousands_only_in_a_file_of_decimal_commas(tmp_path, other, masses, read):
    text = "mass;other\n" + "".join(f"{mass};{other}\n" for mass in masses)
    assert [row.get("mass") for row in rows_of(tmp_path / "a.csv", text.encode())] == read


def test_a_word_for_totals_in_a_full_row_is_data(tmp_path):
    assert len(rows_of(tmp_path / "a.csv", b"label,id\ntotal,1\nMean,2\nTotal,3\n")) == 2


def test_a_path_leads_into_nested_json(tmp_path):
    data = b'{"out": {"Best Guess": 1.50, "votes": [{"for": "eel"}, {"for": "sprat"}]}, "a.b": "x"}'
    [row] = rows_of(tmp_path / "a.jsonl", data)
    assert row.get("out.best_guess") == "1.50"
    assert row.get_list("out.votes.for") == ["eel", "sprat"]
    assert [row.get(path) for path in ("out.votes.1.for", "out.votes.2.for", "out.no", "a.b")] == [
        *("sprat", "", "", "x")
    ]


def test_rows_beyond_the_sample_are_read_and_may_bring_a_column(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "SAMPLE_CHARACTERS", 5)
    (tmp_path / "a.jsonl").write_text('{"a": "heron"}\n{"a": "gull", "b": "crab"}\n')
    table = read_table(tmp_path / "a.jsonl")
    assert (len(table.sample), reading.is_all_sampled(table)) == (1, False)
    assert ([row.get("a") for row in table.rows], table.columns) == (["heron", "gull"], ("a", "b"))
