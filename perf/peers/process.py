"""A peer runs in a process of its own, where OpenMP keeps the default that AKGP changes."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from multiprocessing import get_context
from typing import TypeVar
from unittest.mock import patch

from akgp.garbage import collect_garbage_seldom
from perf.timing import timed

T = TypeVar("T")

ENVIRONMENT = {
    "GOMP_SPINCOUNT": "300000",  # GNU OpenMP's default, which overrides the sleeping that AKGP asks for
    "TRANSFORMERS_VERBOSITY": "error",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
}


class PeerProcess:
    def __init__(self, executor: ProcessPoolExecutor) -> None:
        self._executor = executor

    def start_importing(self, module: str) -> None:
        self._executor.submit(_import, module)

    def timed(self, work: Callable[..., T], *arguments: object) -> tuple[float, T]:
        """The seconds that `work` takes there, and its result."""
        return self._executor.submit(timed, partial(work, *arguments)).result()

    def best_size(self, work: Callable[..., object], probe: Sequence[object], sizes: Sequence[int]) -> int:
        """The batch size at which `work(items, size)` is quickest, once it is warm."""
        self.timed(work, probe[:2], 2)
        return min(sizes, key=lambda size: self.timed(work, probe, size)[0]) if sizes[1:] else sizes[0]


def _import(module: str) -> None:
    import_module(module)


@contextmanager
def peer_process() -> Iterator[PeerProcess]:
    with ProcessPoolExecutor(1, get_context("spawn"), collect_garbage_seldom) as executor:
        with patch.dict(os.environ, ENVIRONMENT):
            executor.submit(os.getpid).result()  # starts it
        yield PeerProcess(executor)
