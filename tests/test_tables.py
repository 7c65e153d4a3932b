import bz2
import csv
import gzip
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from akgp.errors import InputError
from akgp.tables import read_table, write_csv

CLEAN = b'image path,answer\na.jpg,NA\nb.jpg,007\nc.jpg,"red, 5"" wide"\n'
ROWS = [["a.jpg", "NA"], ["b.jpg", "007"], ["c.jpg", 'red, 5" wide']]
OBJECTS = [json.dumps({"image_path": picture, "Answer": answer}) for picture, answer in ROWS]
SAVED = {
    "clean.csv": CLEAN,
    "excel.CSV": b"\xef\xbb\xbfImage Path;ANSWER;;\r\na.jpg;NA;;\r\n;;;\r\nb.jpg;007;;\r\n"
    b'c.jpg;"red, 5"" wide";;\r\n',
    "typed.csv": b'\n image-path , answer\n\na.jpg , NA\nb.jpg, 007\nc.jpg, "red, 5"" wide"',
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
    return list(read_table(path).rows)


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
        ("a.xlsx", b"PK", "Save it as CSV UTF-8"),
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
