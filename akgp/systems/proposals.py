"""Answers with their chances, as one part of a system proposes them, and the prediction that follows."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from akgp.datasets.prediction import Evidence, Prediction, Reason, Recognised
from akgp.phrases import phrase_key

ANSWERS = 5  # the answer and its runners-up
EVIDENCE = 10  # paths kept with an answer
LEAST_WEIGHT = 0.01  # of a path that is worth citing
DECLINE_BELOW = 0.5  # an answer that is likelier wrong than right
UNKNOWN = "unknown"  # the answer where nothing at all can be guessed


class Proposal(NamedTuple):
    answer: str
    chance: float
    evidence: Iterable[Evidence] = ()  # their weights are shares of `chance`


class Deferred:
    """Evidence that is put into words only when it is read, as that of most proposals never is."""

    def __init__(self, cite: Callable[..., Iterable[Evidence]], *arguments: object) -> None:
        self._cite, self._arguments = cite, arguments

    def __iter__(self) -> Iterator[Evidence]:
        return iter(self._cite(*self._arguments))


@dataclass(frozen=True)
class Proposals:
    answers: Sequence[Proposal]  # their chances may sum to more than 1, where several can be right
    entities: tuple[str, ...] = ()
    recognised: tuple[Recognised, ...] = ()
    unrecognised: float = 0.0  # the chance that a picture shows nothing that the graph knows
    missing: float = 0.0  # the chance that it does, and that the graph lacks the fact


def mixed(reading: Proposals, network: Proposals, trust: float) -> Proposals:
    """`trust` is the share of reading. Where both propose an answer, it is spelt as the first does."""
    parts = sorted([(trust, reading), (1 - trust, network)], key=lambda part: -part[0])
    answers = [
        Proposal(p.answer, share * p.chance, p.evidence) for share, part in parts for p in part.answers
    ]
    entities = tuple(dict.fromkeys(name for _, part in parts for name in part.entities))
    return Proposals(
        answers, entities, reading.recognised, trust * reading.unrecognised, trust * reading.missing
    )


def merged(proposals: Iterable[Proposal]) -> list[Proposal]:
    """One for each answer, the likeliest first. A path that several cite is cited once."""
    groups: dict[str, list[Proposal]] = defaultdict(list)
    for proposal in proposals:
        groups[phrase_key(proposal.answer)].append(proposal)
    joined = [group[0] if len(group) == 1 else _joined(group) for group in groups.values()]
    return sorted(joined, key=lambda proposal: -proposal.chance)


def _joined(group: Sequence[Proposal]) -> Proposal:
    chance = sum(proposal.chance for proposal in group)

    def cited() -> list[Evidence]:
        return [replace(path, weight=path.weight * p.chance / chance) for p in group for path in p.evidence]

    return Proposal(group[0].answer, chance, Deferred(cited) if chance else ())


def distinct_paths(paths: Iterable[Evidence]) -> tuple[Evidence, ...]:
    """The weightiest first, without repeats or paths of no weight. A path is the same from either end."""
    totals: dict[frozenset[object], Evidence] = {}
    for path in paths:
        key = frozenset[object](zip(path.facts, path.ids or path.facts, strict=True))
        known = totals.get(key)
        totals[key] = replace(known, weight=known.weight + path.weight) if known else path
    ranked = sorted(totals.values(), key=lambda path: -path.weight)
    return tuple(path for path in ranked[:EVIDENCE] if path.weight >= LEAST_WEIGHT)


def decided(proposals: Proposals, allowed: Sequence[str] = (), answer: str | None = None) -> Prediction:
    """The likeliest answer, or the one given. It is one of `allowed`, unless that is empty."""
    spelt = {phrase_key(option): option for option in allowed}
    ranked = merged(proposals.answers)
    if spelt:
        ranked = [p._replace(answer=spelt[key]) for p in ranked if (key := phrase_key(p.answer)) in spelt]
    if answer is not None:
        wanted = phrase_key(answer)
        if given := next((p for p in ranked if phrase_key(p.answer) == wanted), None):
            ranked = [given, *(p for p in ranked if p is not given)]
    best, *others = ranked or [Proposal(allowed[0] if allowed else UNKNOWN, 0.0)]
    return Prediction(
        answer=best.answer,
        confidence=min(best.chance, 1.0),
        alternatives=tuple(proposal.answer for proposal in others[: ANSWERS - 1]),
        evidence=distinct_paths(best.evidence) if best.chance else (),
        entities=proposals.entities,
        recognised=proposals.recognised,
        reason=_reason(proposals, best.chance),
    )


def _reason(proposals: Proposals, confidence: float) -> Reason | None:
    """The largest of the doubts, where they outweigh the answer."""
    if confidence >= DECLINE_BELOW:
        return None
    doubts = {Reason.NOT_RECOGNISED: proposals.unrecognised, Reason.NO_SUCH_FACT: proposals.missing}
    doubts[Reason.NEAR_TIE] = 1 - confidence - sum(doubts.values())
    return max(doubts, key=doubts.__getitem__)
