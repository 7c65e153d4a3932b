"""Two runs' answers to the examples that they share, which may lie in two versions of a dataset."""

from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

from sqlalchemy import Engine

from akgp.store.answer_tables import PredictionRow
from akgp.store.answers import examples_with_answers
from akgp.store.dataset_tables import ExampleRow
from akgp.store.result_tables import RunRow


class Pair(NamedTuple):
    example: ExampleRow  # as the later run's dataset has it
    before: PredictionRow
    after: PredictionRow


def pairs(engine: Engine, before: RunRow, after: RunRow) -> list[Pair]:
    """In the later dataset's order. Examples are matched by content, since an added row may shift the ids."""
    earlier = {key: answer for key, (_, answer) in _by_content(engine, before).items()}
    later = _by_content(engine, after)
    return [Pair(example, earlier[key], answer) for key, (example, answer) in later.items() if key in earlier]


def _by_content(engine: Engine, run: RunRow) -> dict[Hashable, tuple[ExampleRow, PredictionRow]]:
    seen, found = Counter[Hashable](), dict[Hashable, tuple[ExampleRow, PredictionRow]]()
    for row, answer in examples_with_answers(engine, run):
        content = row.example.query, tuple(sorted(row.answers))
        seen[content] += 1
        found[content, seen[content]] = row, answer
    return found
