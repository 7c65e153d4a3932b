"""What must hold of a dataset, as Great Expectations suites."""

from collections import Counter
from collections.abc import Collection, Sequence

import great_expectations.expectations as gxe
import pandas as pd

from akgp.datasets.example import Example, Part
from akgp.datasets.source import Source
from akgp.validation.suite import Check, Suite

MAX_TEXT = 2_000  # characters in a question or an answer


def examples(source: Source) -> Suite:
    rows = [entry.example for entry in source.entries]
    frame = pd.DataFrame(
        {
            "id": [row.id for row in rows],
            "pictures": [sum(map(bool, row.pictures)) for row in rows],
            "text_length": [len(row.text) for row in rows],
            "answer_length": [max(map(len, row.answers), default=0) for row in rows],
            "label": ["|".join(row.answers) if source.labels else "" for row in rows],
        }
    )
    pictures = max((len(row.pictures) for row in rows), default=1)
    checks = [
        Check(
            "Every example has an id",
            gxe.ExpectColumnValuesToNotBeInSet(column="id", value_set=[""]),
            "Give each one.",
        ),
        Check(
            "Every id is unique",
            gxe.ExpectColumnValuesToBeUnique(column="id"),
            "Remove or rename the repeats.",
        ),
        Check(
            f"Every example names {'one picture' if pictures == 1 else 'two pictures'}",
            _between("pictures", pictures, pictures),
            "Fill in the path.",
        ),
        Check(
            f"Every text has 1 to {MAX_TEXT:,} characters",
            _between("text_length", 1, MAX_TEXT),
            "Fill it in or shorten it.",
        ),
        Check(
            f"Every example has an answer of 1 to {MAX_TEXT:,} characters",
            _between("answer_length", 1, MAX_TEXT),
            "Fill it in, shorten it, or remove the row. `akgp predict` answers unlabelled rows.",
        ),
    ]
    if source.labels:
        known = gxe.ExpectColumnValuesToBeInSet(column="label", value_set=list(source.labels))
        checks.append(Check("Every label is known", known, f"Use one of: {', '.join(source.labels)[:200]}."))
    return Suite("examples", frame, checks, lambda i: f"{source.entries[i].place}: {rows[i].text[:60]!r}")


def presence(source: Source, found: Collection[str], allow_missing: bool) -> Suite:
    users = {picture: entry for entry in reversed(source.entries) for picture in entry.example.pictures}
    names = [name for name in reversed(users) if name]
    missing = sum(name not in found for name in names)
    remedy = (
        "Their examples are left out, and every result is marked as a subset."
        if allow_missing
        else "Add them, or go on with a subset: pass --allow-missing-images to `akgp init`, "
        "or set `allow_missing_images: true` in params.yaml."
    )
    check = Check(
        "Every picture is there",
        _is_true("found"),
        f"{missing} {'picture is' if missing == 1 else 'pictures are'} missing. {remedy}",
        fatal=not allow_missing,
    )
    frame = pd.DataFrame({"found": [name in found for name in names]})
    return Suite("pictures", frame, [check], lambda i: f"{users[names[i]].place}: {names[i]}")


def decoding(faults: Sequence[str]) -> Suite:
    """`faults` has a message for each picture, empty where it opened."""
    check = Check("Every picture decodes", _is_true("decodes"), "Replace or delete each.")
    return Suite("pictures", pd.DataFrame({"decodes": [not f for f in faults]}), [check], faults.__getitem__)


def overlap(source: Source, dropped: Collection[str]) -> Suite:
    entries = source.entries
    check = Check(
        "No training picture is also held out, under any name",
        _is_true("apart"),
        "These were dropped from training.",
        fatal=False,
    )
    frame = pd.DataFrame({"apart": [entry.example.id not in dropped for entry in entries]})
    return Suite(
        "examples", frame, [check], lambda i: f"{entries[i].place}: {', '.join(entries[i].example.pictures)}"
    )


def parts(kept: Sequence[Example]) -> Suite:
    counts, names = Counter(example.part for example in kept), list(Part)
    check = Check(
        "Every part has examples",
        _between("examples", 1, None),
        "Parts share no picture, so add examples with other pictures, or check the pictures' paths.",
    )
    frame = pd.DataFrame({"examples": [counts[part] for part in names]})
    return Suite("parts", frame, [check], lambda i: f"{names[i]} is empty")


def _between(column: str, low: int, high: int | None) -> gxe.Expectation:
    return gxe.ExpectColumnValuesToBeBetween(column=column, min_value=low, max_value=high)


def _is_true(column: str) -> gxe.Expectation:
    return gxe.ExpectColumnValuesToBeInSet(column=column, value_set=[True])
