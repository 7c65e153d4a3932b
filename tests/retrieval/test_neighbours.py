import numpy as np

from akgp.retrieval.neighbours import Nearest


def test_the_best_come_first_and_ties_go_to_the_lower_row():
    rng = np.random.default_rng(0)
    scores = rng.choice(np.array([-np.inf, -0.7, -0.1, -0.0, 0.0, 1e-9, 0.3, 2], np.float32), (5, 40))
    rows = rng.permuted(np.tile(np.arange(-1, 39), (5, 1)), axis=1)
    wanted = np.take_along_axis(rows, np.lexsort([rows, -scores]), 1)
    assert (Nearest(scores, rows).best(38).rows == wanted[:, :38]).all()
