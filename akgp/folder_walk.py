"""Lists the files of a user's folder."""

import os
from collections.abc import Iterator
from pathlib import Path


def files_below(root: Path, unless_beside: str = "") -> Iterator[str]:
    """Every file in a folder and its subfolders, linked ones too, in a fixed order.

    Hidden files and folders are passed over, and so is a folder with a file called `unless_beside`.
    """
    visited = set()
    for folder, subfolders, files in os.walk(root, followlinks=True):
        if (real := os.path.realpath(folder)) in visited or unless_beside in files:  # links may form a loop
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = sorted(name for name in subfolders if not name.startswith((".", "__")))
        yield from (f"{folder}/{file}" for file in sorted(files) if not file.startswith("."))
