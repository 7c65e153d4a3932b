"""The task heads and their loss (Eq. 9)."""

import torch
from torch import Tensor, nn

from akgp.model.adaptor import Candidates
from akgp.model.batch import Sizes
from akgp.model.config import ModelConfig
from akgp.model.encoder import EncodedGraph
from akgp.model.layers import ABSENT, WideLinear, mlp
from akgp.retrieval.signals import NODE_SIGNALS

# These bring a node's support, and its logarithm, to about unit scale.
LEAST_SUPPORT, LOG_SPREAD, LOG_CENTRE, SUPPORT_SCALE = 1e-3, 2.0, -3.0, 4.0


class AnswerHead(nn.Module):
    """Scores every node of the subgraph as the answer.

    The nodes are training answers, entities of retrieved facts and the backbone's guesses. One
    network scores them all by their evidence, so the answer can be one that training never saw.
    """

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        width = config.knowledge_width
        self.wanted = WideLinear(config.width, width, config.dropout)
        self.score = mlp(3 * width + NODE_SIGNALS + 2, 2 * width, 1)

    def forward(self, m: Tensor, encoded: EncodedGraph, candidates: Candidates, mask: Tensor) -> Tensor:
        """[B, N]"""
        nodes, support = encoded.nodes, candidates.support
        evidence = [support.add(LEAST_SUPPORT).log() / LOG_SPREAD - LOG_CENTRE, SUPPORT_SCALE * support]
        parts = [nodes, nodes * self.wanted(m)[:, None], encoded.signals, candidates.knowledge, *evidence]
        return self.score(torch.cat(parts, dim=-1))[..., 0].masked_fill(~mask, ABSENT)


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
