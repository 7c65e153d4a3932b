"""From linked statements to numbered nodes, relations and triples."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from akgp.knowledge.register import labels_of
from akgp.knowledge.spelling import label_keys, plain, relation_words, tidy, without_article
from akgp.knowledge.statements import (
    ALIAS,
    PICTURE,
    Ends,
    are_marked,
    column,
    distinct,
    of_kind,
    places,
    unmark_all,
)


@dataclass(frozen=True)
class Merged:
    """Everything is sorted by content, so the order of the sources leaves no trace."""

    nodes: pa.Table  # label, key, name_key, id, own_id, nameless, catalogued
    aliases: pa.Table  # node, text
    pictures: pa.Table  # node, text
    relations: list[str]
    triples: np.ndarray  # [facts, 3]: head, relation, tail
    fact_of_row: np.ndarray  # [rows]: the triple that each input row became, or -1


def merge(facts: pa.Table, terms: pa.Table, ends: Ends) -> Merged:
    """Join the cells that are one node, and the facts that are then equal."""
    spellings = _spellings(ends.cells, terms)
    nodes, node_of_cell = _nodes(spellings)
    heads, tails = node_of_cell[ends.of_facts]

    names, name_of_row = distinct(facts["relation"])
    words = np.array([relation_words(name) for name in names.to_pylist()], object)
    kept = ~_only_inflections(spellings["key"], ends.of_facts, heads == tails)
    relations, relation_of_row = _used(words, name_of_row[kept])

    shape = (len(nodes), max(len(relations), 1), len(nodes))
    codes = np.ravel_multi_index((heads[kept], relation_of_row, tails[kept]), shape)
    fact_of_row = np.full(len(facts), -1)
    codes, fact_of_row[kept] = np.unique(codes, return_inverse=True)

    aliases = _of_nodes(of_kind(terms, ALIAS), nodes)
    aliases = aliases.filter(pc.not_equal(aliases["text"], nodes["label"].take(aliases["node"])))
    pictures = _of_nodes(of_kind(terms, PICTURE), nodes)
    catalogued = np.zeros(len(nodes), bool)
    catalogued[node_of_cell[ends.catalogued]] = catalogued[pictures["node"].to_numpy()] = True
    nodes = _with_unique_ids(nodes).append_column("catalogued", pa.array(catalogued))
    triples = np.column_stack(np.unravel_index(codes, shape))
    return Merged(nodes, aliases, pictures, relations, triples, fact_of_row)


def _spellings(cells: pa.Array, terms: pa.Table) -> pa.RecordBatch:
    """An entity with no label shows its id as it is. A thing with no id has its name's key for one."""
    own_id, ids = are_marked(cells), unmark_all(cells)
    names = pc.if_else(own_id, labels_of(cells, terms), cells)
    labels = pc.coalesce(tidy(names), ids)
    keys = label_keys(labels)
    columns = {"label": labels, "key": plain(labels), "name_key": keys, "id": pc.if_else(own_id, ids, keys)}
    return pa.record_batch({**columns, "own_id": own_id, "nameless": names.is_null()})


def _nodes(spellings: pa.RecordBatch) -> tuple[pa.Table, np.ndarray]:
    """A node shows a spelling with capitals if it has one (`The Hague`), and else the singular (`dog`)."""
    own_ids = pc.if_else(spellings["own_id"], spellings["id"], "")
    identities = pc.binary_join_element_wise(spellings["name_key"], own_ids, "\0")
    ranks = pc.rank(identities, tiebreaker="dense").to_numpy().astype(np.int32) - 1

    contested = np.flatnonzero(np.bincount(ranks)[ranks] > 1)
    rivals = spellings.take(contested)
    labels, inflected = rivals["label"], pc.not_equal(rivals["key"], rivals["name_key"])
    lower_case = pc.equal(without_article(labels), without_article(pc.utf8_lower(labels)))

    def best(*faults: pa.Array) -> np.ndarray:
        """For each node, its spelling with the least of each fault in turn."""
        chosen = np.empty(ranks.max() + 1, np.int64)
        chosen[ranks] = np.arange(len(ranks))
        table = pa.table({str(place): fault for place, fault in enumerate(faults)})
        best_first = contested[pc.sort_indices(table, [(name, "ascending") for name in table.column_names])]
        nodes, first = np.unique(ranks[best_first], return_index=True)
        chosen[nodes] = best_first[first]
        return chosen

    # With its case swapped, `Dog` sorts before `DOG`.
    nodes = pa.table(
        spellings.take(best(lower_case, inflected, pc.utf8_length(labels), pc.utf8_swapcase(labels)))
    )
    keys = spellings["key"].take(best(inflected, rivals["key"]))
    return nodes.set_column(nodes.schema.get_field_index("key"), "key", keys), ranks


def _only_inflections(keys: pa.Array, ends: np.ndarray, loops: np.ndarray) -> np.ndarray:
    """The facts that join two forms of one word, like `apples | form of | apple`, and so say nothing."""
    found = np.zeros(len(loops), bool)
    found[loops] = pc.not_equal(keys.take(ends[0, loops]), keys.take(ends[1, loops]))
    return found


def _used(words: np.ndarray, word_of_row: np.ndarray) -> tuple[list[str], np.ndarray]:
    used = np.flatnonzero(np.bincount(word_of_row))
    relation_of_word = np.zeros(len(words), np.int64)
    relations, relation_of_word[used] = np.unique(words[used], return_inverse=True)
    return relations.tolist(), relation_of_word[word_of_row]


def _of_nodes(terms: pa.Table, nodes: pa.Table) -> pa.Table:
    """The distinct texts of some terms, each with its node. Those about anything else are dropped."""
    cells = column(terms, "head")
    own_id = column(nodes, "own_id")
    by_id = places(unmark_all(cells), pc.if_else(own_id, column(nodes, "id"), None))
    by_key = places(label_keys(tidy(cells)), pc.if_else(own_id, None, column(nodes, "id")))
    table = pa.table(
        {"node": np.where(are_marked(cells), by_id, by_key), "text": tidy(column(terms, "tail"))}
    )
    table = table.filter((pc.field("node") >= 0) & (pc.field("text") != ""))
    return (
        table.group_by(["node", "text"]).aggregate([]).sort_by([("node", "ascending"), ("text", "ascending")])
    )


def _with_unique_ids(nodes: pa.Table) -> pa.Table:
    """Where an entity has the id `2`, the value 2 has the id `"2"`, with the quotes."""
    ids, own_id = column(nodes, "id"), np.asarray(nodes["own_id"], bool)
    taken = ids.filter(own_id)
    clashing = ~own_id & (places(ids, taken) >= 0)
    while clashing.any():
        before, ids = ids, pc.if_else(clashing, pc.binary_join_element_wise('"', ids, '"', ""), ids)
        clashing &= places(ids, before) >= 0
    return nodes.set_column(nodes.schema.get_field_index("id"), "id", ids)
