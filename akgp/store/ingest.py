"""Keep the SQL store in step with a workspace's run folders."""

from collections.abc import Collection, Mapping
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from sqlalchemy import Engine, delete, select, update

from akgp.errors import InputError
from akgp.evaluation import extraction
from akgp.evaluation.scorers import SCORERS
from akgp.fixes import Fixes
from akgp.store.database import locked, open_store
from akgp.store.dataset_tables import DatasetRow, ExampleRow, FieldRow
from akgp.store.recounting import recount
from akgp.store.result_tables import RunRow
from akgp.workspace.layout import Workspace
from akgp.workspace.outputs import Outputs, adopt

if TYPE_CHECKING:
    from akgp.runs.run import Run


def sync(workspace: Workspace, engine: Engine | None = None) -> Engine:
    """Score every run that the store lacks, or holds under an older scorer, and return the store.

    Any number of processes may do so at once. With nothing new it writes nothing and opens no run.
    """
    engine = engine or open_store(workspace.database_url)
    named = adopt(workspace)
    if pending := _run_ids(workspace) - _up_to_date(engine):
        from akgp.runs.run import Run  # these two import pyarrow
        from akgp.store.run_rows import load_runs

        load_runs(workspace, engine, [Run(workspace.runs / run_id) for run_id in pending])
    recount(engine, Fixes.load(workspace.root))
    mark_used(engine, named)
    _name_datasets(engine, dataset_names(workspace))
    return engine


def rescore(workspace: Workspace, engine: Engine, run_ids: Collection[str]) -> None:
    """Score and diagnose stored runs anew from their folders, whatever their scorer's version."""
    from akgp.store.run_rows import load_runs

    load_runs(workspace, engine, [stored_run(workspace, run_id) for run_id in run_ids], again=True)


def stored_run(workspace: Workspace, run_id: str) -> "Run":
    """A shared database also lists runs whose folders are only on other machines."""
    from akgp.runs.run import RunStore

    if run := RunStore(workspace.runs).get(run_id):
        return run
    raise InputError(
        f"The run {run_id} is in the database but not in {workspace.runs}. Fetch it with `dvc pull`."
    )


def remove_runs(engine: Engine, run_ids: Collection[str]) -> None:
    """Delete the runs' rows, and those of datasets that no run is left on. Studies hold their own copies."""
    in_use = select(RunRow.dataset_id)
    with locked(engine) as connection:
        connection.execute(delete(RunRow).where(RunRow.id.in_(run_ids)))
        for table in (FieldRow, ExampleRow):
            connection.execute(delete(table).where(table.dataset_id.not_in(in_use)))
        connection.execute(delete(DatasetRow).where(DatasetRow.id.not_in(in_use)))


def _run_ids(workspace: Workspace) -> set[str]:
    return {folder.name for folder in workspace.runs.glob("[!.]*/")}


def _up_to_date(engine: Engine) -> set[str]:
    """A run that a newer AKGP has scored is left as it is."""
    query = select(RunRow.id, RunRow.scorer, RunRow.scorer_version, RunRow.extraction_version)
    with engine.connect() as connection:
        return {
            run_id
            for run_id, scorer, *versions in connection.execute(query)
            if scorer not in SCORERS or versions >= [SCORERS[scorer].version, extraction.VERSION]
        }


def _name_datasets(engine: Engine, names: Mapping[str, str]) -> None:
    """A name lasts, since DVC removes a dataset from the outputs for as long as its stage runs."""
    with engine.connect() as connection:
        stored = connection.execute(select(DatasetRow.id, DatasetRow.name, DatasetRow.named)).all()
    for dataset_id, name, named in stored:
        if dataset_id in names and not (named and names[dataset_id] == name):
            with locked(engine) as connection:
                naming = update(DatasetRow).filter_by(id=dataset_id)
                connection.execute(naming.values(name=names[dataset_id], named=True))


def mark_used(engine: Engine, named: set[str]) -> None:
    """Make these runs the last used, and so the ones shown, even where they are not the newest."""
    with engine.connect() as connection:
        used = dict(connection.execute(select(RunRow.id, RunRow.used)).all())
    named = named & used.keys()
    last = max(used.values(), default=None)
    if last and named and named != {run_id for run_id, moment in used.items() if moment == last}:
        now = max(datetime.now(UTC), last + timedelta(microseconds=1))  # another machine's clock may lead
        with locked(engine) as connection:
            connection.execute(update(RunRow).where(RunRow.id.in_(named)).values(used=now))


def dataset_names(workspace: Workspace) -> dict[str, str]:
    return Outputs(workspace.root).names("datasets")
