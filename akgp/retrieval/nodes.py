"""The nodes of a batch of subgraphs."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from akgp.retrieval.flat import ABSENT, Pairs, gather, places, stable_order


@dataclass(frozen=True, eq=False)
class Nodes:
    """Sorted by row. The answers offered with a query come first, whether or not they are entities."""

    rows: np.ndarray
    entities: np.ndarray
    offers: np.ndarray  # which of the batch's offers each one is, or `ABSENT`
    known: Pairs  # the nodes that are entities of the graph
    positions: np.ndarray  # of each node in `known`, or `ABSENT`

    @classmethod
    def of(cls, known: Pairs, offer_rows: np.ndarray, offered: np.ndarray) -> Self:
        """`known` must hold every offered entity."""
        first = known.find(offer_rows, offered)
        others = np.delete(np.arange(len(known)), first[first != ABSENT])
        rows = np.concatenate([offer_rows, known.rows[others]])
        order = stable_order(rows)
        entities, positions = np.concatenate([offered, known.ids[others]]), np.concatenate([first, others])
        offers = np.where(order < len(offered), order, ABSENT)
        return cls(rows[order], entities[order], offers, known, positions[order])

    def spread(self, values: np.ndarray) -> np.ndarray:
        """From a value for each of `known` to one for each node, which is 0 for one that is no entity."""
        return gather(values, self.positions)

    def places_of(self, rows: np.ndarray, entities: np.ndarray) -> np.ndarray:
        """Where each of these stands among the nodes of its own subgraph."""
        found = np.empty(len(self.known) + 1, np.int64)
        found[self.positions] = places(self.rows)
        return found[self.known.find(rows, entities)]
