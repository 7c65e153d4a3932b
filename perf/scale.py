"""`akgp ask` on 5 million made-up entities: its time and memory, and the cost of 100 more facts.

A `full` run is trained on a small made-up graph, and then asked with `--graph` on a large one, and on that
with more facts. The commands are the user's own, each in a new process. Only the large graph's vectors are
made up, since encoding its names would take hours. AKGP_SCALE_ENTITIES sets another size. What a kept
folder holds already is not built again, and so has no row.
"""

import os
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import yaml
from PIL import Image

from akgp.encoders.cache import cache_root
from akgp.knowledge.snapshot import Snapshot
from akgp.workspace.outputs import Outputs
from akgp.workspace.params import Params
from perf.made_up import RELATIONS, keep_made_up_vectors, kept_folder, made_up_names, write_made_up_facts
from perf.processes import Cost, run_command
from perf.timing import Row

ENTITIES, SMALL, SMOKE = 5_000_000, 200, 20_000  # from about the last, graphs share their vectors
FACTS_FOR_EACH = 2.8  # as in ConceptNet's English part
ADDED = 100
REPEATS = 3
OF_ONE_SNAPSHOT = ("index", "concepts", "borrowing", "shortlisting")  # kinds of cache
PARAMS, PICTURE = Path("params.yaml"), Path("picture.png")
TINY = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}


def measure(smoke: bool) -> Iterator[Row]:
    entities = SMOKE if smoke else int(os.environ.get("AKGP_SCALE_ENTITIES", ENTITIES))
    with kept_folder("scale", smoke) as root:
        (root / "workspace").mkdir(exist_ok=True)
        with chdir(root / "workspace"):
            if not PICTURE.exists():
                _train(smoke)
            yield from _rows(entities, 1 if smoke else REPEATS)


def _train(smoke: bool) -> None:
    _apart(_write_facts, Path("small.parquet"), SMALL)
    run_command("akgp", "init", ".", "--graph", "small=small.parquet")
    if smoke:
        _apart(_use_tiny_models)
    run_command("dvc", "repro")
    Image.new("RGB", (64, 48), "olive").save(PICTURE)


def _rows(entities: int, repeats: int) -> Iterator[Row]:
    size, large, grown = f"{entities:,} entities", f"large-{entities}", f"grown-{entities}"
    facts, more = Path(f"{large}.parquet"), Path(f"{grown}.csv")
    yield min(_ask() for _ in range(repeats)).row("scale", f"ask, {SMALL} entities", "What any graph costs.")
    if not more.exists():
        _apart(_write_facts, facts, entities)
        _apart(_write_more, more, entities)
    yield from _snapshot(large, [facts], f"the snapshot, {size}")
    earlier = _cached("entities", "clusters")
    _apart(_keep_vectors, large)
    first, shared = _ask("--graph", large), _cached("entities", "clusters")
    if shared != earlier:
        yield first.row("scale", f"first ask, {size}", "It builds the index, from vectors that are ready.")
    yield min(_ask("--graph", large) for _ in range(repeats)).row("scale", f"ask, {size}", "Made-up vectors.")

    yield from _snapshot(grown, [facts, more], f"the snapshot with {ADDED} more facts")
    earlier = _cached(*OF_ONE_SNAPSHOT)
    again = _ask("--graph", grown)
    how = "shared" if _cached("entities", "clusters") == shared else "BUILT AGAIN"
    for folder in _cached(*OF_ONE_SNAPSHOT) - earlier:  # or a later call would find them
        shutil.rmtree(folder)
    yield again.row(
        "scale", f"first ask with {ADDED} more facts", f"The vectors and their clusters were {how}."
    )


def _snapshot(label: str, sources: list[Path], work: str) -> Iterator[Row]:
    if not _snapshot_folder(label).exists():
        _change_params("graphs", {label: {"sources": list(map(str, sources))}})
        yield run_command("dvc", "repro", f"snapshot@{label}").row("scale", work)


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
    return run_command("akgp", "ask", str(PICTURE), "What is this thing used for?", *options)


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
