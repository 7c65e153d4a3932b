"""SNLI-VE (Xie et al., 2019) and its relabelled variant e-SNLI-VE (Kayser et al., 2021).

`sentence1` is the picture's caption and gives the label away, so it is never read.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from akgp.datasets.example import Example, Part, Task
from akgp.datasets.source import Entry, Release, Source
from akgp.tables import read_table

LABELS = ("contradiction", "entailment", "neutral")


def read(path: Path, split: str, training: bool) -> Source:
    release = Release(path)
    relabelled = split.startswith("esnlive")
    test = f"{split.replace('-', '_')}.csv" if relabelled else f"snli_ve_{split}.jsonl"
    entries = list(_entries(release.file(test), Part.TEST))
    if training:
        train = (
            "esnlive_train.csv" if relabelled and release.has("esnlive_train.csv") else "snli_ve_train.jsonl"
        )
        entries += _entries(release.file(train), Part.TRAIN)
    return Source(Task.LABEL, entries, release.picture, LABELS)


def _entries(file: Path, part: Part) -> Iterator[Entry]:
    table = read_table(file)
    pair, label = table.require("pairid"), table.require("gold_label")
    flickr, hypothesis = (
        table.require("flickr30k_id", "flickr30kid"),
        table.require("sentence2", "hypothesis"),
    )
    seen = set()
    for row in table.rows:
        # No result file names a training pair, so a repeated id there need not stop the benchmark.
        name = (
            f"{row.get(pair)}@{row.number}" if row.get(pair) in seen and part == Part.TRAIN else row.get(pair)
        )
        seen.add(name)
        picture = sys.intern(f"{row.get(flickr).removesuffix('.jpg')}.jpg")
        answers = (sys.intern(row.get(label)),)
        example = Example(name, part, (picture,), row.get(hypothesis), answers, picture)
        yield Entry(example, file, row.number)
