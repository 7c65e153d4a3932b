"""The dataset of a workspace with no questions. It has nothing that Great Expectations could check."""

from pathlib import Path

from akgp.atomic import atomic_file
from akgp.datasets.config import DatasetConfig
from akgp.datasets.dataset import Dataset, write_dataset

NO_SCORE = "There are no questions, so no run gets a score."


def empty_dataset(config: DatasetConfig, out: Path, report: Path) -> Dataset:
    """What `build_dataset` would write, without the seconds that its imports take."""
    with atomic_file(report) as path:
        path.write_text(f"<!doctype html><title>No questions</title><p>{NO_SCORE}\n", encoding="utf-8")
    print(NO_SCORE)
    task = config.read().task
    return write_dataset(out, [], str.encode, benchmark=config.benchmark, split=config.split, task=task)
