"""How much the seed moves a score in this workspace, for the systems that ran with only one."""

import math
from collections.abc import Iterable
from statistics import variance

from akgp.evaluation.statistics import ASSUMED_SEED_SD, ASSUMED_SPREAD, SeedSpread
from akgp.grouping import grouped
from akgp.reports.systems import ScoredSystem
from akgp.store.result_tables import RunRow


class SeedSpreads:
    """Measured on every stored system that has several seeds, whatever its settings were."""

    def __init__(self, stored: Iterable[RunRow]) -> None:
        systems = grouped(
            (run for run in stored if run.trained and run.scored), lambda r: (r.system, r.board)
        )
        self._measured = [
            (runs[0], SeedSpread((len(runs) - 1) * variance([run.score for run in runs]), len(runs) - 1))
            for runs in systems.values()
            if len(runs) > 1
        ]

    def of(self, run: RunRow) -> SeedSpread:
        """That of its variant on its dataset, or of all variants there if that is larger."""
        on_dataset = [(other, s) for other, s in self._measured if other.dataset.precedes(run.dataset)]
        of_all = [spread for _, spread in on_dataset]
        of_variant = [spread for other, spread in on_dataset if other.variant == run.variant]
        pooled = (SeedSpread.pooled(spreads) for spreads in (of_all, of_variant) if spreads)
        return max(pooled, key=lambda spread: spread.variance, default=ASSUMED_SPREAD)

    def alone(self, run: RunRow) -> ScoredSystem:
        """One run as a system, whose intervals cover the seeds that it could have had."""
        return ScoredSystem((run,), seed_spread=self.of(run))


def seed_notes(systems: Iterable[ScoredSystem]) -> list[str]:
    """What the intervals of systems with one seed rest on."""
    spreads = [system.seed_spread for system in systems if system.seeds == 1 and system.runs[0].trained]
    if not spreads:
        return []
    if not all(spread.freedom for spread in spreads):
        return [
            f"With one seed, an interval assumes a seed SD of {ASSUMED_SEED_SD:g} point. "
            "To measure it, run once with `seeds: [0, 1, 2]`."
        ]
    sizes = sorted(math.sqrt(spread.variance) for spread in spreads)
    span = " to ".join(dict.fromkeys(f"{size:.1f}" for size in (sizes[0], sizes[-1])))
    return [f"With one seed, an interval takes the seed SD that stored runs show: {span} points."]
