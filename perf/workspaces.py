"""The workspace in which commands and pages are timed."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from akgp.workspace.layout import Workspace

GIVEN = "AKGP_PERF_WORKSPACE"  # the folder of a workspace in which `dvc repro` has made `full`


def given_workspace() -> Path | None:
    return Path(os.environ[GIVEN]).resolve() if os.environ.get(GIVEN) else None


@contextmanager
def own_store() -> Iterator[None]:
    """Keep all that a timing writes out of the team's database and backups."""
    with (
        tempfile.TemporaryDirectory() as backups,
        patch.dict(os.environ, AKGP_DATABASE_URL="", DVC_ROOT="", AKGP_BACKUP_DIR=backups),
    ):
        yield


@contextmanager
def copy_of(folder: Path) -> Iterator[Workspace]:
    """It lies beside the original, so that the relative paths of params.yaml still hold."""
    with tempfile.TemporaryDirectory(dir=folder.parent) as copy:
        shutil.copytree(folder, copy, symlinks=True, dirs_exist_ok=True)
        yield Workspace(Path(copy))
