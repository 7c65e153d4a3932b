"""`akgp ask` on 5 million made-up entities: its time and memory, and the cost of 100 more facts.

A `full` run is trained on a small made-up graph, and then asked with `--graph` on the large one. The
commands are the user's own, each in a new process. Only the large graph's vectors are made up, since
encoding its names would take hours. AKGP_SCALE_ENTITIES sets another size. With AKGP_SCALE_FOLDER, the
workspace and its cache are kept there, and a later call starts from them.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from PIL import Image

from akgp.errors import UnavailableError
from perf.timing import Row

ENTITIES, SMALL, SMOKE = 5_000_000, 200, 20_000
FACTS_FOR_EACH = 2.8  # as in ConceptNet's English part
ADDED = 100
REPEATS = 3
LABEL = "world"
FACTS, MORE, PICTURE = Path("facts/facts.parquet"), Path("facts/more.csv"), Path("picture.png")


class Cost(NamedTuple):
    seconds: float
    processor: float  # seconds, of all threads
    peak: float  # GB of resident memory, with the mapped pages that were read

    def row(self, work: str, note: str = "") -> Row:
        return Row(
            "scale", work, self.seconds, note=f"{self.peak:.2f} GB; {self.processor:.1f} s of CPU. {note}"
        )


def measure(smoke: bool) -> list[Row]:
    entities = SMOKE if smoke else int(os.environ.get("AKGP_SCALE_ENTITIES", ENTITIES))
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(os.environ.get("AKGP_SCALE_FOLDER", scratch)).resolve()
        (workspace := root / "workspace").mkdir(parents=True, exist_ok=True)
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        with chdir(workspace), patch.dict(os.environ, AKGP_CACHE_DIR=str(root / "cache"), PATH=path):
            if not PICTURE.exists():
                _train()
            rows = [_best_ask().row(f"ask, {SMALL} entities", "What any graph costs.")]
            return [*rows, *_grow(entities, root / "cache")]


def _train() -> None:
    _apart(_write_facts, SMALL)
    if not Path("params.yaml").exists():
        _run("akgp", "init", ".", "--graph", f"{LABEL}={FACTS.parent}")
    _run("dvc", "repro")
    Image.new("RGB", (64, 48), "olive").save(PICTURE)


def _grow(entities: int, cache: Path) -> list[Row]:
    size, rows, graph = f"{entities:,} entities", [], ("--graph", LABEL)
    MORE.unlink(missing_ok=True)
    _apart(_write_facts, entities)
    _run("dvc", "repro", "snapshot")
    earlier = set(cache.glob("entities-*"))
    _apart(_keep_vectors)
    first, segments = _ask(*graph), set(cache.glob("entities-*"))
    if segments != earlier:
        rows.append(first.row(f"first ask, {size}", "It builds the index, from vectors that are ready."))
    rows.append(_best_ask(*graph).row(f"ask, {size}", "Made-up vectors."))

    indexes = set(cache.glob("index-*"))
    _apart(_write_more, entities)
    rows.append(_run("dvc", "repro", "snapshot").row(f"the snapshot with {ADDED} more facts"))
    again = _ask(*graph)
    shared = "shared" if set(cache.glob("entities-*")) == segments else "BUILT AGAIN"
    rows.append(again.row("first ask after that", f"The vectors and their clusters were {shared}."))
    for folder in set(cache.glob("index-*")) - indexes:  # or a later call would find the work done
        shutil.rmtree(folder)
    return rows


def _best_ask(*options: str) -> Cost:
    return min(_ask(*options) for _ in range(REPEATS))


def _ask(*options: str) -> Cost:
    """`ask` keeps nothing of a picture or a question, so each call encodes and searches anew."""
    return _run("akgp", "ask", str(PICTURE), "What is this thing used for?", *options)


def _run(*command: str) -> Cost:
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=output, stderr=output) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            output.seek(0)
            raise UnavailableError(f"`{' '.join(command)}` failed:\n{output.read().decode()}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(seconds, usage.ru_utime + usage.ru_stime, peak / 1e9)


def _apart(work: Callable[..., None], *arguments: int) -> None:
    """This process must stay small, since a child's peak memory starts from its parent's."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        process.submit(work, *arguments).result()


def _write_facts(entities: int) -> None:
    from perf.made_up import write_made_up_facts

    write_made_up_facts(FACTS, entities, round(FACTS_FOR_EACH * entities))


def _write_more(entities: int) -> None:
    """Each is about a new entity whose name sorts early, which renumbers nearly all the others."""
    from perf.made_up import RELATIONS, made_up_names

    tails = made_up_names(entities)[:ADDED].to_pylist()
    lines = [f"added {tail},{RELATIONS[0]},{tail}\n" for tail in tails]
    MORE.write_text("".join(["head,relation,tail\n", *lines]), encoding="utf-8")


def _keep_vectors() -> None:
    from akgp.encoders.texts import text_encoder
    from akgp.knowledge.snapshot import Snapshot
    from akgp.workspace.outputs import Outputs
    from akgp.workspace.params import Params
    from perf.made_up import keep_made_up_vectors

    snapshot = Snapshot(Outputs(Path.cwd()).current("snapshots") / LABEL)
    keep_made_up_vectors(snapshot, text_encoder(Params.load(Path.cwd()).features))
