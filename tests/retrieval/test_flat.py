import numpy as np
import pytest
import torch
from torch.nn.functional import normalize

from akgp.retrieval.flat import ABSENT, Pairs, best, firsts, rank_within, stable_order
from akgp.retrieval.products import on_grid, products


@pytest.mark.parametrize("largest", [5, 2**62])
@pytest.mark.parametrize("count", [0, 1, 300])
def test_orders_and_ranks_are_those_of_the_plain_way(count, largest):
    rng = np.random.default_rng(count)
    keys = rng.choice(rng.integers(largest, size=9), count)
    listed = keys.tolist()
    assert stable_order(keys).tolist() == sorted(range(count), key=listed.__getitem__)
    assert rank_within(keys).tolist() == [listed[:at].count(key) for at, key in enumerate(listed)]
    assert firsts(keys).tolist() == [listed.index(key) for key in sorted(set(listed))]


def test_the_best_of_each_group_come_first_and_a_tie_goes_to_the_earlier():
    groups, scores = np.array([1, 0, 1, 1, 0, 1]), np.array([0.5, -np.inf, 0.7, 0.5, -3, 0.1])
    assert best(groups, scores, 3).tolist() == [4, 1, 2, 0, 3]


@pytest.mark.parametrize("count", [0, 1, 200])
def test_pairs_find_what_a_dictionary_would(count):
    rng = np.random.default_rng(count)
    rows, ids = rng.integers(4, size=count), rng.integers(40, size=count) << 20
    pairs = Pairs.union([(rows, ids), (rows[:5], ids[:5])])
    places = {own: at for at, own in enumerate(sorted(set(zip(rows.tolist(), ids.tolist(), strict=True))))}
    wanted = [(row, id) for row in range(5) for id in [ABSENT, *range(0, 50 << 20, 1 << 20)]]
    assert pairs.find(*np.array(wanted).T).tolist() == [places.get(own, ABSENT) for own in wanted]


def test_products_on_the_grid_are_exact_and_close_to_the_true_ones():
    queries, vectors = normalize(torch.randn(2, 70, 768, generator=torch.Generator().manual_seed(0)), dim=2)
    found = products(queries, on_grid(vectors))
    assert np.array_equal(found, on_grid(queries).double() @ on_grid(vectors).double().T)
    np.testing.assert_allclose(found, queries @ vectors.T, atol=1e-3)
