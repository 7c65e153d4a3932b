"""Tells which of three columns with no header holds the relations. Benchmarks put them in any place."""

import re
from collections.abc import Sequence

from akgp.errors import InputError
from akgp.knowledge.readers.graph_roles import RELATION
from akgp.knowledge.source_file import SourceFile
from akgp.knowledge.spelling import is_quantity, relation_words
from akgp.tables import Row, advice

FIRST, MIDDLE, LAST = COLUMNS = ("1", "2", "3")
ROWS_TO_JUDGE = 4  # in fewer, it says nothing that a column's values recur
MANY = 0.25  # of a column's distinct values

_WORDED_AS_RELATION = re.compile(
    r"^(is|are|was|has|have|can|at|belongs)\b|\w (of|in|on|at|by|to|for|from|with|as)$"
)


def relation_column(file: SourceFile, rows: Sequence[Row]) -> str:
    """The middle one, unless the cells speak for another. Where they only raise a doubt, the user says."""
    values = {column: {row.get(column) for row in rows} for column in COLUMNS}
    by_recurrence = sorted(COLUMNS, key=lambda column: (len(values[column]), column != MIDDLE))
    likeliest = _by_wording(values) or _by_overlap(values)
    if likeliest == by_recurrence[0] != MIDDLE:
        file.note(f"Its relations were read from column {likeliest}. If not, pass --column relation=2.")
        return likeliest
    likeliest = likeliest or _by_case(values)
    if not likeliest and len(rows) >= ROWS_TO_JUDGE:
        # Relations are few and recur.
        rivals = (column for column in by_recurrence if 2 * len(values[column]) <= len(values[MIDDLE]))
        likeliest = next(rivals, None)
    if likeliest in (MIDDLE, None):
        return MIDDLE
    raise InputError(
        f"{file.path} has no header, and its relations may be in column {likeliest}, like "
        f"{rows[0].get(likeliest)[:60]!r}, or in column 2, like {rows[0].get(MIDDLE)[:60]!r}. "
        f"Say which, with {likeliest} or 2: {advice(file.path, RELATION, likeliest)}"
    )


def _by_wording(values: dict[str, set[str]]) -> str | None:
    """The column with cells like `part_of`, `hasColour` or `mass (g)`, if only one has many."""

    def share(cells: set[str]) -> float:
        words = map(relation_words, cells)
        return sum(bool(_WORDED_AS_RELATION.search(w)) or _is_measure(w) for w in words) / len(cells)

    worded = [column for column in COLUMNS if share(values[column]) >= MANY]
    return MIDDLE if MIDDLE in worded else worded[0] if len(worded) == 1 else None


def _by_overlap(values: dict[str, set[str]]) -> str | None:
    """An entity may be both a head and a tail, and a relation is neither."""
    for column in COLUMNS:
        heads, tails = (values[other] for other in COLUMNS if other != column)
        both = {cell for cell in heads & tails if not cell.isdecimal()}
        if len(both) >= max(2, MANY * min(len(heads), len(tails))) and not values[column] & (heads | tails):
            return column
    return None


def _by_case(values: dict[str, set[str]]) -> str | None:
    """Among names with capitals, relations are usually the column in lower case."""
    lower = [column for column in COLUMNS if all(cell[:1].islower() for cell in values[column])]
    if MIDDLE in lower:
        return None if FIRST in lower else MIDDLE
    has_names = any(cell.istitle() and cell.replace(" ", "").isalpha() for cell in values[MIDDLE])
    return lower[0] if has_names and len(lower) == 1 else None


def _is_measure(words: str) -> bool:
    return (words.isalpha() or "(" in words) and is_quantity(words)
