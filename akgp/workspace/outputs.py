"""What the DVC stages write, and how it gets into `.akgp` when `dvc pull` or `checkout` brought it."""

import json
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from akgp.atomic import atomic_file, atomic_folder
from akgp.errors import InputError
from akgp.hashing import hash_file
from akgp.workspace.layout import Workspace

SEAL = "seal.json"
KINDS = ("datasets", "snapshots", "runs")  # in this order, since a run refers to the other two


@dataclass(frozen=True)
class Outputs:
    """The `outputs` folder beside a dvc.yaml, which under `dvc exp run --temp` is a copy's."""

    root: Path

    @property
    def folder(self) -> Path:
        return self.root / "outputs"

    def current(self, kind: str) -> Path:
        """Holds the datasets or snapshots that params.yaml names, by name, or its runs, by id."""
        return self.folder / kind if kind == "runs" else self.folder / "data" / kind

    def archive(self, kind: str) -> Path:
        """Holds the rest of the run store, by id: imported, scheduled and earlier work."""
        return self.folder / "archive" / kind

    def fingerprint(self, stage: str) -> Path:
        return self.folder / "inputs" / f"{stage}.json"

    def report(self, stage: str) -> Path:
        return self.folder / "validation" / f"{stage}.html"

    def names(self, kind: str) -> dict[str, str]:
        """Of what is current, by id."""
        return {item_id: folder.name for folder, item_id in _sealed(self.current(kind))}


def seal(folder: Path, item_id: str) -> None:
    """Record what a finished folder holds. DVC restores file by file, so only this shows that it is whole."""
    files = _hash_files(folder)
    with atomic_file(folder / SEAL) as path:
        path.write_text(json.dumps({"id": item_id, "files": files}, indent=2), encoding="utf-8")


def adopt(workspace: Workspace, outputs: Outputs | None = None) -> set[str]:
    """Keep in `.akgp` whatever lies whole in the outputs. Returns the runs that params.yaml names."""
    outputs = outputs or Outputs(workspace.root)
    for kind in KINDS:
        for parent in (outputs.current(kind), outputs.archive(kind)):
            for folder, item_id in _sealed(parent):
                if not (workspace.state / kind / item_id).exists():
                    _keep(workspace, folder, workspace.state / kind / item_id)
    return {run for run in outputs.names("runs") if (workspace.runs / run).exists()}


def kept(workspace: Workspace, outputs: Outputs, kind: str, name: str) -> Path:
    """The lasting copy of the dataset or snapshot that params.yaml calls `name`."""
    adopt(workspace, outputs)
    for folder, item_id in _sealed(outputs.current(kind)):
        if folder.name == name and (workspace.state / kind / item_id).exists():
            return workspace.state / kind / item_id
    raise InputError(
        f"{outputs.current(kind) / name} is missing or damaged. "
        "Check that params.yaml has this name, then run `dvc pull` or `dvc repro`."
    )


def mirror(source: Path, ids: set[str], target: Path) -> None:
    """Make `target` hold sealed copies of exactly these folders of `source`."""
    present = {item_id for _, item_id in _sealed(target)}
    keep_only(target, ids & present)
    for item_id in ids - present:
        with atomic_folder(target / item_id) as copy:
            _copy(source / item_id, copy)
            seal(copy, item_id)


def keep_only(parent: Path, names: set[str]) -> None:
    parent.mkdir(parents=True, exist_ok=True)
    for entry in parent.iterdir():
        if entry.name not in names:
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()


def _sealed(parent: Path) -> Iterator[tuple[Path, str]]:
    for path in parent.glob(f"[!.]*/{SEAL}"):
        with suppress(FileNotFoundError):  # DVC, in another process, is removing it
            item_id = json.loads(path.read_bytes())["id"]
            if item_id.isalnum():
                yield path.parent, item_id


class _NotWholeError(Exception):
    """The folder is half restored. A later call finds it whole."""


def _keep(workspace: Workspace, folder: Path, target: Path) -> None:
    from filelock import FileLock

    with FileLock(workspace.lock("adopt")), suppress(FileNotFoundError, _NotWholeError):
        if target.exists():
            return
        with atomic_folder(target) as copy:
            _copy(folder, copy)
            if _hash_files(copy) != json.loads((folder / SEAL).read_bytes())["files"]:
                raise _NotWholeError
            if target.parent == workspace.runs and not _has_inputs(workspace, copy):
                raise _NotWholeError


def _has_inputs(workspace: Workspace, run: Path) -> bool:
    from akgp.runs.run import Run

    lineage = Run(run).record.lineage
    has_snapshot = lineage.snapshot is None or workspace.snapshot(lineage.snapshot).exists()
    return has_snapshot and workspace.dataset(lineage.dataset).exists()


def _files(folder: Path) -> list[Path]:
    return sorted(
        file.relative_to(folder) for file in folder.rglob("*") if file.is_file() and file.name != SEAL
    )


def _hash_files(folder: Path) -> dict[str, str]:
    return {file.as_posix(): hash_file(folder / file) for file in _files(folder)}


def _copy(source: Path, target: Path) -> None:
    for file in _files(source):
        (target / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / file, target / file)
