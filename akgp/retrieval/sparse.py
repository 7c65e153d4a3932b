"""The best few of a tensor's scores."""

from torch import Tensor


def top(scores: Tensor, count: int) -> Tensor:
    """The positions of the `count` highest scores, or of all where there are fewer, best first."""
    return scores.topk(min(count, scores.shape[-1])).indices
