"""The stages of dvc.yaml, but for `experiment`, which is a flow. Each imports only what it needs."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from pydantic import JsonValue

from akgp.datasets.benchmarks import NO_QUESTIONS
from akgp.errors import InputError
from akgp.fixes import FIX_LIST, Fixes
from akgp.runs.seals import seal
from akgp.workspace.copies import keep_only
from akgp.workspace.layout import Workspace
from akgp.workspace.outputs import Outputs, adopt, mend
from akgp.workspace.params import DEMO_FACTS, PARAMS, Params


def check_inputs(workspace: Workspace, outputs: Outputs) -> None:
    from akgp.workspace.stages.fingerprints import write_fingerprints

    params = Params.load(outputs.root)
    adopt(workspace, outputs)  # before DVC deletes what was pulled
    mend(workspace, outputs)
    fixes = Fixes.load(workspace.root)
    _report_unused(fixes, params)
    for name, entry in params.datasets.items():
        if overridden := ", ".join(_paths(entry.override)):
            print(f"{name}: its `override` sets {overridden}, so the values at the top do not apply to it.")
    write_fingerprints(workspace, outputs, params, fixes)
    keep_only(outputs.current("datasets"), set(params.datasets))
    keep_only(outputs.current("snapshots"), set(params.graphs))


def make_dataset(workspace: Workspace, outputs: Outputs, name: str) -> None:
    config = Params.load(outputs.root).datasets[name].config
    if config.path:
        config = config.model_copy(update={"path": _raw(workspace, config.path)})
    folder = _cleared(outputs.current("datasets") / name)
    fixes = Fixes.load(workspace.root).for_dataset(name)
    report = outputs.report(f"dataset-{name}")
    if config.benchmark == NO_QUESTIONS and not fixes.rows:
        from akgp.validation.empty import empty_dataset

        dataset = empty_dataset(config, folder, report)
    else:
        from akgp.validation.dataset import build_dataset

        dataset = build_dataset(config, folder, report, fixes)
    seal(folder, dataset.manifest.id)


def make_snapshot(workspace: Workspace, outputs: Outputs, label: str) -> None:
    from akgp.validation.snapshot import build_snapshot

    config = Params.load(outputs.root).graphs[label]
    folder = _cleared(outputs.current("snapshots") / label)
    with tempfile.TemporaryDirectory() as scratch:
        sources = [
            _demo_facts(scratch) if path == DEMO_FACTS else _raw(workspace, path) for path in config.sources
        ]
        config = config.model_copy(update={"sources": tuple(sources)})
        fixes = Fixes.load(workspace.root).for_graph(label)
        manifest = build_snapshot(config, folder, outputs.report(f"snapshot-{label}"), fixes).manifest
    seal(folder, manifest.id)
    print(f"Snapshot {label}: {manifest.facts:,} facts, between {manifest.nodes:,} entities and values.")


def _report_unused(fixes: Fixes, params: Params) -> None:
    graphs = {fix.graph for fix in fixes.facts} | {fix.graph for fix in fixes.pictures}
    datasets = {fix.dataset for fix in fixes.rows}
    for kind, unknown in (
        ("graph", graphs - set(params.graphs)),
        ("dataset", datasets - set(params.datasets)),
    ):
        for name in sorted(unknown):
            print(f"{FIX_LIST} has fixes for the {kind} {name}, which {PARAMS} lacks. They are not applied.")


def _paths(values: Mapping[str, JsonValue]) -> Iterator[str]:
    """Each value's key, such as `training.epochs`."""
    for key, value in values.items():
        yield from (f"{key}.{rest}" for rest in _paths(value)) if isinstance(value, dict) else [key]


def _raw(workspace: Workspace, path: Path) -> Path:
    if not (workspace.root / path).exists():
        raise InputError(
            f"{path} is not on this machine. Run `dvc pull` to get what was made from it, "
            f"or correct the path in {PARAMS}."
        )
    return workspace.root / path


def _demo_facts(folder: str) -> Path:
    from akgp.datasets.demo import write_facts

    write_facts(path := Path(folder) / "demo-facts.csv")
    return path


def _cleared(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    return folder
