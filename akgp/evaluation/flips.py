"""The answers that changed between two runs, and the changes to the graph behind them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from akgp.datasets.example import Example
from akgp.knowledge.diff import held
from akgp.knowledge.fact import Fact
from akgp.knowledge.snapshot import Snapshot
from akgp.runs.prediction import Prediction


@dataclass(frozen=True)
class Outcome:
    """One run's side of a comparison."""

    predictions: Mapping[str, Prediction]  # by example id
    credits: Sequence[float]  # in the order of the examples
    snapshot: Snapshot | None


@dataclass(frozen=True)
class Flip:
    """A flip with no facts behind it came from training or retrieval, and not straight from the graph."""

    example: Example
    before: Prediction
    after: Prediction
    gain: float  # in credit: above 0 for an answer that was mended, and below for one that broke
    added: tuple[Fact, ...]  # retrieved after, and not in the graph before; best first
    removed: tuple[Fact, ...]  # retrieved before, and not in the graph after


def flips(examples: Sequence[Example], before: Outcome, after: Outcome) -> list[Flip]:
    """The examples whose credit changed, in their order."""
    changed = [
        (example, before.predictions[example.id], after.predictions[example.id], new - old)
        for example, old, new in zip(examples, before.credits, after.credits, strict=True)
        if new != old
    ]
    not_new = _held(before.snapshot, (new for _, _, new, _ in changed))
    not_gone = _held(after.snapshot, (old for _, old, _, _ in changed))
    return [
        Flip(example, old, new, gain, _retrieved(new, but=not_new), _retrieved(old, but=not_gone))
        for example, old, new, gain in changed
    ]


def _held(snapshot: Snapshot | None, predictions: Iterable[Prediction]) -> set[Fact]:
    facts = [fact for prediction in predictions for fact in _retrieved(prediction, but=set())]
    return held(snapshot, facts) if snapshot else set()


def _retrieved(prediction: Prediction, but: set[Fact]) -> tuple[Fact, ...]:
    return tuple(
        dict.fromkeys(fact for path in prediction.evidence for fact in path.facts if fact not in but)
    )
