"""Shares the chunks of a batch among the processor's cores."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import TypeVar

import torch

from akgp.encoders.parallel import across_cores
from akgp.grouping import chunked

CHUNK = 64  # queries or pictures that are searched at once

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_chunks(
    work: Callable[[Sequence[Item]], Sequence[Result]], items: Sequence[Item], size: int = CHUNK
) -> Iterator[Result]:
    """Each item's result, in order. `work` must find all that it reads already encoded and built."""
    return chain.from_iterable(across_cores(work, chunked(items, size), torch.device("cpu")))
