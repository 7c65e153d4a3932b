"""Dot products that come out the same whatever else is in the batch.

A matrix product adds its terms in an order that depends on its shape, so its last digits do too, and
they can decide a near tie. Vectors that lie on a grid have products that need no rounding in any order.
"""

import numpy as np
import torch
from torch import Tensor

from akgp.retrieval.flat import row_starts
from akgp.retrieval.graph import Graph
from akgp.retrieval.neighbours import dot_products, single

GRID_STEP = 2.0**-11  # float32 then holds exactly every sum below 4, as those of unit vectors are


def on_grid(vectors: Tensor) -> Tensor:
    """Vectors no longer than 2, rounded about as finely as the half precision that they are stored in."""
    return (vectors.float() / GRID_STEP).round() * GRID_STEP


def products(queries: Tensor, rounded: Tensor) -> np.ndarray:
    """[..., size] and [vectors, size] -> [..., vectors]. `rounded` comes from `on_grid`."""
    return dot_products(on_grid(queries).to(rounded.device), rounded).cpu().numpy()


def vectors_of(graph: Graph, entities: np.ndarray) -> Tensor:
    """[entities, size], on the CPU."""
    return torch.from_numpy(graph.vectors_of(entities)).float()


def cosines(graph: Graph, queries: Tensor, rows: np.ndarray, entities: np.ndarray) -> np.ndarray:
    """Each entity's cosine with the query of its row. `rows` are sorted."""
    own = np.split(entities, row_starts(rows, len(queries))[1:-1])
    pairs = zip(own, queries.numpy(), strict=True)
    return np.concatenate([np.vecdot(single(graph.vectors_of(e)), query) for e, query in pairs])


def highest(scores: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns of each row's `count` highest scores, in no order within the row."""
    count = min(count, scores.shape[1])
    columns = np.argpartition(-scores, count - 1)[:, :count]
    return np.repeat(np.arange(len(scores)), count), columns.ravel()


def top(scores: Tensor, count: int) -> Tensor:
    """The positions of the `count` highest scores, or of all where there are fewer, best first."""
    return scores.topk(min(count, scores.shape[-1])).indices
