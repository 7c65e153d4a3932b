"""What every case reports."""

import importlib
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from typing import TypeVar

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


def rows_of(case: str, smoke: bool) -> list[Row]:
    with redirect_stdout(sys.stderr):  # what a case prints would spoil `--json`
        return importlib.import_module(f"perf.{case}").measure(smoke)


def timed(work: Callable[[], T], repeats: int = 1) -> tuple[float, T]:
    """The best wall time of `repeats` calls, and the last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result
