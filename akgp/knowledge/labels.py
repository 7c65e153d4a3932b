"""Puts words in place of ids, from label tables and from Wikidata's own labels."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from akgp.knowledge.fact import Fact
from akgp.knowledge.spelling import SENSE, negated, node_keys, tidy
from akgp.knowledge.statements import ENTITY_LABEL, RELATION_LABEL, STATEMENTS


class Labels:
    """The labels among some statements. They serve every source, so triples and labels can be apart."""

    def __init__(self, statements: pa.Table) -> None:
        self._facts = without_labels(statements)
        entities = _kept_apart(_lookup(statements, ENTITY_LABEL), self._facts)
        relations = _with_negations(_lookup(statements, RELATION_LABEL))
        self._lookups = {"head": entities, "relation": relations, "tail": entities}

    def in_words(self, facts: pa.Table) -> pa.Table:
        columns = [lookup.words_for(facts[part]) for part, lookup in self._lookups.items()]
        return pa.table([*columns, facts["row"]], schema=STATEMENTS)

    def dangling(self, facts: pa.Table) -> np.ndarray:
        """The facts with a cell that is shaped like the labelled ids, as Q7 is like Q42, and has no label."""
        return np.any([lookup.lacks(facts[part]) for part, lookup in self._lookups.items()], axis=0)

    def uses_any(self, ids: pa.ChunkedArray) -> bool:
        return any(pc.any(pc.is_in(self._facts[part], ids.combine_chunks())).as_py() for part in Fact._fields)


def without_labels(statements: pa.Table) -> pa.Table:
    is_label = pc.is_in(statements["relation"], pa.array([ENTITY_LABEL, RELATION_LABEL]))
    return statements.filter(pc.invert(is_label))


def holds_wikidata_id(facts: pa.Table) -> np.ndarray:
    return np.any([pc.match_substring_regex(facts[part], r"^[QP]\d+$") for part in Fact._fields], axis=0)


@dataclass(frozen=True)
class _Lookup:
    ids: pa.Array
    words: pa.Array

    def words_for(self, cells: pa.ChunkedArray) -> pa.ChunkedArray:
        return pc.coalesce(self.words.take(pc.index_in(cells, self.ids)), cells)

    def lacks(self, cells: pa.ChunkedArray) -> np.ndarray:
        shapes = pc.unique(_shape(self.ids))
        like_an_id = pc.is_in(_shape(cells), shapes.filter(pc.match_substring(shapes, "0")))
        return pc.and_not(like_an_id, pc.is_in(cells, self.ids)).to_numpy()


def _shape(ids: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(ids, r"\d+", "0")


def _lookup(statements: pa.Table, kind: str) -> _Lookup:
    """An id's last label stands."""
    rows = statements.filter(pc.equal(statements["relation"], kind))
    ids, words = (rows[part].combine_chunks()[::-1] for part in ("head", "tail"))
    distinct = pc.unique(ids)
    return _Lookup(distinct, words.take(pc.index_in(distinct, ids)))


def _kept_apart(entities: _Lookup, facts: pa.Table) -> _Lookup:
    """Of the ids that share a label, the most used joins other sources' node. The rest get their own."""
    places = [pc.index_in(facts[end], entities.ids).drop_null().to_numpy() for end in ("head", "tail")]
    words = tidy(entities.words)
    uses = np.bincount(np.concatenate(places), minlength=len(words))
    table = pa.record_batch({"key": node_keys(words), "uses": uses, "id": entities.ids, "words": words})
    table = table.sort_by([("key", "ascending"), ("uses", "descending"), ("id", "ascending")])
    first = pc.equal(pc.index_in(table["key"], table["key"]), np.arange(len(table)))
    marked = pc.binary_join_element_wise(table["words"], table["id"], SENSE)
    return _Lookup(table["id"], pc.if_else(first, table["words"], marked))


def _with_negations(relations: _Lookup) -> _Lookup:
    def both(names: pa.Array) -> pa.Array:
        return pa.array(
            [negated(name, no) for no in (False, True) for name in names.to_pylist()], pa.string()
        )

    return _Lookup(both(relations.ids), both(relations.words))
