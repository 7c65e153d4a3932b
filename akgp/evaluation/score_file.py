"""Scores a prediction file against a benchmark's own files, with no pictures, workspace or model."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from akgp.columns import Columns
from akgp.datasets.config import DatasetConfig
from akgp.datasets.source import Source
from akgp.errors import InputError
from akgp.evaluation.result_files import read_results
from akgp.evaluation.scorers import scorer_for
from akgp.tables import Account


@dataclass(frozen=True)
class ScoredFile:
    scorer: str  # with its version
    metrics: dict[str, float]
    n: int  # the questions scored
    total: int  # the questions in the split
    accounts: tuple[Account, ...]  # how the files were understood


def score_file(
    predictions: Path, config: DatasetConfig, subset: bool = False, columns: Columns = ()
) -> ScoredFile:
    """`columns` are those of the prediction file."""
    source = config.read(training=False)
    if not source.has_split:
        # A file that names more than the rows which a workspace would test on is for the whole table.
        whole = config.read()
        named = read_results(predictions, [e.example for e in whole.entries], (), True, columns).answers
        if named.keys() - {entry.example.id for entry in source.entries}:
            scored = _scored(predictions, config, whole, subset, columns)
            note = "The questions have no split, so every row is scored."
            return replace(
                scored, accounts=(replace(scored.accounts[-1], notes=[*scored.accounts[-1].notes, note]),)
            )
    return _scored(predictions, config, source, subset, columns)


def _scored(
    predictions: Path, config: DatasetConfig, source: Source, subset: bool, columns: Columns
) -> ScoredFile:
    counts = Counter(entry.example.id for entry in source.entries)
    for entry in source.entries:
        if counts[entry.example.id] > 1:
            raise InputError(f"{entry.place}: the id {entry.example.id!r} is not unique. Rename the repeats.")
        if not any(entry.example.answers):
            raise InputError(f"{entry.place} has no answer to score against. Fill it in.")
    examples = [entry.example for entry in source.entries]
    answers, account = read_results(predictions, examples, source.labels, subset, columns, source.unscored)
    scorer = scorer_for(config.benchmark, source.task, soft=source.soft)
    scores = scorer.score([example for example in examples if example.id in answers], list(answers.values()))
    accounts = (*source.accounts, account)
    return ScoredFile(
        f"{scorer.name} v{scorer.version}", scores.metrics, len(answers), len(examples), accounts
    )
