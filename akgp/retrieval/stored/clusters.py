"""The approximate search of a segment: an inverted file of codes, which faiss scans many at a time."""

import math
import os
import sys
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch

from akgp.hashing import hash_values
from akgp.retrieval.neighbours import Nearest, single
from akgp.retrieval.stored import files

FILE = "clusters.faiss"
WIDTH = 4  # numbers of a vector that share a code of four bits
TRAINING_ROWS = 40  # for each cluster
TRAINING_ROUNDS = 8
CODE_TRAINING_ROWS = 8192
ADDED_AT_ONCE = 1 << 16
PROBES = 128  # clusters that a query reads
RESCORED = 2  # rows whose vectors are read for each one that is kept, since codes only estimate a score


class Clusters:
    """Only the codes are read into memory: a sixteenth of the vectors."""

    def __init__(self, segment: Path, vectors: np.ndarray) -> None:
        """They are built first, if they are missing or damaged."""
        how = WIDTH, TRAINING_ROWS, TRAINING_ROUNDS, CODE_TRAINING_ROWS
        folder = segment.with_name(f"clusters-{hash_values(segment.name, how)}")
        files.ensure(folder, files.is_whole, lambda aside: _write(vectors, aside / FILE), segment.name)
        self._vectors = vectors
        self._index = _faiss().read_index(str(folder / FILE))
        self._index.nprobe = PROBES

    def search(self, queries: np.ndarray, count: int) -> Nearest:
        """It may miss a row, but the scores that it gives are exact."""
        if sys.platform != "darwin":  # faiss has its own threads, and must keep to this one's share
            _faiss().omp_set_num_threads(torch.get_num_threads())
        _, rows = self._index.search(queries, RESCORED * count)
        scores = np.stack(
            [np.vecdot(single(self._vectors.take(own, 0)), q) for own, q in zip(rows, queries, strict=True)]
        )
        return Nearest(np.where(rows < 0, -np.inf, scores), rows).best(count)


def _write(vectors: np.ndarray, path: Path) -> None:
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
