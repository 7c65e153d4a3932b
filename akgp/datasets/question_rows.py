"""From the rows of one table to examples."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from akgp.datasets.choices import POINTERS, ChoiceRow, in_words
from akgp.datasets.example import Example, Part, Task
from akgp.datasets.options import CHOICES, options_of, refuse_unread_options
from akgp.datasets.parts import SPLIT, part_of
from akgp.datasets.question_roles import ANSWER, AOKVQA, HINT, IMAGE, QUESTION, VLMEVALKIT
from akgp.datasets.table_pictures import TablePictures
from akgp.errors import InputError
from akgp.knowledge.fact import Fact
from akgp.pictures.embedded import EMBEDDED
from akgp.tables import MappedTable, Role, Row, advice, missing_role
from akgp.tables.rows import decoded

DEFAULT_TEXTS = {Task.LABEL: "Which label fits?", Task.CAPTION: "Describe the picture."}
HIDDEN = "?"  # every answer of a test set whose answers are kept back
MAX_FIELD = 200  # characters; a longer cell is no use for breaking scores down

_PICTURE_MARK = re.compile(r"\s*<image>\s*")  # where LLaVA puts the picture in the text


@dataclass(frozen=True)
class QuestionRow:
    example: Example  # with no answers yet, and with no id where the table gives none
    row: Row  # without the cells of its pictures, which may be large
    options: Sequence[str]  # as the table has them, with any gaps


def question_rows(mapped: MappedTable, task: Task, pictures: TablePictures) -> list[QuestionRow]:
    path = mapped.table.path
    if task not in DEFAULT_TEXTS and not mapped.column(QUESTION.name):
        raise missing_role(mapped, QUESTION)
    rows = [_question_row(mapped, row, task, pictures) for row in mapped.table.rows]
    if not rows:
        raise InputError(f"{path} has no rows under its header. Add some.")
    if task == Task.LABEL and QUESTION.name not in {*mapped.columns, *mapped.stated}:
        _refuse_unread_sentences(mapped, [each.row for each in rows])
    return list(_with_borrowed_pictures(rows)) if mapped.layout == VLMEVALKIT.name else rows


def labelled_examples(mapped: MappedTable, role: str, rows: Sequence[QuestionRow]) -> list[Example]:
    """With the references that `role` holds, and with all else that a prediction may not see."""
    answers = [_answers(mapped, role, each.row) for each in rows]
    if set(answers) == {(HIDDEN,)}:
        answers = [()] * len(rows)
    if CHOICES.name not in {*mapped.columns, *mapped.stated}:
        refuse_unread_options(mapped, [each.row for each in rows], [a for found in answers for a in found])
    asked = [i for i, each in enumerate(rows) if each.options and answers[i]]
    if role in POINTERS and not asked:
        raise missing_role(mapped, CHOICES)
    if asked:
        given = [ChoiceRow(rows[i].row.number, rows[i].options, answers[i]) for i in asked]
        stated = role if role in POINTERS or role in mapped.stated else None
        words = in_words(given, mapped.table.path, mapped.columns[role][0], stated)
        for i, found in zip(asked, words, strict=True):
            answers[i] = found
    headings = {column: mapped.table.headings[column] for column in field_columns(mapped, rows)}
    examples = []
    for each, references in zip(rows, answers, strict=True):
        row = each.row
        fact = Fact(*(mapped.get(row, f"fact_{part}") for part in Fact._fields))
        examples.append(
            replace(
                each.example,
                part=part_of(mapped, row) if mapped.column(SPLIT.name) else Part.TRAIN,
                answers=references,
                category=mapped.get(row, "category"),
                support=(fact,) if all(fact) else (),
                entity=mapped.get(row, "entity"),
                fields=tuple((name, row.get(column)) for column, name in headings.items() if row.get(column)),
            )
        )
    return examples


def field_columns(mapped: MappedTable, rows: Sequence[QuestionRow]) -> list[str]:
    """The columns with no role whose cells are short and plain."""

    def is_plain(cell: str) -> bool:
        return len(cell) <= MAX_FIELD and decoded(cell) is cell

    return [column for column in mapped.unused if all(is_plain(each.row.get(column)) for each in rows)]


def _question_row(mapped: MappedTable, row: Row, task: Task, pictures: TablePictures) -> QuestionRow:
    path = mapped.table.path
    columns = (*mapped.columns[IMAGE.name], *mapped.columns.get("image2", ()))
    first, *others = [cell for column in columns for cell in _picture_cells(row, column)]
    if mapped.layout == AOKVQA and columns[0] == "image_id":
        names: tuple[str, ...] = (pictures.coco_name(first),)
    else:
        folder = "" if path == pictures.root else str(path.parent.relative_to(pictures.root))
        # Labels and captions are of one picture or of two throughout, so there a gap is a fault to report.
        cells = [first, *(filter(None, others) if task == Task.ANSWER else others)]
        names = tuple(pictures.name(cell, folder) for cell in cells)
    _refuse_objects(mapped, IMAGE, row, names)
    text = mapped.get(row, QUESTION.name) if mapped.column(QUESTION.name) else DEFAULT_TEXTS[task]
    if mapped.layout:
        text = _PICTURE_MARK.sub(" ", text).strip()
    if text and (hint := mapped.get(row, HINT.name)):
        text = f"{hint}\n{text}"
    options = _options(mapped, row)
    example = Example(
        mapped.get(row, "id"), Part.TEST, names, text, (), names[0], choices=tuple(filter(None, options))
    )
    if any(name.startswith(EMBEDDED) for name in names):
        large = {column.partition(".")[0] for column in columns}
        row = Row(row.number, {column: cell for column, cell in row.cells.items() if column not in large})
    return QuestionRow(example, row, options)


def _picture_cells(row: Row, column: str) -> list[str]:
    return row.get_list(column, "|") or [""]


def _options(mapped: MappedTable, row: Row) -> list[str]:
    options = options_of(mapped, row)
    _refuse_objects(mapped, CHOICES, row, options)
    if sum(map(bool, options)) == 1:
        raise InputError(
            f"{mapped.table.path}, row {row.number} has a single option, {max(options)[:60]!r}. Divide "
            f"options with |, or if these are none, {advice(mapped.table.path, CHOICES, '')}"
        )
    return options


def _with_borrowed_pictures(rows: list[QuestionRow]) -> Iterator[QuestionRow]:
    """To save room, VLMEvalKit gives the index of another row in place of the same picture."""
    held = {each.example.id: each.example.pictures for each in rows}
    for each in rows:
        names = held.get(each.example.pictures[0], ("",))
        if names[0].startswith(EMBEDDED):
            yield replace(each, example=replace(each.example, pictures=names, group=names[0]))
        else:
            yield each


def _answers(mapped: MappedTable, role: str, row: Row) -> tuple[str, ...]:
    answers = mapped.get_list(row, role, "|")
    _refuse_objects(mapped, replace(ANSWER, name=role), row, answers)
    return tuple(answers)


def _refuse_objects(mapped: MappedTable, role: Role, row: Row, cells: Sequence[str]) -> None:
    if any(isinstance(decoded(cell), dict) for cell in cells):
        table = mapped.table
        paths = table.paths(mapped.columns[role.name][0])
        raise InputError(
            f"{table.path}, row {row.number} holds an object where the {role.name} should be. "
            f"Say which part is meant, of {', '.join(paths)[:200]}: {advice(table.path, role, paths[0])}"
        )


def _refuse_unread_sentences(mapped: MappedTable, rows: list[Row]) -> None:
    """Labels may go without text, but a column of sentences is likelier the text under another name."""
    path = mapped.table.path
    for column in mapped.unused:
        if sum(len(row.get(column).split()) > 2 for row in rows) > len(rows) / 2:
            raise InputError(
                f"{path} has sentences under {column}, and no column named text. If the labels are about "
                f"them, {advice(path, QUESTION, column)} If not, {advice(path, QUESTION, '')}"
            )
