"""Whether a new set of runs is significantly worse than the set before it."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Engine

from akgp.evaluation.statistics import Interval
from akgp.reports.leaderboard import leaderboard
from akgp.reports.systems import Gain, System
from akgp.reports.table import Difference, Table


@dataclass(frozen=True)
class Change:
    board: str  # its title
    before: System
    after: System
    difference: Interval

    @property
    def is_drop(self) -> bool:
        return self.difference.high < 0


def changes(engine: Engine, before: Collection[str], after: Collection[str]) -> list[Change]:
    """The paired change of each variant and graph that both sets of run ids hold, on the same examples."""
    earlier = {(b.id, s.slot): s for b in leaderboard(engine, runs=before) for s in b.holders}
    return [
        Change(board.title, old, new, Gain(new, old).difference)
        for board in leaderboard(engine, runs=after)
        for new in board.holders
        if (old := earlier.get((board.id, new.slot)))
    ]


def change_table(found: list[Change]) -> Table:
    return Table(
        "Change since the previous result",
        ("Benchmark", "System", "Before", "After", "Change", "Verdict", "What changed"),
        [
            (
                change.board,
                change.after.label,
                change.before.score.value,
                change.after.score.value,
                Difference(*change.difference),
                "drop" if change.is_drop else "gain" if change.difference.excludes_zero else "within noise",
                ", ".join(change.after.differences_from([change.before])),
            )
            for change in found
        ],
        ("Systems are compared only where the test examples and the scorer are unchanged.",),
    )
