"""What every reader yields: batches of head, relation and tail, each with its row in the file.

A head or a tail is words, or else an entity's id behind `ID_MARK`.
"""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

STATEMENTS = pa.schema({"head": pa.string(), "relation": pa.string(), "tail": pa.string(), "row": pa.int64()})
BATCH_ROWS = 50_000
MOST = 0.5  # a relation's tails are taken for ids or names if more than this share of them are

ID_MARK = "\x1f"  # Python counts it as a blank, so no stripped cell of a user's starts with it

# Statements with these relations are terms. They are not facts, and say who their head is.
ENTITY_LABEL = "\0entity label"
RELATION_LABEL = "\0relation label"
ALIAS = "\0alias"
PICTURE = "\0picture"  # the tail is the path of its file
CATALOGUED = "\0catalogued"  # the head is a row of a catalogue

Statement = tuple[str, str, str, int]


def batches(statements: Iterable[Statement]) -> Iterator[pa.Table]:
    remaining = iter(statements)
    while batch := list(islice(remaining, BATCH_ROWS)):
        yield pa.table(list(zip(*batch, strict=True)), schema=STATEMENTS)


def joined(tables: Iterable[pa.Table]) -> pa.Table:
    return pa.concat_tables([STATEMENTS.empty_table(), *tables])


def marked(id: str) -> str:
    return ID_MARK + id


def mark_all(ids: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(ID_MARK, ids, "")


def unmark_all(cells: pa.Array) -> pa.Array:
    return pc.utf8_ltrim(cells, ID_MARK)


def are_marked(cells: pa.Array) -> np.ndarray:
    return np.asarray(pc.starts_with(cells, ID_MARK), bool)


def are_terms(statements: pa.Table) -> np.ndarray:
    return np.asarray(pc.starts_with(statements["relation"], "\0"), bool)


def of_kind(statements: pa.Table, relation: str) -> pa.Table:
    return statements.filter(pc.equal(statements["relation"], relation))


def column(statements: pa.Table, part: str) -> pa.Array:
    return statements[part].combine_chunks()


def with_column(statements: pa.Table, part: str, cells: pa.Array) -> pa.Table:
    return statements.set_column(statements.schema.get_field_index(part), part, cells)


def distinct(*columns: pa.ChunkedArray) -> tuple[pa.Array, np.ndarray]:
    """The distinct values of the columns, and the place among them of each cell, column after column."""
    cells = pa.chunked_array([chunk for part in columns for chunk in part.chunks], pa.string())
    encoded = cells.dictionary_encode().combine_chunks()
    return encoded.dictionary, encoded.indices.to_numpy()


class Ends(NamedTuple):
    """A graph's distinct heads and tails. Finding them takes long on a large one, so it is done once."""

    cells: pa.Array
    of_facts: np.ndarray  # [2, facts]: the place among `cells` of each head, and of each tail
    catalogued: np.ndarray  # the places of a catalogue's rows, which may have no fact

    @classmethod
    def of(cls, facts: pa.Table, terms: pa.Table) -> Self:
        cells, found = distinct(facts["head"], facts["tail"], of_kind(terms, CATALOGUED)["head"])
        of_facts, catalogued = np.split(found, [2 * len(facts)])
        return cls(cells, of_facts.reshape(2, -1), catalogued)

    def among(self, chosen: np.ndarray) -> np.ndarray:
        """[cells]: whether each is at one of these places."""
        found = np.zeros(len(self.cells), bool)
        found[chosen] = True
        return found


def relation_share(statements: pa.Table, flags: np.ndarray) -> np.ndarray:
    """For each statement, the share of its relation's statements that are flagged."""
    _, relation_of_row = distinct(statements["relation"])
    return (np.bincount(relation_of_row, flags) / np.bincount(relation_of_row))[relation_of_row]


def places(values: pa.Array, known: pa.Array) -> np.ndarray:
    """The first place of each value in `known`, or -1."""
    if not len(values):  # or `known` would be hashed for nothing
        return np.zeros(0, np.int64)
    return np.array(pc.index_in(values, known).fill_null(-1), np.int64)
