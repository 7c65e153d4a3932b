"""The address of each view of the app, in a workspace that has been given something to show in each."""

from datetime import UTC, datetime
from urllib.parse import urlencode

from sqlalchemy import Engine, insert, select
from sqlalchemy.orm import Session

from akgp.datasets.dataset import Dataset
from akgp.datasets.example import Part
from akgp.fixes import FactFix, Fixes
from akgp.hashing import hash_values
from akgp.knowledge.snapshot import Snapshot, snapshot_from_facts
from akgp.ratings.creation import StudyOptions, create_study
from akgp.ratings.pool import State
from akgp.runs.run import RunStore
from akgp.store.ingest import stored_run, sync
from akgp.store.queries import find_run
from akgp.store.rating_tables import AssignmentRow, ItemRow, RatingRow, StudyRow
from akgp.store.result_tables import RunRow
from akgp.workspace.layout import Workspace

RATER = "timer"
_LEFT_TO_RATE = 10  # questions
_SCRIPTED_RATERS = 50
_FIXES = 5


def prepare_views(workspace: Workspace) -> dict[str, str]:
    """Add a second snapshot with a run, a study with scripted marks, and some fixes. Return the addresses."""
    engine = sync(workspace)
    full = find_run(engine, "full")
    control = find_run(engine, f"{full.dataset.name}/no-graph")
    snapshot = Snapshot(workspace.snapshot(str(full.snapshot)))
    examples = Dataset(workspace.dataset(full.dataset_id)).examples(Part.TEST)
    entity = snapshot.entity(int(next(iter(snapshot.catalogued), snapshot.triples[0, 0])))
    smaller = _add_smaller_graph(workspace, snapshot, full, control)
    study = create_study(workspace, engine, StudyOptions("timing", [control, full], full.n // 3, checks=5))
    _add_scripted_marks(engine, study)
    about = {"graph": str(full.graph), "entity": entity.id, "relation": snapshot.relations[0]}
    facts = (FactFix(**about, value=e.answers[0], question=e.text, pictures=e.pictures) for e in examples)
    Fixes(root=workspace.root, facts=tuple(next(facts) for _ in range(_FIXES))).save()

    def address(page: str, **parameters: str | None) -> str:
        return f"./{page}?{urlencode(parameters)}"

    return {
        "Leaderboard": address(""),
        "Ablation": address("ablation"),
        "Run": address("run", run=full.id),
        "Examples": address("examples", run=full.id),
        "Examples, one": address("examples", run=full.id, example=examples[0].id),
        "Knowledge": address("knowledge", snapshot=full.snapshot),
        "Knowledge, search": address("knowledge", snapshot=full.snapshot, search=entity.name.split()[0]),
        "Knowledge, entity": address("knowledge", snapshot=full.snapshot, entity=entity.id),
        "Knowledge, Compare": address("knowledge", tab="Compare", before=smaller, after=full.snapshot),
        "Ask": address("ask"),
        **{f"Studies, {tab}": address("studies", tab=tab) for tab in ("Results", "New study", "Invites")},
        **{
            f"Review, {tab}": address("review", tab=tab)
            for tab in ("Rejected by raters", "Declined", "Confused entities", "Accepted fixes")
        },
    }


def _add_smaller_graph(workspace: Workspace, snapshot: Snapshot, full: RunRow, other: RunRow) -> str:
    """`full` with a tenth of its facts gone and another run's answers, so that there are flips to list."""
    kept = (snapshot.fact(index) for index in range(snapshot.manifest.facts) if index % 10)
    smaller = snapshot_from_facts(kept, workspace.snapshot("new"))
    smaller.folder.rename(workspace.snapshot(smaller.manifest.id))
    record = stored_run(workspace, full.id).record
    lineage = record.lineage.model_copy(update={"snapshot": smaller.manifest.id})
    record = record.model_copy(update={"id": hash_values("smaller"), "lineage": lineage})
    RunStore(workspace.runs).add(record, stored_run(workspace, other.id).predictions())
    return smaller.manifest.id


def _add_scripted_marks(engine: Engine, study: StudyRow) -> None:
    """On all but the last questions, where finding an open one takes longest."""
    with Session(engine) as session, session.begin():
        query = select(ItemRow).filter_by(study_id=study.id, is_check=False).order_by(ItemRow.position)
        turns = [
            ({"study_id": study.id, "item": item.position, "rater": f"script {rater}"}, item)
            for item in session.scalars(query).all()[:-_LEFT_TO_RATE]
            for rater in ((item.position + i) % _SCRIPTED_RATERS for i in range(study.raters))
        ]
        rated = {"state": State.RATED, "changed": datetime.now(UTC), "comment": ""}
        session.execute(insert(AssignmentRow), [key | rated for key, _ in turns])
        marks = [
            key | {"answer": answer, "correct": (item.position + answer) % 4 > 0, "relevant": i % 7 > 0}
            for i, (key, item) in enumerate(turns)
            for answer in range(len(item.answers))
        ]
        session.execute(insert(RatingRow), marks)
