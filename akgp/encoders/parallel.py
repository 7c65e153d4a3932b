"""Keeps the hardware busy with a frozen model: a GPU with batches, and a processor's cores with one each."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from functools import cache
from itertools import chain, pairwise
from threading import Barrier
from typing import TypeVar

import torch

from akgp.grouping import chunked

MOST_WORKERS = 8  # more would queue for Python's interpreter lock
MOST_DECODERS = 14  # threads that feed a GPU, which hold that lock for less of their time
STARTED_PER_WORKER = 2

Item = TypeVar("Item")
Prepared = TypeVar("Prepared")
Result = TypeVar("Result")


def across_cores(
    work: Callable[[Item], Result], items: Sequence[Item], device: torch.device
) -> Iterator[Result]:
    """`map`, with an item for each core. Cores that share one item wait for each other at every step."""
    workers = worker_count(device)
    if not 1 < workers <= len(items):
        yield from map(work, items)
        return
    # Few are started ahead, so that little goes on after the caller has stopped.
    pool, started = _pool(workers, torch.get_num_threads()), deque[Future[Result]]()
    for item in items:
        started.append(pool.submit(copy_context().run, work, item))  # it holds the caches' transient entries
        if len(started) > STARTED_PER_WORKER * workers:
            yield started.popleft().result()
    yield from (future.result() for future in started)


def in_batches_ahead(
    prepare: Callable[[Item], Prepared],
    compute: Callable[[list[Prepared]], Iterable[Result]],
    items: Sequence[Item],
    size: int,
    device: torch.device,
) -> Iterator[Result]:
    """Each item's result, in order. `compute` takes batches of `size`, and need not wait for `prepare`."""
    batches = chunked(items, size)
    if worker_count(device) > 1:
        yield from chain.from_iterable(
            across_cores(lambda batch: list(compute(list(map(prepare, batch)))), batches, device)
        )
        return
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_DECODERS)) as threads:
        started = (threads.map(prepare, batch) for batch in batches)
        for current, _next in pairwise(chain(started, [()])):  # asking for the next one starts it
            yield from compute(list(current))


def worker_count(device: torch.device) -> int:
    """It divides the cores, so that none is left over."""
    cores = torch.get_num_threads() if device.type == "cpu" else 1
    return max(count for count in range(1, MOST_WORKERS + 1) if cores % count == 0)


@cache
def _pool(workers: int, cores: int) -> ThreadPoolExecutor:
    """Threads that each keep to their share of the cores."""
    pool, everyone = ThreadPoolExecutor(workers, "encoder"), Barrier(workers)

    def take_share(_: int) -> None:
        torch.get_num_threads()  # a thread adopts the process's number on its first call, and never again
        torch.set_num_threads(cores // workers)
        everyone.wait()

    list(pool.map(take_share, range(workers)))
    torch.set_num_threads(cores)  # the workers also changed what later threads adopt
    return pool


os.register_at_fork(after_in_child=_pool.cache_clear)  # a child has none of its parent's threads
