"""Make a study: sample questions, and copy all that its raters will see."""

import io
import random
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from PIL import Image
from sqlalchemy import Engine, select
from sqlalchemy.orm import Session

from akgp.datasets.dataset import Dataset
from akgp.datasets.example import Example, Part, Task
from akgp.errors import InputError
from akgp.knowledge.snapshot import Snapshot
from akgp.pictures.opening import open_picture
from akgp.ratings.catalogue import entries_for
from akgp.ratings.checks import check_answers
from akgp.ratings.marks import as_shown
from akgp.reports.run_names import run_names
from akgp.runs.run import Run
from akgp.store.answer_tables import PredictionRow
from akgp.store.answers import answers_of
from akgp.store.database import locked
from akgp.store.rating_tables import ItemRow, PictureRow, SourceRow, StudyRow
from akgp.store.result_tables import RunRow
from akgp.workspace.layout import Workspace

PICTURE_SIDE = 768  # pixels
ENTRY_PICTURE_SIDE = 256
LIMITS = {"questions": (1, 10_000), "raters": (1, 100), "checks": (0, 100), "seed": (0, 2**31 - 1)}
INSTRUCTIONS = {
    Task.ANSWER: "Correct: it is a true answer to the question about this picture. "
    "Relevant: it is the kind of thing that the question asks for, even if it is wrong. "
    "Ignore spelling and length. Skip what you cannot judge.",
    Task.LABEL: "Correct: the label says truly how the text relates to what you see. "
    "Relevant: it is a label that this text could have, even if it is wrong. Skip what you cannot judge.",
    Task.CAPTION: "Correct: all that the text says is true of the picture. "
    "Relevant: it is about this picture, even if a detail is wrong. Skip what you cannot judge.",
}


@dataclass(frozen=True)
class StudyOptions:
    name: str
    runs: Sequence[RunRow]
    questions: int = 100  # or all that every run answered, if those are fewer
    raters: int = 3  # on each question
    checks: int = 0  # attention checks for each rater
    seed: int = 0
    instructions: str = ""  # empty: those of the task
    catalogue: bool = False  # show the pictured entity's entry beside each question

    def __post_init__(self) -> None:
        if not 0 < len(self.name.strip()) <= 100:
            raise InputError("Give the study a name of 1 to 100 characters.")
        if len(self.runs) < 2 or len({run.id for run in self.runs}) < len(self.runs):
            raise InputError("A study compares two or more different runs. See `akgp runs`.")
        if len({run.dataset.test_id for run in self.runs}) > 1:
            raise InputError("These runs were tested on different questions. Choose runs of one leaderboard.")
        for name, (least, most) in LIMITS.items():
            if not least <= getattr(self, name) <= most:
                raise InputError(f"A study's {name} must be from {least} to {most:,}.")
        if self.catalogue and not self.snapshot:
            raise InputError("None of these runs read a graph, so there is no catalogue entry to show.")

    @property
    def snapshot(self) -> str | None:
        """The one whose entries all raters see: that of the last run which read a graph."""
        return next((run.snapshot for run in reversed(self.runs) if run.snapshot), None)


def as_jpeg(picture: Image.Image, side: int) -> bytes:
    """Shrink the picture to fit a square. Its metadata is left behind."""
    picture.thumbnail((side, side))
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=85)
    return file.getvalue()


def create_study(workspace: Workspace, engine: Engine, options: StudyOptions) -> StudyRow:
    first, rng = options.runs[0], random.Random(options.seed)
    given = [answers_of(engine, run.id) for run in options.runs]
    dataset = Dataset(workspace.dataset(first.dataset_id))
    examples = [e for e in dataset.examples(Part.TEST) if all(e.id in answers for answers in given)]
    rng.shuffle(examples)
    sample = examples[: min(options.questions, max(len(examples) - options.checks, 0))]
    if not sample:
        raise InputError(f"These runs share only {len(examples)} questions: too few for this study.")
    study = StudyRow(
        id=secrets.token_hex(4),
        name=options.name.strip(),
        benchmark=first.dataset.benchmark,
        split=first.dataset.split,
        task=first.dataset.task,
        subset=any(run.subset for run in options.runs),
        systems=list(run_names(options.runs).values()),
        runs=[run.id for run in options.runs],
        questions=len(sample),
        raters=options.raters,
        checks=options.checks,
        seed=options.seed,
        instructions=options.instructions.strip() or INSTRUCTIONS[Task(first.dataset.task)],
        created=datetime.now(UTC),
    )
    chosen = [(example, False) for example in sample]
    chosen += [(example, True) for example in examples[len(sample) :][: options.checks]]
    rng.shuffle(chosen)  # so that a position does not tell a check
    items, sources = [], []
    for position, (example, is_check) in enumerate(chosen):
        if is_check:
            answers = check_answers(example, rng.sample(examples, len(examples)))
        else:
            answers = sorted({as_shown(of_run[example.id].answer) for of_run in given})
            sources += _sources(study, position, answers, [of_run[example.id] for of_run in given])
        items.append(_item(study, position, example, answers, is_check))
    names = {name for item in items for name in item.pictures}
    pictures = {name: as_jpeg(dataset.picture(name), PICTURE_SIDE) for name in names}
    if options.catalogue:
        pictures |= _add_entries(workspace, options, items, [example for example, _ in chosen])
    _store(engine, study, items, sources, pictures)
    return study


def _item(study: StudyRow, position: int, example: Example, answers: list[str], is_check: bool) -> ItemRow:
    return ItemRow(
        study_id=study.id,
        position=position,
        example_id=example.id,
        group=example.group,
        text=example.text,
        choices=list(example.choices),
        pictures=list(example.pictures),
        answers=answers,
        is_check=is_check,
    )


def _sources(
    study: StudyRow, position: int, answers: list[str], predictions: Sequence[PredictionRow]
) -> list[SourceRow]:
    return [
        SourceRow(
            study_id=study.id,
            item=position,
            system=system,
            answer=answers.index(as_shown(prediction.answer)),
            credit=prediction.credit,
        )
        for system, prediction in enumerate(predictions)
    ]


def _add_entries(
    workspace: Workspace, options: StudyOptions, items: Sequence[ItemRow], examples: Sequence[Example]
) -> dict[str, bytes]:
    """Give each item its catalogue entries, and return their reference pictures."""
    snapshot = Snapshot(workspace.snapshot(str(options.snapshot)))
    predictions = [Run(workspace.runs / run.id).predictions() for run in options.runs if run.snapshot]
    pictures = {}
    for item, example in zip(items, examples, strict=True):
        for entry in entries_for(snapshot, example, [of_run[example.id] for of_run in predictions]):
            small = entry.picture and f"{entry.picture}-small"  # a question may show the same one, larger
            if small and small not in pictures:
                pictures[small] = as_jpeg(
                    open_picture(snapshot.picture_bytes(entry.picture)), ENTRY_PICTURE_SIDE
                )
            item.entries.append(entry.model_dump() | {"picture": small})
    if not any(item.entries for item in items):
        raise InputError(
            "Neither the table nor these runs say what the pictures show, so there is no catalogue entry "
            "to show. Add a column that names each picture's entity, or make the study without entries."
        )
    return pictures


def _store(
    engine: Engine,
    study: StudyRow,
    items: list[ItemRow],
    sources: list[SourceRow],
    pictures: Mapping[str, bytes],
) -> None:
    with locked(engine) as connection, Session(connection) as session:
        if session.scalar(select(StudyRow.id).filter_by(name=study.name)):
            raise InputError(f"There is a study named {study.name!r} already. Choose another name.")
        stored = set(session.scalars(select(PictureRow.name)))
        for rows in (
            [study],
            items,
            sources,
            [PictureRow(name=name, jpeg=jpeg) for name, jpeg in pictures.items() if name not in stored],
        ):
            session.add_all(rows)
            session.flush()
