"""Two snapshots compared: the facts added and removed, and the answers that flipped."""

from collections.abc import Sequence
from functools import lru_cache

import streamlit as st
from markupsafe import Markup

from akgp.app import resources, url
from akgp.app.cards import example_address, example_row
from akgp.app.choose import choose_run, linked_run
from akgp.app.display import explained, figures, html, notice, tag
from akgp.app.entities import show_facts
from akgp.app.grid import show_table, split_interval
from akgp.app.paging import Paging
from akgp.app.snapshots import KeptSnapshot, previous, snapshot_titles
from akgp.fixes import Fixes
from akgp.knowledge.diff import Diff, diff
from akgp.knowledge.fact import Fact
from akgp.reports.compare import Flip, RunComparison, compare
from akgp.reports.flip_tables import ChangedFacts, changed_facts
from akgp.reports.systems import differences_between
from akgp.reports.table import Difference
from akgp.store.result_tables import RunRow

FACTS, FLIPS = 10, 10  # on a page
_RUNS = ("run-before", "run-after")


def show_changes(kept: Sequence[KeptSnapshot], of_the_run: KeptSnapshot | None) -> None:
    if len(kept) < 2:
        notice("There is one snapshot so far. Change a graph's sources or add a graph, and run `dvc repro`.")
        return
    before, after = _choose(kept, of_the_run)
    if before is None:
        notice(f"The graph {after.graph} has no earlier snapshot. Choose another graph under Before.")
        return
    if before is after:
        notice("Choose two different snapshots.")
        return
    if before.graph != after.graph:
        notice(
            f"These are two graphs, {before.graph} and {after.graph}, and not one graph's change.", "warning"
        )
    old, new = resources.snapshot(before.id), resources.snapshot(after.id)
    changes, pictures = _diff(before.id, after.id), (set(old.picture_names), set(new.picture_names))
    counts = {
        "Facts added": len(changes.added),
        "Facts removed": len(changes.removed),
        "Pictures added": len(pictures[1] - pictures[0]) or None,
        "Pictures removed": len(pictures[0] - pictures[1]) or None,
    }
    figures(*((name, f"{count:,}", "") for name, count in counts.items() if count is not None))
    for title, snapshot, facts in (("Added", new, changes.added), ("Removed", old, changes.removed)):
        if len(facts):
            paging = Paging(len(facts), FACTS, title.lower())
            show_facts(title, snapshot, facts[paging.shown], paging)
    with st.container(border=True), explained():
        _runs(before, after)


def _choose(
    kept: Sequence[KeptSnapshot], of_the_run: KeptSnapshot | None
) -> tuple[KeptSnapshot | None, KeptSnapshot]:
    """By default, the last change to one graph."""
    by_id, titles = {snapshot.id: snapshot for snapshot in kept}, snapshot_titles(kept)
    changed = {snapshot: earlier for snapshot in kept if (earlier := previous(snapshot, kept))}
    latest = max(
        changed, key=lambda snapshot: (snapshot.is_present, changed[snapshot].last_used), default=kept[0]
    )
    default = of_the_run if of_the_run and of_the_run in changed else latest
    left, right = st.columns(2)
    with right:
        after = by_id[url.select("After", "after", titles, default.id, clears=["before", *_RUNS])]
    with left:
        if after in changed:
            return by_id[url.select("Before", "before", titles, changed[after].id, clears=_RUNS)], after
        return by_id.get(url.optional("Before", "before", titles, "Choose one", _RUNS) or ""), after


def _runs(before: KeptSnapshot, after: KeptSnapshot) -> None:
    paired = [run for run in after.runs if _twins(run, before.runs)]
    if not paired:
        notice("To see answers flip, run one variant with one seed on both snapshots: `dvc repro`.")
        return
    left, right = st.columns(2)
    with right:
        default = linked_run(paired) or min(paired, key=lambda run: run.variant != "full")
        new = choose_run(paired, "Run after", "run-after", default, clears=["run-before"])
    with left:
        old = choose_run(_twins(new, before.runs), "Run before", "run-before")
    _flips(compare(resources.engine(), old, new, Fixes.load(resources.workspace().root)))


def _twins(run: RunRow, others: Sequence[RunRow]) -> list[RunRow]:
    """Those of its dataset, variant, backbone and seed. The one that differs in least else is first."""
    twins = [
        other
        for other in others
        if other.scored
        and (other.board == run.board or other.dataset.precedes(run.dataset))
        and (other.variant, other.backbone, other.seed) == (run.variant, run.backbone, run.seed)
    ]
    return sorted(twins, key=lambda twin: len(differences_between(run, twin)))


def _flips(comparison: RunComparison) -> None:
    flips = sorted(comparison.flips, key=lambda flip: -flip.gain)
    better = sum(flip.gain > 0 for flip in flips)
    figures(
        ("Change in score", *split_interval(Difference(*comparison.difference))),
        ("Answers that got better", f"{better:,}", ""),
        ("Answers that got worse", f"{len(flips) - better:,}", ""),
    )
    show_table(comparison.summary)
    if flips:
        paging = Paging(len(flips), FLIPS, "flips")
        shown = flips[paging.shown]
        facts = changed_facts(resources.snapshot, resources.engine(), comparison, shown)
        rows = (_flip(comparison, *pair) for pair in zip(shown, facts, strict=True))
        html(tag("h3", "Answers that flipped"), paging.links("answers"), *rows)


def _flip(comparison: RunComparison, flip: Flip, facts: ChangedFacts) -> Markup:
    old, new = comparison.before, comparison.after
    can_stand_beside = (old.board, old.dataset.name) == (new.board, new.dataset.name)
    badges = (
        tag("span", "better", kind="badge good") if flip.gain > 0 else tag("span", "worse", kind="badge bad")
    )
    if flip.set_apart:
        badges += tag("span", "prompted a fix", kind="badge warning")
    cited = {"Added facts that it cites": facts.added, "Removed facts that it cited": facts.removed}
    lines = [
        tag("small", f"{title}: ", Markup("; ").join(map(_in_words, found)))
        for title, found in cited.items()
        if found
    ]
    return example_row(
        flip.example,
        example_address(flip.example.id, new, old if can_stand_beside else None),
        f"{flip.before} → " + tag("b", flip.after) + badges,
        *(lines or [tag("small", "Neither answer cites a fact that changed.")]),
    )


def _in_words(fact: Fact) -> Markup:
    return tag("b", fact.head) + f" {fact.relation} " + tag("b", fact.tail)


@lru_cache(4)
def _diff(before: str, after: str) -> Diff:
    return diff(resources.snapshot(before), resources.snapshot(after))
