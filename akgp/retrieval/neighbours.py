"""The rows whose vectors are closest to a query, found by reading them all."""

from typing import NamedTuple

import numpy as np
import torch

from akgp.retrieval.flat import ABSENT, pair

SCORES_AT_ONCE = 1 << 25
ROWS_AT_ONCE = 2048  # in single precision, they fit a processor's cache


class Nearest(NamedTuple):
    """[queries, count] each, best first. Where there are too few, the score is -inf and the row -1."""

    scores: np.ndarray
    rows: np.ndarray

    def best(self, count: int) -> "Nearest":
        """Sorted and cut. Ties go to the lower row."""
        # A float's bits sort as it does, once a negative one's are flipped. One key sorts faster than two.
        bits = (0 - self.scores).astype(np.float32).view(np.int32)
        rising = np.where(bits < 0, bits ^ np.iinfo(np.int32).max, bits)
        order = pair(rising, self.rows.astype(np.int64) - ABSENT).argsort()[:, :count]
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
