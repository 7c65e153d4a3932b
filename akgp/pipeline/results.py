"""The last stage. It always runs, so results reach SQL also when DVC restored them and ran nothing else."""

import json

from akgp.atomic import atomic_file
from akgp.hashing import hash_code, hash_values
from akgp.workspace.layout import Workspace
from akgp.workspace.outputs import Outputs, adopt, mirror

_TABLE_CODE = ("evaluation", "store", "reports")


def finish(workspace: Workspace, outputs: Outputs) -> str:
    """Archive the run store, bring SQL up to date, and return the table of params.yaml's runs."""
    named = adopt(workspace, outputs)
    stored = {record.parent.name for record in workspace.runs.glob("[!.]*/run.json")}
    archive(workspace, outputs, stored - named)
    # With nothing new, opening SQL and drawing the table would take longer than all the other stages.
    database = workspace.database_url, (workspace.state / "akgp.db").exists()
    key = hash_values(database, sorted(stored), sorted(named), hash_code(*_TABLE_CODE))
    memo = workspace.state / "table.txt"
    if memo.exists() and (text := memo.read_text(encoding="utf-8")).startswith(key):
        return text.removeprefix(key)
    table = _table(workspace, named)
    with atomic_file(memo) as path:
        path.write_text(key + table, encoding="utf-8")
    return table


def archive(workspace: Workspace, outputs: Outputs, runs: set[str]) -> None:
    """Put these runs, and the datasets and snapshots that only they need, where DVC versions them."""
    lineages = [json.loads((workspace.runs / run / "run.json").read_bytes())["lineage"] for run in runs]
    for kind, field in (("datasets", "dataset"), ("snapshots", "snapshot")):
        needed = {lineage[field] for lineage in lineages if lineage[field]} - outputs.current_ids(kind)
        mirror(workspace.state / kind, needed, outputs.archive(kind))
    mirror(workspace.runs, runs, outputs.archive("runs"))
    about = outputs.archive("README.txt")  # also keeps DVC from warning of an empty output
    if not about.exists():
        about.write_text("Runs that params.yaml does not name, and their inputs.\n", encoding="utf-8")


def _table(workspace: Workspace, runs: set[str]) -> str:
    from akgp.reports.leaderboard import leaderboard
    from akgp.reports.tables import leaderboard_table
    from akgp.store.ingest import sync

    return "\n\n".join(leaderboard_table(board).text() for board in leaderboard(sync(workspace), runs=runs))
