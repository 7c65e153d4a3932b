"""SmolVLM-500M's answers to the OK-VQA test questions that have a picture, beside transformers' `generate`.

The peer alone takes many minutes on a small CPU. AKGP_PERF_QUESTIONS limits the number of questions.
"""

import os
from collections.abc import Sequence

from akgp.datasets.dataset import Dataset
from akgp.datasets.example import Example, Part
from akgp.evaluation.scorers import scorer_of
from perf.answering import SMOLVLM, Racer
from perf.inputs import real_dataset
from perf.timing import Row

TOLERANCE = 1.5  # points of accuracy, on all the questions
LEAST_AGREEMENT = 0.6  # on fewer, where one answer is worth too many points
SMALL = 32


def measure(smoke: bool) -> list[Row]:
    with real_dataset("okvqa") as dataset:
        test = dataset.examples(Part.TEST)
        limit = 2 if smoke else int(os.environ.get("AKGP_PERF_QUESTIONS", len(test)))
        probe = [example.query for example in dataset.examples(Part.TRAIN)[:16]]
        racer = Racer(SMOLVLM, dataset.picture, probe, (1,) if smoke else (1, 4, 16))
        return [_compare(racer, dataset, test[:count]) for count in sorted({min(SMALL, limit), limit})]


def _compare(racer: Racer, dataset: Dataset, examples: Sequence[Example]) -> Row:
    race, scorer = racer.race([example.query for example in examples]), scorer_of(dataset)
    ours, peer = (
        scorer.score(examples, [[scorer.form(answer)] for answer in answers]).headline
        for answers in (race.our_answers, race.peer_answers)
    )
    total = dataset.manifest.counts[Part.TEST]
    size = f"{total} OK-VQA questions" if len(examples) == total else f"the first {len(examples)} of {total}"
    note = f"accuracy {ours:.1f}, peer's {peer:.1f}; {race.agreement():.0%} equal answers; {race.settings}"
    row = Row("answer", size, race.ours, race.peer, note)
    if race.agreement() < LEAST_AGREEMENT or (len(examples) == total and ours < peer - TOLERANCE):
        raise AssertionError(f"The answers disagree with the peer's: {row}")
    return row
