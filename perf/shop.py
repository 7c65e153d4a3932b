"""A sample of the shop, and a workspace that answers from its catalogue."""

import csv
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Self

import yaml

from akgp.datasets.example import Example, Part
from akgp.evaluation.scorers import Scorer
from akgp.phrases import phrase_key
from akgp.workspace.tools import dvc
from perf.inputs import real_data

AKGP = str(Path(sys.executable).with_name("akgp"))
PRODUCTS = 81
LEAST_EQUAL = 0.25  # the sides work differently, but with fewer equal answers one of them is broken
_PHOTO_COLUMNS = ("photo", "shelf photos")


@dataclass(frozen=True)
class Product:
    sku: str
    name: str
    photos: tuple[Path, ...]
    facts: dict[str, str]  # the other cells that are not empty, by heading


@dataclass(frozen=True)
class Shop:
    catalogue: Path
    questions: Path  # with no answers
    products: list[Product]
    examples: list[Example]  # whose pictures are named by their paths

    @classmethod
    def sample(cls, folder: Path, products: int, photos: int) -> Self:
        """Products drawn at random, and every test question on up to `photos` random photos of them."""
        source = real_data("grocery")
        catalogue, questions = folder / "catalogue.csv", folder / "questions.csv"
        rows = Random(0).sample(_read(source / "catalogue.csv"), products)
        for row in rows:
            row |= {c: "|".join(str(source / name) for name in row[c].split("|")) for c in _PHOTO_COLUMNS}
        skus = {row["sku"] for row in rows}
        tests = [row for row in _read(source / "questions-test-only.csv") if row["product"] in skus]
        asked = sorted({row["image"] for row in tests})
        shown = Random(0).sample(asked, len(asked))[:photos]
        examples = [_example(row, source) for photo in shown for row in tests if row["image"] == photo]
        _write(catalogue, rows)
        _write(
            questions,
            [{"image": e.pictures[0], "question": e.text, "choices": "|".join(e.choices)} for e in examples],
        )
        return cls(catalogue, questions, read_products(catalogue), examples)

    def workspace(self, variant: str, *options: str) -> Path:
        """Make one beside the catalogue, with these options of `akgp init`, and run this variant alone."""
        root = self.catalogue.with_name("workspace")
        subprocess.check_output([AKGP, "init", str(root), "--graph", str(self.catalogue), *options])
        params = yaml.safe_load((root / "params.yaml").read_bytes()) | {"variants": [variant]}
        (root / "params.yaml").write_text(yaml.safe_dump(params), encoding="utf-8")
        dvc(root, "repro")
        return root


def read_products(catalogue: Path) -> list[Product]:
    products = []
    for row in _read(catalogue):
        photos = tuple(Path(name) for column in _PHOTO_COLUMNS for name in row.pop(column).split("|"))
        sku, name = row.pop("sku"), row["name"]
        products.append(Product(sku, name, photos, {column: cell for column, cell in row.items() if cell}))
    return products


def accuracy(examples: Sequence[Example], answers: Iterable[str], scorer: Scorer | None = None) -> float:
    """From 0 to 100, as a stored run is scored."""
    scorer = scorer or Scorer()
    forms = [[scorer.scored_form(*pair)] for pair in zip(examples, answers, strict=True)]
    return scorer.score(examples, forms).headline


def compared(examples: Sequence[Example], ours: Sequence[str], peer: Sequence[str]) -> str:
    """Both accuracies and the share of equal answers, in words."""
    equal = fmean(phrase_key(own) == phrase_key(other) for own, other in zip(ours, peer, strict=True))
    own, other = accuracy(examples, ours), accuracy(examples, peer)
    words = f"accuracy {own:.1f}, peer's {other:.1f}; {equal:.0%} equal answers"
    if equal < LEAST_EQUAL:
        raise AssertionError(f"The answers disagree with the peer's: {words}")
    return words


def _example(row: Mapping[str, str], source: Path) -> Example:
    photo, choices = str(source / row["image"]), tuple(filter(None, row["choices"].split("|")))
    answers = tuple(row["answer"].split("|"))
    return Example(row["id"], Part.TEST, (photo,), row["question"], answers, photo, choices=choices)


def _read(table: Path) -> list[dict[str, str]]:
    with table.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _write(table: Path, rows: Sequence[Mapping[str, str]]) -> None:
    with table.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
