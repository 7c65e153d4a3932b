"""Small files that stand for the raw files and the installed code, for the other stages to depend on.

DVC cannot depend on those itself: absolute paths break a second clone, installed code is outside the
workspace, and it takes hours over a folder of pictures.
"""

from collections.abc import Callable
from pathlib import Path

from pydantic import JsonValue

from akgp.backbones.names import is_endpoint, model_tag
from akgp.datasets.config import DatasetConfig
from akgp.encoders.config import MODEL_ROLES
from akgp.errors import InputError
from akgp.fixes import NO_FIXES, Fixes
from akgp.hashing import hash_values
from akgp.knowledge.config import GraphConfig
from akgp.schema import Schema
from akgp.workspace.copies import keep_only
from akgp.workspace.hash_memo import read_json, write_json
from akgp.workspace.layout import Workspace
from akgp.workspace.outputs import Outputs
from akgp.workspace.params import DEMO_FACTS, PARAMS, Params, located_dataset, located_graph
from akgp.workspace.stages.code import code_hash
from akgp.workspace.stages.raw_files import RawFiles

# A stage runs again when its module here changes, or anything that the module imports.
DATASET_CODE = "akgp.validation.dataset"
SNAPSHOT_CODE = "akgp.validation.snapshot"
DEMO_CODE = "akgp.datasets.demo"  # writes the facts of a graph whose source is `demo`
EXPERIMENT_CODE = "akgp.flows.experiments"


class Fingerprint(Schema):
    """Of a dataset or a snapshot."""

    settings: dict[str, JsonValue]
    files: dict[str, str | None]  # each raw path's hash, or None where this machine lacks it
    code: str
    fixes: str = ""

    @property
    def absent(self) -> list[str]:
        return [path for path, digest in self.files.items() if digest is None]

    def agrees_with(self, old: "Fingerprint") -> bool:
        """Whether nothing that this machine has differs from what `old` was made from."""
        same_files = all(old.files.get(p) and d in (None, old.files[p]) for p, d in self.files.items())
        return same_files and (self.settings, self.fixes) == (old.settings, old.fixes)


def write_fingerprints(
    workspace: Workspace, outputs: Outputs, params: Params, fixes: Fixes = NO_FIXES
) -> None:
    targets = [outputs.fingerprint("experiment")]
    _write_experiment(targets[-1], workspace, params)
    for name, entry in params.datasets.items():
        targets.append(outputs.fingerprint(f"dataset-{name}"))
        _write_source(targets[-1], _of_dataset(workspace, entry.config, fixes.for_dataset(name)))
    for label, graph in params.graphs.items():
        targets.append(outputs.fingerprint(f"snapshot-{label}"))
        _write_source(targets[-1], _of_graph(workspace, graph, fixes.for_graph(label)))
    keep_only(targets[0].parent, {target.name for target in targets})


def _of_dataset(workspace: Workspace, config: DatasetConfig, fixes: Fixes) -> Fingerprint:
    def pictures() -> list[Path]:
        from akgp.datasets.raw import picture_paths

        return picture_paths(located_dataset(workspace.root, config))

    code = code_hash(workspace, DATASET_CODE)
    found = _of_paths(workspace, config, [config.path] if config.path else [], code, fixes)
    if config.benchmark != "custom":  # a release's pictures lie in its folder
        return found
    return _with_pictures(workspace, found, f"the pictures of {config.path}", pictures)


def _of_graph(workspace: Workspace, config: GraphConfig, fixes: Fixes) -> Fingerprint:
    def pictures() -> list[Path]:
        from akgp.knowledge.sources import files_of

        located = located_graph(workspace.root, config)
        return [file for file in files_of(located) if not {file, *file.parents} & set(located.sources)]

    paths = [path for path in config.sources if path != DEMO_FACTS]
    code = code_hash(workspace, SNAPSHOT_CODE, *[DEMO_CODE] * (DEMO_FACTS in config.sources))
    found = _of_paths(workspace, config, paths, code, fixes)
    return _with_pictures(workspace, found, f"the pictures of {paths[0]}", pictures) if paths else found


def _of_paths(
    workspace: Workspace, config: Schema, paths: list[Path], code: str, fixes: Fixes
) -> Fingerprint:
    return Fingerprint(
        settings=config.model_dump(mode="json", exclude_defaults=True),
        files={str(path): RawFiles(workspace).hash(path) for path in paths},
        code=code,
        fixes=fixes.fingerprint,
    )


def _with_pictures(
    workspace: Workspace, found: Fingerprint, name: str, find: Callable[[], list[Path]]
) -> Fingerprint:
    if found.absent:
        return found
    subject = f"{name}, read with {hash_values(found.settings)}"
    digest = RawFiles(workspace).hash_named(subject, found.model_dump(), find)
    return found if digest == "" else found.model_copy(update={"files": {**found.files, name: digest}})


def _write_source(target: Path, new: Fingerprint) -> None:
    """Where raw files are absent, as in a clone that pulled the data, the old fingerprint stands."""
    if not new.absent:
        write_json(target, new.model_dump(exclude_defaults=True))
    elif (old := read_json(target)) and new.agrees_with(Fingerprint(**old)):
        print(f"Cannot find {new.absent[0]} on this machine, so {target.stem} stays as DVC has it.")
    else:
        raise InputError(
            f"Cannot find {new.absent[0]}, which {target.stem} needs. Correct the path in {PARAMS} or in the "
            "table, or run `dvc pull` if a teammate has built it."
        )


def _write_experiment(target: Path, workspace: Workspace, params: Params) -> None:
    """Local models, endpoints and plug-ins count as inputs. A model of the hub stays at its revision."""
    raw, recipes = RawFiles(workspace), [params.recipe(name) for name in params.datasets]
    models = {
        model
        for recipe in recipes
        for model in (*recipe.features.model_dump(include=set(MODEL_ROLES)).values(), *recipe.backbones)
        if model
    }
    old = read_json(target).get("files", {})
    files = {model: digest for model in models if (digest := _model_hash(model, raw) or old.get(model))}
    plugins = {
        r.plugins[name].hash(workspace.root) for r in recipes for name in r.variants if name in r.plugins
    }
    write_json(
        target, {"files": files, "plugins": sorted(plugins), "code": code_hash(workspace, EXPERIMENT_CODE)}
    )


def _model_hash(model: str, raw: RawFiles) -> str | None:
    """None where this machine cannot tell, as in a clone that has no address for an endpoint."""
    if not is_endpoint(model):
        return raw.hash(Path(model))
    try:
        return model_tag(model)
    except InputError:
        return None
