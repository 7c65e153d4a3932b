"""What `dvc repro` prints at its end: the leaderboards, the answers that flipped, and the next commands."""

import re
import shlex
from collections.abc import Sequence

from PIL import Image

from akgp.datasets.dataset import Dataset
from akgp.datasets.example import Part
from akgp.knowledge.snapshot import Snapshot
from akgp.reports.board_tables import leaderboard_table
from akgp.reports.flip_tables import flipped_table
from akgp.reports.leaderboard import leaderboard
from akgp.reports.table import show
from akgp.runs.record import RunRecord
from akgp.runs.run import Run
from akgp.store.ingest import sync
from akgp.store.queries import NO_SCORES
from akgp.workspace.layout import Workspace

_WITH_SCORES = """\
  akgp app                    # browse the leaderboard, the answers and their facts
  akgp explain                # why the wrong answers are wrong
  akgp experiment ablation    # which part of the method earns the gain
  akgp init --help            # use your own benchmark and graph
"""
_WITHOUT_SCORES = """\
  akgp app                    # browse the graph, and ask about your own pictures
  akgp serve                  # answer over HTTP
"""
_PLACEHOLDERS = "PICTURE QUESTION"
_PLAIN_NOUN = re.compile(
    r"[a-z]+(?<!ed)(?<!s)"
)  # as `maker` is, and `acquired`, `eats` and `made in` are not


def summarise(workspace: Workspace, runs: set[str]) -> str:
    engine = sync(workspace)
    boards = leaderboard(engine, runs=runs)
    parts = [leaderboard_table(board).text() for board in boards] or [NO_SCORES]
    if (flipped := flipped_table(workspace, engine, runs)).rows:
        parts.append(flipped.text())
    arguments = _ask_arguments(workspace, [Run(workspace.runs / run).record for run in sorted(runs)])
    commands = f"Next:\n  akgp ask {arguments}\n{_WITH_SCORES if boards else _WITHOUT_SCORES}"
    return "\n\n".join([*parts, commands])


def _ask_arguments(workspace: Workspace, records: Sequence[RunRecord]) -> str:
    """Arguments that work as printed, with their pictures saved."""
    if not records:
        return _PLACEHOLDERS
    record = min(records, key=lambda each: (each.variant != "full", each.variant == "oracle", each.seed))
    sample = _test_example(workspace, record) or _question_about_the_graph(workspace, record)
    if sample is None:
        return _PLACEHOLDERS
    pictures, question = sample
    files = [workspace.state / f"example-{i + 1}.png" for i in range(len(pictures))]
    for picture, file in zip(pictures, files, strict=True):
        picture.save(file)
    # A bare `akgp ask` might else choose a run of another dataset.
    is_ambiguous = workspace.promotions.exists() or len({each.lineage.dataset for each in records}) > 1
    run = ["--run", record.id[:8]] if is_ambiguous else []
    return shlex.join([*(str(file.relative_to(workspace.root)) for file in files), show(question), *run])


def _test_example(workspace: Workspace, record: RunRecord) -> tuple[list[Image.Image], str] | None:
    dataset = Dataset(workspace.dataset(record.lineage.dataset))
    example = min(dataset.examples(Part.TEST), key=lambda each: bool(each.choices), default=None)
    return ([dataset.picture(name) for name in example.pictures], example.text) if example else None


def _question_about_the_graph(
    workspace: Workspace, record: RunRecord
) -> tuple[list[Image.Image], str] | None:
    """An entity's reference picture, and one of its relations."""
    if not record.lineage.snapshot:
        return None
    snapshot = Snapshot(workspace.snapshot(record.lineage.snapshot))
    for entity, pictures in snapshot.pictures.items():
        own = (
            snapshot.fact(i).relation for i in snapshot.facts_of(entity) if snapshot.triples[i, 0] == entity
        )
        noun = next(filter(_PLAIN_NOUN.fullmatch, own), None)
        return [snapshot.picture(pictures[0])], f"What is its {noun}?" if noun else "What is this?"
    return None
