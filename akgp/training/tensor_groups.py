"""The layout of a checkpoint: named groups of tensors and a line of progress, in one safetensors file."""

from collections.abc import Mapping
from pathlib import Path

from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor

from akgp.atomic import atomic_file


def write_groups(path: Path, groups: Mapping[str, Mapping[str, Tensor]], progress: str) -> None:
    tensors = {f"{group}/{name}": value for group, named in groups.items() for name, value in named.items()}
    with atomic_file(path) as aside:
        save_file(tensors, aside, {"progress": progress})


def read_groups(path: Path) -> tuple[dict[str, dict[str, Tensor]], str]:
    """A group that was empty is absent."""
    groups: dict[str, dict[str, Tensor]] = {}
    with safe_open(path, "pt") as file:
        for key in file.keys():  # noqa: SIM118
            group, name = key.split("/")
            groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
        return groups, file.metadata()["progress"]
