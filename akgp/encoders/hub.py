"""From a model's name to its files and its exact revision."""

import json
import math
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from akgp.errors import InputError, UnavailableError
from akgp.hashing import hash_file, hash_values

# No pickles and no code.
_WANTED = ["*.json", "*.safetensors", "*.model", "*.txt", "*.jinja"]
_UNWANTED = ["onnx/*", "openvino/*"]
WEIGHTS, WEIGHT_INDEX = "model.safetensors", "model.safetensors.index.json"
MODULES = "modules.json"  # a sentence encoder's steps, such as its pooling, and the subfolder of each


@dataclass(frozen=True)
class Pretrained:
    folder: Path
    tag: str  # `name@revision`; a local folder's revision is the hash of its files
    whole: bool = True  # false for files in the hub's cache that could not be checked against the hub

    @cached_property
    def config(self) -> dict[str, Any]:
        return self.settings("config.json")

    def settings(self, name: str) -> Any:
        """What one of the model's JSON files holds. An absent file leaves every setting at its default."""
        path = self.folder / name
        try:
            return json.loads(path.read_bytes()) if path.exists() else {}
        except ValueError as error:
            raise InputError(f"{path} is damaged ({error}). Replace it.") from error

    @property
    def weight_files(self) -> list[Path]:
        """The files that transformers would read. A folder may hold other precisions beside them."""
        if (self.folder / WEIGHTS).exists() or not (self.folder / WEIGHT_INDEX).exists():
            return [self.folder / WEIGHTS]
        names = self.settings(WEIGHT_INDEX)["weight_map"].values()
        return [self.folder / name for name in sorted(set(names))]

    @cached_property
    def shapes(self) -> dict[str, list[int]]:
        """Of every weight, by name. Damaged files have none, and are refused when the model loads."""
        try:
            files = [safe_open(file, "numpy") for file in self.weight_files]
        except (OSError, SafetensorError):
            return {}
        return {name: file.get_slice(name).get_shape() for file in files for name in file.keys()}  # noqa: SIM118

    @property
    def parameters(self) -> int:
        return sum(map(math.prod, self.shapes.values()))


def resolve(name: str) -> Pretrained:
    """Find a local folder, or a Hugging Face `name` or `name@revision`.

    A model that is already downloaded stays at its revision, so a result never moves with the hub.
    """
    pretrained = _local(Path(name).resolve()) if Path(name).is_dir() else _from_hub(name)
    if not any(pretrained.folder.glob("*.safetensors")):
        raise InputError(f"The model {name} has no safetensors weights. Choose one that has.")
    if not (pretrained.folder / "config.json").exists():
        raise InputError(f"The model {name} has no config.json. Name the folder that a model was saved in.")
    return pretrained


@cache
def _local(folder: Path) -> Pretrained:
    modules = json.loads((folder / MODULES).read_bytes()) if (folder / MODULES).exists() else []
    folders = {folder, *(folder / module["path"] for module in modules)}
    files = sorted(file for part in folders for pattern in _WANTED for file in part.glob(pattern))
    return Pretrained(folder, f"{folder.name}@{hash_values([hash_file(file) for file in files])}")


@cache
def _from_hub(name: str) -> Pretrained:
    from huggingface_hub import errors

    repository, _, revision = name.partition("@")
    try:
        folder = _download(repository, revision or None)
    except (errors.HFValidationError, errors.RepositoryNotFoundError, errors.RevisionNotFoundError) as error:
        raise InputError(
            f"{repository} is neither a folder nor a model on Hugging Face that you may read. "
            "Check `features` in params.yaml."
        ) from error
    except OSError as error:
        raise UnavailableError(
            f"Could not download the model {repository}: {str(error).splitlines()[0]}\n"
            "Try again, or name a local folder under `features` in params.yaml."
        ) from error
    return Pretrained(folder, f"{repository}@{folder.name}", _listed(repository, folder.name))


def _download(repository: str, revision: str | None) -> Path:
    """Other programs share the hub's cache and fetch only the files that they need. This fetches the rest."""
    from huggingface_hub import errors, snapshot_download

    def fetch(revision: str | None, offline: bool) -> Path:
        return Path(
            snapshot_download(
                repository,
                revision=revision,
                allow_patterns=_WANTED,
                ignore_patterns=_UNWANTED,
                local_files_only=offline,
            )
        )

    try:
        folder = fetch(revision, offline=True)
    except errors.IncompleteSnapshotError as error:
        return fetch(Path(error.snapshot_path).name, offline=False)
    except errors.LocalEntryNotFoundError:
        return fetch(revision, offline=False)
    return folder if _listed(repository, folder.name) else fetch(folder.name, offline=False)


def _listed(repository: str, commit: str) -> bool:
    """Whether the cache has the commit's list of files. `snapshot_download` checks against that."""
    from huggingface_hub import errors, get_cached_repo_tree

    try:
        return bool(get_cached_repo_tree(repository, revision=commit))
    except errors.CachedRepoTreeNotFoundError:
        return False
