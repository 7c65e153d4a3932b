"""Turns a network's probability of its best answer into the chance that this answer is right."""

import math

import torch
from torch import Tensor, nn

LEAST_DOUBT = 1e-4
UNTESTED_ODDS = 0.5  # a network is surer than it should be, on questions unlike those that it learnt from


class Calibration(nn.Module):
    """Platt's scaling: a line through the log-odds. Untrained, it changes nothing."""

    def __init__(self) -> None:
        super().__init__()
        self.log_slope = nn.Parameter(torch.zeros(()))
        self.shift = nn.Parameter(torch.zeros(()))

    def doubt(self) -> None:
        """In place of fitting, where no labelled row is held out."""
        nn.init.constant_(self.shift, math.log(UNTESTED_ODDS))

    def forward(self, chances: Tensor) -> Tensor:
        return (self.log_slope.exp() * chances.logit(LEAST_DOUBT) + self.shift).sigmoid()
