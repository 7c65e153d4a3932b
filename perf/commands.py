"""Each command as a user types it, in a new demo workspace with a cold cache. These have no peer."""

import os
import resource
import subprocess
import sys
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path

import akgp
from akgp.datasets.dataset import Dataset
from akgp.datasets.example import Part
from perf.inputs import cold_cache
from perf.timing import Row, timed

QUESTION = "Which currency does this country use?"
WARM = (
    ("dvc", "repro"),
    ("akgp", "--help"),
    ("akgp", "leaderboard"),
    ("akgp", "runs"),
    ("akgp", "explain", "full"),
    ("akgp", "compare", "baseline", "full"),
    ("akgp", "report"),
    ("akgp", "graph", "info", "outputs/data/snapshots/demo"),
    ("akgp", "cache", "list"),
    ("dvc", "metrics", "show"),
)


def measure(smoke: bool) -> list[Row]:
    if smoke:
        return [_row(("akgp", "--help"))]
    with tempfile.TemporaryDirectory() as folder, chdir(folder), cold_cache():
        rows = [_row(("akgp", "init", "."))]
        seconds = _row(("dvc", "repro")).ours
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6
        rows.append(Row("commands", "the cold demo", seconds, note=f"largest process {peak:.1f} GB"))
        rows += [_row(command, repeats=3) for command in WARM]

        dataset = Dataset(Path("outputs/data/datasets/demo"))
        Path("flag.png").write_bytes(dataset.picture_bytes(dataset.examples(Part.TEST)[0].pictures[0]))
        rows.append(_row(("akgp", "ask", "flag.png", QUESTION)))
        times = []
        for turn in range(1, 6):  # a picture and a question that no cache has seen
            dataset.picture(dataset.picture_names[turn]).rotate(turn).save("new.png")
            times.append(timed(partial(akgp.ask, "new.png", f"{QUESTION} ({turn})"))[0])
        return [
            *rows,
            Row("commands", "akgp.ask, first call", times[0]),
            Row("commands", "akgp.ask, warm", max(times[1:]), note="the slowest of 4"),
        ]


def _row(command: tuple[str, ...], repeats: int = 1) -> Row:
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    run = partial(subprocess.run, command, env=environment, check=True, capture_output=True)
    return Row("commands", " ".join(command[:3]), timed(run, repeats)[0])
