"""Table 2 with its controls, three seeds, on FVQA and ConceptNet, beside encoders inside the training loop.

Ours runs in full. The peer's time is scaled: transformers in fp32 encodes a sample of the examples, and
that rate is charged for every example of every epoch, on top of our own time for training.
"""

import tempfile
from functools import partial
from pathlib import Path

import torch

from akgp.datasets.dataset import Dataset
from akgp.datasets.example import Part
from akgp.knowledge.snapshot import Snapshot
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
        specs = [_spec(dataset, snapshot, name, seed) for name in variants for seed in range(seeds)]
        parts = parts_of(dataset.folder, dataset.manifest.id)
        features = sum(timed(partial(prepare, spec, parts))[0] for spec in specs)
        training, runs = timed(lambda: [execute(spec, RunStore(Path(folder))) for spec in specs])
        few, many = (_peer_seconds(dataset, count) for count in (SAMPLE // 4, SAMPLE // 4 + SAMPLE))
        counts = dataset.manifest.counts
        passes = sum(len(run.record.curve) * counts[Part.TRAIN] + counts[Part.TEST] for run in runs)
    rate = (many - few) / SAMPLE  # the difference leaves out loading the models
    note = f"peer scaled from {SAMPLE} examples at {rate:.3f} s each to {passes:,}, validation left out"
    size = f"{len(specs)} runs"
    return [
        Row("table", f"{size}, cold", features + training, training + rate * passes, note),
        Row("table", f"{size}, features cached", training),
    ]


def _spec(dataset: Dataset, snapshot: Snapshot, variant: str, seed: int) -> RunSpec:
    folder, label = (snapshot.folder, "conceptnet") if VARIANTS[variant].reads_graph else (None, None)
    return RunSpec(dataset.folder, folder, label, variant, seed, Settings())


def _peer_seconds(dataset: Dataset, count: int) -> float:
    sample = dataset.examples(Part.TRAIN)[:count]
    work = Work(
        Settings().features, dataset.picture, [e.pictures[0] for e in sample], [e.text for e in sample]
    )
    return timed(lambda: peer_vectors(work, torch.float32, 16, phrases=False), repeats=2)[0]
