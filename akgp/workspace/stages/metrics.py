"""The files behind `dvc metrics show` and `dvc plots show`. Every name in them marks a subset."""

import json
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from akgp.reports.leaderboard import Board
from akgp.reports.report import file_name
from akgp.runs.run import Run
from akgp.tables import write_csv
from akgp.workspace.layout import Workspace
from akgp.workspace.outputs import Outputs

SCORES = ("system", "score")
CURVES = ("step", "stage", "loss", "validation")


def write_metrics(workspace: Workspace, outputs: Outputs, boards: Sequence[Board]) -> None:
    plots = outputs.folder / "plots"
    shutil.rmtree(plots, ignore_errors=True)
    metrics: dict[str, dict[str, float]] = {}
    for board in boards:
        name = f"{board.dataset}{'-subset' * board.subset}"
        scores = {system.label: round(system.score.value, 2) for system in board.systems}
        gains = {f"gain of {gain.system.label}": round(gain.difference.value, 2) for gain in board.gains}
        metrics[name] = {**scores, **gains}
        _write(plots / "scores" / f"{name}.csv", SCORES, scores.items())
        for system in board.systems:
            if curve := Run(workspace.runs / system.runs[0].id).record.curve:
                rows = [(step, e.stage, e.loss, e.validation) for step, e in enumerate(curve, start=1)]
                _write(plots / "curves" / name / f"{file_name(system.label)}.csv", CURVES, rows)
    for folder, header in (("scores", SCORES), ("curves", CURVES)):
        if not (plots / folder).exists():  # DVC warns of an empty output
            _write(plots / folder / "none.csv", header, ())
    (outputs.folder / "metrics.json").write_text(json.dumps(metrics, indent=2) + "\n", encoding="utf-8")


def _write(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        write_csv(file, header, rows)
