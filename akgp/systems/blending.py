"""A backbone's guesses and a network's answers together, where no row can teach how far to trust each.

P(answer) is proportional to P_backbone(answer) * P_network(answer) ** NETWORK_WEIGHT
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from akgp.backbones.protocol import Guess
from akgp.evaluation.stems import stem
from akgp.phrases import phrase_key
from akgp.systems.proposals import Proposal, Proposals

NETWORK_WEIGHT = 0.5  # both know which answers are common, so the full product would count that twice
LEAST_CHANCE = 0.01  # of an answer that one of the two does not propose


def blended(network: Proposals, guesses: Sequence[Guess]) -> Proposals:
    """The answers share the chance that the backbone gave to its guesses. With none, the network answers."""
    if not guesses or not network.answers:
        return network
    by_backbone, by_network = defaultdict[str, float](float), defaultdict[str, float](float)
    spellings: dict[str, str] = {}
    for text, log_probability in guesses:
        by_backbone[_key(text)] += math.exp(log_probability)
        spellings.setdefault(_key(text), text)
    for proposal in network.answers:
        by_network[_key(proposal.answer)] += proposal.chance
        spellings.setdefault(_key(proposal.answer), proposal.answer)
    weights = {
        key: (by_backbone[key] + LEAST_CHANCE) * (by_network[key] + LEAST_CHANCE) ** NETWORK_WEIGHT
        for key in spellings
    }
    scale = min(sum(by_backbone.values()), 1.0) / sum(weights.values())
    evidence = network.answers[0].evidence
    answers = [Proposal(spellings[key], scale * weight, evidence) for key, weight in weights.items()]
    return replace(network, answers=sorted(answers, key=lambda proposal: -proposal.chance))


def _key(answer: str) -> str:
    """A backbone says `surfing` where labels may say `surf`."""
    return " ".join(map(stem, phrase_key(answer).split()))
