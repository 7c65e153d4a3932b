"""The params.yaml of a new workspace, from the arguments of `akgp init` and a preset."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import yaml

from akgp.datasets.benchmarks import MEAN, benchmark_named
from akgp.datasets.config import DatasetConfig
from akgp.errors import InputError
from akgp.workspace.params import DEMO_FACTS, NAME, Params, merge, parse

PRESETS = Path(__file__).with_name("presets")
DEFAULT_LABEL = "default"
EVERY_SPLIT = "all"

_HEADER = """\
# The whole experiment. Edit it and run `dvc repro`, or try one change with
#   dvc exp run -S training.learning_rate=0.001
# Under a dataset, `override` changes variants, seeds or settings for that dataset alone.
"""


def draft_params(
    root: Path,
    benchmarks: Sequence[str] = (),
    split: str | None = None,
    graphs: Sequence[str] = (),
    preset: str = "quick",
    allow_missing_images: bool = False,
) -> Params:
    """`benchmarks` are like `NAME=PATH` and `graphs` like `[LABEL=]PATH`, relative to the current folder."""
    layers = _preset(preset)
    named = [_benchmark(root, argument) for argument in benchmarks or ["demo"]]
    kinds = {name for name, _ in named}
    if split and not any(_splits(name, split) for name in kinds):
        splits = [each for name in sorted(kinds) for each in benchmark_named(name).splits]
        raise InputError(f"There is no split {split!r}. Choose from: {', '.join(splits)}, {EVERY_SPLIT}.")
    recipe = layers["all"]
    if len(kinds) == 1:  # no override is needed, which would hide a change made at the top
        recipe, layers = merge(recipe, layers.get(min(kinds), {})), {}

    datasets: dict[str, Any] = {}
    for name, config in _datasets(named, split, allow_missing_images):
        unique = next(
            n for n in (name, *(f"{name}-{i + 2}" for i in range(len(datasets)))) if n not in datasets
        )
        datasets[unique] = {**config.model_dump(), "override": layers.get(config.benchmark, {})}
    sources = _graphs(root, graphs) or ({"demo": [DEMO_FACTS]} if kinds == {"demo"} else {})
    graph_entries = {label: {"sources": paths} for label, paths in sources.items()}
    return parse(Params, {**recipe, "datasets": datasets, "graphs": graph_entries}, f"The preset {preset}")


def render(params: Params) -> str:
    """Every setting is written out, since `dvc exp run -S` changes only keys that exist."""
    values = params.model_dump(mode="json")
    datasets = {
        name: {key: value for key, value in entry.items() if value not in (None, {})}
        for name, entry in values.pop("datasets").items()
    }
    blocks = [
        {"datasets": datasets},
        {"graphs": values.pop("graphs")},
        {key: values.pop(key) for key in ("variants", "seeds", "single_seed")},
        *({section: settings} for section, settings in values.items()),
    ]
    written = (
        yaml.dump(block, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100) for block in blocks
    )
    return "\n".join([_HEADER, *written])


class _Dumper(yaml.SafeDumper):
    """Writes lists on one line."""


_Dumper.add_representer(
    list, lambda dumper, items: dumper.represent_sequence("tag:yaml.org,2002:seq", items, True)
)


def _preset(name: str) -> dict[str, dict[str, Any]]:
    presets = {path.stem: path for path in PRESETS.glob("*.yaml")}
    if name not in presets:
        raise InputError(f"There is no preset {name!r}. Choose from: {', '.join(sorted(presets))}.")
    return yaml.safe_load(presets[name].read_bytes())


def _benchmark(root: Path, argument: str) -> tuple[str, Path | None]:
    name, _, path = argument.partition("=")
    benchmark_named(name)
    if not path and name != "demo":
        raise InputError(f"Say where the files of {name} are: --benchmark {name}=PATH.")
    return name, _located(root, path) if path else None


def _splits(name: str, split: str | None) -> tuple[str, ...]:
    benchmark = benchmark_named(name)
    if split == EVERY_SPLIT or (split == MEAN and benchmark.averaged):
        return benchmark.splits
    return (split,) if split in benchmark.splits else ()


def _datasets(
    named: Sequence[tuple[str, Path | None]], split: str | None, allow_missing_images: bool
) -> Iterator[tuple[str, DatasetConfig]]:
    """Of several benchmarks, those that lack `split` report their default."""
    for name, path in dict.fromkeys(named):
        splits = _splits(name, split) or ("",)
        for each in splits:
            config = DatasetConfig(
                benchmark=name, path=path, split=each, allow_missing_images=allow_missing_images
            )
            yield f"{name}-{each}" if len(splits) > 1 else name, config


def _graphs(root: Path, arguments: Sequence[str]) -> dict[str, list[Path]]:
    graphs: dict[str, list[Path]] = {}
    for argument in dict.fromkeys(arguments):
        labelled = None if Path(argument).exists() else re.fullmatch(f"({NAME})=(.+)", argument)
        label, path = labelled.groups() if labelled else (DEFAULT_LABEL, argument)
        graphs.setdefault(label, []).append(DEMO_FACTS if path == str(DEMO_FACTS) else _located(root, path))
    return graphs


def _located(root: Path, given: str) -> Path:
    """Relative to the workspace if it lies inside, so that it moves with it, and else absolute.

    The workspace's own `demo` stays absolute, or it would be read as the demo's facts.
    """
    path = Path(os.path.abspath(Path(given).expanduser()))  # noqa: PTH100 - a link keeps its name, which tells the format
    if not path.exists():
        raise InputError(f"{given} does not exist. Check the path.")
    return path.relative_to(root) if path.is_relative_to(root) and path != root / DEMO_FACTS else path
