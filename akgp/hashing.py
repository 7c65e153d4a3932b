"""Names derived from content: of values, files and AKGP's own code."""

import hashlib
import json
from functools import cache
from pathlib import Path

ID_LENGTH = 16


def hash_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:ID_LENGTH]


def hash_values(*values: object) -> str:
    """Hash anything that JSON can hold. The order of a mapping's keys does not matter."""
    return hash_bytes(json.dumps(values, sort_keys=True).encode())


def hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:ID_LENGTH]


@cache
def hash_code(*parts: str) -> str:
    """Hash the source of AKGP's packages or modules, named like `model` or `phrases.py`."""
    paths = [Path(__file__).parent / part for part in parts]
    files = [file for path in paths for file in (sorted(path.rglob("*.py")) if path.is_dir() else [path])]
    return hash_values([file.read_text(encoding="utf-8") for file in files])
