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
        # What the backbone's score of one label says of each: its `maybe` means little, its `yes` much.
        self.trust = nn.Parameter(torch.eye(0 if sizes.open_answers else sizes.answers) / 2)

    def forward(self, h: Tensor, votes: Tensor | None = None) -> Tensor:
        return self.classes(h) if votes is None else self.classes(h) + votes @ self.trust


def task_loss(logits: Tensor, credits: Tensor) -> Tensor:
    """-sum_i y_i log p_i, where y is each candidate's credit. With no right candidate it adds nothing."""
    return -(credits * logits.log_softmax(1)).sum() / credits.sum().clamp(min=1e-6)
