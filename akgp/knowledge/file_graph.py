"""The rule of identity: which entity each head and tail stands for.

An entity with an id of its own is never one with another id. Words stand for such an entity if they are its
id, or else its name or alias. All other words are one thing if they have one key (`spelling.label_keys`).
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from akgp.errors import InputError
from akgp.knowledge.fact import DESCRIBED_AS
from akgp.knowledge.numeric_tails import NumericTails
from akgp.knowledge.register import Register
from akgp.knowledge.source_file import SourceFile
from akgp.knowledge.spelling import NUMBER, label_keys, tidy
from akgp.knowledge.statements import (
    CATALOGUED,
    MOST,
    RELATION_LABEL,
    are_marked,
    are_terms,
    column,
    distinct,
    mark_all,
    of_kind,
    places,
    relation_share,
    unmark_all,
    with_column,
)


class FileGraph:
    """The statements of one file. Linking puts marked ids in place of the cells that stand for entities."""

    def __init__(self, source: SourceFile, statements: pa.Table) -> None:
        self.source = source
        self.statements = statements
        self.dangling = np.zeros(len(statements), bool)  # a cell is shaped like the ids, and is none of them

    def replace(self, statements: pa.Table) -> None:
        self.statements, self.dangling = statements, np.zeros(len(statements), bool)

    def keep(self, kept: np.ndarray, others: str) -> None:
        """Drop the other statements. `others` says what they are, for the account of the file."""
        if not kept.all():
            first = self.statements.slice(kept.argmin(), 1).to_pylist()[0]
            place = first["tail"] if self.source.pictures else f"row {first['row']}"
            self.source.leave_out(others, place, int((~kept).sum()))
            self.statements, self.dangling = self.statements.filter(kept), self.dangling[kept]

    def link_ids(self, register: Register) -> None:
        """A number is also a value, so a tail is that id only if the rest of its relation says so."""
        if not len(register):
            return
        heads, tails = (register.spelt_as_ids(self._cells(end)) for end in ("head", "tail"))
        head_is_id, tail_is_id = (register.places(mark_all(cells)) >= 0 for cells in (heads, tails))
        numeric = np.asarray(pc.match_substring_regex(tails, NUMBER), bool)
        # A catalogue may repeat a row's own id as one of its values.
        own_id = self._is_catalogue & np.asarray(pc.equal(tails, unmark_all(heads)), bool)
        numbers = NumericTails(
            self.source, self.statements, unmark_all(register.cells), head_is_id, tail_is_id
        )
        as_ids = numbers.are_ids(unsure=numeric & tail_is_id & self._open_tails & ~own_id)
        may_be_id = self._open_tails & (as_ids | ~numeric)
        self._put("head", head_is_id, mark_all(heads))
        self._put("tail", tail_is_id & may_be_id & ~own_id, mark_all(tails))
        lost_tail = register.are_id_shaped(tails) & ~tail_is_id & may_be_id
        if self._is_catalogue:
            self._note_lost_links(lost_tail & (relation_share(self.statements, tail_is_id) >= MOST))
        else:
            says_ids = (
                self.source.column("head").endswith("_id") and (head_is_id | (tail_is_id & may_be_id)).any()
            )
            lost_head = (register.are_id_shaped(heads) | says_ids) & ~head_is_id & ~are_marked(heads)
            lost_head &= ~are_terms(self.statements)
            self.dangling = lost_head | lost_tail

    def link_head_names(self, register: Register, *, strict: bool = True) -> None:
        """`strict` refuses a head that names two rows of a catalogue. Else it stays a word."""
        if not len(register):
            return
        cells = self._cells("head")
        heads, unsure = register.named(cells)
        by_id = register.places(mark_all(cells))
        heads, unsure = np.where(by_id >= 0, by_id, heads), unsure & (by_id < 0)
        if strict and unsure.any():
            self._refuse_shared_name(int(unsure.argmax()), register)
        self._note_namesakes(cells.filter((heads >= 0) & (by_id < 0)), register)
        self._put("head", heads >= 0, register.cells.take(heads.clip(0)))
        self.dangling &= heads < 0

    def link_names(self, register: Register, *, strict: bool = True) -> None:
        if not len(register):
            return
        self.link_head_names(register, strict=strict)
        cells = self._cells("tail")
        tails, _ = register.named(cells)
        numeric = np.asarray(pc.match_substring_regex(cells, NUMBER), bool)
        owners = register.places(self._cells("head"))
        # The product Avocado may be in the category Avocado, which is then no entity.
        found = (tails >= 0) & (tails != owners) & self._open_tails & ~numeric
        if self._is_catalogue:  # the colour Orange is not the product Orange
            own_row = np.isin(tails, owners)
            found &= ~own_row | (relation_share(self.statements, found & own_row) > MOST)
        self._note_namesakes(cells.filter(found), register)
        self._put("tail", found, register.cells.take(tails.clip(0)))
        self.dangling &= ~found

    def _note_namesakes(self, names: pa.Array, register: Register) -> None:
        if len(shared := register.shared_among(pc.unique(names))):
            self.source.note(
                f"Names that several ids have stand for the id with the most facts: {len(shared):,} "
                f"(the first: {shared[0].as_py()!r}). To choose another, write its id."
            )

    def _note_lost_links(self, lost: np.ndarray) -> None:
        if lost.any():
            first = self.statements.slice(lost.argmax(), 1).to_pylist()[0]
            self.source.note(
                f"Cells that look like ids, and are no entity's, stay as they are written: {lost.sum():,} "
                f"(the first: {first['tail']} in row {first['row']})."
            )

    def _refuse_shared_name(self, index: int, register: Register) -> None:
        name, row = (self.statements[part][index].as_py() for part in ("head", "row"))
        raise InputError(
            f"{self.source.path}, row {row}: {name!r} is the name of more than one entity "
            f"({', '.join(register.ids_named(name)[:5])}). Write the id of the one that is meant."
        )

    def _cells(self, part: str) -> pa.Array:
        return column(self.statements, part)

    def _put(self, part: str, where: np.ndarray, cells: pa.Array) -> None:
        where = where & np.asarray(pc.not_equal(self.statements["relation"], RELATION_LABEL), bool)
        self.statements = with_column(self.statements, part, pc.if_else(where, cells, self._cells(part)))

    @property
    def _open_tails(self) -> np.ndarray:
        """The tails that may stand for an entity, as no passage, label or path does."""
        passages = np.asarray(pc.equal(self.statements["relation"], DESCRIBED_AS), bool)
        return ~are_terms(self.statements) & ~passages

    @property
    def _is_catalogue(self) -> bool:
        return len(of_kind(self.statements, CATALOGUED)) > 0


def identities(cells: pa.Array) -> pa.Array:
    """Of linked cells: equal for those that are one node."""
    return pc.if_else(are_marked(cells), cells, label_keys(tidy(cells)))


def nodes_among(cells: pa.Array, tables: Sequence[pa.Table]) -> np.ndarray:
    """Which of these linked cells are nodes of the facts, or rows of a catalogue, in `tables`."""
    ends = []
    for table in tables:
        facts = table.filter(~are_terms(table))
        ends += [facts["head"], facts["tail"], table["head"].filter(pc.equal(table["relation"], CATALOGUED))]
    nodes, _ = distinct(*ends)
    found = places(cells, nodes) >= 0
    return found if found.all() else places(identities(cells), identities(nodes)) >= 0
