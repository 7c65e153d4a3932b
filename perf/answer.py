"""SmolVLM-500M's answers to a seeded sample of OK-VQA's test questions, beside transformers' `generate`."""

import tempfile
from dataclasses import replace
from pathlib import Path
from random import Random

from akgp.datasets.example import Part, Query
from akgp.evaluation.scorers import scorer_of
from perf.answering import LEAST_AGREEMENT, SMOLVLM, races
from perf.inputs import real_dataset, sampled
from perf.peers.process import peer_process
from perf.shop import accuracy
from perf.timing import Row

SMALL, LARGE = 8, 128  # questions
PEER_BATCHES = (2, 4, 8, 16)


def measure(smoke: bool) -> list[Row]:
    with real_dataset("okvqa") as dataset, tempfile.TemporaryDirectory() as folder:
        test, scorer, rows = Random(0).sample(dataset.examples(Part.TEST), LARGE), scorer_of(dataset), []
        counts = [2] if smoke else sorted({SMALL, sampled(LARGE)})
        queries = []
        for example in test:
            (file := Path(folder, example.pictures[0])).write_bytes(dataset.picture_bytes(file.name))
            queries.append(Query((str(file),), example.text))
        with peer_process() as process:
            raced = races(SMOLVLM, queries, counts, (2,) if smoke else PEER_BATCHES, process)
        for race in raced:
            examples = test[: len(race.our_answers)]
            ours, peer = (accuracy(examples, said, scorer) for said in (race.our_answers, race.peer_answers))
            note = f"accuracy {ours:.1f}, peer's {peer:.1f}; {race.agreement():.0%} equal answers"
            size = f"{len(examples)} OK-VQA questions"
            rows.append(replace(race.row, size=size, note=f"{note}; {race.row.note}"))
            if race.agreement() < LEAST_AGREEMENT:
                raise AssertionError(f"The answers disagree with the peer's: {rows[-1]}")
        return rows
