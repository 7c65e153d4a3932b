"""One entry of `datasets` in params.yaml."""

from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from akgp.datasets.benchmarks import MEAN, benchmark_named
from akgp.errors import InputError
from akgp.schema import Schema


class DatasetConfig(Schema):
    benchmark: str = "demo"
    path: Path | None = None  # the benchmark's folder, or a custom table; the demo has none
    split: str = Field("", coerce_numbers_to_str=True)  # to report; by default, the benchmark's first
    allow_missing_images: bool = False

    @model_validator(mode="before")
    @classmethod
    def _default_split(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("split") in (None, ""):
            return {**given, "split": benchmark_named(str(given.get("benchmark", "demo"))).splits[0]}
        return given

    @model_validator(mode="after")
    def _check(self) -> Self:
        benchmark = benchmark_named(self.benchmark)
        splits = benchmark.splits
        if self.split == MEAN and benchmark.averaged:
            raise InputError(
                f"Each split of {self.benchmark} is a dataset of its own, so name one. "
                "`akgp init --split all` makes an entry for each, and the leaderboard adds their mean."
            )
        if self.split not in splits:
            raise InputError(
                f"{self.benchmark} has no split {self.split!r}. Choose from: {', '.join(splits)}."
            )
        if self.benchmark == "demo" and self.path:
            raise InputError("The demo makes its own data. Give it no path.")
        if self.benchmark != "demo" and not self.path:
            raise InputError(
                f"{self.benchmark} needs the path of its files (with `akgp score`, --data PATH)."
            )
        return self
