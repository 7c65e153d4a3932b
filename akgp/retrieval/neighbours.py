"""The rows whose vectors are closest to a query, found by reading them all."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from akgp.retrieval.flat import ABSENT, pair

SCORES_AT_ONCE = 1 << 25
ROWS_AT_ONCE = {"cpu": 2048, "cuda": 1 << 17}  # on a processor, they fit its cache as floats
GPU_SHARE = 0.1  # of its memory, which the vectors may take
FEWEST_FOR_ONEDNN = 256  # vectors; fewer would not repay building its kernel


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


def dot_products(queries: Tensor, vectors: Tensor) -> Tensor:
    """[..., size] and [vectors, size] -> [..., vectors]"""
    is_large = queries.numel() and len(vectors) >= FEWEST_FOR_ONEDNN
    if is_large and vectors.is_cpu and torch.backends.cpu.get_cpu_capability() == "AVX512":
        # torch would ask MKL, which uses half of each register on AMD's processors.
        return torch.ops.mkldnn._linear_pointwise(queries.contiguous(), vectors, None, "none", [], "")
    return queries @ vectors.T


def fits_on(device: torch.device, rows: int, size: int) -> bool:
    """Whether so many vectors leave most of a GPU's memory to the models."""
    if device.type != "cuda":
        return False
    return (
        rows * size * torch.half.itemsize < GPU_SHARE * torch.cuda.get_device_properties(device).total_memory
    )


def search_exactly(vectors: Tensor, queries: np.ndarray, count: int) -> Nearest:
    """On the device of `vectors`. `count` must not exceed the rows."""
    found, step = [], ROWS_AT_ONCE[vectors.device.type]
    for batch in torch.from_numpy(queries).to(vectors.device).split(max(SCORES_AT_ONCE // len(vectors), 1)):
        scores = batch.new_empty(len(batch), len(vectors))
        for start in range(0, len(vectors), step):
            scores[:, start : start + step] = dot_products(batch, vectors[start : start + step].float())
        found.append(scores.topk(count))
    return Nearest(*(torch.cat(parts).cpu().numpy() for parts in zip(*found, strict=True)))
