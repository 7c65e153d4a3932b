"""`akgp ask` on 5 million made-up entities: its time and memory, and the cost of 100 more facts.

A `full` run is trained on a small made-up graph, and then asked with `--graph` on a large one, and on that
with more facts. The commands are the user's own, each in a new process. Only the large graph's vectors are
made up, since encoding its names would take hours. AKGP_SCALE_ENTITIES sets another size. What a kept
folder holds already is not built again, and so has no row.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import yaml
from PIL import Image

from akgp.encoders.cache import cache_root
from akgp.errors import UnavailableError
from akgp.knowledge.snapshot import Snapshot
from akgp.workspace.outputs import Outputs
from akgp.workspace.params import Params
from perf.made_up import RELATIONS, keep_made_up_vectors, kept_folder, made_up_names, write_made_up_facts
from perf.timing import Row

ENTITIES, SMALL, SMOKE = 5_000_000, 200, 20_000  # from about the last, graphs share their vectors
FACTS_FOR_EACH = 2.8  # as in ConceptNet's English part
ADDED = 100
REPEATS = 3
PARAMS, PICTURE = Path("params.yaml"), Path("picture.png")
TINY = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}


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
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with kept_folder("scale", smoke) as root, patch.dict(os.environ, PATH=path):
        (root / "workspace").mkdir(exist_ok=True)
        with chdir(root / "workspace"):
            if not PICTURE.exists():
                _train(smoke)
            return list(_rows(entities, 1 if smoke else REPEATS))


def _train(smoke: bool) -> None:
    _apart(_write_facts, Path("small.parquet"), SMALL)
    _run("akgp", "init", ".", "--graph", "small=small.parquet")
    if smoke:
        _apart(_use_tiny_models)
    _run("dvc", "repro")
    Image.new("RGB", (64, 48), "olive").save(PICTURE)


def _rows(entities: int, repeats: int) -> Iterator[Row]:
    size, large, grown = f"{entities:,} entities", f"large-{entities}", f"grown-{entities}"
    facts, more = Path(f"{large}.parquet"), Path(f"{grown}.csv")
    yield min(_ask() for _ in range(repeats)).row(f"ask, {SMALL} entities", "What any graph costs.")
    if not more.exists():
        _apart(_write_facts, facts, entities)
        _apart(_write_more, more, entities)
    yield from _snapshot(large, [facts], f"the snapshot, {size}")
    earlier = _cached("entities", "clusters")
    _apart(_keep_vectors, large)
    first, shared = _ask("--graph", large), _cached("entities", "clusters")
    if shared != earlier:
        yield first.row(f"first ask, {size}", "It builds the index, from vectors that are ready.")
    yield min(_ask("--graph", large) for _ in range(repeats)).row(f"ask, {size}", "Made-up vectors.")

    yield from _snapshot(grown, [facts, more], f"the snapshot with {ADDED} more facts")
    earlier = _cached("index", "concepts", "borrowing")
    again = _ask("--graph", grown)
    how = "shared" if _cached("entities", "clusters") == shared else "BUILT AGAIN"
    for folder in _cached("index", "concepts", "borrowing") - earlier:  # or a later call would find them
        shutil.rmtree(folder)
    yield again.row(f"first ask with {ADDED} more facts", f"The vectors and their clusters were {how}.")


def _snapshot(label: str, sources: list[Path], work: str) -> Iterator[Row]:
    if not _snapshot_folder(label).exists():
        _change_params("graphs", {label: {"sources": list(map(str, sources))}})
        yield _run("dvc", "repro", f"snapshot@{label}").row(work)


def _snapshot_folder(label: str) -> Path:
    return Outputs(Path.cwd()).current("snapshots") / label


def _change_params(section: str, changes: dict[str, Any]) -> None:
    params = yaml.safe_load(PARAMS.read_bytes())
    params[section] |= changes
    PARAMS.write_text(yaml.safe_dump(params), encoding="utf-8")


def _cached(*kinds: str) -> set[Path]:
    return {folder for kind in kinds for folder in cache_root().glob(f"{kind}-*")}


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


def _apart(work: Callable[..., None], *arguments: object) -> None:
    """This process must stay small, since a child's peak memory starts from its parent's."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        process.submit(work, *arguments).result()


def _write_facts(path: Path, entities: int) -> None:
    write_made_up_facts(path, entities, round(FACTS_FOR_EACH * entities))


def _write_more(path: Path, entities: int) -> None:
    """Each is about a new entity whose name sorts early, which renumbers nearly all the others."""
    tails = made_up_names(entities)[:ADDED].to_pylist()
    lines = [f"added {tail},{RELATIONS[0]},{tail}\n" for tail in tails]
    path.write_text("".join(["head,relation,tail\n", *lines]), encoding="utf-8")


def _keep_vectors(label: str) -> None:
    from akgp.encoders.texts import text_encoder

    keep_made_up_vectors(Snapshot(_snapshot_folder(label)), text_encoder(Params.load(Path.cwd()).features))


def _use_tiny_models() -> None:
    from perf.random_models import SIGLIP, save_encoders

    models = save_encoders(Path("models").resolve(), (), SIGLIP | TINY, TINY)
    _change_params("features", {"vision": models.vision, "text": models.text})
    _change_params("training", {"pretrain_examples": 8})
