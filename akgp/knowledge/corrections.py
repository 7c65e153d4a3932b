"""Applies the fixes that a team has accepted. They are one more source, which outranks the others."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from akgp.fixes import Fixes
from akgp.knowledge.file_graph import FileGraph, identities, nodes_among
from akgp.knowledge.readers.entity_table import SEPARATOR
from akgp.knowledge.register import Register
from akgp.knowledge.spelling import NUMBER, label_keys, name_keys, relation_words, tidy
from akgp.knowledge.statements import (
    MOST,
    PICTURE,
    Statement,
    are_marked,
    are_terms,
    column,
    distinct,
    mark_all,
    places,
    unmark_all,
    with_column,
)


def fix_statements(fixes: Fixes) -> Iterator[Statement]:
    """A fix's row is its place in its list. Those that a later one replaces are dropped."""
    slots = [(fix.entity, relation_words(fix.relation)) for fix in fixes.facts]
    last_replaced = {slot: place for place, slot in enumerate(slots) if fixes.facts[place].replace}
    for place, fix in enumerate(fixes.facts):
        if place >= last_replaced.get(slots[place], 0):
            values = filter(None, map(str.strip, fix.value.split(SEPARATOR)))
            yield from ((fix.entity, fix.relation, value, place + 1) for value in values)
    for place, added in enumerate(fixes.pictures):
        yield added.entity, PICTURE, str(fixes.picture_file(added.picture)), place + 1


def apply_fixes(fixes: Fixes, fixed: FileGraph, others: Sequence[FileGraph], register: Register) -> None:
    """Drop the fixes about entities that are gone, and the other sources' facts that the rest replace."""
    tables = [other.statements for other in others]
    fixed.replace(_resolved(fixed.statements, tables, register))
    fixed.keep(nodes_among(column(fixed.statements, "head"), tables), "fixes about entities that are gone")
    fixed.keep(
        ~_overtaken(fixes, fixed.statements, tables, register),
        "fixes of values that the sources have changed since, and so now decide",
    )
    facts = fixed.statements.filter(~are_terms(fixed.statements))
    replacing = facts.filter(
        np.array([fixes.facts[row - 1].replace for row in facts["row"].to_pylist()], bool)
    )
    for other in others if len(replacing) else ():
        stale = _of_relations(other.statements, replacing["relation"].to_pylist())
        stale[stale] = places(_slots(other.statements.filter(stale)), _slots(replacing)) >= 0
        other.keep(~stale, "facts that an accepted fix replaces")


def _overtaken(fixes: Fixes, fixed: pa.Table, tables: Sequence[pa.Table], register: Register) -> np.ndarray:
    """Which statements of the fixes are about a value that is no longer the one that they replaced."""
    is_fact = ~are_terms(fixed)
    facts = fixed.filter(is_fact)
    slots, given = _slots(facts), defaultdict[str, set[str]](set)
    for table in tables:
        rivals = table.filter(_of_relations(table, facts["relation"].to_pylist()))
        rivals = rivals.filter(places(_slots(rivals), slots) >= 0)
        tails = column(rivals, "tail")
        named = register.keys.take(pc.index_in(tails, register.cells))
        keys = pc.coalesce(named, label_keys(tidy(unmark_all(tails))))
        for slot, key in zip(_slots(rivals).to_pylist(), keys.to_pylist(), strict=True):
            given[slot].add(key)
    replaced = (fixes.facts[row - 1].was for row in facts["row"].to_pylist())
    overtaken = np.zeros(len(fixed), bool)
    overtaken[is_fact] = [
        was is not None and not given[slot].issubset(name_keys(was))
        for slot, was in zip(slots.to_pylist(), replaced, strict=True)
    ]
    return overtaken


def _resolved(fixes: pa.Table, tables: Sequence[pa.Table], register: Register) -> pa.Table:
    """A value that is an id is an entity. A name or a number is so only if the relation leads to entities."""

    def as_entities(cells: pa.Array, by_id: np.ndarray, by_name: np.ndarray) -> pa.Array:
        ids, named = register.places(mark_all(cells)), register.named(cells)[0]
        entities = np.where(by_id & (ids >= 0), ids, np.where(by_name, named, -1))
        return pc.coalesce(register.cells.take(pa.array(entities, mask=entities < 0)), cells)

    heads, tails, relations = (column(fixes, part) for part in ("head", "tail", "relation"))
    is_fact = ~are_terms(fixes)
    leads = {name: _leads_to_entities(name, tables) for name in set(relations.to_pylist())}
    to_entities = is_fact & np.array([leads[name] for name in relations.to_pylist()], bool)
    numeric = np.asarray(pc.match_substring_regex(tails, NUMBER), bool)
    heads = as_entities(heads, np.ones(len(heads), bool), ~nodes_among(heads, tables))
    tails = as_entities(tails, to_entities | (is_fact & ~numeric), to_entities)
    # An id is in quotes where a word's key is also an entity's own id.
    return with_column(with_column(fixes, "head", pc.utf8_trim(heads, '"')), "tail", tails)


def _leads_to_entities(relation: str, tables: Sequence[pa.Table]) -> bool:
    marks = np.concatenate(
        [are_marked(table["tail"].filter(_of_relations(table, [relation]))) for table in tables]
    )
    return bool(marks.sum() > MOST * len(marks))


def _of_relations(statements: pa.Table, relations: Sequence[str]) -> np.ndarray:
    wanted = set(map(relation_words, relations))
    names, name_of_row = distinct(statements["relation"])
    return np.array([relation_words(name) in wanted for name in names.to_pylist()], bool)[name_of_row]


def _slots(facts: pa.Table) -> pa.Array:
    """Each fact's node and relation, as one text."""
    pairs = zip(identities(column(facts, "head")).to_pylist(), facts["relation"].to_pylist(), strict=True)
    return pa.array([f"{head}\0{relation_words(relation)}" for head, relation in pairs], pa.string())
