"""Which concept's scores an entity takes, when its own name was not matched with the picture."""

from collections.abc import Iterator

import numpy as np
import torch

from akgp.encoders.cache import Cache
from akgp.hashing import hash_code, hash_values
from akgp.retrieval.flat import ABSENT, best_first, firsts, row_starts, spans
from akgp.retrieval.graph import Graph
from akgp.retrieval.products import vectors_of

NEAREST = 128  # names that one concept can lend to
FAR_OFF = 0.4  # the likeness given to an entity that is near no concept, and borrows a score of 0
CONCEPTS_AT_ONCE = 256
LOAN = np.dtype([("entity", np.int64), ("lender", np.int32), ("likeness", np.float32)])


class Borrowing:
    """It is found by a search from each concept, so the graph's other entities are never read."""

    def __init__(self, graph: Graph, concepts: np.ndarray) -> None:
        self.concepts = concepts
        cache = Cache("borrowing", graph.tag, hash_code("retrieval"))
        key = hash_values(concepts.tolist())
        cache.fill([key], lambda _: [_loans(graph, concepts).tobytes()])
        loans = np.frombuffer(cache[key], LOAN)
        self._borrowers, self._starts = loans["entity"].copy(), row_starts(loans["lender"], len(concepts))
        self.lender = np.full(len(graph), ABSENT, np.int32)  # [entities]: a position in `concepts`
        self.likeness = np.full(len(graph), FAR_OFF, np.float32)  # [entities]: 1 for a concept itself
        self.lender[self._borrowers], self.likeness[self._borrowers] = loans["lender"], loans["likeness"]

    def borrowers(self, lenders: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
        """Each concept's `most` closest, itself first, and for each its concept's position in `lenders`."""
        starts = self._starts[lenders]
        places, owners = spans(starts, (self._starts[lenders + 1] - starts).clip(0, most))
        return self._borrowers[places], owners


def _loans(graph: Graph, concepts: np.ndarray) -> np.ndarray:
    """One for each entity that is near a concept, sorted by lender and then by falling likeness."""
    themselves = np.rec.fromarrays([concepts, np.arange(len(concepts)), np.ones(len(concepts))], LOAN)
    offers = np.concatenate(list(_offers(graph, concepts)))
    offers = np.concatenate([themselves, offers[np.argsort(-offers["likeness"], kind="stable")]])
    loans = offers[np.sort(firsts(offers["entity"]))]
    return loans[best_first(loans["lender"].astype(np.int64), loans["likeness"])]


def _offers(graph: Graph, concepts: np.ndarray) -> Iterator[np.ndarray]:
    for start in range(0, len(concepts), CONCEPTS_AT_ONCE):
        names = vectors_of(graph, concepts[start : start + CONCEPTS_AT_ONCE])
        nearest = graph.nearest(names.numpy(), NEAREST)[1]
        likeness = torch.einsum("cnd,cd->cn", vectors_of(graph, nearest.clip(0)), names).numpy().clip(0, 1)
        lenders = np.broadcast_to(start + np.arange(len(names))[:, None], nearest.shape)
        yield np.rec.fromarrays([nearest, lenders, likeness], LOAN)[nearest != ABSENT]
