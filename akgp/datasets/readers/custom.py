"""A team's own questions: a table with a row for each example, or a folder of such tables."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from akgp.columns import Columns
from akgp.datasets.accounts import described, places, summary
from akgp.datasets.conversations import is_conversation
from akgp.datasets.example import Part, Task
from akgp.datasets.folders import SHARD, QuestionFolder, read_folder
from akgp.datasets.parts import part_in
from akgp.datasets.question_roles import AOKVQA, HINT, VLMEVALKIT, VOTES, map_questions, map_sheets, with_task
from akgp.datasets.question_rows import QuestionRow, field_columns, labelled_examples, question_rows
from akgp.datasets.source import Entry, Source
from akgp.datasets.splits import TEST_SHARE, is_test
from akgp.datasets.table_pictures import TablePictures
from akgp.errors import InputError
from akgp.tables import Account, MappedTable, Row, advice


@dataclass(frozen=True)
class Question:
    """A row of a table, without its answer."""

    id: str  # by default, its position among the rows, from 1
    pictures: tuple[Path | bytes, ...]
    text: str
    choices: tuple[str, ...]
    row: Row


@dataclass(frozen=True)
class _QuestionTable:
    """One table, read."""

    mapped: MappedTable
    task: Task
    rows: list[QuestionRow]
    entries: list[Entry]
    has_split: bool
    unscored: set[int] = field(default_factory=set)  # the numbers of rows


def read_questions(path: Path, task: Task = Task.ANSWER, columns: Columns = ()) -> list[Question]:
    """Read an unlabelled table for a model of this task. Every row must have its text and pictures."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name the table itself, such as {path / 'questions.csv'}.")
    mapped, pictures = map_questions(path, columns), TablePictures(path.parent)
    questions = []
    for position, each in enumerate(question_rows(mapped, task, pictures), start=1):
        example, place = each.example, f"{path}, row {each.row.number}"
        if not example.text:
            raise InputError(f"{place}: the text is empty. Fill it in or remove the row.")
        found = {name: pictures.find(name) for name in example.pictures}
        if missing := [name for name, file in found.items() if file is None]:
            raise InputError(
                f"{place}: there is no picture at {path.parent / missing[0]}. "
                "Give its path from the table's folder."
            )
        files = tuple(file for name in example.pictures if (file := found[name]))
        name = example.id if mapped.column("id") else str(position)
        questions.append(Question(name, files, example.text, example.choices, each.row))
    return questions


def read(path: Path, split: str, training: bool, columns: Columns = ()) -> Source:
    folder = read_folder(path, columns) if path.is_dir() else QuestionFolder(map_sheets(path, columns), [])
    pictures = TablePictures(path if path.is_dir() else path.parent)
    counted = Counter[Part | None]()
    files = [_read_table(mapped, path, pictures, counted) for mapped in folder.tables]
    if odd := [file for file in files if file.task != files[0].task]:
        raise InputError(
            f"{files[0].mapped.table.path} has {files[0].task}s, and {odd[0].mapped.table.path} has "
            f"{odd[0].task}s. Give that column the same name in both."
        )
    entries, note = _split(path, files, Part(split))
    skipped = {(file.mapped.table.path, number) for file in files for number in file.unscored}
    unscored = [e for e in entries if e.example.part == Part.TEST and (e.file, e.row) in skipped]
    ids = frozenset(entry.example.id for entry in unscored)
    entries = [e for e in entries if e.example.part != Part.TEST or e.example.id not in ids]
    entries, labels = _one_spelling(entries) if files[0].task == Task.LABEL else (entries, ())
    accounts = [_account(file, entries, unscored) for file in files]
    accounts[-1] = replace(
        accounts[-1], left_out=[*accounts[-1].left_out, *folder.left_out], notes=[*accounts[-1].notes, *note]
    )
    wanted = [entry for entry in entries if training or entry.example.part == Part.TEST]
    soft = all(file.mapped.column("answer") in VOTES for file in files)
    has_split = any(file.has_split for file in files)
    return Source(files[0].task, wanted, pictures.find, labels, soft, ids, accounts, has_split)


def _read_table(
    mapped: MappedTable, named: Path, pictures: TablePictures, counted: Counter[Part | None]
) -> _QuestionTable:
    """`counted` numbers the rows that have no id, through all the files of one split."""
    task, role, mapped = with_task(mapped)
    path, rows = mapped.table.path, question_rows(mapped, task, pictures)
    # The name of a file that the user names tells nothing, unless it is one that Hugging Face gave.
    of_file = part_in(path.relative_to(named) if named.is_dir() else path.name * bool(SHARD.match(path.name)))
    sheet = mapped.table.sheet if part_in(mapped.table.sheet) else ""
    of_file = of_file or part_in(sheet)
    if mapped.layout == VLMEVALKIT.name:
        of_file = of_file if named.is_dir() and of_file else Part.TEST
    entries, parts = [], set()
    for each, example in zip(rows, labelled_examples(mapped, role, rows), strict=True):
        counted[of_file] += 1
        of_picture = part_in(Path(example.pictures[0]).parent) if named.is_dir() else None
        part = example.part if mapped.column("split") else of_file or of_picture
        name = example.id if mapped.column("id") else str(counted[of_file])
        entries.append(
            Entry(replace(example, id=name, part=part or Part.TRAIN), path, each.row.number, sheet)
        )
        parts.add(part)
    # A-OKVQA's score leaves out the questions that it marks as too difficult for a direct answer.
    is_direct = mapped.layout == AOKVQA and mapped.column(role) in VOTES
    hard = {r.row.number for r in rows if is_direct and r.row.get("difficult_direct_answer") == "True"}
    has_split = bool(mapped.column("split") or parts - {None, Part.TRAIN})
    return _QuestionTable(mapped, task, rows, entries, has_split, hard)


def _split(path: Path, files: Sequence[_QuestionTable], reported: Part) -> tuple[list[Entry], list[str]]:
    """The entries, where the reported ones are the test part, and a note where that was not simply given."""
    entries, notes = [entry for file in files for entry in file.entries], []
    if not any(file.has_split for file in files):
        tested = is_test([entry.example for entry in entries])
        entries = [_moved(e, Part.TEST) if test else e for e, test in zip(entries, tested, strict=True)]
        notes.append(
            f"No split is given, so about {TEST_SHARE:.0%} of the pictures are set aside for testing."
        )
    parts = {entry.example.part for entry in entries}
    is_answered = any(e.example.answers for e in entries if e.example.part == Part.TEST)
    if not is_answered and Part.VALIDATION in parts:
        reported = Part.VALIDATION
    if reported not in parts:
        raise InputError(
            f"{path} has no {reported} rows. Mark some in a column named split, or report on another split."
        )
    if reported == Part.VALIDATION:
        unseen = sum(entry.example.part == Part.TEST for entry in entries)
        notes.append(f"The validation rows are the ones tested on. Test rows left unseen: {unseen:,}.")
        entries = [entry for entry in entries if entry.example.part != Part.TEST]
        entries = [_moved(e, Part.TEST) if e.example.part == reported else e for e in entries]
    return list(_named_apart(entries)) if len(files) > 1 else entries, notes


def _moved(entry: Entry, part: Part) -> Entry:
    return replace(entry, example=replace(entry.example, part=part))


def _named_apart(entries: list[Entry]) -> Iterator[Entry]:
    """Each split's file may count its ids from the start. Only test ids are named by prediction files."""
    for entry in entries:
        example = entry.example
        is_kept = example.part == Part.TEST or not example.id
        yield (
            entry if is_kept else replace(entry, example=replace(example, id=f"{example.part}-{example.id}"))
        )


def _one_spelling(entries: list[Entry]) -> tuple[list[Entry], tuple[str, ...]]:
    """`Yes` and `yes` are one label."""
    spellings: dict[str, str] = {}
    spelt = []
    for entry in entries:
        answers = tuple(spellings.setdefault(label.lower(), label) for label in entry.example.answers)
        spelt.append(replace(entry, example=replace(entry.example, answers=answers)))
    return spelt, tuple(sorted(spellings.values()))


def _account(file: _QuestionTable, entries: Sequence[Entry], unscored: Sequence[Entry]) -> Account:
    mapped, path, sheet = file.mapped, file.mapped.table.path, file.entries[0].sheet
    examples = [entry.example for entry in entries if (entry.file, entry.sheet) == (path, sheet)]
    fields = field_columns(mapped, file.rows)
    left_out, notes = [], []
    if skipped := [entry for entry in unscored if entry.file == path]:
        left_out.append(f"{places(skipped)}, which A-OKVQA's own score leaves out as too difficult")
    if is_conversation(mapped) and (later := len(file.rows) - len({each.row.number for each in file.rows})):
        notes.append(f"Questions that follow another, and are asked without the earlier turns: {later:,}.")
    if headings := ", ".join(map(mapped.table.spelt, fields)):
        notes.append(f"These columns reach no model, and only break scores down: {headings}.")
    if HINT.name in mapped.unused:
        notes.append(f"To put each hint before its question, {advice(path, HINT, HINT.name)}")
    account = mapped.account(summary(examples, file.task), described(examples), left_out, notes, used=fields)
    return replace(account, file=f"{path}, {sheet}") if sheet else account
