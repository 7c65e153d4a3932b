"""Scores on some of a run's examples, from the answers that the store holds. No run folder is needed."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Engine, select, update
from sqlalchemy.orm import Session

from akgp.evaluation.counting import Counted, counted
from akgp.evaluation.scorers import SCORERS
from akgp.evaluation.statistics import Bootstrap, Estimate
from akgp.fixes import Fixes
from akgp.store.answer_tables import PredictionRow
from akgp.store.answers import examples_with_answers
from akgp.store.database import locked
from akgp.store.dataset_tables import ExampleRow
from akgp.store.result_tables import RunRow

Answered = Sequence[tuple[ExampleRow, PredictionRow]]


class Rescored:
    """A run's stored answers to these examples, scored and resampled."""

    def __init__(self, run: RunRow, answered: Answered) -> None:
        self._examples = [row.example for row, _ in answered]
        self._scorer = SCORERS[run.scorer]()
        self._scores = self._scorer.score(self._examples, [[answer.form] for _, answer in answered])
        self._bootstrap = Bootstrap([example.group for example in self._examples])

    @property
    def estimate(self) -> Estimate:
        return self._bootstrap.estimate(self._scores.statistics, self._scorer.headline)

    def counted(self, fixes: Fixes) -> Counted:
        return counted(self._examples, self._scores, self._scorer, self._bootstrap, fixes)


def recount(engine: Engine, fixes: Fixes) -> None:
    """Set examples apart anew in each run that was counted under other fixes."""
    fingerprint = fixes.fingerprint
    with Session(engine) as session:
        query = select(RunRow).where(RunRow.fixes != fingerprint, RunRow.n > 0, RunRow.scorer.in_(SCORERS))
        stale = list(session.scalars(query))
    for run in stale:
        if answered := examples_with_answers(engine, run):  # else it has just been deleted
            columns = counted_columns(Rescored(run, answered).counted(fixes))
            with locked(engine) as connection:
                connection.execute(update(RunRow).filter_by(id=run.id).values(fixes=fingerprint, **columns))


def counted_columns(found: Counted) -> dict[str, Any]:
    estimate = found.estimate if found.repeats or found.set_apart else None
    return {
        "repeats": found.repeats,
        "set_apart": found.set_apart,
        "set_apart_score": found.set_apart_score,
        "counted_score": estimate and estimate.value,
        "counted_replicates": estimate and estimate.pack(),
        "counted_groups": estimate and estimate.groups,
    }
