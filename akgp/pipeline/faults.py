"""Faults of the machine, in words that say what to do."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from akgp.errors import UnavailableError


@contextmanager
def full_disk_explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise UnavailableError(
            f"The disk is full{f' at {error.filename}' if error.filename else ''}. Finished work is kept. "
            "Free some space (`akgp cache prune`, `dvc gc --workspace`), then run the same command again."
        ) from error
