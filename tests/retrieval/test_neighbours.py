import numpy as np
import pytest
import torch
from torch.nn.functional import normalize

from akgp.retrieval.neighbours import Nearest, dot_products
from akgp.retrieval.products import on_grid


def test_the_best_come_first_and_ties_go_to_the_lower_row():
    rng = np.random.default_rng(0)
    scores = rng.choice(np.array([-np.inf, -0.7, -0.1, -0.0, 0.0, 1e-9, 0.3, 2], np.float32), (5, 40))
    rows = rng.permuted(np.tile(np.arange(-1, 39), (5, 1)), axis=1)
    wanted = np.take_along_axis(rows, np.lexsort([rows, -scores]), 1)
    assert (Nearest(scores, rows).best(38).rows == wanted[:, :38]).all()


@pytest.mark.parametrize("shape", [(0, 48), (48,), (5, 48), (3, 10, 48)])
@pytest.mark.parametrize("count", [0, 7, 300])
def test_products_on_the_grid_are_exact_for_any_shape(shape, count):
    torch.manual_seed(0)
    queries, vectors = (on_grid(normalize(torch.randn(own), dim=-1)) for own in (shape, (count, 48)))
    assert torch.equal(dot_products(queries, vectors).double(), queries.double() @ vectors.double().T)
