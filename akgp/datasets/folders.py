"""A folder of questions, as Hugging Face lays one out: tables or pictures, whose paths tell their split."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from akgp.columns import Columns
from akgp.datasets.example import Part
from akgp.datasets.parts import PARTS, part_in
from akgp.datasets.question_roles import map_questions, with_task
from akgp.errors import InputError
from akgp.folder_walk import files_below
from akgp.pictures import finding
from akgp.tables import SUFFIXES, MappedTable, Row, Table, format_of, read_table

METADATA = "metadata"  # the name of the table in an image folder
SHARD = re.compile(r"\w+-\d{5}-of-\d{5}")  # starts the name of a Parquet file of a dataset
ANSWER_LIKE = re.compile(r"(direct_|correct_)?(answer|label|caption)s?(_?\d+)?")


@dataclass(frozen=True)
class QuestionFolder:
    tables: list[MappedTable]
    left_out: list[str]


def read_folder(root: Path, columns: Columns) -> QuestionFolder:
    files = [Path(file).relative_to(root) for file in files_below(root)]
    pictures = [file for file in files if file.suffix.lower() in finding.SUFFIXES]
    others = [file for file in files if file.suffix.lower() not in finding.SUFFIXES]
    candidates = [file for file in others if format_of(file) in SUFFIXES]
    candidates = [file for file in candidates if _is_metadata(file)] or candidates
    tables, faults = {}, {}
    for file in candidates:
        try:
            tables[file] = _labelled(root / file, columns)
        except InputError as error:
            faults[file] = error
    for file, fault in faults.items():
        is_needed = _is_metadata(file) or part_in(file) or not tables
        # Public test sets often come without their answers, and then the validation rows are reported.
        if is_needed and not (tables and part_in(file) == Part.TEST and _lacks_answers(root / file)):
            raise fault
    loose = [file for file in tables if not (_is_metadata(file) or part_in(file))]
    if loose and len(tables) > 1:
        raise InputError(
            f"{root} holds several tables of questions, and not all are named after a split. "
            f"Name the one to read, such as {root / loose[0]}."
        )
    left_out = [
        f"the file {file}{', which holds no questions with answers' if file in faults else ''}"
        for file in others
        if file not in tables
    ]
    return QuestionFolder(list(tables.values()) or [_by_class(root, pictures)], left_out)


def _is_metadata(file: Path) -> bool:
    return file.name.partition(".")[0] == METADATA


def _labelled(path: Path, columns: Columns) -> MappedTable:
    mapped = map_questions(path, columns)
    _, role, _ = with_task(mapped)
    if not any(mapped.get_list(row, role) for row in mapped.table.sample):
        raise InputError(f"{path} has no answers. Fill them in. `akgp predict` answers unlabelled rows.")
    return mapped


def _lacks_answers(path: Path) -> bool:
    """As against a file that is damaged, or whose columns can be read in two ways."""
    rows = read_table(path).sample
    return not any(
        ANSWER_LIKE.fullmatch(column) and cell for row in rows for column, cell in row.cells.items()
    )


def _classes(pictures: list[Path]) -> set[str]:
    return {file.parent.name for file in pictures if file.parent.name.lower() not in ("", *PARTS)}


def _by_class(root: Path, pictures: list[Path]) -> MappedTable:
    """With no table, each picture's folder is its label."""
    classes = _classes(pictures)
    if len(classes) < 2:
        raise InputError(
            f"{root} holds no table of questions, and no folder of pictures for each label. "
            f"Name the table itself, such as {root / 'questions.csv'}."
        )

    def rows() -> Iterator[Row]:
        for number, file in enumerate(pictures, start=1):
            label = file.parent.name if file.parent.name in classes else ""
            yield Row(number, {"image": file.as_posix(), "label": label})

    table = Table(root, {"image": "image", "label": "label"}, rows(), [], [])
    return MappedTable(table, {"image": ("image",), "label": ("label",)}, "a folder for each label")
