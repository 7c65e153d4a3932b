"""The run in service, and the history of promotions and rollbacks that decides it.

The history is a file beside params.yaml, so git carries it to every clone.
"""

import getpass
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from filelock import FileLock
from pydantic import Field, ValidationError

from akgp.atomic import atomic_file
from akgp.errors import AkgpError, InputError
from akgp.runs.record import RunRecord
from akgp.runs.seals import read_seal
from akgp.schema import Schema
from akgp.serving.answers import SHORT_ID
from akgp.serving.candidates import askable_record, best_run, label_of, validation_score
from akgp.workspace.layout import Workspace
from akgp.workspace.outputs import Outputs, adopt, verified
from akgp.workspace.tools import git

Action = Literal["promote", "rollback"]


class Decision(Schema):
    """One promotion or rollback."""

    action: Action
    run: str | None = Field(
        pattern=r"^\w+$"
    )  # in service afterwards; None once the first promotion is undone
    label: str = ""  # such as `full@default`
    when: datetime
    by: str
    snapshot_then: str | None = None  # of the run's graph; `akgp serve` takes up only later ones


class PromotionFile(Schema):
    format: Literal[1] = 1
    history: tuple[Decision, ...] = ()


@dataclass(frozen=True)
class InService:
    record: RunRecord
    decision: Decision | None  # None where no run is promoted

    @property
    def why(self) -> str:
        if self.decision:
            return "promoted"
        return "chosen by default" if validation_score(self.record) is None else "best on validation"


def history(workspace: Workspace) -> tuple[Decision, ...]:
    """Oldest first."""
    path = workspace.promotions
    try:
        return PromotionFile.model_validate_json(path.read_bytes()).history if path.exists() else ()
    except ValidationError as error:
        raise InputError(
            f"{path} is damaged ({error.errors()[0]['msg']}). "
            f"Resolve any merge conflict in it, or restore it with `git checkout HEAD -- {path.name}`."
        ) from error


def standing(workspace: Workspace) -> list[str]:
    """The promoted runs that no rollback has undone. The last is in service, and rollbacks reach the rest."""
    runs: list[str] = []
    for decision in history(workspace):
        runs = [*runs, decision.run] if decision.action == "promote" and decision.run else runs[:-1]
    return runs


def promoted(workspace: Workspace) -> str | None:
    """The id of the promoted run, if there is one."""
    decisions = history(workspace)
    return decisions[-1].run if decisions else None


def in_service(workspace: Workspace) -> InService:
    """The run that answers when none is named: the promoted one, or else the best on validation."""
    decisions = history(workspace)
    if decisions and (run_id := decisions[-1].run):
        return InService(askable_record(workspace, run_id), decisions[-1])
    return InService(best_run(workspace), None)


def promote(workspace: Workspace, run_id: str, by: str | None = None) -> Decision:
    """Put a run into service. `by` names who decided, and is by default the user of this process."""
    with promotion_lock(workspace):
        if promoted(workspace) == run_id:
            raise InputError(f"The run {run_id[:SHORT_ID]} is already promoted.")
        return _decide(workspace, "promote", run_id, by)


def rollback(workspace: Workspace, by: str | None = None) -> Decision:
    """Undo the last promotion that stands. Undoing the first leaves no run promoted."""
    with promotion_lock(workspace):
        runs = standing(workspace)
        if not runs:
            raise InputError("No run is promoted, so there is nothing to roll back.")
        return _decide(workspace, "rollback", runs[-2] if len(runs) > 1 else None, by)


def promotion_lock(workspace: Workspace) -> FileLock:
    """Held to change the history, and to delete runs, so that neither overtakes the other."""
    return FileLock(workspace.lock("promotions"))


def present_snapshot(workspace: Workspace, graph: str | None) -> str | None:
    """The id of the snapshot that the pipeline last built for this label, if it is there whole."""
    found = read_seal(Outputs(workspace.root).current("snapshots") / graph) if graph else None
    if found and not workspace.snapshot(found.id).exists():
        adopt(workspace)
    return found.id if found and workspace.snapshot(found.id).exists() else None


def _decide(workspace: Workspace, action: Action, run_id: str | None, by: str | None) -> Decision:
    record = askable_record(workspace, run_id) if run_id else None
    if record:
        verified(workspace, "runs", record.id)
    decision = Decision(
        action=action,
        run=run_id,
        label=label_of(record) if record else "",
        when=datetime.now(UTC).replace(microsecond=0),
        by=by or _user(),
        snapshot_then=present_snapshot(workspace, record.graph) if record else None,
    )
    content = PromotionFile(history=(*history(workspace), decision)).model_dump_json(indent=2)
    with atomic_file(workspace.promotions) as path:
        path.write_text(f"{content}\n", encoding="utf-8")
    # `git commit -a` would miss a new file. The decision stands even if git is busy or absent.
    with suppress(AkgpError, OSError):
        git(workspace.root, "add", "--", workspace.promotions.name)
    return decision


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container may run under a user id that has no name
        return "unknown"
