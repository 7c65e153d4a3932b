"""The last stage. It always runs, so results reach SQL also when DVC restored them and ran nothing else."""

import json

from akgp.workspace.layout import Workspace
from akgp.workspace.outputs import Outputs, adopt, mirror


def finish(workspace: Workspace, outputs: Outputs) -> str:
    """Archive the run store, bring SQL up to date, and return the table of params.yaml's runs."""
    named = adopt(workspace, outputs)
    stored = {record.parent.name for record in workspace.runs.glob("[!.]*/run.json")}
    _archive(workspace, outputs, stored - named)
    return _table(workspace, named)


def _archive(workspace: Workspace, outputs: Outputs, runs: set[str]) -> None:
    """Put these runs, and the datasets and snapshots that only they need, where DVC versions them."""
    lineages = [json.loads((workspace.runs / run / "run.json").read_bytes())["lineage"] for run in runs]
    wanted = {
        "datasets": {lineage["dataset"] for lineage in lineages} - outputs.current_ids("datasets"),
        "snapshots": {lineage["snapshot"] for lineage in lineages}
        - {None}
        - outputs.current_ids("snapshots"),
        "runs": runs,
    }
    for kind, ids in wanted.items():
        mirror(workspace.state / kind, ids, outputs.archive(kind))
    about = outputs.archive("README.txt")  # also keeps DVC from warning of an empty output
    if not about.exists():
        about.write_text("Runs that params.yaml does not name, and their inputs.\n", encoding="utf-8")


def _table(workspace: Workspace, runs: set[str]) -> str:
    from akgp.reports.leaderboard import leaderboard
    from akgp.reports.tables import leaderboard_table
    from akgp.store.ingest import sync

    return "\n\n".join(leaderboard_table(board).text() for board in leaderboard(sync(workspace), runs=runs))
