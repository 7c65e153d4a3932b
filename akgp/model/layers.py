"""Small layers that several parts use."""

import torch
from torch import Tensor, nn

ABSENT = -1e4  # the logit of padding: finite, so that a row of nothing but padding stays defined


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.GELU(), nn.Linear(hidden, outputs))


def pick(values: Tensor, positions: Tensor) -> Tensor:
    """values [B, N, size] at positions [B, ...] -> [B, ..., size]"""
    offsets = torch.arange(len(values), device=values.device) * values.shape[1]
    flat = (positions.flatten(1) + offsets[:, None]).flatten()
    return values.flatten(0, 1).index_select(0, flat).unflatten(0, positions.shape)


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    """values [B, N, size] where mask [B, N] holds -> [B, size]"""
    return (values * mask[..., None]).sum(1) / mask.sum(1, keepdim=True).clamp(min=1)


class Projection(nn.Module):
    """A frozen encoder's unit vector, brought to unit variance and then to the model's width."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.linear = nn.Linear(inputs, outputs)

    def forward(self, vectors: Tensor) -> Tensor:
        return self.linear(vectors * vectors.shape[-1] ** 0.5)


class Reader(nn.Linear):
    """A layer that reads a wide vector, which could tell it exactly which training example it has met.

    It starts at zero and is trained slowly, so the model leans on signals that carry over to new examples.
    """

    def __init__(self, inputs: int, outputs: int, dropout: float) -> None:
        super().__init__(inputs, outputs)
        self.dropout = nn.Dropout(dropout)
        nn.init.zeros_(self.weight)

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(self.dropout(input))


class Standardise(nn.Module):
    """Brings signals to zero mean and unit variance, by the statistics of the first training batch."""

    mean: Tensor
    scale: Tensor

    def __init__(self, signals: int, least_spread: float = 0.05) -> None:
        super().__init__()
        self.least_spread = least_spread
        self.register_buffer("mean", torch.zeros(signals))
        self.register_buffer("scale", torch.zeros(signals))

    def forward(self, signals: Tensor, mask: Tensor) -> Tensor:
        if self.training and not self.scale.any() and mask.any():
            spread, self.mean = torch.std_mean(signals[mask], dim=0, correction=0)
            self.scale = 1 / spread.clamp(min=self.least_spread)
        return (signals - self.mean) * self.scale
