"""The task head and its loss (Eq. 9)."""

import torch
from torch import Tensor, nn

from akgp.model.batch import Sizes
from akgp.model.config import ModelConfig


class Head(nn.Module):
    """A classifier over the training answers, or over the labels."""

    def __init__(self, sizes: Sizes, config: ModelConfig) -> None:
        super().__init__()
        self.classes = nn.Sequential(nn.Dropout(config.dropout), nn.Linear(config.width, sizes.answers))
        self.trust = nn.Parameter(torch.tensor(0.5))  # in the backbone's own scores of the labels

    def forward(self, h: Tensor, votes: Tensor | None = None) -> Tensor:
        return self.classes(h) if votes is None else self.classes(h) + self.trust * votes


def task_loss(logits: Tensor, credits: Tensor) -> Tensor:
    """-sum_i y_i log p_i, where y is each candidate's credit. With no right candidate it adds nothing."""
    return -(credits * logits.log_softmax(1)).sum() / credits.sum().clamp(min=1e-6)
