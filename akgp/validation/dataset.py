"""From a benchmark's files to a validated dataset."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np

from akgp.datasets.accounts import accounts_of, by_part, places
from akgp.datasets.benchmarks import benchmark_named
from akgp.datasets.config import DatasetConfig
from akgp.datasets.dataset import Dataset, write_dataset
from akgp.datasets.example import Example, Part, Task
from akgp.datasets.source import Entry, Source
from akgp.datasets.splits import with_validation, without_overlap
from akgp.fixes import NO_FIXES, Fixes
from akgp.hashing import hash_bytes
from akgp.pictures.near_copies import find_copies, thumbnail
from akgp.pictures.opening import open_picture, read_picture
from akgp.validation import dataset_suites as suites
from akgp.validation.decoded_pictures import content_names, decode_pictures
from akgp.validation.empty import NO_SCORE
from akgp.validation.suite import validate


def build_dataset(config: DatasetConfig, out: Path, report: Path, fixes: Fixes = NO_FIXES) -> Dataset:
    """Read, validate and write a dataset to the folder `out`, and print how it was read.

    The HTML `report` is written either way. `fixes` are this dataset's, and add training rows.
    """
    title = f"{benchmark_named(config.benchmark).title} ({config.split})"
    source, allow_missing = config.read(), config.allow_missing_images
    accounts = accounts_of(source)
    for account in accounts:
        print(account.text())
    named = dict.fromkeys(picture for entry in source.entries for picture in entry.example.pictures)
    found = {name: None for name in named if source.find_picture(name) is not None}

    # What is quick to check comes first, since decoding a full benchmark takes minutes.
    early = [suites.examples(source, allow_missing), suites.presence(source, found, allow_missing)]
    outcomes = validate(title, early, report, accounts=accounts)

    decoded = decode_pictures(source, found)
    names = content_names(decoded)
    given = {name: picture for picture, name in names.items() if decoded[picture].name == name}

    def picture_bytes(name: str) -> bytes:
        file = source.find_picture(given[name]) if name in given else fixes.picture_file(name)
        assert file is not None
        return read_picture(file)

    complete = _renamed(source, names)
    added = _fix_examples(fixes)
    thumbnails = {p.name: p.thumbnail for p in decoded.values() if p.thumbnail is not None}
    thumbnails |= {name: thumbnail(open_picture(picture_bytes(name))) for e in added for name in e.pictures}
    copies = _copies([*complete, *added], thumbnails, picture_bytes)
    apart = without_overlap(complete, copies)
    examples = with_validation(apart, stable=config.benchmark == "custom")
    late = [
        suites.decoding(found, decoded, allow_missing),
        suites.overlap(source, dropped={e.id for e in complete} - {e.id for e in apart}),
        suites.tested(source, examples),
    ]
    validate(title, late, report, outcomes, accounts)

    # A fix is made on a test question on purpose, and that question is then reported apart. One that shows
    # only a copy of a test picture would gain unnoticed, so it goes like any other training row.
    tested = {name for e in examples if e.part == Part.TEST for name in e.pictures}
    taught = [
        e for e in added if all(n in tested or tested.isdisjoint(copies.get(n, ())) for n in e.pictures)
    ]
    dataset = write_dataset(
        out,
        [*examples, *taught],
        picture_bytes,
        benchmark=config.benchmark,
        split=config.split,
        task=source.task,
        labels=_labels(source, examples, taught),
        missing=len(source.entries) - len(complete),
        dropped=len(complete) - len(examples),
        soft=source.soft,
        unpictured=_unpictured(source, names),
        unscored=sorted(source.unscored),
    )
    kept = [*examples, *taught]
    print(f"Dataset: {by_part(kept)} examples." if kept else NO_SCORE)
    if dataset.unpictured:
        print(
            f"  The memory keeps the text of {len(dataset.unpictured):,} training examples without pictures."
        )
    for line in (*_losses(source, complete, apart, examples), *_fix_notes(added, taught, tested)):
        print(f"  {line}")
    return dataset


def _renamed(source: Source, names: Mapping[str, str]) -> list[Example]:
    """The examples whose pictures all opened, with those named by content."""
    return [
        replace(e, pictures=tuple(names[p] for p in e.pictures), group=names.get(e.group, e.group))
        for e in (entry.example for entry in source.entries)
        if len(e.pictures) <= suites.MAX_PICTURES and all(picture in names for picture in e.pictures)
    ]


def _labels(source: Source, examples: Sequence[Example], taught: Sequence[Example]) -> list[str]:
    """Those outside the test rows. With test rows alone it is all of them, since a model must choose one."""
    training = [example for example in examples if example.part != Part.TEST]
    answers = {answer for example in (*training, *taught) for answer in example.answers}
    return [label for label in source.labels if label in answers or not training]


def _unpictured(source: Source, names: Mapping[str, str]) -> list[Example]:
    """Training examples with open answers and none of their pictures, which are named by their paths."""
    examples = (entry.example for entry in source.entries if source.task == Task.ANSWER)
    return [
        replace(e, part=Part.TRAIN, pictures=tuple(hash_bytes(p.encode()) for p in e.pictures), group="")
        for e in examples
        if e.part != Part.TEST and e.pictures and e.answers and names.keys().isdisjoint(e.pictures)
    ]


def _copies(
    examples: Sequence[Example], thumbnails: Mapping[str, np.ndarray], picture_bytes: Callable[[str], bytes]
) -> dict[str, list[str]]:
    """For each picture that copies one of a later part, those pictures."""
    shown = {
        part: {n: thumbnails[n] for e in examples if e.part == part for n in e.pictures} for part in Part
    }
    copies: dict[str, list[str]] = {}
    for earlier, later in combinations(Part, 2):
        found = find_copies(shown[earlier], shown[later], lambda name: open_picture(picture_bytes(name)))
        for name, originals in found.items():
            copies.setdefault(name, []).extend(originals)
    return copies


def _fix_examples(fixes: Fixes) -> list[Example]:
    return [
        Example(
            f"fix-{number}",
            Part.TRAIN,
            fix.pictures,
            fix.question,
            (fix.answer,),
            fix.pictures[0],
            choices=fix.choices,
            entity=fix.entity,
        )
        for number, fix in enumerate(fixes.rows, start=1)
    ]


def _losses(source: Source, *steps: Sequence[Example]) -> list[str]:
    """What each step left out: opening the pictures, keeping the parts apart, and cutting validation."""
    too_many = any(len(entry.example.pictures) > suites.MAX_PICTURES for entry in source.entries)
    reasons = (
        f"whose pictures are missing{' or too many' if too_many else ''}",
        "which show a held-out picture or a copy of one",
        "which pair a training picture with a validation picture",
    )
    lines = []
    before: Sequence[Entry] = source.entries
    for reason, examples in zip(reasons, steps, strict=True):
        ids = {example.id for example in examples}
        if lost := [entry for entry in before if entry.example.id not in ids]:
            lines.append(f"Left out: {by_part([e.example for e in lost])} examples {reason}: {places(lost)}")
        before = [entry for entry in before if entry.example.id in ids]
    return lines


def _fix_notes(added: Sequence[Example], taught: Sequence[Example], tested: set[str]) -> list[str]:
    on_test = sum(not tested.isdisjoint(example.pictures) for example in taught)
    lost = [example.id for example in added if example not in taught]
    note = (
        f"Note: accepted fixes add {len(taught)} training examples. {on_test} of them show a test picture, "
        "whose questions are reported apart."
    )
    return [note] * bool(taught) + [
        f"Left out: {name}, which shows a copy of a test picture" for name in lost
    ]
