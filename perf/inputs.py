"""The real data that cases read, and a cache with nothing in it."""

import math
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING
from unittest.mock import patch

from akgp.errors import InputError

if TYPE_CHECKING:
    from akgp.datasets.dataset import Dataset

SHARE_VARIABLE = "AKGP_PERF_SHARE"


def sampled(count: int) -> int:
    """As much of a large input as `--share` asks for."""
    return math.ceil(count * float(os.environ.get(SHARE_VARIABLE, 1)))


def real_data(name: str) -> Path:
    if "AKGP_REAL_DATA" not in os.environ:
        raise InputError(f"Set AKGP_REAL_DATA to a folder that holds `{name}`.")
    return Path(os.environ["AKGP_REAL_DATA"], name).resolve()


@contextmanager
def real_dataset(benchmark: str) -> Iterator["Dataset"]:
    from akgp.datasets.config import DatasetConfig
    from akgp.validation.dataset import build_dataset

    config = DatasetConfig(benchmark=benchmark, path=real_data(benchmark), allow_missing_images=True)
    with tempfile.TemporaryDirectory() as folder:
        yield build_dataset(config, Path(folder, "dataset"), Path(folder, "report.html"))


@contextmanager
def cold_cache() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, AKGP_CACHE_DIR=folder):
        yield
