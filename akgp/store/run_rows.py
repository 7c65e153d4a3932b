"""Assess run folders and write them into the result tables, one transaction a run."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import zip_longest

from pyarrow import ArrowException
from pydantic import ValidationError
from sqlalchemy import Connection, Engine, delete, insert, select
from sqlalchemy.orm import Session
from tqdm import tqdm

from akgp.datasets.dataset import Dataset
from akgp.errors import InputError
from akgp.evaluation import extraction
from akgp.evaluation.assessment import Assessment, Assessor
from akgp.evaluation.reliability import is_reliability
from akgp.evaluation.statistics import Estimate
from akgp.fixes import Fixes
from akgp.hashing import hash_values
from akgp.knowledge.snapshot import Snapshot
from akgp.runs.record import RunRecord
from akgp.runs.run import Run
from akgp.store.answer_tables import PredictionRow, RecognisedRow, RetrievedFactRow
from akgp.store.database import locked
from akgp.store.dataset_tables import DatasetRow, ExampleRow, FieldRow
from akgp.store.recounting import counted_columns
from akgp.store.result_tables import EpochRow, MetricRow, RunRow
from akgp.store.table_base import Base
from akgp.systems.variants import VARIANTS
from akgp.workspace.layout import Workspace

log = logging.getLogger(__name__)


def load_runs(workspace: Workspace, engine: Engine, folders: Iterable[Run], again: bool = False) -> None:
    """A folder that cannot be read is reported and left out, so that it hides no other run."""
    runs = []
    for run in folders:
        with _reported(run):
            if run.record.id != run.folder.name:
                raise InputError(f"it holds the run {run.record.id}")
            runs.append(run)
    runs.sort(key=lambda run: (run.record.lineage.dataset, run.record.lineage.snapshot or "", run.record.id))
    assessor, fixes = None, Fixes.load(workspace.root)
    for run in tqdm(runs, "Scoring runs", delay=2, mininterval=1):
        with _reported(run):
            if assessor is None or assessor.dataset.manifest.id != run.record.lineage.dataset:
                assessor = Assessor(Dataset(workspace.dataset(run.record.lineage.dataset)), fixes)
            _store(engine, assessor, run.record, _assess(workspace, assessor, run), again)


@contextmanager
def _reported(run: Run) -> Iterator[None]:
    try:
        yield
    except (InputError, OSError, ValidationError, ArrowException) as error:
        cause = str(error).partition("\n")[0].removesuffix(".")
        log.warning(
            "Left out %s: %s. Delete that folder, then run `dvc pull` or `dvc repro`.", run.folder, cause
        )


def _assess(workspace: Workspace, assessor: Assessor, run: Run) -> Assessment | None:
    """None where there are no questions. A control reads a graph too, but is meant to cite no fact."""
    if not assessor.examples:
        return None
    predictions, snapshot = run.predictions(), run.record.lineage.snapshot
    variant = VARIANTS.get(run.record.variant)
    uses_facts = (variant and variant.control) or any(p.evidence for p in predictions.values())
    return assessor.assess(
        predictions, Snapshot(workspace.snapshot(snapshot)) if snapshot and uses_facts else None
    )


def _store(
    engine: Engine, assessor: Assessor, record: RunRecord, found: Assessment | None, again: bool
) -> None:
    """Unless `again`, a run that another process has just stored stays as it is."""
    row = _run_row(assessor, record, found)
    with locked(engine) as connection, Session(connection) as session:
        query = select(RunRow.scorer_version, RunRow.extraction_version, RunRow.used).filter_by(id=row.id)
        if stored := connection.execute(query).first():
            if tuple(stored[:2]) >= (row.scorer_version, row.extraction_version) and not again:
                return
            row.used = stored.used
            connection.execute(delete(RunRow).filter_by(id=row.id))
        if not connection.scalar(select(DatasetRow.id).filter_by(id=row.dataset_id)):
            _store_dataset(connection, assessor)
        session.add(row)
        session.flush()
        epochs = ((row.id, i, e.stage, e.epoch, e.loss, e.validation) for i, e in enumerate(record.curve))
        _insert(connection, EpochRow, epochs)
        if found:
            _insert(connection, MetricRow, ((row.id, *metric) for metric in found.metrics.items()))
            _insert(connection, PredictionRow, _prediction_rows(row.id, found))
            _insert(connection, RecognisedRow, _recognised_rows(row.id, found))
            _insert(connection, RetrievedFactRow, _fact_rows(row.id, found))


def _system(record: RunRecord) -> str:
    if record.imported:
        return record.id
    return hash_values(record.variant, record.graph, record.settings, record.lineage.model_dump(mode="json"))


def _run_row(assessor: Assessor, record: RunRecord, found: Assessment | None) -> RunRow:
    lineage, manifest, scorer = record.lineage, assessor.dataset.manifest, assessor.scorer
    answered = sorted(example.id for example in found.examples) if found else []
    scoring = scorer.name, scorer.version, extraction.VERSION
    validated = (e.validation for e in record.curve if e.stage == "finetune" and e.validation is not None)
    row = RunRow(
        id=record.id,
        system=_system(record),
        board=hash_values(manifest.benchmark, manifest.split, manifest.test_id, answered, *scoring),
        variant=record.variant,
        graph=record.graph,
        seed=record.seed,
        imported=record.imported,
        settings=record.settings,
        seconds=record.seconds,
        parameters=record.parameters,
        trained=bool(record.curve),
        validation=max(validated, default=None),
        usage=str(record.usage or ""),
        created=record.created,
        used=record.created,
        dataset_id=lineage.dataset,
        snapshot=lineage.snapshot,
        code=lineage.code,
        models=list(lineage.models),
        device=lineage.device,
        scorer=scorer.name,
        scorer_version=scorer.version,
        extraction_version=extraction.VERSION,
        fixes=assessor.fixes.fingerprint,
    )
    if found:
        _add_scores(row, found)
    return row


def _add_scores(row: RunRow, found: Assessment) -> None:
    row.n, row.flags = len(found.examples), found.flags
    row.score, row.ci_low, row.ci_high = Estimate.over_seeds([found.estimate], row.trained).interval
    row.replicates, row.effective_groups = found.estimate.pack(), found.estimate.groups
    row.reliability = {name: value for name, value in found.metrics.items() if is_reliability(name)}
    for name, value in counted_columns(found.counted).items():
        setattr(row, name, value)
    if found.diagnosis:
        row.causes = dict(Counter(map(str, found.diagnosis.causes.values())))
        row.recall = found.diagnosis.answer_recall


def _store_dataset(connection: Connection, assessor: Assessor) -> None:
    m, examples = assessor.dataset.manifest, assessor.examples
    dataset = m.id, f"{m.benchmark}-{m.split}", m.benchmark, m.split, m.task, m.subset, m.test_id
    _insert(connection, DatasetRow, [(*dataset, len(examples), False)])
    rows = (
        (m.id, e.id, position, e.text, e.pictures, e.answers, e.category, e.group, e.choices, e.entity)
        for position, e in enumerate(examples)
    )
    _insert(connection, ExampleRow, rows)
    fields = ((m.id, name, e.id, value) for e in examples for name, value in dict(e.fields).items())
    _insert(connection, FieldRow, fields)


def _prediction_rows(run_id: str, found: Assessment) -> Iterator[tuple[object, ...]]:
    causes, missed = (found.diagnosis.causes, found.diagnosis.missed) if found.diagnosis else ({}, {})
    for e, p, form, credit in zip(found.examples, found.predictions, found.forms, found.credits, strict=True):
        entity = (missed[e.id].id, missed[e.id].name) if e.id in missed else (None, None)
        yield run_id, e.id, p.answer, form, p.confidence, credit, causes.get(e.id), p.reason, *entity


def _recognised_rows(run_id: str, found: Assessment) -> Iterator[tuple[object, ...]]:
    for example, prediction in zip(found.examples, found.predictions, strict=True):
        ranks = Counter[int]()
        for entity in prediction.recognised:
            yield (
                run_id,
                example.id,
                entity.picture,
                ranks[entity.picture],
                entity.id,
                entity.name,
                entity.probability,
            )
            ranks[entity.picture] += 1


def _fact_rows(run_id: str, found: Assessment) -> Iterator[tuple[object, ...]]:
    for example, prediction in zip(found.examples, found.predictions, strict=True):
        for rank, path in enumerate(prediction.evidence):
            for hop, (fact, ids) in enumerate(zip_longest(path.facts, path.ids)):
                yield run_id, example.id, rank, hop, *fact, path.weight, *(ids or (None, None))


def _insert(connection: Connection, table: type[Base], rows: Iterable[tuple[object, ...]]) -> None:
    """Each row holds a value for each column, in the order in which the table declares them."""
    names = table.__table__.columns.keys()
    if values := [dict(zip(names, row, strict=True)) for row in rows]:
        connection.execute(insert(table), values)
