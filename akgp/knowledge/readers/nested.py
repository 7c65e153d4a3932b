"""Nested JSON: lists of objects become tables, and the fields of an object columns, like `size.height`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from akgp.tables import Row, Table, column_name, table_of
from akgp.tables.rows import cell_text, decoded

WRAPPERS = frozenset({"properties", "attributes", "props", "attrs", "data", "fields"})  # these say nothing
MAX_DEPTH = 8
_FORMULA_ERRORS = ("#n/a", "#div/0!", "#ref!", "#value!", "#name?", "#num!")
_NOT_KNOWN = ("unknown", "not known", "tbd", "tbc", "?")
# `NA` is Namibia, and `none` is what a column of allergens may truly say.
NO_VALUE = frozenset({"n/a", "null", "nan", "\\n", "-", "--", "–", "—", *_NOT_KNOWN, *_FORMULA_ERRORS})

_FIELDS_OF_VALUES = (".bytes", ".name", ".label", ".title", ".value", ".src", ".url", ".file", ".path", ".id")


HeadedRow = tuple[int, dict[str, str]]  # a row's number, and its cells by heading


def table_of_records(
    path: Path, sheet: str, records: Iterable[HeadedRow], first: Sequence[str] = ()
) -> Table:
    """Its columns are `first`, and then those that any record fills."""
    headings, rows = {name: name for name in first}, []
    for number, cells in records:
        filled = {heading: cell for heading, cell in cells.items() if cell}
        headings |= {column_name(heading): heading for heading in filled}
        rows.append(Row(number, {column_name(heading): cell for heading, cell in filled.items()}))
    return table_of(path, headings, rows, [], sheet)


def unwrapped(table: Table) -> list[Table]:
    """A document such as {"graph": {"nodes": [...], "edges": [...]}} reads as one row that holds tables."""
    holding = [row for row in table.sample if _objects(row.get("nodes"))] if table.columns[0] == "key" else []
    if len(holding) != 1:
        return [table]
    return [
        table_of_records(table.path, column, enumerate(objects, start=1))
        for column, cell in holding[0].cells.items()
        if (objects := _objects(cell))
    ]


def with_node_places(tables: list[Table]) -> list[Table]:
    """Where a JSON document's nodes have no ids, its links give their places in the list, from 0."""
    ends = [row.get(end) for table in tables for row in table.sample for end in ("source", "target")]
    if not any(ends) or not all(map(str.isdecimal, filter(None, ends))):
        return tables

    def numbered(table: Table) -> Table:
        records = ((row.number, {"id": str(row.number - 1), **row.cells}) for row in table.rows)
        return table_of_records(table.path, table.sheet, records)

    def has_no_ids(table: Table) -> bool:
        return table.sheet == "nodes" and not any(column.endswith(("id", "key")) for column in table.columns)

    return [numbered(table) if has_no_ids(table) else table for table in tables]


def value_of(item: str) -> str:
    """An object in a list stands for its name, its file or its id. Without any it is empty."""
    if not _is_object(item):
        return item
    fields = {path.lower(): text for path, text in _fields("", item)}
    if fields.get(".name") and fields.get(".value"):
        return f"{fields['.name']}: {fields['.value']}"
    return next(filter(None, map(fields.get, _FIELDS_OF_VALUES)), "")


def _objects(cell: str) -> list[dict[str, str]]:
    items = decoded(cell)
    objects = list(map(decoded, items)) if isinstance(items, list) else []
    return [
        {key: cell_text(value) for key, value in each.items()} for each in objects if isinstance(each, dict)
    ]


def flattened(table: Table) -> Table:
    """A row keeps its objects too, so that a path as the file has it still leads to its cell."""
    nested = {column for row in table.sample for column, cell in row.cells.items() if _is_object(cell)}
    nested = {column for column in nested if not table.find(f"{column}.bytes")}  # Hugging Face's pictures
    if not nested:
        return table
    headings: dict[str, str] = {}  # goes on growing, since a later row may bring a new field

    def flatten(row: Row) -> Row:
        cells = dict(row.cells)
        for column, cell in row.cells.items():
            if column not in nested or not _is_object(cell):
                if cell or column not in nested:
                    headings.setdefault(column, table.headings[column])
                continue
            for path, text in _fields(table.headings[column], cell):
                inner = path.partition(".")[2]
                heading = inner if column in WRAPPERS and column_name(inner) not in table.headings else path
                headings.setdefault(column_name(heading), heading)
                cells[column_name(heading)] = text
        return Row(row.number, cells)

    sample = list(map(flatten, table.sample))
    return replace(table, headings=headings, rows=map(flatten, table.rows), sample=sample)


def _is_object(cell: str) -> bool:
    return cell.startswith("{") and isinstance(decoded(cell), dict)


def _fields(path: str, value: object) -> Iterator[tuple[str, str]]:
    value = decoded(value)
    if isinstance(value, dict) and path.count(".") < MAX_DEPTH:
        for key, item in value.items():
            yield from _fields(f"{path}.{key}", item)
    else:
        yield path, cell_text(value)
