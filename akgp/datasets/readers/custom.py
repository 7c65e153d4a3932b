"""A team's own table: a row for each example, with picture paths, text and answers."""

import os
import re
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from akgp.datasets.example import Example, Part, Task
from akgp.datasets.source import Entry, Source
from akgp.datasets.splits import hold_out
from akgp.errors import InputError
from akgp.knowledge.fact import Fact
from akgp.tables import Row, Table, read_table

PICTURE = (
    "image",
    "picture",
    "photo",
    "image_path",
    "picture_path",
    "image_file",
    "img",
    "file_name",
    "filename",
)
FIRST = ("image1", "image_1", "picture1", "picture_1", "left_image", "left_picture", "left")
SECOND = ("image2", "image_2", "picture2", "picture_2", "right_image", "right_picture", "right")
TEXT = ("question", "text", "statement", "sentence", "hypothesis", "prompt")
DEFAULT_TEXTS = {Task.LABEL: "Which label fits?", Task.CAPTION: "Describe the picture."}
PARTS = {
    **dict.fromkeys(("train", "training"), Part.TRAIN),
    **dict.fromkeys(("validation", "val", "valid", "dev"), Part.VALIDATION),
    **dict.fromkeys(("test", "testing"), Part.TEST),
}
TEST_SHARE = 0.2


@dataclass(frozen=True)
class Question:
    """A row of a table, without its answer."""

    id: str  # by default, its position among the rows, from 1
    pictures: tuple[Path, ...]
    text: str
    row: Row


def read_questions(path: Path, task: Task = Task.ANSWER) -> list[Question]:
    """Read an unlabelled table for a model of this task. Every row must have its text and pictures."""
    questions = []
    for example, row in _queries(_open(path), task):
        if not example.text:
            raise InputError(f"{path}, row {row.number}: the text is empty. Fill it in or remove the row.")
        if missing := [name for name in example.pictures if not _find_picture(path, name)]:
            raise InputError(
                f"{path}, row {row.number}: there is no picture at {path.parent / missing[0]}. "
                "Give its path from the table's folder."
            )
        pictures = tuple(path.parent / name for name in example.pictures)
        questions.append(Question(example.id, pictures, example.text, row))
    return questions


def picture_paths(path: Path) -> list[Path]:
    """Every file that a table names, whether or not it is there."""
    names = {name for example, _ in _queries(_open(path), Task.CAPTION) for name in example.pictures}
    return [path.parent / name for name in sorted(names) if name]


def read(path: Path, split: str, training: bool) -> Source:
    table = _open(path)
    task, targets = _targets(table)
    given, category = table.find("split"), table.find("category", "question_type")
    spellings: dict[str, str] = {}  # `Yes` and `yes` are one label
    entries = []
    for query, row in _queries(table, task):
        answers = [a for column in targets for a in row.get_list(column, "|") if a]
        if any(cell.startswith('{"') for cell in (*answers, *query.pictures)):
            raise InputError(
                f"{path}, row {row.number} holds an object. Give answers as text and pictures as paths."
            )
        if task == Task.LABEL:
            answers = [spellings.setdefault(label.lower(), label) for label in answers]
        fact = Fact(row.get("fact_head"), row.get("fact_relation"), row.get("fact_tail"))
        example = replace(
            query,
            part=_part(path, row) if given else Part.TRAIN,
            answers=tuple(answers),
            category=row.get(category),
            support=(fact,) if all(fact) else (),
        )
        entries.append(Entry(example, path, row.number))
    entries = _report_on(path, entries if given else _with_test(entries), Part(split))
    wanted = [entry for entry in entries if training or entry.example.part == Part.TEST]
    return Source(task, wanted, partial(_find_picture, path), tuple(sorted(spellings.values())))


def _open(path: Path) -> Table:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name the table itself, such as {path / 'questions.csv'}.")
    return read_table(path)


def _targets(table: Table) -> tuple[Task, list[str]]:
    """The name of the answers' column tells the task. There may be several: `answer1`, `answer2`."""
    found = {task: [c for c in table.columns if re.fullmatch(rf"{task}s?(_?\d+)?", c)] for task in Task}
    if table.find("answer1", "answer_1") and (other := table.find("answer", "label")):
        raise InputError(
            f"{table.path} has numbered answers and also {other}. Every answer column counts as right, so if "
            "the numbered ones are choices, name them choice1, choice2. If not, remove one of the two."
        )
    task = next((task for task in Task if found[task]), Task.ANSWER)
    return task, found[task] or [table.require(*Task)]


def _queries(table: Table, task: Task) -> list[tuple[Example, Row]]:
    columns = [table.find(*FIRST) or table.require(*PICTURE), *filter(None, [table.find(*SECOND)])]
    text = table.find(*TEXT) if task in DEFAULT_TEXTS else table.require(*TEXT)
    identifier = table.find("id", "question_id")
    queries = []
    for position, row in enumerate(table.rows, start=1):
        pictures = tuple(_picture_name(row.get(column)) for column in columns)
        name = row.get(identifier) if identifier else str(position)
        words = row.get(text) if text else DEFAULT_TEXTS[task]
        queries.append((Example(name, Part.TEST, pictures, words, (), group=pictures[0]), row))
    if not queries:
        raise InputError(f"{table.path} has no rows under its header. Add some.")
    if task == Task.LABEL and not text:
        _refuse_unread_sentences(table, [row for _, row in queries], columns)
    return queries


def _refuse_unread_sentences(table: Table, rows: list[Row], pictures: list[str]) -> None:
    """Labels may go without text, but a column of sentences is likelier the text under another name."""
    for column in table.columns:
        read = column in pictures or column.startswith(("label", "fact_", "category"))
        if not read and sum(len(row.get(column).split()) > 2 for row in rows) > len(rows) / 2:
            raise InputError(
                f"{table.path} has sentences under {column}, and no column named text. If the labels are "
                f"about them, rename {column} to text. If not, remove it."
            )


def _picture_name(cell: str) -> str:
    return cell and os.path.normpath(cell.replace("\\", "/"))


def _find_picture(table: Path, name: str) -> Path | None:
    # `Path.is_file` raises on a cell that is too long to be a path.
    return table.parent / name if os.path.isfile(table.parent / name) else None  # noqa: PTH113


def _part(path: Path, row: Row) -> Part:
    if part := PARTS.get(row.get("split").lower()):
        return part
    raise InputError(
        f"{path}, row {row.number}: the split is {row.get('split')!r}. "
        "Write train, validation or test, or remove the column to have the rows split by picture."
    )


def _with_test(entries: list[Entry]) -> list[Entry]:
    held = set(hold_out([entry.example for entry in entries], TEST_SHARE)[1])
    return [_as_test(entry) if entry.example in held else entry for entry in entries]


def _report_on(path: Path, entries: list[Entry], part: Part) -> list[Entry]:
    """Reporting on the validation rows leaves the test rows unseen."""
    if all(entry.example.part != part for entry in entries):
        raise InputError(
            f"{path} has no {part} rows. Mark some in a column named split, or report on another split."
        )
    if part == Part.TEST:
        return entries
    return [_as_test(e) if e.example.part == part else e for e in entries if e.example.part != Part.TEST]


def _as_test(entry: Entry) -> Entry:
    return replace(entry, example=replace(entry.example, part=Part.TEST))
