"""From a file of any format to its tables."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path

from akgp.errors import InputError
from akgp.quantities import unit_of
from akgp.tables.delimited import read_records
from akgp.tables.files import DELIMITED, SUFFIXES, WORKBOOKS, format_of
from akgp.tables.header import header_position
from akgp.tables.objects import Objects, read_objects
from akgp.tables.rows import Row, Table, cell_text, column_name, loose_name
from akgp.tables.spreadsheet_habits import units_in, without_thousands_points, without_totals
from akgp.tables.workbooks import read_sheets

SAMPLE_ROWS = 1000
SAMPLE_CHARACTERS = 20_000_000  # ends the sample sooner, where cells hold pictures
TOP_ROWS = 50  # that show how wide a table is

Record = tuple[int, list[str]]


def read_tables(path: Path, known: Collection[str] = ()) -> list[Table]:
    """A file's table, or one for each sheet of a workbook or each list of rows in a JSON document.

    `known` are names that a header may have, which help to tell it from a title.
    """
    suffix = format_of(path)
    if suffix not in SUFFIXES:
        raise InputError(
            f"{path} is not a table that AKGP reads. Save it as CSV UTF-8, Excel, JSON Lines or Parquet."
        )
    if suffix in DELIMITED:
        tables = [without_thousands_points(_from_records(path, read_records(path), known))]
    elif suffix in WORKBOOKS:
        sheets = read_sheets(path).items()
        tables = [_from_records(path, iter(records), known, name) for name, records in sheets]
    else:
        tables = [_from_objects(path, objects, known) for objects in read_objects(path, known)]
    if not any(table.columns for table in tables):
        raise InputError(f"{path} is empty. Add a header and at least one row.")
    return [table for table in tables if table.columns]


def read_table(path: Path, known: Collection[str] = ()) -> Table:
    """As `read_tables`, for a file that must hold one. `read_mapped` can choose among several."""
    table, *others = read_tables(path, known)
    if others:
        names = ", ".join(each.sheet for each in (table, *others))
        raise InputError(f"{path} holds several tables: {names[:200]}. Save the one that you mean by itself.")
    return table


def read_headerless(path: Path, columns: Sequence[str], titles: int = 0) -> Table:
    """A delimited file that has no header, as these columns. Its first `titles` rows are no data."""
    records = read_records(path)
    left_out = _named_rows(islice(records, titles), "the table")
    rows = _under_header(path, list(columns), records, left_out)
    return without_thousands_points(table_of(path, {name: name for name in columns}, rows, left_out))


def numbered_columns(count: int) -> tuple[str, ...]:
    """What the columns of a table with no header are called."""
    return tuple(str(place + 1) for place in range(count))


def table_of(
    path: Path, headings: Mapping[str, str], rows: Iterable[Row], left_out: list[str], sheet: str = ""
) -> Table:
    """Only the rows of its sample are read now."""
    unread, sample, size = iter(rows), [], 0
    for row in islice(unread, SAMPLE_ROWS):
        sample.append(row)
        if (size := size + _size(row)) >= SAMPLE_CHARACTERS:
            break
    return Table(path, headings, chain(sample, unread), sample, left_out, sheet)


def is_all_sampled(table: Table) -> bool:
    return len(table.sample) < SAMPLE_ROWS and sum(map(_size, table.sample)) < SAMPLE_CHARACTERS


def _size(row: Row) -> int:
    return sum(map(len, row.cells.values()))


def _named_rows(records: Iterable[Record], below: str) -> list[str]:
    return [f"row {n}, above {below}: {' '.join(filter(None, cells))[:60]!r}" for n, cells in records]


def _from_records(path: Path, records: Iterator[Record], known: Collection[str], sheet: str = "") -> Table:
    top = list(islice(records, TOP_ROWS))
    position = header_position([cells for _, cells in top], known)
    left_out = _named_rows(top[:position], "the header")
    header, below = top[position][1] if top else [], top[position + 1 :]
    names = [column_name(heading) for heading in header]
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        raise InputError(f"{path}: the header names the column {repeated[0]} twice. Rename or remove one.")
    headings = {name: heading for name, heading in zip(names, header, strict=True) if name}
    if len(below) > 1 and (units := units_in(below[0][1])):
        left_out.append(f"row {below.pop(0)[0]}, whose units join the headings")
        for name, unit in zip(names, units, strict=False):
            if name and unit and not unit_of(headings[name]):
                headings[name] += f" ({unit})"
    rows = _under_header(path, names, chain(below, records), left_out)
    return table_of(path, headings, without_totals(rows, left_out), left_out, sheet)


def _under_header(
    path: Path, names: list[str], records: Iterable[Record], left_out: list[str]
) -> Iterator[Row]:
    unnamed = {place for place, name in enumerate(names) if not name}
    header = [name for name in names if name and not name.isdecimal()]  # `1 2 3` is a fact between ids
    for number, cells in records:
        if any(cells[len(names) :]):
            raise InputError(
                f"{path}, row {number}: {len(cells)} cells under {len(names)} columns. "
                "Put quotes around a cell that holds the delimiter."
            )
        for place in [place for place in unnamed if place < len(cells) and cells[place]]:
            left_out.append(f"column {place + 1}, which has no heading")
            unnamed.remove(place)
        row = Row(number, dict(zip(names, cells, strict=False)))
        row.cells.pop("", None)
        if _repeats_header(row, header):
            left_out.append(f"row {number}, which repeats the header")
        elif any(row.cells.values()):
            yield row


def _repeats_header(row: Row, header: list[str]) -> bool:
    """As where two files were joined. The second may bring its byte-order mark."""
    cells = (cell.removeprefix("\ufeff") for cell in row.cells.values())
    return 1 < len(header) == len(row.cells) and all(
        cell[:1].lower() == name[0] and column_name(cell) == name
        for cell, name in zip(cells, header, strict=True)
    )


def _from_objects(path: Path, objects: Objects, known: Collection[str]) -> Table:
    """Rows that are lists have numbered columns, unless the first is a header."""
    values, left_out = iter(objects.values), list(objects.left_out)
    first = list(islice(values, 1))
    top = first[0][1] if first else None
    header = [cell_text(cell) for cell in top] if isinstance(top, list) else []
    if len(set(map(loose_name, header)) & set(map(loose_name, known))) < 2:
        header, values = list(numbered_columns(len(header))), chain(first, values)
    headings: dict[str, str] = {}  # goes on growing, since a later row may bring a new column

    def rows() -> Iterator[Row]:
        for number, value in values:
            if isinstance(value, list) and len(value) == len(header):
                value = dict(zip(header, value, strict=True))
            if not isinstance(value, dict):
                raise InputError(
                    f"{path}, row {number}: not an object, or a list as long as the first. "
                    'Write each row as {"column": value}.'
                )
            cells = {column_name(heading): cell_text(cell) for heading, cell in value.items()}
            if not cells.keys() <= headings.keys():
                headings.update({column_name(heading): heading for heading in value})
            if any(cells.values()):
                yield Row(number, cells)

    return table_of(
        path, headings, rows() if header else without_totals(rows(), left_out), left_out, objects.sheet
    )
