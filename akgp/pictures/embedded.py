"""Pictures whose whole files are held in a table's cells, as base64."""

import base64
import binascii
import os
import re
import tempfile
import weakref
from functools import cached_property
from typing import IO

from akgp.hashing import hash_bytes

EMBEDDED = "embedded "  # starts the name of such a picture, which goes on with its hash

_BASE64 = re.compile(r"(?:data:image/[\w.+-]+;base64,)?([A-Za-z0-9+/\r\n]{64,}={0,2})")


def embedded(cell: str) -> bytes | None:
    """The file that a cell holds. A path this long has a dot or a dash, which base64 does not use."""
    try:
        return base64.b64decode(match[1]) if (match := _BASE64.fullmatch(cell)) else None
    except binascii.Error:
        return None


class EmbeddedPictures:
    """They wait on the disk, since all of them may not fit in memory."""

    def __init__(self) -> None:
        self._places: dict[str, tuple[int, int]] = {}  # each one's size and offset

    def keep(self, data: bytes) -> str:
        """The name by which `find` gives it back."""
        name = f"{EMBEDDED}{hash_bytes(data)}"
        if name not in self._places:
            self._places[name] = (len(data), self._spool.tell())
            self._spool.write(data)
            self._spool.flush()
        return name

    def find(self, name: str) -> bytes | None:
        return os.pread(self._spool.fileno(), *self._places[name]) if name in self._places else None

    @cached_property
    def _spool(self) -> IO[bytes]:
        spool = tempfile.TemporaryFile()  # noqa: SIM115 - it is closed with this object
        weakref.finalize(self, spool.close)
        return spool
