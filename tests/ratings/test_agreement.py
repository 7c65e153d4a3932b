from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from akgp.ratings.agreement import krippendorff_alpha


def test_two_raters_worked_by_hand():
    """4 of 10 units differ, and 6 of 20 marks are yes: 1 - 19 * 4 / (6 * 14)."""
    first, second = [0, 1, 0, 0, 0, 0, 0, 0, 1, 0], [1, 1, 1, 0, 0, 1, 0, 0, 0, 0]
    assert krippendorff_alpha(zip(first, second, strict=True)) == pytest.approx(0.095, abs=5e-4)


@given(st.lists(st.lists(st.booleans(), max_size=5), max_size=8))
def test_equals_the_definition_over_all_pairs(units):
    pairable = [unit for unit in units if len(unit) > 1]
    marks = [mark for unit in pairable for mark in unit]
    if len(set(marks)) < 2:
        assert krippendorff_alpha(units) is None
        return
    observed = sum((a != b) / (len(unit) - 1) for unit in pairable for a, b in permutations(unit, 2)) / len(
        marks
    )
    expected = sum(a != b for a, b in permutations(marks, 2)) / (len(marks) * (len(marks) - 1))
    assert krippendorff_alpha(units) == pytest.approx(1 - observed / expected)
