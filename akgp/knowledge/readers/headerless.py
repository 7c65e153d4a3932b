"""Tables that have no header. Their columns are called 1, 2 and 3."""

import re
import shlex
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import islice

from akgp.columns import for_file
from akgp.errors import InputError
from akgp.knowledge.readers.column_order import COLUMNS, relation_column
from akgp.knowledge.readers.graph_roles import RELATION, RELATION_NAMES, bare
from akgp.knowledge.readers.spaced import COUNT_OF_ROWS, read_spaced
from akgp.knowledge.source_file import SourceFile
from akgp.tables import (
    Table,
    advice,
    column_name,
    format_of,
    header_position,
    numbered_columns,
    read_headerless,
    read_records,
)
from akgp.tables.reading import SAMPLE_ROWS

WORDS_FOR_RELATIONS = frozenset({*RELATION_NAMES, "verb", "link", "connection", "action", "relation_type"})
ROWS_TO_JUDGE_A_HEADER = 10

_DIGIT = re.compile(r"\d")
_WEIGHT_OR_TIME = re.compile(r"\d[\d.:/TZe -]*")
_TRUTHS = frozenset({"1", "0", "-1", "true", "false"})

Records = Sequence[Sequence[str]]


def table_without_header(file: SourceFile, known: Collection[str]) -> Table | None:
    """The table of a delimited file, if it has no header."""
    records = [_trimmed(cells) for _, cells in islice(read_records(file.path), SAMPLE_ROWS)]
    undivided = sum(len(cells) == 1 for cells in records) > len(records) / 2
    if undivided and format_of(file.path) != ".csv" and (spaced := read_spaced(file.path)):
        return spaced
    titles = header_position(records, known)
    if not records or not _lacks_header(file, records[titles:], known):
        return None
    return read_headerless(file.path, numbered_columns(len(records[titles])), titles)


def check_lists(file: SourceFile, table: Table, known: Collection[str]) -> None:
    """JSON's rows may be lists, whose first must then be a fact like the others."""
    records = [list(row.cells.values()) for row in table.sample]
    if not _lacks_header(file, records, known):
        raise InputError(
            f"{file.path} has lists for rows, and the first does not look like a fact. If it is one, pass "
            f"{how_to_map(file.path.name, table.columns)}. If it is a header, write head, relation and tail."
        )


def is_headerless(table: Table) -> bool:
    return table.columns == numbered_columns(len(table.columns))


def fact_columns(file: SourceFile, table: Table, given: dict[str, str]) -> dict[str, str]:
    """Head, relation and tail, in that order, take the columns that the user has not given a role."""
    free = [column for column in table.columns if column not in given.values()]
    roles = [role for role in ("head", "relation", "tail") if role not in given]
    if len(roles) == 3 and COUNT_OF_ROWS in table.left_out:
        if not file.path.name.endswith("2id.txt"):
            raise InputError(
                f"{file.path} starts with a count, as files do whose relation comes last. "
                f"If it comes second, give 2 in place of 3: {advice(file.path, RELATION, '3')}"
            )
        file.note("It was read in OpenKE's order: head, tail, relation. If not, pass --column relation=2.")
        roles = ["head", "tail", "relation"]
    elif len(roles) == 3 and tuple(free[:3]) == COLUMNS:
        roles = ["head", "tail"]
        roles.insert(free.index(relation_column(file, table.sample)), "relation")
    columns = dict(zip(roles, free, strict=False))
    if len(free) == len(roles) + 1 and {row.get(free[-1]).lower() for row in table.sample} <= _TRUTHS:
        columns["holds"] = free[-1]
    return columns


def how_to_map(name: str, columns: Sequence[str]) -> str:
    """The options that make these columns the head, the relation and the tail."""
    pairs = zip(("head", "relation", "tail"), columns, strict=False)
    return " ".join(f"--column {shlex.quote(f'{name}:{role}={column}')}" for role, column in pairs)


def _trimmed(cells: list[str]) -> list[str]:
    while not cells[-1]:
        cells.pop()
    return cells


def _lacks_header(file: SourceFile, records: Records, known: Collection[str]) -> bool:
    first, others = records[0], records[1:]
    names = set(map(column_name, first))
    given = {
        column_name(c)
        for role, c in for_file(file.config.columns, file.path)
        if c and bare(role) not in ("link", "number")
    }
    if len(names & set(known)) >= 2 or names & {"relation", "predicate"}:
        return False
    if any(column.isdecimal() and int(column) <= len(first) for column in given):
        return True
    if names & given or not all(first):
        return False
    recurs = any(set(first) & set(cells) for cells in others)
    has_truths = len(first) == 4 and all(cells[-1].lower() in _TRUTHS for cells in records)
    if format_of(file.path) == ".csv":
        return recurs and (len(first) == 3 or has_truths)
    if len(first) == 4 and any(cells[1:2] == first[1:2] for cells in others):
        return has_truths or all(_WEIGHT_OR_TIME.fullmatch(cells[-1]) for cells in records)
    if not (len(first) in (2, 3) or has_truths) or (not recurs and _looks_like_a_header(first, others)):
        return False
    if not recurs and len(first) == 3 and not _DIGIT.search("".join(first)):
        file.note(
            f"Its first row was read as a fact. If it is a header, pass {how_to_map(file.path.name, first)}."
        )
    return True


def _looks_like_a_header(first: Sequence[str], others: Records) -> bool:
    """For a first row that shares no cell with the others: whether it is also written unlike them."""
    if not others or _DIGIT.search("".join(first)):
        return False
    if column_name(first[0]) in ("id", "name"):
        return True
    columns = [[cells[place] for cells in others if place < len(cells)] for place in range(len(first))]
    if any(
        len(cells) > 1 and all(_DIGIT.search(cell) or "/" in cell for cell in cells) and "/" not in top
        for top, cells in zip(first, columns, strict=True)
    ):
        return True
    if len(first) != 3:
        return False
    relations = Counter(columns[1])
    capitalised = all(cell[0].isupper() for cell in first) and not any(
        name[:1].isupper() for name in relations
    )
    names_values = first[1].islower() and len(relations) > 1 and all(name[:1].isupper() for name in relations)
    only_one_alone = len(others) >= ROWS_TO_JUDGE_A_HEADER and min(relations.values(), default=0) > 1
    return capitalised or names_values or only_one_alone or column_name(first[1]) in WORDS_FOR_RELATIONS
