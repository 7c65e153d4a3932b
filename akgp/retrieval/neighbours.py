"""The rows whose vectors are closest to a query: exactly among few, and by clusters among many."""

import math
import os
import sys
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

EXACT_ROWS = 200_000  # up to here, reading every vector takes a few milliseconds for each query
SCORES_AT_ONCE = 1 << 25
ROWS_AT_ONCE = 2048  # in single precision, they fit a processor's cache
ADDED_AT_ONCE = 1 << 16
TRAINING_ROWS = 40  # for each cluster
TRAINING_ROUNDS = 8
CODE_TRAINING_ROWS = 8192
PROBES = 128  # clusters that a query reads
RESCORED = 2  # rows whose vectors are read for each one that is kept, since codes only estimate a score
WIDTH = 4  # numbers of a vector that share a code of four bits


class Nearest(NamedTuple):
    """[queries, count] each, best first. Where there are too few, the score is -inf and the row -1."""

    scores: np.ndarray
    rows: np.ndarray

    def best(self, count: int) -> "Nearest":
        """Sorted and cut. Ties go to the lower row."""
        order = np.lexsort([self.rows, -self.scores])[:, :count]
        return Nearest(*(np.take_along_axis(column, order, 1) for column in self))


def single(vectors: np.ndarray) -> np.ndarray:
    """In single precision. torch converts from half ten times as fast as NumPy."""
    return torch.from_numpy(vectors).float().numpy()


def search_exactly(vectors: np.ndarray, queries: np.ndarray, count: int) -> Nearest:
    """`count` must not exceed the rows."""
    stored, found = torch.from_numpy(vectors), []
    for batch in torch.from_numpy(queries).split(max(SCORES_AT_ONCE // len(vectors), 1)):
        scores = torch.empty(len(batch), len(vectors))
        for start in range(0, len(vectors), ROWS_AT_ONCE):
            scores[:, start : start + ROWS_AT_ONCE] = batch @ stored[start : start + ROWS_AT_ONCE].float().T
        found.append(scores.topk(count))
    return Nearest(*(torch.cat(parts).numpy() for parts in zip(*found, strict=True)))


def write_clusters(vectors: np.ndarray, path: Path) -> None:
    """An inverted file of product-quantised codes, which faiss scans many at a time."""
    faiss, (rows, size) = _faiss(), vectors.shape
    clusters = round(math.sqrt(rows))
    codes = size // math.gcd(size, WIDTH)
    index = faiss.index_factory(size, f"IVF{clusters},PQ{codes}x4fs", faiss.METRIC_INNER_PRODUCT)
    index.cp.niter, index.cp.min_points_per_centroid = TRAINING_ROUNDS, 1
    index.pq.cp.max_points_per_centroid = CODE_TRAINING_ROWS // index.pq.ksub
    sample = np.random.default_rng(0).choice(rows, min(rows, TRAINING_ROWS * clusters), replace=False)
    index.train(single(vectors[np.sort(sample)]))
    for start in range(0, rows, ADDED_AT_ONCE):
        index.add(single(vectors[start : start + ADDED_AT_ONCE]))
    faiss.write_index(index, str(path))


class Clusters:
    """Only the codes are read into memory: a sixteenth of the vectors."""

    def __init__(self, path: Path, vectors: np.ndarray) -> None:
        self._vectors = vectors
        self._index = _faiss().read_index(str(path))
        self._index.nprobe = PROBES

    def search(self, queries: np.ndarray, count: int) -> Nearest:
        """It may miss a row, but the scores that it gives are exact."""
        _, rows = self._index.search(queries, RESCORED * count)
        scores = np.stack(
            [single(self._vectors.take(own, 0)) @ q for own, q in zip(rows, queries, strict=True)]
        )
        return Nearest(np.where(rows < 0, -np.inf, scores), rows).best(count)


@cache
def _faiss() -> Any:
    """Imported only for a large graph."""
    # On macOS, faiss and torch each bring LLVM's OpenMP, whose second copy aborts or crashes in threads.
    if sys.platform == "darwin":
        os.environ.setdefault("KMP_DUPLICATE_LIB_OK", "TRUE")
    import faiss

    if sys.platform == "darwin":
        faiss.omp_set_num_threads(1)
    return faiss
