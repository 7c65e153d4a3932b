"""What the columns of a table of questions can hold, and the layouts in which known tools write them."""

import re
from dataclasses import replace
from pathlib import Path

from akgp.columns import Columns, for_file, names_file
from akgp.datasets.choices import POINTERS
from akgp.datasets.conversations import CONVERSATIONS, by_turn, is_conversation
from akgp.datasets.example import Task
from akgp.datasets.options import CHOICES, option_columns
from akgp.datasets.parts import SPLIT, part_in, split_column
from akgp.errors import InputError
from akgp.pictures.embedded import embedded
from akgp.tables import (
    WORKBOOKS,
    Layout,
    MappedTable,
    Role,
    advice,
    format_of,
    missing_role,
    read_mapped,
    read_tables,
)
from akgp.tables.objects import KEY
from akgp.tables.roles import SHEET

_ONE = ("picture", "photo", "images", "image_path", "picture_path", "image_file", "img", "file_name")
_FIRST = ("image1", "picture1", "left_image", "left_picture", "left")
_SECOND = ("picture2", "right_image", "right_picture", "right")
_FILES = ("image_name", "image_filename", "img_path", "photo_file", "file_path", "path", "file")
_RIGHT = ("gold_answer", "expected_answer", "reference_answer", "correct_option", "correct_choice", "gt")

IMAGE = Role("image", (*_ONE, *_FIRST), required=True, shared=True, last_names=_FILES)
QUESTION = Role(
    "question", ("text", "statement", "sentence", "hypothesis", "prompt"), last_names=("question_text",)
)
ANSWER = Role("answer", ("correct_answer", "ground_truth", "gt_answer"), several=True, last_names=_RIGHT)
HINT = Role("hint")
ROLES = (
    Role("id", ("question_id",), shared=True),
    IMAGE,
    Role("image2", _SECOND),
    QUESTION,
    HINT,
    CHOICES,
    *map(Role, POINTERS),
    ANSWER,
    Role("label", several=True, shared=True),
    Role("caption", several=True),
    SPLIT,
    Role("category", ("question_type",)),
    Role("entity", shared=True),
    *map(Role, ("fact_head", "fact_relation", "fact_tail")),
)

# A-OKVQA is read for its direct answers, which its options would give away.
_DIRECT = {"id": "question_id", "answer": "direct_answers", "choices": ""}
AOKVQA = "A-OKVQA"
VLMEVALKIT = Layout("VLMEvalKit", {"id": "index"}, signs=("question",))  # which always writes TSV
LAYOUTS = (
    Layout(AOKVQA, {**_DIRECT, "image": "image"}),
    Layout(AOKVQA, {**_DIRECT, "image": "image_id"}),
    Layout("VQA", {"answer": "answers.answer"}),
    *CONVERSATIONS,
)
VOTES = ("direct_answers", "answers.answer")  # columns whose references are the answers of several people


def take_columns(columns: Columns, path: Path) -> tuple[Columns, Columns]:
    """Divide one command's columns: those for the questions at `path`, and those for its other files."""

    def is_ours(role: str) -> bool:
        if ":" not in role:
            return role in (SHEET.name, *(each.name for each in ROLES))
        inside = path.rglob(Path(role.rpartition(":")[0]).name) if path.is_dir() else [path]
        return any(names_file(role, file) for file in inside)

    ours = tuple(pair for pair in columns if is_ours(pair[0]))
    return ours, tuple(pair for pair in columns if pair not in ours)


def map_questions(path: Path, columns: Columns = ()) -> MappedTable:
    mapped = read_mapped(path, ROLES, columns, LAYOUTS)
    may_be_vlmevalkit = format_of(path) == ".tsv" and not mapped.layout
    if may_be_vlmevalkit and (not mapped.column("id") or _holds_pictures(mapped)):
        mapped = read_mapped(path, ROLES, columns, [VLMEVALKIT])
    found = dict(mapped.columns)
    if found.get("image2") == ("right",) and found["image"] != ("left",) and "image2" not in mapped.stated:
        del found["image2"]  # the edge of a box, most likely
    if found.get("image2", ("",))[0].endswith("2"):  # so that a third picture is not lost unnoticed
        further = (mapped.table.find(f"{found['image2'][0][:-1]}{number}") for number in range(3, 10))
        found["image2"] += tuple(filter(None, further))
    if mapped.layout != VLMEVALKIT.name and HINT.name not in mapped.stated:
        found.pop(HINT.name, None)  # a team's own hints may give the answers away
    for role, guess in ((CHOICES.name, option_columns), (SPLIT.name, split_column), ("id", _keys)):
        if role not in {*found, *mapped.stated} and (named := guess(mapped)):
            found[role] = named
    mapped = replace(mapped, columns=found)
    return by_turn(mapped) if is_conversation(mapped) else mapped


def map_sheets(path: Path, columns: Columns = ()) -> list[MappedTable]:
    """The file's table, or else its sheets or lists that are each named after a split."""
    if SHEET.name not in dict(for_file(columns, path)) and format_of(path) in (*WORKBOOKS, ".json"):
        sheets = [table.sheet for table in read_tables(path, known=[role.name for role in ROLES])]
        if len(named := [sheet for sheet in sheets if part_in(sheet)]) > 1:
            tables = [map_questions(path, (*columns, (SHEET.name, sheet))) for sheet in named]
            for mapped in tables:
                read = [f"the sheet {sheet}" for sheet in named]
                mapped.table.left_out[:] = [part for part in mapped.table.left_out if part not in read]
            return tables
    return [map_questions(path, columns)]


def with_task(mapped: MappedTable) -> tuple[Task, str, MappedTable]:
    """The task, the role that holds its references, and the table without the roles that it outranks."""
    held = [role for role in (*POINTERS, *Task) if role in mapped.columns]
    if not held:
        raise missing_role(mapped, ANSWER)
    # What the user says comes first, and a column under another name than its role's comes last.
    role = min(
        held, key=lambda r: (r not in mapped.stated, mapped.column(r) in (*ANSWER.other_names, *_RIGHT))
    )
    numbered = any(re.fullmatch(r"answer_?1", column) for column in mapped.columns[role])
    if numbered and role not in mapped.stated and (other := mapped.table.find("answer", "label")):
        raise InputError(
            f"{mapped.table.path} has numbered answers and also {other}. Every answer column counts as "
            "right, so if the numbered ones are choices, name them choice1, choice2. If not, name each "
            f"column of answers: {advice(mapped.table.path, ANSWER, other)}"
        )
    columns = {name: found for name, found in mapped.columns.items() if name == role or name not in held}
    task = Task.ANSWER if role in POINTERS or CHOICES.name in columns else Task(role)
    return task, role, replace(mapped, columns=columns)


def _keys(mapped: MappedTable) -> tuple[str, ...]:
    """In one JSON object that maps something to each question, that is its id."""
    return (KEY,) if format_of(mapped.table.path) == ".json" and mapped.table.columns[0] == KEY else ()


def _holds_pictures(mapped: MappedTable) -> bool:
    return any(embedded(cell) for row in mapped.table.sample[:1] for cell in mapped.get_list(row, IMAGE.name))
