"""What every case reports."""

import importlib
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from typing import TypeVar

from akgp.garbage import collect_garbage_seldom

T = TypeVar("T")


@dataclass(frozen=True)
class Row:
    case: str
    size: str  # the input, in words
    ours: float  # seconds
    peer: float | None = None  # seconds; None where the target is a time, not a ratio
    note: str = ""  # how the two results agree, and anything that was scaled

    @property
    def ratio(self) -> float | None:
        return None if self.peer is None else self.peer / self.ours

    def __str__(self) -> str:
        peer = f", peer {self.peer:.3g} s, ratio {self.ratio:.2f}" if self.peer else ""
        return f"{self.case} ({self.size}): ours {self.ours:.3g} s{peer}. {self.note}"


def rows_of(case: str, smoke: bool, as_json: bool = False) -> list[Row]:
    """Each is printed when it is ready, so a long case that fails late has not run in vain."""
    collect_garbage_seldom()
    rows, out = [], sys.stderr if as_json else sys.stdout
    with redirect_stdout(sys.stderr):  # what a case prints would spoil `--json`
        for row in importlib.import_module(f"perf.{case}").measure(smoke):
            print(row, file=out, flush=True)
            rows.append(row)
    return rows


def timed(work: Callable[[], T], repeats: int = 1) -> tuple[float, T]:
    """The best wall time of `repeats` calls, and the last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result
