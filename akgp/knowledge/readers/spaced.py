"""Tables whose cells are divided by single spaces, as in many benchmarks of graph embeddings."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from akgp.errors import InputError
from akgp.tables import Row, Table, numbered_columns, open_text, table_of
from akgp.tables.reading import SAMPLE_ROWS

WIDTHS = (2, 3)  # a name and its number, or a triple
COUNT_OF_ROWS = "the first row, which counts the others"


def read_spaced(path: Path) -> Table | None:
    """The file's table, if its lines have the same few words. Two words must include a number."""
    lines = _lines(path)
    top = list(islice(lines, SAMPLE_ROWS))
    counted = len(top) > 1 and len(top[0][1]) == 1 and top[0][1][0].isdecimal()
    top = top[counted:]
    width = len(top[0][1]) if top else 0
    if width not in WIDTHS or any(len(words) != width for _, words in top):
        return None
    if width == 2 and not all(any(map(str.isdecimal, words)) for _, words in top):
        return None
    columns = numbered_columns(width)

    def row(number: int, words: list[str]) -> Row:
        if len(words) != width:
            raise InputError(
                f"{path}, row {number}: {len(words)} words where the rows above have {width}. "
                "Divide the cells by tabs if one holds a space."
            )
        return Row(number, dict(zip(columns, words, strict=True)))

    rows = (row(*line) for line in chain(top, lines))
    return table_of(path, {column: column for column in columns}, rows, [COUNT_OF_ROWS] * counted)


def _lines(path: Path) -> Iterator[tuple[int, list[str]]]:
    with open_text(path) as text:
        yield from ((number, line.split()) for number, line in enumerate(text, start=1) if line.strip())
