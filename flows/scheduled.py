"""The flows that run on a schedule."""

from prefect import flow

from akgp.errors import AkgpError
from akgp.fixes import Fixes
from akgp.flows.experiments import ablation
from akgp.flows.tasks import publish, reproduce, say, score, step, train_all
from akgp.flows.turns import turn
from akgp.reports.board_tables import leaderboard_table
from akgp.reports.changes import FURTHER_SEEDS, Change, Review, change_table, review
from akgp.reports.table import Difference, show
from akgp.serving import promotion
from akgp.store.ingest import sync
from akgp.workspace import sharing
from akgp.workspace.layout import Workspace
from akgp.workspace.outputs import Outputs, adopt
from akgp.workspace.plan import plan


class DropError(AkgpError):
    """A system scores significantly less than it did."""


@step
def update(workspace: Workspace, message: str) -> None:
    """One task, so that a push which a teammate's beat starts again from the pull."""
    sharing.pull(workspace)
    reproduce.fn(workspace)
    sharing.push(workspace, message)


@step
def reference_runs(workspace: Workspace) -> set[str]:
    """They are stored before the update, while the outputs still give their datasets' names."""
    sync(workspace)
    return sharing.previous_result(workspace)


@step
def check(reference: set[str], today: set[str], workspace: Workspace) -> Review:
    promoted = promotion.promoted(workspace)
    return review(sync(workspace), reference, today, promoted, Fixes.load(workspace.root))


def measure_seeds(runs: set[str], workspace: Workspace) -> None:
    """Train these runs again with other seeds. Stored runs then show how much the seed moves a score."""
    say("A score moved. Further seeds will tell whether that is chance.")
    jobs = plan(workspace, Outputs(workspace.root))
    # These are all stored, so this only names them, as the machines that made them would.
    moved = [job for job, run in zip(jobs, train_all(jobs, workspace), strict=True) if run in runs]
    further = range(1, 1 + FURTHER_SEEDS)
    train_all([job.with_seed(job.spec.seed + n) for job in moved for n in further], workspace)


@flow(persist_result=False)
def nightly(promote: bool = False, accept: bool = False) -> None:
    """Pull, reproduce what changed, push, and fail if a score dropped significantly.

    `promote` puts a run that is significantly better than the promoted one in its place.
    `accept` makes tonight's scores the reference, whatever they are.
    """
    workspace = Workspace.find()
    with turn(workspace):
        reference = reference_runs(workspace)
        update(workspace, "Update the results (nightly)")
        today = adopt(workspace)
        found = check(reference, today, workspace)
        if found.unmeasured:
            measure_seeds(found.unmeasured, workspace)
            found = check(reference, today, workspace)
        publish("nightly", [change_table(found), *map(leaderboard_table, score(sorted(today), workspace))])
        for system in found.unchecked:
            say(f"Nothing to compare for {system}: they share no test example.")
        sharing.record_result(workspace, today if accept else found.reference)
        if promote and (successor := found.successor):
            promotion.promote(workspace, successor.id, by="nightly")
            say(f"Promoted {successor.label}, run {successor.id[:8]}.")
            update(workspace, f"Promote run {successor.id[:8]} (nightly)")
    if found.drops and not accept:
        raise DropError(
            f"Scores dropped. {'; '.join(map(_in_words, found.drops))}. Undo the change, or else run this "
            "flow once with accept=true, and promote a current run if one is promoted."
        )


def _in_words(drop: Change) -> str:
    return (
        f"{drop.after.label} on {drop.board}: {show(Difference(*drop.difference))} against the {drop.against}"
    )


@flow(persist_result=False)
def weekly() -> None:
    """The ablation, on the team's latest data. Its runs are then versioned and pushed."""
    workspace = Workspace.find()
    with turn(workspace):
        reference_runs(workspace)  # noted now, so that the next nightly sees a drop pulled here
        update(workspace, "Update the results (weekly)")
    ablation()
    with turn(workspace):
        update(workspace, "Add the weekly ablation")
