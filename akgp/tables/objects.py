"""Rows that carry their own column names: JSON Lines, JSON and Parquet."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from akgp.errors import InputError
from akgp.tables.files import JSON, format_of, open_text, parse_json
from akgp.tables.rows import loose_name

KEY, VALUE = "key", "value"  # the columns of a JSON object that maps ids to something
PARQUET_BATCH = 256  # rows; each may hold a picture
SEARCHED_BATCH = 4096


class Objects(NamedTuple):
    """One table's worth of numbered values, each of which should be an object or a list."""

    values: Iterable[tuple[int, object]]
    sheet: str = ""
    left_out: tuple[str, ...] = ()


def read_objects(path: Path, known: Collection[str]) -> list[Objects]:
    if format_of(path) == ".parquet":
        return [Objects(_parquet_rows(path))]
    values = _json_values(path)
    first, second = next(values, None), next(values, None)
    if first is None:
        return []
    if second is None and isinstance(first[1], list) and not _is_triple(first[1]):
        return [Objects(enumerate(first[1], start=1))]
    if second is None and isinstance(first[1], dict) and format_of(path) == ".json":
        return _inside(first[1], known)
    return [Objects(chain([first], [second] if second else [], values))]


def _json_values(path: Path) -> Iterator[tuple[int, object]]:
    """The content decides between one document and one to a line: NLVR2's `.json` files are JSON Lines."""
    with open_text(path) as file:
        first = True
        for number, line in enumerate(file, start=1):
            if line.strip():
                whole = first and _breaks_off(line)
                yield number, parse_json(path, line + file.read() if whole else line.rstrip(), number)
                first = False


def _breaks_off(line: str) -> bool:
    try:
        JSON.raw_decode(line.strip())
    except (json.JSONDecodeError, RecursionError):
        return True
    return False


def _inside(document: dict[str, Any], known: Collection[str]) -> list[Objects]:
    """The tables in a file that is one object."""
    names = set(map(loose_name, known))

    def is_header(keys: Iterable[str]) -> bool:
        return len(names.intersection(map(loose_name, keys))) >= 2

    def as_tables(tables: Mapping[str, Iterable[object]]) -> list[Objects]:
        others = tuple(f"the field {key}" for key in document if key not in tables)
        return [Objects(enumerate(rows, start=1), key, others) for key, rows in tables.items()]

    plain = [key for key, value in document.items() if not isinstance(value, list | dict)]
    if is_header(plain):
        return [Objects([(1, document)])]  # JSON Lines with a single row
    lists = {key: value for key, value in document.items() if _is_rows(value)}
    # Lists of like objects that are no rows, such as answers with their scores, are the cells of a map.
    shapes = {frozenset(rows[0]) for rows in lists.values()}
    are_cells = len(lists) > len(shapes) == 1 and names and not any(map(is_header, shapes))
    if lists and not are_cells and not all(map(str.isdecimal, lists)):
        return as_tables(lists)
    # A map may lie under a name, beside the details of a run.
    maps = {key: value for key, value in document.items() if isinstance(value, dict) and value}
    is_wrapped = len(document) == 1 or 0 < len(maps) <= len(plain)
    are_rows = (k[-1:].isdecimal() or is_header(v) or any(map(_is_rows, v.values())) for k, v in maps.items())
    if is_wrapped and maps and not any(are_rows):
        return as_tables({key: _keyed(value) for key, value in maps.items()})
    lengths = {len(value) if isinstance(value, list) else 0 for value in document.values()}
    if is_header(document) and len(lengths) == 1 and all(lengths):  # a list for each column
        rows = [dict(zip(document, cells, strict=True)) for cells in zip(*document.values(), strict=True)]
    elif _is_by_column(document):
        indices = next(iter(document.values()))
        rows = [{column: cells[index] for column, cells in document.items()} for index in indices]
    else:
        rows = _keyed(document)
    return [Objects(enumerate(rows, start=1))]


def _is_rows(value: object) -> bool:
    """A list of objects, or of triples."""
    return (
        isinstance(value, list) and bool(value) and all(isinstance(v, dict) or _is_triple(v) for v in value)
    )


def _is_triple(value: object) -> bool:
    return isinstance(value, list) and len(value) == 3 and all(isinstance(cell, str) for cell in value)


def _keyed(by_key: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        {KEY: key, **(value if isinstance(value, dict) else {VALUE: value})} for key, value in by_key.items()
    ]


def _is_by_column(document: dict[str, Any]) -> bool:
    """How pandas writes JSON by default: each column maps the numbers of the rows to their cells."""
    indices = {tuple(cells) if isinstance(cells, dict) else ("",) for cells in document.values()}
    return len(indices) == 1 and all(map(str.isdecimal, indices.pop()))


def _parquet_rows(path: Path) -> Iterator[tuple[int, object]]:
    with _opened_parquet(path) as file:
        classes = _class_names(path, file.schema_arrow)
        rows = (row for batch in file.iter_batches(PARQUET_BATCH) for row in batch.to_pylist())
        for number, row in enumerate(rows, start=1):
            for column, names in classes.items():
                row[column] = names.get(row[column])
            yield number, row


def parquet_may_hold(path: Path, pattern: str) -> bool:
    """False only if no cell matches, in any case. Columns other than text and numbers are not looked into."""
    with _opened_parquet(path) as file:
        schema = file.schema_arrow
        texts = [field.name for field in schema if field.type in (pa.string(), pa.large_string())]
        numbers = sum(map(pa.types.is_primitive, schema.types))
        if len(texts) + numbers < len(schema) or _class_names(path, schema):
            return True
        columns = (
            cells for batch in file.iter_batches(SEARCHED_BATCH, columns=texts) for cells in batch.columns
        )
        return any(
            pc.any(pc.match_substring_regex(cells, pattern, ignore_case=True)).as_py() for cells in columns
        )


@contextmanager
def _opened_parquet(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        yield pq.ParquetFile(path)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path} cannot be read as Parquet: {error}") from error


def _class_names(path: Path, schema: pa.Schema) -> dict[str, dict[int, str]]:
    """Hugging Face stores a class as its number, or -1 for none, and the names in the file's metadata."""
    details = parse_json(path, (schema.metadata or {}).get(b"huggingface", b"{}").decode(), 1)
    return {
        column: dict(enumerate(feature["names"]))
        for column, feature in details.get("info", {}).get("features", {}).items()
        if isinstance(feature, dict) and feature.get("_type") == "ClassLabel"
        if column in schema.names and pa.types.is_integer(schema.field(column).type)
    }
