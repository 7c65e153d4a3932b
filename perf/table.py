"""Table 2 with its controls, three seeds, on FVQA and ConceptNet, beside encoders inside the training loop.

Ours runs in full. The peer's time is scaled: transformers in fp32 encodes a sample of the examples, and
that rate is charged for every example of every epoch, on top of our own time for training.
"""

import tempfile
from pathlib import Path

import torch

from akgp.datasets.example import Part
from akgp.model.variants import VARIANTS
from akgp.runs.run import RunStore
from akgp.training.experiment import execute
from akgp.training.preparation import parts_of, prepare
from akgp.training.spec import RunSpec, Settings
from perf.encode import Work, peer_vectors
from perf.inputs import cold_cache, conceptnet, real_dataset
from perf.timing import Row, timed

TABLE_2 = (
    "baseline",
    "encoder",
    "retrieval",
    "alignment",
    "full",
    "no-graph",
    "no-image",
    "shuffled-graph",
    "oracle",
)
SAMPLE = 64


def measure(smoke: bool) -> list[Row]:
    variants, seeds = (TABLE_2[:1], 1) if smoke else (TABLE_2, 3)
    with (
        real_dataset("fvqa") as dataset,
        conceptnet() as snapshot,
        cold_cache(),
        tempfile.TemporaryDirectory() as folder,
    ):
        specs = [
            RunSpec(
                dataset.folder,
                *((snapshot.folder, "conceptnet") if VARIANTS[name].reads_graph else (None, None)),
                name,
                seed,
                Settings(),
            )
            for name in variants
            for seed in range(seeds)
        ]
        parts = parts_of(dataset.folder, dataset.manifest.id)
        features = sum(timed(lambda spec=spec: prepare(spec, parts))[0] for spec in specs)  # type: ignore[misc]
        training, runs = timed(lambda: [execute(spec, RunStore(Path(folder))) for spec in specs])

        sample = dataset.examples(Part.TRAIN)[: 2 * SAMPLE]
        works = [
            Work(
                specs[0].settings.features,
                dataset.picture,
                [e.pictures[0] for e in sample[:n]],
                [e.text for e in sample[:n]],
            )
            for n in (SAMPLE // 4, SAMPLE // 4 + SAMPLE)
        ]
        few, many = (
            timed(lambda work=work: peer_vectors(work, torch.float32, 16, phrases=False))[0] for work in works
        )  # type: ignore[misc]
        counts = dataset.manifest.counts
    rate = (many - few) / SAMPLE  # the difference leaves out loading the models
    passes = sum(len(run.record.curve) * counts[Part.TRAIN] + counts[Part.TEST] for run in runs)
    note = f"peer scaled from {SAMPLE} examples at {rate:.3f} s each to {passes:,}, validation left out"
    size = f"{len(specs)} runs"
    return [
        Row("table", f"{size}, cold", features + training, training + rate * passes, note),
        Row("table", f"{size}, features cached", training),
    ]
