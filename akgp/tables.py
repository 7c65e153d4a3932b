"""The one reader of users' tables, and the one writer of CSV that a spreadsheet opens safely."""

import csv
import io
import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import pyarrow as pa
import pyarrow.parquet as pq

from akgp.errors import InputError

COMPRESSIONS = (".gz", ".bz2", ".zst")
DELIMITED = (".csv", ".tsv", ".txt")
SUFFIXES = (*DELIMITED, ".json", ".jsonl", ".ndjson", ".parquet")

_JSON = json.JSONDecoder(parse_int=str, parse_float=str)
_QUOTED = r"'[^']*'|\"[^\"]*\""
_PRINTED_LIST = re.compile(rf"\[((?:{_QUOTED}),?\s*)+\]")  # how pandas saves a list in CSV
_OPEN_CELL = re.compile(r'(^|\t)"([^"\t]|"")*\Z')
_REST_OF_CELL = re.compile(r'([^"\t]|"")*("(\t|\s*\Z)|\Z)')
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


class Row(NamedTuple):
    number: int  # as a spreadsheet or an editor shows it
    cells: dict[str, str]  # by column; stripped text, and a list or an object as JSON

    def get(self, column: str | None) -> str:
        """A cell's text, which is empty where the row or the table lacks the column."""
        return self.cells.get(column, "") if column else ""

    def get_list(self, column: str | None, separator: str | None = None) -> list[str]:
        """The items of a cell that holds a list, or that `separator` divides. Else the cell alone."""
        text = self.get(column)
        if text.startswith("["):
            with suppress(json.JSONDecodeError, RecursionError):
                return [_text(item) for item in _JSON.decode(text)]
            if _PRINTED_LIST.fullmatch(text):
                return [item[1:-1].strip() for item in re.findall(_QUOTED, text)]
        return [item.strip() for item in text.split(separator)] if separator else [text]


@dataclass(frozen=True)
class Table:
    """Rows are read as they are iterated, once. Blank rows are left out."""

    path: Path
    columns: tuple[str, ...]  # lower-case, with `_` between words
    rows: Iterator[Row]

    def find(self, *names: str) -> str | None:
        """The first of `names` that is a column."""
        return next((name for name in names if name in self.columns), None)

    def require(self, *names: str) -> str:
        if column := self.find(*names):
            return column
        raise InputError(
            f"{self.path} has no column named {' or '.join(names)}. Its first row holds: "
            f"{', '.join(self.columns)[:200]}. Put the header in the first row, with a column {names[0]}."
        )


def read_table(path: Path, columns: Sequence[str] | None = None) -> Table:
    """Open CSV, TSV, JSON Lines, a JSON list or Parquet. Every cell stays text: `NA`, `007`.

    `columns` names the columns of a delimited file that has no header.
    """
    suffix = format_of(path)
    if suffix not in SUFFIXES:
        raise InputError(
            f"{path} is not a table that AKGP reads. Save it as CSV UTF-8, JSON Lines or Parquet."
        )
    if suffix in DELIMITED:
        records = read_records(path)
        names = tuple(columns) if columns else _header(path, next(records, (0, []))[1])
        rows = _named(path, names, records)
    else:
        rows = _objects(path)
        first = list(islice(rows, 1000))
        names, rows = tuple({name: None for row in first for name in row.cells}), chain(first, rows)
    if not names:
        raise InputError(f"{path} is empty. Add a header and at least one row.")
    return Table(path, names, rows)


def format_of(path: Path) -> str:
    """A file's lower-case suffix, under any compression."""
    return (Path(path.stem) if path.suffix in COMPRESSIONS else path).suffix.lower()


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Open UTF-8 text, compressed or not. A failure to read it becomes an `InputError`."""
    try:
        with io.TextIOWrapper(pa.input_stream(path), encoding="utf-8-sig", newline="") as file:
            yield file
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8 (in Excel, as CSV UTF-8).") from error
    except FileNotFoundError as error:
        raise InputError(f"{path} does not exist. Check the path.") from error
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error}. Check that it is a whole file.") from error


def read_json(path: Path) -> Any:
    """A whole JSON file, with numbers kept as their text."""
    with open_text(path) as file:
        return _parse_json(path, file.read(), 1)


def read_records(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The numbered, non-blank rows of a delimited file. Its first line decides the delimiter."""
    with open_text(path) as file:
        head = list(islice(file, 100))
        first = re.sub(r'"[^"]*"', "", next(filter(str.strip, head), ""))
        delimiter = "\t" if "\t" in first else max(",;|", key=first.count)
        lines = chain(head, file)
        records = map(_split_tabs, _tab_rows(lines)) if delimiter == "\t" else _split(lines, delimiter)
        number = 0
        try:
            for number, record in enumerate(records, start=1):
                if any(cells := [cell.strip() for cell in record]):
                    yield number, cells
        except csv.Error as error:
            raise InputError(
                f"{path}, row {number + 1}: {error}. Close each quote, and double a quote inside a cell."
            ) from error


def _split(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)


def _tab_rows(lines: Iterable[str]) -> Iterator[str]:
    """A spreadsheet quotes a cell with line breaks. A line that starts no new cell carries that one on."""
    row = ""
    for line in lines:
        if row and not ('"' in row and _OPEN_CELL.search(row) and _REST_OF_CELL.match(line)):
            yield row
            row = ""
        row += line
    yield row


def _split_tabs(line: str) -> list[str]:
    """Most tools write TSV with no quoting, so a quote is text unless it wraps the cell."""
    return [
        cell[1:-1].replace('""', '"') if cell[:1] == '"' and re.fullmatch(r'"([^"]|"")*"', cell) else cell
        for cell in line.rstrip("\r\n").split("\t")
    ]


@lru_cache
def column_name(name: str) -> str:
    return "_".join(name.lower().replace("-", " ").split())


def _header(path: Path, cells: list[str]) -> tuple[str, ...]:
    names = tuple(map(column_name, cells))
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        raise InputError(f"{path}: the header names the column {repeated[0]} twice. Rename or remove one.")
    return names


def _named(path: Path, names: tuple[str, ...], records: Iterator[tuple[int, list[str]]]) -> Iterator[Row]:
    for number, cells in records:
        if any(cells[len(names) :]):
            raise InputError(
                f"{path}, row {number}: {len(cells)} cells under {len(names)} columns. "
                "Put quotes around a cell that holds the delimiter."
            )
        yield Row(number, dict(zip(names, cells, strict=False)))


def _objects(path: Path) -> Iterator[Row]:
    for number, value in _values(path):
        if not isinstance(value, dict):
            raise InputError(f'{path}, row {number}: not an object. Write each row as {{"column": value}}.')
        cells = {column_name(name): _text(cell) for name, cell in value.items()}
        if any(cells.values()):
            yield Row(number, cells)


def _values(path: Path) -> Iterator[tuple[int, object]]:
    if format_of(path) == ".parquet":
        try:
            batches = pq.ParquetFile(path).iter_batches(4096)
            yield from enumerate((row for batch in batches for row in batch.to_pylist()), start=1)
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{path} cannot be read as Parquet: {error}") from error
        return
    with open_text(path) as file:  # the content decides, since NLVR2's `.json` files are JSON Lines
        for number, line in enumerate(file, start=1):
            if line.lstrip().startswith("["):
                yield from enumerate(_parse_json(path, line + file.read(), number), start=1)
            elif line.strip():
                yield number, _parse_json(path, line.rstrip(), number)


def _parse_json(path: Path, text: str, line: int) -> Any:
    try:
        value = _JSON.decode(text)
        if "\\ud" in text.lower():  # an escape may be half of a character, which nothing can store
            json.dumps(value, ensure_ascii=False).encode()
        return value
    except UnicodeEncodeError as error:
        raise InputError(
            f"{path}, from line {line}: a \\u escape is half of a character. Remove it."
        ) from error
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {line + error.lineno - 1}: not valid JSON ({error.msg}). "
            "A table is a list of objects, or one whole object on each line."
        ) from error
    except RecursionError as error:
        raise InputError(f"{path} is nested too deeply to be a table. Flatten it.") from error


def _text(value: object) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, list):
        return json.dumps([_text(item) for item in value], ensure_ascii=False)
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False, default=lambda item: type(item).__name__)
    if isinstance(value, float):  # how data frames hold whole numbers beside gaps
        return "" if math.isnan(value) else repr(value).removesuffix(".0")
    return "" if value is None else str(value)


def write_csv(file: TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write to a file opened with `newline=""`. Text that would run as a formula gets a leading `'`."""
    csv.writer(file).writerows(map(_inert, row) for row in chain([header] if header else [], rows))


def _inert(cell: object) -> object:
    runs = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if runs else cell
