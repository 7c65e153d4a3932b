"""The adjacency of some facts (A in Eq. 4), ordered so that a hub never has to be read whole."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from akgp.retrieval.flat import pair, spans


@dataclass(frozen=True, eq=False)
class Edges:
    """Every fact is two edges, one each way. Entity i has those from `starts[i]` up to `starts[i + 1]`.

    Entities are ranked by their number of facts, and each one's edges go to the highest ranks first. An
    edge to a higher rank than its source's is *upward*. Every fact has one such edge, and a hub has few.
    """

    starts: np.ndarray  # [entities + 1]
    relation: np.ndarray  # [edges]: `2 * r`, plus 1 if it runs against the fact
    target: np.ndarray  # [edges]
    upward: np.ndarray  # [entities]: how many of its first edges are upward

    @classmethod
    def of(cls, triples: np.ndarray, entities: int) -> Self:
        heads, relations, tails = triples.T
        source, target = np.concatenate([heads, tails]), np.concatenate([tails, heads])
        degrees = np.bincount(source, minlength=entities)
        rank = np.empty(entities, np.int64)
        rank[np.argsort(-degrees, kind="stable")] = np.arange(entities)
        order = np.argsort(pair(source, rank[target]), kind="stable")
        return cls(
            np.concatenate([[0], np.cumsum(degrees)]),
            np.concatenate([2 * relations, 2 * relations + 1])[order].astype(np.int32),
            target[order].astype(np.int32),
            np.bincount(source[rank[target] < rank[source]], minlength=entities).astype(np.int32),
        )

    def degrees(self, entities: np.ndarray) -> np.ndarray:
        return self.starts[entities + 1] - self.starts[entities]

    def read(self, entities: np.ndarray, most: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Each entity's first `most` edges or all, and for each edge its source's position in `entities`."""
        return spans(self.starts[entities], self.degrees(entities).clip(max=most))

    def read_upward(self, entities: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
        """Like `read`, for the upward edges."""
        return spans(self.starts[entities], self.upward[entities].clip(max=most))
