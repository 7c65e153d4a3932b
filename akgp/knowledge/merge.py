"""From facts in words to numbered nodes, relations and triples."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from akgp.knowledge.spelling import SENSE, node_keys, relation_words, tidy, without_article


@dataclass(frozen=True)
class Merged:
    """Everything is sorted by content, so the order of the sources leaves no trace."""

    nodes: pa.Table  # label, key
    relations: list[str]
    triples: np.ndarray  # [facts, 3]: head, relation, tail
    fact_of_row: np.ndarray  # [rows]: the triple that each input row became


def distinct(*columns: pa.ChunkedArray) -> tuple[pa.Array, np.ndarray]:
    """The distinct values of the columns, and the place among them of each cell, column after column."""
    cells = pa.chunked_array([chunk for column in columns for chunk in column.chunks], pa.string())
    encoded = cells.dictionary_encode().combine_chunks()
    return encoded.dictionary, encoded.indices.to_numpy()


def merge(facts: pa.Table) -> Merged:
    """Join nodes that are the same words, and facts that are then equal."""
    spellings, spelling_of_cell = distinct(facts["head"], facts["tail"])
    nodes, node_of_spelling = _nodes(tidy(spellings))
    heads, tails = node_of_spelling[spelling_of_cell].reshape(2, -1)

    names, name_of_row = distinct(facts["relation"])
    words = np.array([relation_words(name) for name in names.to_pylist()], object)
    relations, relation_of_name = np.unique(words, return_inverse=True)

    shape = (len(nodes), len(relations), len(nodes))
    codes = np.ravel_multi_index((heads, relation_of_name[name_of_row], tails), shape)
    codes, fact_of_row = np.unique(codes, return_inverse=True)
    return Merged(nodes, relations.tolist(), np.column_stack(np.unravel_index(codes, shape)), fact_of_row)


def _nodes(labels: pa.Array) -> tuple[pa.Table, np.ndarray]:
    """A node shows a spelling with capitals if it has one (`The Hague`), and else the shortest (`dog`)."""
    keys = node_keys(labels)
    ranks = pc.rank(keys, tiebreaker="dense").to_numpy().astype(np.int32) - 1
    shown = np.empty(ranks.max() + 1, np.int64)
    shown[ranks] = np.arange(len(ranks))

    contested = np.flatnonzero(np.bincount(ranks)[ranks] > 1)
    rivals = labels.take(contested)
    merits = {
        "plain": pc.equal(without_article(rivals), without_article(pc.utf8_lower(rivals))),
        "length": pc.utf8_length(rivals),
        "label": pc.utf8_swapcase(rivals),  # `Dog` before `DOG`
    }
    best_first = contested[pc.sort_indices(pa.table(merits), [(name, "ascending") for name in merits])]
    nodes, first = np.unique(ranks[best_first], return_index=True)
    shown[nodes] = best_first[first]

    columns = {"label": labels, "key": keys}
    return pa.table({name: _without_sense(column.take(shown)) for name, column in columns.items()}), ranks


def _without_sense(names: pa.Array) -> pa.Array:
    return pc.list_element(pc.split_pattern(names, SENSE, max_splits=1), 0)
