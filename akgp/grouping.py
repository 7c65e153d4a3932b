"""Items divided into lists: by a key, or by their number."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import accumulate, pairwise
from typing import TypeVar

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    """Keys come in the order of their first items."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def chunked(items: Sequence[T], size: int) -> list[list[T]]:
    """Only the last may be shorter than `size`."""
    return [list(items[start : start + size]) for start in range(0, len(items), size)]


def slices(sizes: Iterable[int]) -> list[slice]:
    """Where parts of these sizes lie, once they are laid end to end."""
    return [slice(start, stop) for start, stop in pairwise(accumulate(sizes, initial=0))]
