"""The stored runs: all of them, one by its name, and the one that it replaced."""

from dataclasses import dataclass

from sqlalchemy import Engine, select
from sqlalchemy.orm import Session

from akgp.errors import InputError
from akgp.store.labels import labels_of, names_of
from akgp.store.result_tables import EpochRow, MetricRow, RunRow

NO_RUNS = "There are no runs yet. Make some with `dvc repro`, or fetch your team's with `dvc pull`."
NO_SCORES = (
    "There are no test questions, so there is no score. Add a table of them under `datasets` in params.yaml."
)
_SHORTEST_PREFIX = 4


@dataclass(frozen=True)
class RunDetails:
    run: RunRow
    curve: list[EpochRow]
    metrics: dict[str, float]


def runs(engine: Engine) -> list[RunRow]:
    """Every run: first those that params.yaml names, then the newest."""
    with Session(engine) as session:
        found = list(session.scalars(select(RunRow)))
    # Sorted here, as the database would shuffle every row's replicates through a temporary file.
    return sorted(found, key=lambda run: (-run.used.timestamp(), run.seed, run.created, run.id))


def find_run(engine: Engine, name: str | None = None) -> RunRow:
    """The run called `[DATASET/]VARIANT[@GRAPH][+BACKBONE][:SEED]`, or whose id starts with `name`.

    A variant means its current or else newest settings, and its lowest seed. No name means `full`.
    """
    stored = runs(engine)
    if not stored:
        raise InputError(NO_RUNS)
    if name is None:
        return min(stored, key=lambda run: (run.imported, -run.used.timestamp(), run.variant != "full"))
    if matches := [run for run in stored if name in names_of(run)]:
        newest = [run for run in matches if run.used == matches[0].used]
        labels = labels_of(newest)
        if len(choices := sorted({f"{run.dataset.name}/{labels[run.id]}" for run in newest})) > 1:
            raise InputError(f"{name!r} names several runs. Choose from: {', '.join(choices)}.")
        return min((run for run in matches if run.system == newest[0].system), key=lambda run: run.seed)
    matches = [run for run in stored if len(name) >= _SHORTEST_PREFIX and run.id.startswith(name)]
    if len(matches) > 1:
        raise InputError(f"{name!r} starts several ids: {', '.join(run.id for run in matches)}.")
    if not matches:
        known = ", ".join(list(dict.fromkeys(labels_of(stored).values()))[:20])
        raise InputError(f"There is no run {name!r}. Give an id from `akgp runs`, or one of: {known}.")
    return matches[0]


def predecessor(engine: Engine, run: RunRow) -> RunRow:
    if earlier := earlier_run(run, runs(engine)):
        return earlier
    raise InputError(f"{run.label} has no earlier run on this dataset. Name two runs to compare.")


def earlier_run(run: RunRow, stored: list[RunRow]) -> RunRow | None:
    """What stood in the run's place before the last change to its graph, settings or data."""
    rivals = [
        other
        for other in stored
        if (other.label, other.seed) == (run.label, run.seed)
        and other.id != run.id
        and other.dataset.precedes(run.dataset)
        and (other.used < run.used or (other.used == run.used and other.backbone == run.backbone))
    ]
    return min(rivals, key=lambda other: other.backbone != run.backbone, default=None)


def run_details(engine: Engine, run_id: str) -> RunDetails:
    with Session(engine) as session:
        curve = session.scalars(select(EpochRow).filter_by(run_id=run_id).order_by(EpochRow.position))
        metrics = session.scalars(select(MetricRow).filter_by(run_id=run_id))
        return RunDetails(
            session.get_one(RunRow, run_id), list(curve), dict(sorted((m.name, m.value) for m in metrics))
        )
