"""What the losses compare a network's output with. Labels enter training here and nowhere else."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import torch
from torch import Tensor

from akgp.datasets.example import Example
from akgp.evaluation.scorers import Scorer, label_key
from akgp.model.batch import Batch, Output
from akgp.model.layers import ABSENT, padded, pick
from akgp.phrases import phrase_key
from akgp.retrieval.stored.texts import key_code
from akgp.retrieval.subgraph import Subgraph
from akgp.training.inputs import NO_ANSWER, NOTHING, Inputs
from akgp.training.remember import credits_of


@dataclass(frozen=True)
class Targets:
    credits: Tensor  # like `Output.logits`: what each candidate would earn
    positives: Tensor | None  # like `Output.relevance`: the paths that Eq. 7 pulls towards m


def targets_of(
    examples: Sequence[Example],
    linked: Sequence[Subgraph],
    batch: Batch,
    output: Output,
    inputs: Inputs,
    scorer: Scorer,
) -> Targets:
    device = output.logits.device
    answers, earned, supports = zip(*(_coded(example, scorer) for example in examples), strict=True)

    def credits(codes: Tensor) -> Tensor:
        equal = codes[..., None] == padded(answers, device, NO_ANSWER)[:, None]
        return (equal * padded(earned, device)[:, None]).amax(-1)

    nodes = padded([subgraph.codes for subgraph in linked], device, NOTHING) if linked else None
    if inputs.sizes.open_answers:
        wanted = credits(nodes if output.over_nodes and nodes is not None else inputs.answer_codes[None])
    else:
        labels = [label_key(label) for label in inputs.memory.vocabulary.answers]
        right = [[label in map(label_key, example.answers) for label in labels] for example in examples]
        wanted = torch.tensor(right, device=device).float()

    wanted = wanted * (output.logits > ABSENT)  # a candidate that was ruled out could never be learnt
    if output.relevance is None:
        return Targets(wanted, None)
    if batch.graph is None or nodes is None:  # as printed, the positive is the model's own choice
        return Targets(
            wanted, (torch.arange(output.relevance.shape[1], device=device) == 0).expand(len(wanted), -1)
        )
    stops = pick(nodes[..., None], batch.graph.paths)[..., 0]  # [B, P, 3]
    ends = padded(supports, device, NO_ANSWER)  # [B, facts, 2]
    supporting = (stops[:, :, None, None] == ends[:, None, :, :, None]).any(-1).all(-1).sum(-1)
    supporting = (supporting > 0) & (supporting == supporting.amax(1, keepdim=True)) & batch.graph.path_mask
    answering = credits(stops.flatten(1)).view_as(stops).amax(-1) > 0
    answering &= batch.graph.path_mask & inputs.sizes.open_answers
    return Targets(wanted, supporting.where(supporting.any(1, keepdim=True), answering))


@lru_cache(maxsize=50_000)
def _coded(example: Example, scorer: Scorer) -> tuple[Tensor, Tensor, Tensor]:
    """An example's answers, their credits, and the two ends of each supporting fact."""
    earned = credits_of(example, scorer)
    ends = [[key_code(phrase_key(end)) for end in (fact.head, fact.tail)] for fact in example.support]
    return (
        torch.tensor([key_code(key) for key in earned], dtype=torch.long),
        torch.tensor(list(earned.values())),
        torch.tensor(ends, dtype=torch.long).view(-1, 2),
    )
