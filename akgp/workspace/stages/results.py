"""The last stage. It always runs, so results reach SQL also when DVC restored them and ran nothing else."""

from akgp.atomic import atomic_file
from akgp.fixes import Fixes
from akgp.hashing import PACKAGE, hash_values
from akgp.runs.seals import DamagedError
from akgp.workspace.copies import files_by_hash, sealed_in
from akgp.workspace.hash_memo import remembered_hashes
from akgp.workspace.layout import Workspace
from akgp.workspace.outputs import INPUTS, KINDS, Outputs, adopt, inputs_of, mend, mirror, verified
from akgp.workspace.stages.raw_files import RawFiles


def finish(workspace: Workspace, outputs: Outputs) -> str:
    """Archive the run store, bring SQL up to date, and return the table and the next commands."""
    named = adopt(workspace, outputs)
    mend(workspace, outputs)  # DVC may have restored a good copy since the first stage
    stored = {folder.name for folder in workspace.runs.glob("[!.]*/")}
    archive(workspace, outputs, stored - named)
    # With nothing new, opening SQL and drawing the table would take longer than all the other stages.
    database = workspace.database_url, (workspace.state / "akgp.db").exists()
    shown = sorted(stored), sorted(named), outputs.names("datasets"), workspace.promotions.exists()
    code = RawFiles(workspace).hash(PACKAGE)
    key = hash_values(database, shown, Fixes.load(workspace.root).fingerprint, code)
    memo = workspace.state / "summary.txt"
    if memo.exists() and (text := memo.read_text(encoding="utf-8")).startswith(key):
        return text.removeprefix(key)
    from akgp.workspace.stages.summary import summarise

    summary = summarise(workspace, named)
    with atomic_file(memo) as path:
        path.write_text(key + summary, encoding="utf-8")
    return summary


def archive(workspace: Workspace, outputs: Outputs, runs: set[str]) -> None:
    """Put these runs, and the datasets and snapshots that only they need, where DVC versions them."""
    whole: dict[str, set[str]] = {kind: set() for kind in KINDS}
    with remembered_hashes(workspace, "the archive") as hash_of:
        for run in sorted(runs):
            try:
                inputs = inputs_of(verified(workspace, "runs", run, outputs, hash_of))
                for kind, item_id in inputs.items():
                    if item_id not in whole[kind]:
                        verified(workspace, kind, item_id, outputs, hash_of)
                        whole[kind].add(item_id)
                whole["runs"].add(run)
            except DamagedError as error:
                print(
                    f"Run {run[:8]} is not archived: {error.file} is damaged, with no good copy here. "
                    f"Fetch one with `dvc pull --force`, or remove the run with `akgp delete {run[:8]}`."
                )
        for kind in INPUTS:  # an earlier dataset shares most of its pictures with the current one
            current = files_by_hash(sealed_in(outputs.current(kind)))
            earlier = whole[kind] - outputs.names(kind).keys()
            mirror(workspace.state / kind, earlier, outputs.archive(kind), current, hash_of)
        mirror(workspace.runs, whole["runs"], outputs.archive("runs"), hash_of=hash_of)
    about = outputs.archive("README.txt")  # also keeps DVC from warning of an empty output
    if not about.exists():
        about.write_text("Runs that params.yaml does not name, and their inputs.\n", encoding="utf-8")
