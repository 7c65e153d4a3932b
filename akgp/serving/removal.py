"""What `akgp delete` and `akgp gc` may remove: never ratings, a promoted run or a study's material."""

import shutil
import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout
from sqlalchemy import Engine

from akgp.atomic import PARTIAL_PREFIX
from akgp.errors import InputError, UnavailableError
from akgp.hashing import ID_LENGTH
from akgp.ratings.studies import studied_runs
from akgp.runs.run import RunStore
from akgp.runs.seals import DamagedError
from akgp.serving.answers import SHORT_ID
from akgp.serving.candidates import label_of, stored_record, stored_records
from akgp.serving.promotion import promotion_lock, standing
from akgp.store.ingest import remove_runs
from akgp.workspace.layout import Workspace
from akgp.workspace.outputs import Outputs, adopt, forget
from akgp.workspace.sharing import recorded_result

PARTIAL_SECONDS = 24 * 3600  # a younger half-written folder may still have its writer

Kind = Literal["runs", "datasets", "snapshots", "leftovers"]


@dataclass(frozen=True)
class Removable:
    kind: Kind
    folder: Path  # in `.akgp`
    about: str

    def size(self, workspace: Workspace) -> int:
        """In bytes, with the archive's copy, and without the files that are linked from elsewhere."""
        folders = (self.folder, Outputs(workspace.root).archive(self.kind) / self.folder.name)
        files = [file.stat() for folder in folders for file in folder.rglob("*") if file.is_file()]
        return sum(file.st_size for file in files if file.st_nlink == 1)


def protected_runs(workspace: Workspace, engine: Engine) -> dict[str, str]:
    """Each run that must stay, with the reason."""
    promoted = standing(workspace)
    return {
        **dict.fromkeys(recorded_result(workspace), "the nightly flow compares with it"),
        **dict.fromkeys(adopt(workspace), "params.yaml names it. Take it out there, and run `dvc repro`"),
        **dict.fromkeys(promoted[:-1], "it was promoted, and `akgp rollback` can return to it"),
        **dict.fromkeys(promoted[-1:], "it is promoted"),
        **{run: f"the study {study!r} needs it" for run, study in studied_runs(engine).items()},
    }


def removable_runs(workspace: Workspace, engine: Engine, run_ids: Collection[str]) -> list[Removable]:
    """All of these runs, or a refusal."""
    protected = protected_runs(workspace, engine)
    found = []
    for run_id in dict.fromkeys(run_ids):
        if run_id in protected:
            raise InputError(f"The run {run_id[:SHORT_ID]} cannot be deleted: {protected[run_id]}.")
        found.append(Removable("runs", workspace.runs / run_id, _about_run(workspace, run_id)))
    return found


def garbage(workspace: Workspace, engine: Engine, earlier_runs: bool = False) -> list[Removable]:
    """What no run needs. With `earlier_runs`, also the trained runs that nothing protects.

    An imported run cannot be made again, so only `akgp delete` removes one.
    """
    records = stored_records(workspace)
    protected = protected_runs(workspace, engine)
    going = [r.id for r in records if earlier_runs and not r.imported and r.id not in protected]
    lineages = [record.lineage for record in records if record.id not in going]
    return [
        *removable_runs(workspace, engine, going),
        *_unused(workspace, "datasets", {lineage.dataset for lineage in lineages}),
        *_unused(workspace, "snapshots", {lineage.snapshot for lineage in lineages}),
        *_leftovers(workspace),
    ]


def remove(workspace: Workspace, engine: Engine, items: Sequence[Removable]) -> None:
    """Checks again first, since a run may have been promoted or studied while the user read the list."""
    check_idle(workspace)
    with promotion_lock(workspace):
        run_ids = [item.folder.name for item in items if item.kind == "runs"]
        removable_runs(workspace, engine, run_ids)
        for run_id in run_ids:
            forget(workspace, "runs", run_id)
        remove_runs(engine, run_ids)
        others = [item for item in items if item.kind != "runs"]
        for item in set(others) & set(garbage(workspace, engine)) if others else ():
            if item.kind == "leftovers":
                shutil.rmtree(item.folder)
            else:
                forget(workspace, item.kind, item.folder.name)


def check_idle(workspace: Workspace) -> None:
    """A run that is being made has no record yet to say which dataset and snapshot it needs."""
    run_locks = workspace.lock("flow").parent.glob("[0-9a-f]" * ID_LENGTH)  # each named by its run's id
    for path in (workspace.lock("flow"), *run_locks):
        try:
            with FileLock(path, blocking=False):
                pass
        except Timeout:
            raise UnavailableError(
                "A run or a flow is at work in this workspace. Try again when it has finished."
            ) from None


def _about_run(workspace: Workspace, run_id: str) -> str:
    if not (workspace.runs / run_id).exists():
        return "made in another clone: only its rows in the database"
    try:
        record = stored_record(workspace, run_id)
    except DamagedError:
        return "damaged"
    made = "imported" if record.imported else f"seed {record.seed}, trained"
    return f"{label_of(record)}, {made} {record.created:%Y-%m-%d}"


def _unused(workspace: Workspace, kind: Kind, read: Collection[str | None]) -> Iterator[Removable]:
    named = Outputs(workspace.root).names(kind)
    for folder in sorted((workspace.state / kind).glob("[!.]*/")):
        if folder.name not in read and folder.name not in named:
            yield Removable(kind, folder, "no run reads it, and params.yaml no longer names it")


def _leftovers(workspace: Workspace) -> Iterator[Removable]:
    for folder in sorted(RunStore(workspace.runs).scratch("").glob("*/")):
        yield Removable("leftovers", folder, "checkpoints of an interrupted run, which then starts afresh")
    for pattern in (f"{PARTIAL_PREFIX}*/", f"*/{PARTIAL_PREFIX}*/"):
        for folder in sorted(workspace.state.glob(pattern)):
            if time.time() - folder.stat().st_mtime > PARTIAL_SECONDS:
                yield Removable("leftovers", folder, "half-written by a job that was killed")
