"""The snapshots on this machine, whether or not a run has read them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from akgp.grouping import grouped
from akgp.knowledge.snapshot import Snapshot
from akgp.reports.table import show
from akgp.store.result_tables import SHORT_ID, RunRow
from akgp.workspace.layout import Workspace
from akgp.workspace.outputs import Outputs


@dataclass(frozen=True, eq=False)
class KeptSnapshot:
    id: str
    graph: str  # its label in params.yaml, or else the names of its sources
    facts: int
    is_present: bool  # its graph's sources give this one now
    kept: datetime  # when it came to this machine
    runs: Sequence[RunRow]  # those that read it, the last used first

    @property
    def last_used(self) -> datetime:
        return self.runs[0].used if self.runs else self.kept

    @property
    def title(self) -> str:
        made = min([self.kept, *(run.created for run in self.runs)])
        when = "present" if self.is_present else f"made {show(made)}"
        unread = "" if self.runs else ", read by no run"
        return f"{self.graph}, {when}: {self.facts:,} facts{unread} ({self.id[:SHORT_ID]})"


def kept_snapshots(workspace: Workspace, runs: Sequence[RunRow]) -> list[KeptSnapshot]:
    """The present ones first, and then the last used."""
    present, readers = Outputs(workspace.root).names("snapshots"), grouped(runs, lambda run: run.snapshot)
    snapshots = {folder.name: Snapshot(folder) for folder in (workspace.state / "snapshots").glob("[!.]*/")}
    labels = {run.snapshot: run.graph for run in reversed(runs)} | present
    # An earlier snapshot that no run read has lost its label, so it is known by its sources.
    by_sources = {_sources(snapshot): labels[key] for key, snapshot in snapshots.items() if key in labels}
    kept = (
        KeptSnapshot(
            id=key,
            graph=labels.get(key) or by_sources.get(_sources(snapshot)) or _sources(snapshot),
            facts=snapshot.manifest.facts,
            is_present=key in present,
            kept=datetime.fromtimestamp(snapshot.folder.stat().st_mtime, UTC),
            runs=readers.get(key, []),
        )
        for key, snapshot in snapshots.items()
    )
    return sorted(
        kept, key=lambda each: (not each.is_present, -each.last_used.timestamp(), each.graph, each.id)
    )


def previous(snapshot: KeptSnapshot, kept: Sequence[KeptSnapshot]) -> KeptSnapshot | None:
    """The snapshot that its graph had before."""
    return next((other for other in kept[kept.index(snapshot) + 1 :] if other.graph == snapshot.graph), None)


def snapshot_titles(kept: Sequence[KeptSnapshot]) -> Mapping[str, str]:
    return {snapshot.id: snapshot.title for snapshot in kept}


def _sources(snapshot: Snapshot) -> str:
    return ", ".join(source.name for source in snapshot.manifest.sources)
