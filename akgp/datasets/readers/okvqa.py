"""OK-VQA (Marino et al., 2019). Its `val` is its test set."""

from collections.abc import Iterator
from pathlib import Path

from akgp.datasets.example import Example, Part, Task
from akgp.datasets.source import Entry, Release, Source, expecting
from akgp.tables import read_json

QUESTION_TYPES = {
    "one": "vehicles and transportation",
    "two": "brands, companies and products",
    "three": "objects, material and clothing",
    "four": "sports and recreation",
    "five": "cooking and food",
    "six": "geography, history, language and culture",
    "seven": "people and everyday life",
    "eight": "plants and animals",
    "nine": "science and technology",
    "ten": "weather and climate",
}


def read(path: Path, split: str, training: bool) -> Source:
    release = Release(path)
    entries = list(_entries(release, f"{split}2014", Part.TEST))
    if training:
        entries += _entries(release, "train2014", Part.TRAIN)
    return Source(Task.ANSWER, entries, release.picture)


def _entries(release: Release, coco: str, part: Part) -> Iterator[Entry]:
    """A question with no annotation gets no answers, which validation reports."""
    file = release.file(f"mscoco_{coco}_annotations.json")
    with expecting(file, "OK-VQA's annotations"):
        annotations = {
            row["question_id"]: (tuple(answer["answer"] for answer in row["answers"]), row["question_type"])
            for row in read_json(file)["annotations"]
        }
    file = release.file(f"OpenEnded_mscoco_{coco}_questions.json")
    with expecting(file, "OK-VQA's questions"):
        for row in read_json(file)["questions"]:
            answers, kind = annotations.get(row["question_id"], ((), ""))
            picture = f"COCO_{coco}_{row['image_id']:0>12}.jpg"
            text, category = row["question"].strip(), QUESTION_TYPES.get(kind, kind)
            yield Entry(Example(row["question_id"], part, (picture,), text, answers, picture, category), file)
