"""All that training needs to carry on after a kill, in one safetensors file."""

from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from akgp.atomic import atomic_file
from akgp.runs.record import Epoch
from akgp.schema import Schema


class Progress(Schema):
    curve: tuple[Epoch, ...] = ()
    best: float | None = None  # the validation merit of the chosen weights


@dataclass
class Checkpoint:
    network: nn.Module
    optimizer: torch.optim.Optimizer
    chosen: dict[str, Tensor]
    progress: Progress

    def save(self, path: Path) -> None:
        tensors = {f"network/{name}": value for name, value in self.network.state_dict().items()}
        tensors |= {f"chosen/{name}": value for name, value in self.chosen.items()}
        for number, state in self.optimizer.state_dict()["state"].items():
            tensors |= {f"{number}/{name}": value for name, value in state.items()}
        with atomic_file(path) as aside:
            save_file(tensors, aside, {"progress": self.progress.model_dump_json()})

    def restore(self, path: Path) -> None:
        groups: dict[str, dict[str, Tensor]] = {}
        with safe_open(path, "pt") as file:
            self.progress = Progress.model_validate_json(file.metadata()["progress"])
            for key in file.keys():  # noqa: SIM118
                group, name = key.split("/")
                groups.setdefault(group, {})[name] = file.get_tensor(key)
        self.network.load_state_dict(groups.pop("network"))
        self.chosen = groups.pop("chosen", {})
        state = {int(number): values for number, values in groups.items()}
        self.optimizer.load_state_dict({**self.optimizer.state_dict(), "state": state})
