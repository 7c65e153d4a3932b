"""A dataset's folder: its examples and pictures in a few files, which need no raw data beside them."""

import hashlib
import json
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

from akgp.atomic import atomic_folder
from akgp.datasets.example import Example, Part, Task
from akgp.errors import InputError
from akgp.hashing import ID_LENGTH, hash_values
from akgp.knowledge.fact import Fact
from akgp.pictures.opening import open_picture
from akgp.pictures.packs import Packs, write_packs
from akgp.schema import Schema

MANIFEST = "dataset.json"
EXAMPLES = "examples.parquet"
UNPICTURED = "unpictured.parquet"
UNPICTURED_ANSWERS = "unpictured-answers.json"  # all that earlier datasets kept of those examples
UNSCORED = "unscored-ids.json"
BATCH = 16_384

_WORDS = pa.list_(pa.string())
_COLUMNS = pa.schema(
    {
        "id": pa.string(),
        "part": pa.string(),
        "pictures": _WORDS,
        "text": pa.string(),
        "answers": _WORDS,
        "group": pa.string(),
        "category": pa.string(),
        "support": pa.list_(_WORDS),
        "choices": _WORDS,
        "entity": pa.string(),
        "fields": pa.list_(_WORDS),
    }
)
_SINCE_FORMAT_2 = ("choices", "entity", "fields")


class DatasetManifest(Schema):
    format: Literal[1, 2] = 2
    id: str  # hash of the content, the same on every machine
    test_id: str  # hash of the test examples alone: runs rank together only if it is equal
    benchmark: str
    split: str
    task: Task
    labels: tuple[str, ...] = ()  # the closed set, where the task has one
    counts: dict[Part, int]
    pictures: int
    missing: int = 0  # examples left out because a picture is missing
    dropped: int = 0  # training examples left out because they share a picture with held-out ones
    soft: bool = False  # the references are several people's answers, so one vote earns part of the credit

    @property
    def subset(self) -> bool:
        """A score on a subset is never comparable with a published one."""
        return self.missing > 0


class Dataset:
    """Opening reads the manifest only. Examples are read when first asked for, and pictures one by one."""

    def __init__(self, folder: Path) -> None:
        if not (folder / MANIFEST).is_file():
            raise InputError(f"{folder} holds no dataset. Run `dvc pull` or `dvc repro` in the workspace.")
        self.folder = folder
        self.manifest = DatasetManifest.model_validate_json((folder / MANIFEST).read_bytes())
        self._examples: dict[Part, list[Example]] = {}
        self._packs = Packs(folder)

    def examples(self, part: Part | None = None) -> list[Example]:
        if part is None:
            return [example for part in Part for example in self.examples(part)]
        if part not in self._examples:
            self._examples[part] = self._read(Part(part))
        return list(self._examples[part])

    @cached_property
    def unpictured(self) -> list[Example]:
        """Training examples whose pictures are missing. Their text and answers can still teach."""
        file = self.folder / UNPICTURED
        return list(map(_example, pq.read_table(file).to_pylist())) if file.exists() else []

    @property
    def unpictured_answers(self) -> list[str]:
        """Their references, which show the answers' form."""
        return [
            *self._listed(UNPICTURED_ANSWERS),
            *(a for example in self.unpictured for a in example.answers),
        ]

    @property
    def unscored(self) -> list[str]:
        """The ids of test questions that the benchmark's score leaves out, though files answer them."""
        return self._listed(UNSCORED)

    @property
    def picture_names(self) -> list[str]:
        return self._packs.names

    def picture_bytes(self, name: str) -> bytes:
        return self._packs.read(name)

    def picture(self, name: str) -> Image.Image:
        return open_picture(self.picture_bytes(name))

    def _listed(self, name: str) -> list[str]:
        file = self.folder / name
        return json.loads(file.read_bytes()) if file.exists() else []

    def _read(self, part: Part) -> list[Example]:
        """Each row group holds one part, so the others are never read."""
        file = pq.ParquetFile(self.folder / EXAMPLES)
        groups = [
            i for i in range(file.num_row_groups) if file.read_row_group(i, ["part"])[0][0].as_py() == part
        ]
        return [_example(row) for group in groups for row in file.read_row_group(group).to_pylist()]


def _example(row: dict[str, Any]) -> Example:
    return Example(
        row["id"],
        Part(row["part"]),
        tuple(map(sys.intern, row["pictures"])),
        row["text"],
        tuple(map(sys.intern, row["answers"])),
        sys.intern(row["group"]),
        sys.intern(row["category"]),
        tuple(map(Fact._make, row["support"])),
        tuple(row.get("choices", ())),
        row.get("entity", ""),
        tuple((sys.intern(name), sys.intern(value)) for name, value in row.get("fields", ())),
    )


def write_dataset(
    folder: Path,
    examples: Sequence[Example],
    picture_bytes: Callable[[str], bytes],
    *,
    benchmark: str,
    split: str,
    task: Task,
    labels: Sequence[str] = (),
    missing: int = 0,
    dropped: int = 0,
    soft: bool = False,
    unpictured: Sequence[Example] = (),
    unscored: Sequence[str] = (),
) -> Dataset:
    """Write examples as they are, with the pictures that they name, whole or not at all."""
    parts = {part: [example for example in examples if example.part == part] for part in Part}
    names = sorted({name for example in examples for name in example.pictures})
    content = [_digest(members, _COLUMNS.names) for members in parts.values()]
    test = sorted(parts[Part.TEST], key=lambda example: example.id)
    test_id = _digest(test, ["id", "pictures", "text", "answers", "group", "choices"])
    optional = [
        value for value in (soft, unpictured and _digest(unpictured, _COLUMNS.names), list(unscored)) if value
    ]
    manifest = DatasetManifest(
        id=hash_values(benchmark, split, task, list(labels), content, missing, dropped, *optional),
        test_id=hash_values(test_id, "soft") if soft else test_id,
        benchmark=benchmark,
        split=split,
        task=task,
        labels=tuple(labels),
        counts={part: len(members) for part, members in parts.items()},
        pictures=len(names),
        missing=missing,
        dropped=dropped,
        soft=soft,
    )
    with atomic_folder(folder) as aside:
        _write_examples(aside / EXAMPLES, parts.values())
        write_packs(aside, names, picture_bytes)
        if unpictured:
            _write_examples(aside / UNPICTURED, [unpictured])
        if unscored:
            (aside / UNSCORED).write_text(json.dumps(list(unscored)), encoding="utf-8")
        (aside / MANIFEST).write_text(manifest.model_dump_json(indent=2), encoding="utf-8")
    return Dataset(folder)


def _write_examples(file: Path, parts: Iterable[Sequence[Example]]) -> None:
    with pq.ParquetWriter(file, _COLUMNS, compression="zstd") as writer:
        for members in parts:
            for start in range(0, len(members), BATCH):
                batch = members[start : start + BATCH]
                columns = {name: [getattr(example, name) for example in batch] for name in _COLUMNS.names}
                writer.write_table(pa.table(columns, _COLUMNS))


def _digest(examples: Iterable[Example], names: list[str]) -> str:
    """A field that format 1 lacked counts only where it is filled, so the same examples keep their id."""
    old = [name for name in names if name not in _SINCE_FORMAT_2]
    new = [name for name in names if name in _SINCE_FORMAT_2]
    digest = hashlib.sha256()
    for example in examples:
        digest.update(json.dumps([getattr(example, name) for name in old]).encode())
        if filled := {name: value for name in new if (value := getattr(example, name))}:
            digest.update(json.dumps(filled).encode())
    return digest.hexdigest()[:ID_LENGTH]
