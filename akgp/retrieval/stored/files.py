"""The folders of an index: written once, checked before use, and mapped, not loaded."""

import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import xxhash
from filelock import FileLock

from akgp.atomic import atomic_file, atomic_folder, discard
from akgp.encoders.cache import ABOUT

CHECKS = "checks.json"  # each file's size, time and checksum
COLUMNS = "columns.arrow"
VECTORS = "vectors.npy"
LOCKS = ".locks"
READ_BYTES = 1 << 20

Columns = dict[str, Any]
"""Named arrays of any lengths: Arrow's for texts, and flat NumPy ones for numbers."""


def ensure(
    folder: Path, is_usable: Callable[[Path], bool], write: Callable[[Path], None], about: str
) -> None:
    """Unless the folder is usable, `write` fills it anew. Other processes wait, and do not repeat it."""
    if not is_usable(folder):
        with FileLock(folder.parent / LOCKS / folder.name):
            if not is_usable(folder):
                discard(folder)
                with _described(folder, about) as aside:
                    write(aside)
    mark_used(folder)


def mark_used(folder: Path) -> None:
    """So that `akgp cache prune` leaves it."""
    with suppress(OSError):  # the cache may be read-only
        os.utime(folder)


def is_whole(folder: Path) -> bool:
    """A file is read through only if its size or time has changed, so this costs nothing on a large one."""
    try:
        checks = json.loads((folder / CHECKS).read_bytes())
        found = {
            name: own if _stamp(folder / name) == own[:2] else _check(folder / name)
            for name, own in checks.items()
        }
    except (OSError, ValueError, TypeError, AttributeError):
        return False
    if damaged := [name for name in checks if found[name][2] != checks[name][2]]:
        print(f"warning: {folder / damaged[0]} is damaged. What it held is computed again.", file=sys.stderr)
        with suppress(OSError):  # so that it is reported once
            (folder / CHECKS).unlink()
        return False
    if found != checks:  # as after the cache was copied
        with suppress(OSError), atomic_file(folder / CHECKS) as path:
            path.write_text(json.dumps(found), encoding="utf-8")
    return True


def write_columns(folder: Path, columns: Mapping[str, Any]) -> None:
    """As a table of one row, in which each cell is a whole array."""
    cells = {name: pa.LargeListArray.from_arrays([0, len(own)], own) for name, own in columns.items()}
    batch = pa.record_batch(cells)
    with pa.ipc.new_file(str(folder / COLUMNS), batch.schema) as writer:
        writer.write_batch(batch)


def read_columns(folder: Path) -> Columns:
    batch = pa.ipc.open_file(pa.memory_map(str(folder / COLUMNS))).get_batch(0)
    arrays = {name: batch[name].values for name in batch.schema.names}
    return {
        name: array if pa.types.is_large_string(array.type) else array.to_numpy(zero_copy_only=False)
        for name, array in arrays.items()
    }


def read_vectors(folder: Path) -> np.ndarray:
    """[rows, size]. They are mapped copy-on-write, since torch takes no read-only array."""
    return np.asarray(np.load(folder / VECTORS, mmap_mode="c"))


@contextmanager
def _described(folder: Path, about: str) -> Iterator[Path]:
    with atomic_folder(folder) as aside:
        yield aside
        (aside / ABOUT).write_text(json.dumps([about]), encoding="utf-8")
        checks = {file.name: _check(file) for file in aside.iterdir()}
        (aside / CHECKS).write_text(json.dumps(checks), encoding="utf-8")


def _stamp(file: Path) -> list[int]:
    stat = file.stat()
    return [stat.st_size, stat.st_mtime_ns]


def _check(file: Path) -> list[int]:
    stamp, checksum = _stamp(file), xxhash.xxh3_64()
    with file.open("rb") as stream:
        while chunk := stream.read(READ_BYTES):
            checksum.update(chunk)
    return [*stamp, checksum.intdigest()]
