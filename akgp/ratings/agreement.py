"""How far raters agree with each other."""

from collections.abc import Iterable, Sequence


def krippendorff_alpha(units: Iterable[Sequence[bool]]) -> float | None:
    """alpha = 1 - D_o / D_e for yes-or-no marks. Each unit holds the marks that one answer got.

    None where it is undefined: no answer was marked twice, or all marks are the same.
    """
    counts = [(sum(marks), len(marks)) for marks in units if len(marks) > 1]
    yes, total = sum(y for y, _ in counts), sum(n for _, n in counts)
    if yes in (0, total):
        return None
    observed = sum(y * (n - y) / (n - 1) for y, n in counts)
    expected = yes * (total - yes) / (total - 1)
    return 1 - observed / expected
