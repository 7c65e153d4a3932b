"""Making a workspace: a git and DVC folder that is ready for `dvc repro`."""

import shlex
import shutil
import sysconfig
from pathlib import Path

from akgp.datasets.raw import describe
from akgp.errors import InputError
from akgp.knowledge.sources import check
from akgp.workspace.draft import render
from akgp.workspace.params import PARAMS, Params, located_dataset, located_graph
from akgp.workspace.tools import commit, dvc, git

TEMPLATES = Path(__file__).with_name("templates")

_DVC_CONFIG = """\
[core]
    analytics = false
    check_update = false
    autostage = true
"""
_IGNORED = """
# AKGP's run store and database, secrets, and the outputs that DVC versions
/.akgp/
.env
/outputs/
/dvc_plots/
"""


def create_workspace(root: Path, params: Params) -> list[str]:
    """Returns how each benchmark was understood. Bad input is refused before anything is made.

    `root` may already hold other files, such as the data.
    """
    _check_place(root)
    accounts = _check_sources(root, params)
    environment = shlex.quote(sysconfig.get_path("scripts"))
    files = {
        PARAMS: render(params),
        "dvc.yaml": (TEMPLATES / "stages.yaml").read_text(encoding="utf-8"),
        "stage.sh": (TEMPLATES / "stage.txt").read_text(encoding="utf-8").replace(".venv/bin", environment),
        ".dvc/config": _DVC_CONFIG,
    }
    root.mkdir(parents=True, exist_ok=True)
    git(root, "init", "--initial-branch=main")
    dvc(root, "init")
    for name, text in files.items():
        (root / name).write_text(text, encoding="utf-8")
    with (root / ".gitignore").open("a", encoding="utf-8") as ignored:
        ignored.write(_IGNORED)
    # `dvc exp run` needs a commit to start from.
    commit(root, "Start an AKGP workspace", *files, ".gitignore", ".dvc/.gitignore", ".dvcignore")
    return accounts


def _check_place(root: Path) -> None:
    if shutil.which("git") is None:
        raise InputError("A workspace is a git repository, and git is not on PATH. Install it.")
    if root.exists() and not root.is_dir():
        raise InputError(f"{root} is a file. Name a folder for the workspace.")
    if (root / PARAMS).exists():
        raise InputError(
            f"{root} already holds {PARAMS}. To add questions, a graph or a backbone, edit `datasets`, "
            "`graphs` or `backbones` and `variants` there. Or name another folder: all of your workspaces "
            "share one cache, so no picture is encoded again."
        )
    for name in ("dvc.yaml", "stage.sh", ".dvc", "outputs"):
        if (root / name).exists():
            raise InputError(f"{root} already holds {name}, which a workspace needs. Name another folder.")


def _check_sources(root: Path, params: Params) -> list[str]:
    for graph in params.graphs.values():
        check(located_graph(root, graph))
    accounts = [describe(located_dataset(root, entry.config)) for entry in params.datasets.values()]
    return list(dict.fromkeys(filter(None, accounts)))
