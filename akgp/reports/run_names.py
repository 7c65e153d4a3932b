"""Readable names for runs, which say as much as it takes to tell them apart."""

from collections import Counter
from collections.abc import Sequence

from akgp.grouping import grouped
from akgp.reports.systems import differences_between
from akgp.reports.table import show
from akgp.store.labels import labels_of
from akgp.store.result_tables import RunRow

_MOST_DIFFERENCES = 3


def run_names(runs: Sequence[RunRow]) -> dict[str, str]:
    """By run id, such as `full@shop, seed 1, training.epochs=3`."""
    labels, differences = labels_of(runs), distinctions(runs)
    several_datasets = len({run.dataset.name for run in runs}) > 1
    seeds = {
        variant: {run.seed for run in same} for variant, same in grouped(runs, lambda r: r.variant).items()
    }
    names = {}
    for run in runs:
        label = f"{run.dataset.name}/{labels[run.id]}" if several_datasets else labels[run.id]
        seed = [f"seed {run.seed}"] if len(seeds[run.variant]) > 1 else []
        names[run.id] = ", ".join([label, *seed, *differences[run.id]])
    uses = Counter(names.values())
    for run in runs:
        if uses[names[run.id]] > 1:
            names[run.id] += f", {show(run.created)} ({run.short_id})"
    return names


def distinctions(runs: Sequence[RunRow]) -> dict[str, tuple[str, ...]]:
    """By run id: how each differs from the last used of its dataset, variant, graph and backbone."""
    found: dict[str, tuple[str, ...]] = {}
    for rivals in grouped(runs, lambda run: (run.dataset.name, run.label, run.backbone)).values():
        latest = max(rivals, key=lambda run: run.used)
        found |= {run.id: differences_between(run, latest)[:_MOST_DIFFERENCES] for run in rivals}
    return found
