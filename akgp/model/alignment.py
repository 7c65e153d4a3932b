"""The contrastive alignment loss (Eq. 7)."""

from torch import Tensor

from akgp.model.layers import ABSENT


def alignment_loss(relevance: Tensor, positives: Tensor) -> Tensor:
    """-log (sum over positives of exp(cos(m, k) / tau)) / (sum over all of exp(cos(m, k) / tau))

    Both are [B, P]. The negatives are the rest of the search's pool, so they are hard ones.
    An example with no positive adds nothing.
    """
    found = positives.any(1)
    losses = relevance.logsumexp(1) - relevance.masked_fill(~positives, ABSENT).logsumexp(1)
    return (losses * found).sum() / found.sum().clamp(min=1)
