"""Small files that stand for the raw files and the installed code, for the other stages to depend on.

DVC cannot depend on those itself: absolute paths break a second clone, installed code is outside the
workspace, and it takes hours over a folder of pictures.
"""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from akgp.atomic import atomic_file
from akgp.datasets.config import DatasetConfig
from akgp.errors import InputError
from akgp.hashing import hash_code, hash_file, hash_values
from akgp.schema import Schema
from akgp.workspace.layout import Workspace
from akgp.workspace.outputs import Outputs, keep_only
from akgp.workspace.params import DEMO_FACTS, PARAMS, Params

READING_CODE = ("datasets", "knowledge", "validation", "phrases.py", "tables.py")
EXPERIMENT_CODE = (
    *READING_CODE,
    "features",
    "model",
    "training",
    "runs",
    "evaluation",
    "reports",
    "pipeline",
)


def write_fingerprints(workspace: Workspace, outputs: Outputs, params: Params) -> None:
    hasher = _Hasher(workspace)
    stages = ["experiment"]
    for name, entry in params.datasets.items():
        stages.append(f"dataset-{name}")
        files = {str(path): hasher.dataset(entry) for path in filter(None, [entry.path])}
        _write_source(outputs.fingerprint(stages[-1]), entry.config, files)
    for label, graph in params.graphs.items():
        stages.append(f"snapshot-{label}")
        files = {str(path): hasher.path(path) for path in graph.sources if path != DEMO_FACTS}
        _write_source(outputs.fingerprint(stages[-1]), graph, files)
    _write_experiment(outputs.fingerprint("experiment"), params, hasher)
    keep_only(outputs.fingerprint("experiment").parent, {outputs.fingerprint(stage).name for stage in stages})


def _write_source(target: Path, config: Schema, files: dict[str, str | None]) -> None:
    """Where raw files are absent, as in a clone that pulled the data, the old fingerprint stands."""
    settings = config.model_dump(mode="json", exclude_defaults=True)
    absent = [path for path, digest in files.items() if digest is None]
    if not absent:
        return _write(target, {"settings": settings, "files": files, "code": hash_code(*READING_CODE)})
    old = _read(target)
    changed = old.get("settings") != settings or any(
        d not in (None, old["files"][p]) for p, d in files.items()
    )
    if changed:
        raise InputError(
            f"{absent[0]} does not exist, and {target.stem} needs it. "
            f"Correct the path in {PARAMS}, or run `dvc pull` if a teammate has built it."
        )
    return print(f"{absent[0]} is not on this machine, so {target.stem} stays as DVC has it.")


def _write_experiment(target: Path, params: Params, hasher: "_Hasher") -> None:
    """Models in local folders count as inputs. One on Hugging Face stays at its downloaded revision."""
    features = [params.recipe(name).features for name in params.datasets]
    models = {model for used in features for model in (used.vision, used.text, used.backbone) if model}
    old = _read(target).get("files", {})
    files = {model: digest for model in models if (digest := hasher.path(Path(model)) or old.get(model))}
    _write(target, {"files": files, "code": hash_code(*EXPERIMENT_CODE)})


class _Hasher:
    """Hashes files by content, and reads each again only when its size or times change."""

    def __init__(self, workspace: Workspace) -> None:
        self.root = workspace.root
        self.memos = workspace.state / "hashes"
        own = (".", "outputs", "dvc.lock", PARAMS)  # for a raw folder that holds the workspace, or is it
        self.skipped = {str(self.root / name) for name in own}

    def path(self, path: Path) -> str | None:
        """None if it does not exist."""
        path = self.root / path
        if not path.exists():
            return None
        return self._files(path, sorted(self._walk(str(path))) if path.is_dir() else [str(path)])

    def dataset(self, config: DatasetConfig) -> str | None:
        """A team's own table counts together with the pictures that it names."""
        assert config.path is not None
        digest = self.path(config.path)
        if digest is None or config.benchmark != "custom":
            return digest
        table = self.root / config.path
        memo = self.memos / f"{hash_values(str(table), 'names')}.json"
        named = _read(memo)
        if named.get("table") != digest:
            from akgp.datasets.readers.custom import picture_paths

            named = {"table": digest, "pictures": list(map(str, picture_paths(table)))}
            _write(memo, named)
        present = [picture for picture in named["pictures"] if Path(picture).is_file()]
        return hash_values(digest, self._files(table.parent, present, table))

    def _walk(self, folder: str) -> Iterator[str]:
        for entry in os.scandir(folder):
            if not entry.name.startswith(".") and entry.path not in self.skipped:
                yield from self._walk(entry.path) if entry.is_dir() else [entry.path] * entry.is_file()

    def _files(self, base: Path, files: Sequence[str], named_by: Path | None = None) -> str:
        memo = self.memos / f"{hash_values(str(base), str(named_by))}.json"
        known = _read(memo)
        stamps = {_stamp(file): file for file in files}
        if stamps.keys() != known.keys():
            known = {stamp: known.get(stamp) or hash_file(Path(stamps[stamp])) for stamp in _progress(stamps)}
            _write(memo, known)
        return hash_values([(file.removeprefix(str(base)), known[stamp]) for stamp, file in stamps.items()])


def _stamp(file: str) -> str:
    status = os.stat(file)  # noqa: PTH116 - several times faster than Path.stat
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {file}"


def _progress(stamps: Iterable[str]) -> Iterable[str]:
    from tqdm import tqdm

    return tqdm(stamps, "Fingerprinting raw files", delay=2, mininterval=1)


def _read(path: Path) -> dict:
    return json.loads(path.read_bytes()) if path.exists() else {}


def _write(path: Path, values: dict) -> None:
    if values != _read(path):
        with atomic_file(path) as aside:
            aside.write_text(json.dumps(values, indent=2, sort_keys=True) + "\n", encoding="utf-8")
