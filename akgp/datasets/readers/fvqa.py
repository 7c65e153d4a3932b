"""FVQA (Wang et al., 2018). Its five splits are overlapping halves of the pictures, not folds."""

from pathlib import Path

from akgp.datasets.example import Example, Part, Task
from akgp.datasets.source import Entry, Release, Source, expecting
from akgp.knowledge.readers.fvqa import read_facts
from akgp.tables import read_json, read_records


def read(path: Path, split: str, training: bool) -> Source:
    release = Release(path)
    parts = {
        cells[0]: part
        for part in ((Part.TRAIN, Part.TEST) if training else (Part.TEST,))
        for _, cells in read_records(release.file(f"{part}_list_{split}.txt"))
    }
    facts = read_facts(release.file("all_fact_triples_release.json")) if training else {}
    file = release.file("all_qs_dict_release.json")
    with expecting(file, "FVQA's questions"):
        examples = [
            Example(
                id=key,
                part=parts[row["img_file"]],
                pictures=(row["img_file"],),
                text=row["question"].strip(),
                answers=(row["answer"].strip(),),
                group=row["img_file"],
                category=row["kb_source"],
                support=tuple(facts[fact] for fact in row["fact"] if fact in facts),
            )
            for key, row in read_json(file).items()
            if row["img_file"] in parts
        ]
    return Source(Task.ANSWER, [Entry(example, file) for example in examples], release.picture)
