"""The parts of a frozen transformer encoder, built straight from its weight files.

Importing transformers takes longer than all the rest of answering one question. So the two default
encoders are run from these parts, and tests hold them equal to the library's own models.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from safetensors import safe_open
from torch import Tensor
from torch.nn import functional

from akgp.encoders.checked import incomplete, load_errors_explained
from akgp.encoders.hub import Pretrained
from akgp.encoders.int8 import BLOCK, Int8Linear, Rounding
from akgp.encoders.runtime import Runtime

Step = Callable[[Tensor], Tensor]


class Weights:
    """A model's tensors by name. The files are mapped, so only the tensors that are used get read."""

    def __init__(self, pretrained: Pretrained, runtime: Runtime, int8: bool) -> None:
        self._pretrained, self.runtime = pretrained, runtime
        self._rounding = Rounding(runtime.dtype) if int8 else None
        with load_errors_explained(pretrained):
            files = [safe_open(file, "pt") for file in pretrained.weight_files]
        self._files = {name: file for file in files for name in file.keys()}  # noqa: SIM118 - not a dict

    def __getitem__(self, name: str) -> Tensor:
        return self._ready(self._stored(name))

    def embedding(self, name: str) -> Step:
        """Takes ids on the CPU. Only their rows are read, since a table may be half of its model."""
        table = self._stored(f"{name}.weight")

        def rows_of(ids: Tensor) -> Tensor:
            distinct, places = ids.unique(return_inverse=True)
            rows = self._ready(table.index_select(0, distinct))
            return functional.embedding(places.to(rows.device), rows)

        return rows_of

    def linear(self, *names: str, exact: bool = False) -> Step:
        """The outputs of these layers, side by side. In 8 bits where the model runs so, unless `exact`."""
        weight, bias = (torch.cat([self[f"{name}.{part}"] for name in names]) for part in ("weight", "bias"))
        if self._rounding and not exact and weight.shape[1] % BLOCK == 0:
            return Int8Linear(weight, bias, self._rounding).forward
        return partial(functional.linear, weight=weight, bias=bias)

    def norm(self, name: str, epsilon: float) -> Step:
        weight, bias = self[f"{name}.weight"], self[f"{name}.bias"]
        return partial(
            functional.layer_norm, normalized_shape=weight.shape, weight=weight, bias=bias, eps=epsilon
        )

    def _stored(self, name: str) -> Tensor:
        if name not in self._files:
            raise incomplete(self._pretrained, f"lacks some of its weights, such as {name}")
        return self._files[name].get_tensor(name)

    def _ready(self, tensor: Tensor) -> Tensor:
        return tensor.to(self.runtime.frozen_device).to(self.runtime.dtype)


def by_head(projected: Tensor, heads: int) -> tuple[Tensor, ...]:
    """From [rows, tokens, 3 * size] to queries, keys and values, each [rows, heads, tokens, size / heads]."""
    return projected.unflatten(2, (3, heads, -1)).permute(2, 0, 3, 1, 4).unbind()


@dataclass(frozen=True)
class FeedForward:
    widen: Step
    narrow: Step
    gelu: str  # "none" for the exact function, or "tanh" for its approximation

    def __call__(self, states: Tensor) -> Tensor:
        return self.narrow(torch.ops.aten.gelu_(self.widen(states), approximate=self.gelu))
