"""Each command as a user types it: in a copy of the given workspace, or else in a new demo."""

import shlex
import tempfile
from collections.abc import Iterator
from pathlib import Path

from akgp.datasets.dataset import Dataset
from akgp.datasets.example import Part
from akgp.store.ingest import sync
from akgp.store.queries import find_run
from akgp.tables import write_csv
from akgp.workspace.layout import Workspace
from akgp.workspace.params import DEMO_FACTS, Params
from perf.processes import run_command
from perf.timing import Row
from perf.workspaces import copy_of, given_workspace, own_store

# In this order, as some use what others make. A command with a field that has no value is left out.
COMMANDS = (
    "akgp --help",
    "akgp leaderboard",
    "akgp runs",
    "akgp explain {full}",
    "akgp explain {full} --by {column}",
    "akgp export {full} {scratch}/answers.json",
    "akgp import timed {scratch}/answers.json --dataset {dataset}",
    "akgp compare timed {full}",
    "akgp rescore {full}",
    "akgp report --out {scratch}/report",
    "akgp score {benchmark} {scratch}/answers.json --data {data} --split {split} --subset",
    "akgp delete timed --dry-run",
    "akgp study create timed timed {full}",
    "akgp study list",
    "akgp study results timed",
    "akgp study export timed",
    "akgp study close timed",
    "akgp invite create timer",
    "akgp invite list",
    "akgp invite revoke timer",
    "akgp backup",
    "akgp restore --replace",
    "akgp promote {full}",
    "akgp rollback",
    "akgp gc --dry-run",
    "akgp cache list",
    "akgp graph info {snapshot}",
    "akgp graph search {snapshot} apple",
    "akgp graph build {sources} --out {scratch}/snapshot",
    "akgp graph diff {snapshot} {snapshot}",
    "akgp ask {pictures} {question} --run {full}",
    "akgp predict {scratch}/questions.csv --run {full}",
    "akgp init {scratch}/workspace",
    "dvc metrics show",
)
NOT_TIMED = {
    **dict.fromkeys(("experiment", "reproduce", "stage"), "trains, as the `demo` case does"),
    **dict.fromkeys(("deploy", "worker", "download"), "waits for a server"),
    **dict.fromkeys(("app", "serve"), "has a case of its own"),
    "cache prune": "would delete the user's cache",
}
PREDICTED = 100  # rows


def measure(smoke: bool) -> list[Row]:
    if smoke:
        return [time_command(COMMANDS[0], Path.cwd())]
    if given := given_workspace():
        with own_store(), copy_of(given) as workspace:
            return list(_time_all(workspace))
    with own_store(), tempfile.TemporaryDirectory() as folder:
        for command in ("akgp init .", "dvc repro"):
            time_command(command, Path(folder))
        return list(_time_all(Workspace(Path(folder))))


def time_command(command: str, folder: Path, **fields: str) -> Row:
    name = " ".join(word for word in command.split() if "{" not in word)
    return run_command(*shlex.split(command.format(**fields)), folder=folder).row("commands", name)


def _time_all(workspace: Workspace) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        fields = _fields(workspace, Path(scratch))
        missing = [f"{{{name}}}" for name, value in fields.items() if not value]
        for command in COMMANDS:
            if not any(field in command for field in missing):
                yield time_command(command, workspace.root, **fields)


def _fields(workspace: Workspace, scratch: Path) -> dict[str, str]:
    """What stands for each field of `COMMANDS`, quoted for a shell. It also writes the questions to ask."""
    full, params = find_run(sync(workspace), "full"), Params.load(workspace.root)
    config, dataset = params.datasets[full.dataset.name].config, Dataset(workspace.dataset(full.dataset_id))
    examples = dataset.examples(Part.TEST)[:PREDICTED]
    for name in {example.pictures[0] for example in examples}:
        (scratch / f"{name}.jpg").write_bytes(dataset.picture_bytes(name))
    with (scratch / "questions.csv").open("w", encoding="utf-8", newline="") as file:
        write_csv(file, ("image", "question"), [(f"{e.pictures[0]}.jpg", e.text) for e in examples])
    values: dict[str, list[object]] = {
        "scratch": [scratch],
        "full": [full.id],
        "column": ["category"] if examples[0].category else [],
        "dataset": [full.dataset.name],
        "benchmark": [config.benchmark],
        "data": [config.path] if config.path else [],
        "split": [full.dataset.split],
        "snapshot": [workspace.snapshot(str(full.snapshot))],
        "sources": [path for path in params.graphs[str(full.graph)].sources if path != DEMO_FACTS],
        "pictures": [scratch / f"{examples[0].pictures[0]}.jpg"],
        "question": [examples[0].text],
    }
    return {name: shlex.join(map(str, words)) for name, words in values.items()}
