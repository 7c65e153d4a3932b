"""Which system holds each slot of a board, and which are earlier ones."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from akgp.grouping import grouped
from akgp.reports.seeds import SeedSpreads
from akgp.reports.systems import ScoredSystem, facet_values
from akgp.store.labels import backbone_marks
from akgp.store.result_tables import RunRow


def systems_of(runs: Sequence[RunRow], spreads: SeedSpreads) -> list[ScoredSystem]:
    """The systems of one board, best first.

    The settings last used are the current ones. Each slot goes to a system with those settings if
    there is one, and else to the one used last.
    """
    systems = [
        ScoredSystem(tuple(sorted(seeds, key=lambda run: run.seed)), seed_spread=spreads.of(seeds[0]))
        for seeds in grouped(runs, lambda run: run.system).values()
    ]
    last_used = max((system.used for system in systems if not system.imported), default=None)
    current = facet_values(system for system in systems if system.used == last_used)
    in_use = {(system.variant, system.graph) for system in systems if system.used == last_used}
    marked = []
    for slot, rivals in grouped(systems, lambda system: system.slot).items():
        differences = {system: system.facets_outside(current) for system in rivals}
        holder = max(rivals, key=lambda system: (not differences[system], system.used))
        # Backbones stand side by side, but a system that has since been given one is replaced.
        is_replaced = not slot.backbone and holder.used != last_used and (slot.variant, slot.graph) in in_use
        marked += [
            replace(s, differences=differences[s], earlier=is_replaced or s is not holder) for s in rivals
        ]
    marks = backbone_marks([system.runs[0] for system in marked if not system.earlier])
    return ranked(replace(system, backbone_mark=marks.get(system.runs[0].id, "")) for system in marked)


def ranked(systems: Iterable[ScoredSystem]) -> list[ScoredSystem]:
    return sorted(systems, key=lambda s: (not s.is_result, -s.estimate.value, s.label, s.earlier))
