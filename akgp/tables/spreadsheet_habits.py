"""What a table that was kept in a spreadsheet holds besides its data: units, totals and thousands points."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from akgp.quantities import parse_quantity
from akgp.tables.rows import Row, Table
from akgp.units import unit_named

_TOTALS = frozenset({"total", "totals", "grand total", "subtotal", "sum", "average", "mean"})
_NO_UNIT = frozenset({"", "-", "–", "unit", "units"})
_DECIMAL_COMMA = re.compile(r"[-−]?\d+(\.\d{3})*,\d\d?")
_DECIMAL_POINT = re.compile(r"[-−$€£ ]*(0\.\d+|[\d,]+\.(\d\d?|\d{4,}))(\s?\D*)")
_THOUSANDS_POINT = re.compile(r"([-−$€£ ]*[1-9]\d{0,2})\.(\d{3}\s?\D*)")


def units_in(cells: Sequence[str]) -> list[str] | None:
    """The unit of each column, if this is a row such as `,,cm,(kg)`. Else None."""
    bare = [cell.strip("()[]") for cell in cells]
    units = ["" if cell.lower() in _NO_UNIT else cell for cell in bare]
    return units if not units[0] and all(map(unit_named, filter(None, units))) else None


def without_totals(rows: Iterable[Row], left_out: list[str]) -> Iterator[Row]:
    """A row of totals is one such word, and numbers. With no gap in it, `mean,7` may be data."""
    for row in rows:
        cells = filter(None, row.cells.values())
        word = next(cells).rstrip(":")
        if word.lower() in _TOTALS and _is_plainly_total(row, word) and all(map(parse_quantity, cells)):
            left_out.append(f"row {row.number}, which holds totals")
        else:
            yield row


def _is_plainly_total(row: Row, word: str) -> bool:
    return "" in row.cells.values() or ("total" in word.lower() and not word.islower())


def without_thousands_points(table: Table) -> Table:
    """In a file that writes a half as 0,5, the cell 1.200 is 1200, unless its column has decimal points."""

    def columns_with(form: re.Pattern[str]) -> set[str]:
        return {column for row in table.sample for column, cell in row.cells.items() if form.fullmatch(cell)}

    if not columns_with(_DECIMAL_COMMA):
        return table
    columns = columns_with(_THOUSANDS_POINT) - columns_with(_DECIMAL_POINT)

    def plain(row: Row) -> Row:
        found = ((column, _THOUSANDS_POINT.fullmatch(row.get(column))) for column in columns)
        return Row(row.number, row.cells | {column: match[1] + match[2] for column, match in found if match})

    table.left_out.extend(f"the points between thousands under {table.spelt(c)}" for c in sorted(columns))
    return replace(table, rows=map(plain, table.rows), sample=list(map(plain, table.sample)))
