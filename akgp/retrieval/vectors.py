"""Each entity's text vector (X in Eq. 4), wherever it is kept."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from akgp.retrieval.flat import ABSENT
from akgp.retrieval.neighbours import Nearest, fits_on, search_exactly
from akgp.retrieval.stored import files
from akgp.retrieval.stored.building import segment_folder
from akgp.retrieval.stored.clusters import Clusters
from akgp.retrieval.stored.segment import Segment

SPARE = 4  # times the expected number of dropped rows among the nearest, fetched in addition

Search = Callable[[np.ndarray, int], Nearest]
"""Finds so many rows for each query."""


class Part(NamedTuple):
    vectors: np.ndarray  # [rows, size]
    owners: np.ndarray  # [rows]: each one's entity, or `ABSENT` if the graph has since dropped it
    search: Search
    dropped: int = 0

    def nearest(self, queries: np.ndarray, count: int) -> Nearest:
        """It gives entities for rows. Dropped rows may lie together, so it widens until it has enough."""
        rows = len(self.vectors)
        enough = min(count + self.dropped, rows)
        fetched = min(count + -(-SPARE * count * self.dropped // rows), enough)
        while True:
            scores, found = self.search(queries, fetched)
            entities = np.where(found == ABSENT, ABSENT, self.owners[found])
            is_dropped = (entities == ABSENT) & (found != ABSENT)
            if fetched == enough or fetched - is_dropped.sum(1).max() >= count:
                return Nearest(np.where(is_dropped, -np.inf, scores), entities)
            fetched = min(2 * fetched, enough)


class Vectors:
    """In up to three parts: a shared segment, the index's own entities, and the training answers."""

    def __init__(
        self,
        folder: Path,
        columns: files.Columns,
        answers: np.ndarray,
        exact_entities: int,
        device: torch.device,
    ) -> None:
        """The search is exact up to `exact_entities`, and on a GPU wherever the vectors fit."""
        rows, owners, own = columns["rows"], columns["row_owners"], files.read_vectors(folder)
        shared, stated = len(owners) - len(own), len(rows)
        on_gpu = fits_on(device, len(owners), own.shape[1])
        self.is_exact = on_gpu or stated <= exact_entities

        def exactly(vectors: np.ndarray) -> Search:
            return partial(search_exactly, torch.from_numpy(vectors).to(device if on_gpu else "cpu"))

        parts = [
            Part(own, owners[shared:], exactly(own)),
            Part(answers, stated + np.arange(len(answers)), exactly(answers)),
        ]
        if place := segment_folder(folder):
            files.mark_used(place)
            vectors = Segment(place).vectors
            search = exactly(vectors) if self.is_exact else Clusters(place, vectors).search
            parts.insert(0, Part(vectors, owners[:shared], search, len(owners) - stated))
        self._parts: Sequence[Part] = [part for part in parts if len(part.vectors)]
        self._rows = np.concatenate([rows, len(owners) + np.arange(len(answers), dtype=rows.dtype)])
        self.size = own.shape[1]

    def of(self, entities: np.ndarray) -> np.ndarray:
        """[..., size], in half precision."""
        rows = self._rows[entities]
        found = self._parts[0].vectors.take(rows, axis=0, mode="clip")
        first = len(self._parts[0].vectors)
        for part in self._parts[1:]:
            is_later = rows >= first
            found[is_later] = part.vectors.take(rows[is_later] - first, axis=0, mode="clip")
            first += len(part.vectors)
        return found

    def nearest(self, queries: np.ndarray, count: int) -> Nearest:
        padding = np.full((len(queries), count), -np.inf, np.float32), np.full((len(queries), count), ABSENT)
        if not len(queries):
            return Nearest(*padding)
        queries = np.array(queries, np.float32, order="C")
        found = [padding, *(part.nearest(queries, count) for part in self._parts)]
        return Nearest(*(np.concatenate(columns, axis=1) for columns in zip(*found, strict=True))).best(count)
