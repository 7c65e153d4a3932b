"""Where tuning stands. One file holds all of it, so a kill never leaves its parts out of step."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from pydantic import TypeAdapter
from safetensors import safe_open
from safetensors.torch import save
from torch import Tensor

from akgp.atomic import atomic_file
from akgp.runs.record import Epoch

_PROGRESS = TypeAdapter(tuple[int, float, list[Epoch]])


@dataclass
class Checkpoint:
    step: int = 0
    loss: float = 0.0  # summed over this epoch's examples so far
    curve: list[Epoch] = field(default_factory=list)
    weights: dict[str, Tensor] = field(default_factory=dict)
    best: dict[str, Tensor] = field(default_factory=dict)  # the weights that did best on validation
    moments: dict[int, dict[str, Tensor]] = field(default_factory=dict)  # the optimiser's state

    def write(self, path: Path) -> None:
        groups = {"weights": self.weights, "best": self.best, **{str(i): m for i, m in self.moments.items()}}
        tensors = {f"{group}/{name}": t for group, named in groups.items() for name, t in named.items()}
        progress = _PROGRESS.dump_json((self.step, self.loss, self.curve)).decode()
        with atomic_file(path) as partial:
            partial.write_bytes(save(tensors, {"progress": progress}))

    @classmethod
    def read(cls, path: Path) -> Self:
        groups: dict[str, dict[str, Tensor]] = {"best": {}}
        with safe_open(path, "pt") as file:
            step, loss, curve = _PROGRESS.validate_json(file.metadata()["progress"])
            for key in file.keys():  # noqa: SIM118
                group, name = key.split("/")
                groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
        weights, best = groups.pop("weights"), groups.pop("best")
        return cls(step, loss, curve, weights, best, {int(i): moments for i, moments in groups.items()})
