"""The adjacency of some facts (A in Eq. 4), ordered so that a hub never has to be read whole."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from akgp.retrieval.flat import spans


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
        by_rank = np.argsort(-degrees, kind="stable").astype(np.int32)
        rank = np.empty_like(by_rank)
        rank[by_rank] = np.arange(entities)
        ways = np.concatenate([2 * relations, 2 * relations + 1])
        target_rank, kinds = rank[target], int(ways.max(initial=0)) + 1
        upward = np.bincount(source[target_rank < rank[source]], minlength=entities)
        # Each edge as one number sorts many times faster than its three columns would.
        packed = np.ravel_multi_index((source, target_rank, ways), (entities, entities, kinds))
        packed.sort()
        return cls(
            starts=np.concatenate([[0], np.cumsum(degrees)]),
            relation=(packed % kinds).astype(np.int32),
            target=by_rank[packed // kinds % entities],
            upward=upward.astype(np.int32),
        )

    def degrees(self, entities: np.ndarray) -> np.ndarray:
        return self.starts[entities + 1] - self.starts[entities]

    def read(self, entities: np.ndarray, most: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Each entity's first `most` edges or all, and for each edge its source's position in `entities`."""
        return spans(self.starts[entities], self.degrees(entities).clip(0, most))

    def sample(self, entities: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
        """Like `read`, but spread evenly over each entity's edges."""
        degrees = self.degrees(entities)
        sizes = degrees.clip(0, most)
        steps, owners = spans(np.zeros_like(sizes), sizes)
        return self.starts[entities][owners] + (2 * steps + 1) * degrees[owners] // (
            2 * sizes[owners]
        ), owners

    def read_upward(self, entities: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
        """Like `read`, for the upward edges."""
        return spans(self.starts[entities], self.upward[entities].clip(0, most))
