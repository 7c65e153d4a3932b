"""The paper's Table 2, `full` without each part, the controls, and graph against graph."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from akgp.evaluation.statistics import Interval
from akgp.reports.leaderboard import Board
from akgp.reports.systems import Gain, ScoredSystem

# Each variant, and the one part that it adds to the variant before it.
STEPS = {
    "head": "answer head",
    "facts": "facts",
    "encoder": "knowledge encoder",
    "retrieval": "knowledge retrieval",
    "alignment": "contrastive alignment",
    "adaptor": "adaptor",
    "no-reading": "pretraining",
    "full": "reading",
}
# Each variant, and the one part of `full` that it lacks.
REMOVALS = {
    "no-encoder": "knowledge encoder",
    "no-retrieval": "knowledge retrieval",
    "no-alignment": "contrastive alignment",
    "no-adaptor": "adaptor",
    "no-pretraining": "pretraining",
    "no-reading": "reading",
    "no-memory": "memory",
    "no-backbone": "backbone",
}
CONTROLS = ("no-graph", "no-image", "shuffled-graph", "oracle")


@dataclass(frozen=True)
class Step:
    label: str  # the parts that it adds: several, where the steps between were not run
    system: ScoredSystem
    gain: Interval | None  # over the step before; None for the first
    total: Interval | None  # over the first step


@dataclass(frozen=True)
class Ablation:
    graph: str | None
    steps: list[Step]  # those that were run, ending with `full`
    removals: list[Gain]  # of `full` over itself without one part
    controls: list[Gain]  # of `full` over each control


def ablations(board: Board) -> list[Ablation]:
    """One for each graph. A step that was run with other settings than `full` is left out."""
    found = [_ablation(board, system) for system in _full_systems(board)]
    return [
        ablation for ablation in found if len(ablation.steps) > 1 or ablation.removals or ablation.controls
    ]


def graph_gains(board: Board) -> list[Gain]:
    """`full` on the best graph against `full` on each other graph, with the same settings."""
    systems = _full_systems(board)
    return [
        Gain(systems[0], s)
        for s in systems[1:]
        if s.graph != systems[0].graph and not s.differences_from(systems[:1])
    ]


def _full_systems(board: Board) -> list[ScoredSystem]:
    """Best first, but with those of the current settings ahead."""
    return sorted((s for s in board.current if s.variant == "full"), key=lambda s: bool(s.differences))


def _ablation(board: Board, full: ScoredSystem) -> Ablation:
    systems = [system for variant in STEPS if (system := board.control(full, variant))]
    first = systems[0]
    steps = [Step(first.variant, first, None, None)] + [
        Step(_added(before, system), system, Gain(system, before).difference, Gain(system, first).difference)
        for before, system in pairwise(systems)
    ]

    def gains(variants: Iterable[str]) -> list[Gain]:
        return [Gain(full, other) for variant in variants if (other := board.control(full, variant))]

    return Ablation(full.graph, steps, gains(REMOVALS), gains(CONTROLS))


def _added(before: ScoredSystem, system: ScoredSystem) -> str:
    start, end = (list(STEPS).index(each.variant) + 1 for each in (before, system))
    return "+ " + ", ".join(list(STEPS.values())[start:end])
