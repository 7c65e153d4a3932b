"""Running git and DVC in a workspace."""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from akgp.errors import AkgpError, UnavailableError

_LAST_LINES = 8
_PASSING = (f"exited with {os.EX_TEMPFAIL}", "Unable to acquire lock", "is busy")


def git(root: Path, *arguments: str, fault: type[AkgpError] = AkgpError) -> str:
    return _run(["git", *arguments], root, fault)


def git_setting(root: Path, key: str) -> str:
    return git(root, "config", "--default", "", "--get", key)


def commit(root: Path, message: str, *paths: str) -> bool:
    """Commit these paths alone, if they changed. Where git knows no author, AKGP is the author."""
    git(root, "add", "--", *paths)
    if not git(root, "status", "--porcelain", "--", *paths):
        return False
    identity = {"user.name": "AKGP", "user.email": "akgp@localhost"}
    unset = [f"{key}={value}" for key, value in identity.items() if not git_setting(root, key)]
    git(root, *(word for pair in unset for word in ("-c", pair)), "commit", "-m", message, "--", *paths)
    return True


def dvc(
    root: Path,
    *arguments: str,
    fault: type[AkgpError] = AkgpError,
    show: Callable[[str], object] | None = None,
) -> str:
    """Run the DVC that is installed beside AKGP, and hand each line that it prints to `show`."""
    command = [sys.executable, "-P", "-m", "dvc", *arguments]
    try:
        return _run(command, root, fault, show)
    except AkgpError as error:
        if "Unable to read RWLock-file" not in str(error):
            raise
    # DVC rewrites this list of busy paths in place. A kill at that moment leaves it unreadable for good.
    (root / ".dvc/tmp/rwlock").unlink(missing_ok=True)
    return _run(command, root, fault, show)


def repro(root: Path, *stages: str, show: Callable[[str], object]) -> None:
    """`dvc repro`. A stage's passing fault, or another DVC at work here, is an UnavailableError."""
    try:
        dvc(root, "repro", *stages, show=show)
    except AkgpError as error:
        if any(sign in str(error) for sign in _PASSING):
            raise UnavailableError(str(error)) from None
        raise


def _run(
    command: list[str], root: Path, fault: type[AkgpError], show: Callable[[str], object] | None = None
) -> str:
    path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    environment = {**os.environ, "PATH": path, "DVC_NO_ANALYTICS": "1", "GIT_TERMINAL_PROMPT": "0"}
    lines = []
    with subprocess.Popen(
        command, cwd=root, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        for line in filter(None, map(str.rstrip, process.stdout or ())):
            lines.append(line)
            if show:
                show(line)
    if process.returncode:
        raise fault("\n".join(lines[-_LAST_LINES:]))
    return "\n".join(lines)
