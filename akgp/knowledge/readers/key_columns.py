"""Finds a catalogue's column of ids and its column of names by what they hold, where no heading says."""

import re
from collections.abc import Sequence

from akgp.knowledge.readers.linked_data import is_address
from akgp.knowledge.readers.picture_cells import PICTURE_HEADING
from akgp.knowledge.spelling import ID_HEADING, NUMBER, is_quantity, relation_words, subject_of_file
from akgp.phrases import singular
from akgp.quantities import parse_quantity
from akgp.tables import Table

ROWS_TO_TRUST = 5  # in fewer rows, any column may hold no value twice
ROWS_TO_SEEK_NAMES = 3  # in a column that does not lead the table
NEARLY_ALL = 0.9
MOSTLY = 0.8  # of a column's cells must be filled and distinct: two rows may share a name
NAME_LENGTH = 100
YEARS = range(1500, 2100)
BARCODE_LENGTH = 8  # digits; a longer whole number is seldom an amount

_OWN_NAME = re.compile(r"(product|item|common|english|display|full|preferred|entity|node)_?(name|title)")
_SENTENCE = re.compile(r"(\S+ ){3,}\S*[a-z]{4}[.!?]")
_CODE = re.compile(r"\S*\d\S*")
_DATE = re.compile(r"\d{4}([-/])\d\d\1\d\d(T.*)?|\d\d?([-/.])\d\d?\3\d\d(\d\d)?")


def find_ids(table: Table, columns: Sequence[str], has_names: bool) -> str | None:
    """The first column of codes that tell the rows apart. Plain numbers count only in the leading column."""
    for column in columns:
        cells, leads = table.cells_of(column), column == table.columns[0]
        if leads and cells and all(map(is_address, cells)):
            return column
        # A leading id that is repeated by mistake is still the id, so that the mistake is reported.
        if not cells or len(set(cells)) < (MOSTLY if leads and has_names else 1) * len(table.sample):
            continue
        if ID_HEADING.search(column) and (leads or column.startswith(subject_of_file(table.path))):
            return column
        if _are_numbers(cells):
            counts_rows = all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells)
            if leads and counts_rows and not is_quantity(column) and not _are_years(cells):
                return column
            continue
        is_long = len(cells) >= ROWS_TO_TRUST and len(table.columns) > 2
        trusted = leads or is_long or _is_referred_to(table, column)
        if trusted and sum(map(_is_code, cells)) >= MOSTLY * len(cells):
            return column
    return None


def find_ids_by_names(table: Table, columns: Sequence[str], names: str) -> str | None:
    """The column of ids that gaps or repeats among the names point to.

    A shop's export gives an item several rows under one handle, and names it in the first. And two works
    may share a title, and differ in a number.
    """
    first, named = table.columns[0], [row for row in table.sample if row.get(names)]
    if len(named) < len(table.sample):
        keys = {row.get(first) for row in named}
        groups = len(keys) == len(named) and all(row.get(first) in keys - {""} for row in table.sample)
        return first if groups and first in columns else None
    if len({row.get(names) for row in named}) == len(named):
        return None
    for column in columns:
        cells, heading = set(table.cells_of(column)), relation_words(table.headings[column])
        barcodes = all(cell.isdecimal() and len(cell) >= BARCODE_LENGTH for cell in cells)
        is_key = ID_HEADING.search(heading.replace(" ", "_")) and not PICTURE_HEADING.search(column)
        if len(cells) == len(named) and (barcodes or is_key):
            return column
    return None


def find_names(table: Table, columns: Sequence[str], ids: str | None) -> str | None:
    """A column named after the file, sheet or ids, or else the first whose words tell the rows apart."""
    if not columns:
        return None
    first, rows = columns[0], len(table.sample)
    # With one other column, or under a query's `itemLabel`, a name may have many rows.
    if not ids and (len(columns) == 1 or first.endswith("label") or _is_repeated_key(table, first)):
        return first
    names = {column: set(filter(_is_name, table.cells_of(column))) for column in columns}
    subjects = {subject_of_file(table.path), singular(table.sheet.lower()), ID_HEADING.sub("", ids or "")}
    for column in filter(names.__getitem__, columns):
        if column.removesuffix("_name") in {*subjects, "entity", "key"} or _OWN_NAME.fullmatch(column):
            return column
    if (not ids or first.endswith("name")) and len(names[first]) >= MOSTLY * rows:
        return first
    # Beside ids a name is not needed, so a column that is not called one must be plainly one.
    if ids:
        columns = [column for column in columns if column == first or column.endswith("name")]
    least = max(ROWS_TO_TRUST if ids else ROWS_TO_SEEK_NAMES, NEARLY_ALL * rows)
    return next((column for column in columns if len(names[column]) >= least), None)


def _is_referred_to(table: Table, column: str) -> bool:
    """Whether a row holds, in another column, what another row holds in this one."""
    keys = set(table.cells_of(column))
    return any(keys.intersection(row.cells.values()) - {row.get(column)} for row in table.sample)


def _is_repeated_key(table: Table, column: str) -> bool:
    """Whether a table has a row for each value that is known of a thing, as `sku,tag` has."""
    cells = table.cells_of(column)
    repeats = column == table.columns[0] and len(set(cells)) < len(cells)
    is_key = all(map(_is_code, cells)) and not ID_HEADING.search(column) and not _are_numbers(cells)
    return repeats and (len(table.columns) == 2 or is_key)


def shape_of(code: str) -> str:
    """The same for codes that differ only in their digits."""
    return re.sub(r"\d+", "0", code)


def _are_numbers(cells: Sequence[str]) -> bool:
    return all(re.match(NUMBER, cell) for cell in cells)


def _are_years(cells: Sequence[str]) -> bool:
    """Ids may start at 2001 too, but they then count up by one."""
    numbers = list(map(int, cells))
    counts_up = numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    return all(number in YEARS for number in numbers) and not counts_up


def _is_code(cell: str) -> bool:
    quantity = parse_quantity(cell) if cell[0].isdigit() or not cell[0].isalnum() else None
    is_value = (quantity and quantity.unit) or _DATE.fullmatch(cell) or "://" in cell
    return bool(_CODE.fullmatch(cell)) and not is_value


def _is_name(cell: str) -> bool:
    is_value = is_address(cell) or _DATE.fullmatch(cell) or _SENTENCE.fullmatch(cell) or parse_quantity(cell)
    return any(map(str.isalpha, cell)) and len(cell) <= NAME_LENGTH and not is_value
