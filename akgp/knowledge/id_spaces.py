"""Makes sure that one id is one entity, where several tables give ids.

Products and their suppliers may both be numbered from 1. The ids then become `products:1` and `suppliers:1`.
"""

from collections.abc import Sequence
from itertools import combinations

import pyarrow as pa
import pyarrow.compute as pc

from akgp.errors import InputError
from akgp.knowledge.file_graph import FileGraph
from akgp.knowledge.readers.entity_columns import NAME_NAMES
from akgp.knowledge.spelling import ID_HEADING, NUMBER, label_keys, relation_words, subject_of_file, tidy
from akgp.knowledge.statements import (
    ENTITY_LABEL,
    ID_MARK,
    MOST,
    RELATION_LABEL,
    are_marked,
    are_terms,
    column,
    of_kind,
    places,
    unmark_all,
    with_column,
)
from akgp.phrases import singular, words
from akgp.tables import column_name


class IdSpace:
    """The ids that one table gives to its rows."""

    def __init__(self, table: FileGraph) -> None:
        file, heads = table.source, column(table.statements, "head")
        self.table = table
        self.ids = unmark_all(pc.unique(heads.filter(are_marked(heads))))
        self.labels = of_kind(table.statements, ENTITY_LABEL)
        sheet = file.table.sheet if file.table and file.name.endswith(")") else ""
        self.prefix = f"{sheet or file.name.removesuffix(''.join(file.path.suffixes))}:"
        self.kind = ID_HEADING.sub("", file.column("id")) if ID_HEADING.search(file.column("id")) else ""
        self._subjects = {singular(sheet.lower()) or subject_of_file(file.path), self.kind}

    def is_meant_by(self, heading: str) -> bool:
        """Whether a column is named after these entities, as `supplier_id` is after suppliers.csv."""
        named = ID_HEADING.sub("", "_".join(words(relation_words(heading))))
        return any(subject and f"_{named}".endswith(f"_{subject}") for subject in self._subjects)

    def clashes_with(self, other: "IdSpace") -> bool:
        """Whether the ids that both have are of different things, by their labels or their columns."""
        shared = places(column(self.labels, "head"), column(other.labels, "head"))
        if (shared >= 0).any():
            mine = column(self.labels, "tail").filter(shared >= 0)
            theirs = column(other.labels, "tail").take(shared[shared >= 0])
            return pc.mean(pc.not_equal(label_keys(tidy(mine)), label_keys(tidy(theirs)))).as_py() > MOST
        numbers = pc.and_(pc.is_in(self.ids, other.ids), pc.match_substring_regex(self.ids, NUMBER))
        return "" != self.kind != other.kind != "" and bool(pc.any(numbers).as_py())

    def qualified(self, cells: pa.Array, where: pa.Array | bool = True) -> pa.Array:
        own = pc.and_(pc.is_in(unmark_all(cells), self.ids), where)
        return pc.if_else(
            own, pc.binary_join_element_wise(ID_MARK + self.prefix, unmark_all(cells), ""), cells
        )


def separate_id_spaces(tables: Sequence[FileGraph]) -> None:
    keyed = [table for table in tables if table.source.column("id")]
    for table in keyed:
        if any(_adds_to(table, other) for other in keyed):
            _names_as_facts(table)
    spaces = list(map(IdSpace, keyed))
    pairs = [(first, second) for first, second in combinations(spaces, 2) if first.clashes_with(second)]
    clashing = [space for space in spaces if any(space in pair for pair in pairs)]
    for table in tables if spaces else ():
        relations = pc.unique(table.statements["relation"].filter(~are_terms(table.statements))).to_pylist()
        # Numbers under a heading that names a table of entities are that table's ids.
        table.source.links.update(
            relation_words(name) for name in relations if any(space.is_meant_by(name) for space in spaces)
        )
        if clashing:
            _qualify(table, relations, clashing)


def _adds_to(table: FileGraph, catalogue: FileGraph) -> bool:
    """Whether a table, such as `sku,colour`, says more about the rows of a catalogue that names them."""
    names = [each.source.column("name") for each in (table, catalogue)]
    guessed, headed = not names[0].endswith(NAME_NAMES), names[1].endswith(NAME_NAMES)
    stated = any(
        role.endswith("name") and column_name(held) == names[0] for role, held in table.source.options
    )
    heading = table.source.column("id")
    if not (names[0] and guessed and headed) or stated or heading != catalogue.source.column("id"):
        return False
    ids, known = IdSpace(table).ids, IdSpace(catalogue).ids
    # Any two tables may count their rows under `id` or `no.`.
    counts_rows = ID_HEADING.fullmatch(heading) and pc.all(pc.utf8_is_decimal(ids)).as_py()
    return not counts_rows and pc.sum(pc.is_in(ids, known), min_count=0).as_py() > MOST * len(ids)


def _names_as_facts(table: FileGraph) -> None:
    file = table.source
    assert file.table is not None
    name = file.column("name")
    statements = table.statements.filter(pc.not_equal(table.statements["relation"], RELATION_LABEL))
    relations = column(statements, "relation")
    relations = pc.if_else(pc.equal(relations, ENTITY_LABEL), file.table.headings[name], relations)
    table.replace(with_column(statements, "relation", relations))
    file.columns.remove(("name", name))
    file.read_as = "catalogue"


def _qualify(table: FileGraph, relations: list[str], spaces: list[IdSpace]) -> None:
    def meant_by(*headings: str) -> IdSpace | None:
        return next((space for heading in headings for space in spaces if space.is_meant_by(heading)), None)

    file, statements = table.source, table.statements
    heads, tails = column(statements, "head"), column(statements, "tail")
    own = next((space for space in spaces if space.table is table), None)
    if own:
        file.note(f"Another table gives its ids to other things, so they are written like {own.prefix}1.")
    if space := own or meant_by(file.column("head"), file.column("id")):
        heads = space.qualified(heads)
    for name in relations:
        if space := meant_by(name, file.column("tail")) or (
            own if relation_words(name) in file.links else None
        ):
            tails = space.qualified(tails, pc.equal(column(statements, "relation"), name))
    table.statements = with_column(with_column(statements, "head", heads), "tail", tails)
    _refuse_bare_ids(table, spaces)


def _refuse_bare_ids(table: FileGraph, spaces: list[IdSpace]) -> None:
    """A bare id could be of either table, so only the user can say which is meant."""
    heads = unmark_all(column(table.statements, "head"))
    names = " and ".join(space.table.source.name for space in spaces)
    for space in spaces:
        if (index := pc.index(pc.is_in(heads, space.ids), True).as_py()) >= 0:
            raise InputError(
                f"{table.source.path}, row {table.statements['row'][index]}: {heads[index]} is unclear, "
                f"since {names} give the same ids to different things. "
                f"Write it like {space.prefix}{heads[index]}, or give each entity an id of its own."
            )
