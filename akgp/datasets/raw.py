"""Looks at a dataset's raw files without opening a picture or building anything."""

from pathlib import Path

from akgp.datasets.accounts import accounts_of
from akgp.datasets.config import DatasetConfig
from akgp.pictures.embedded import EMBEDDED


def describe(config: DatasetConfig) -> str:
    """How the files are understood, or an `InputError`. Of a public benchmark, only test files are read."""
    if not config.path:
        return ""
    source = config.read(training=config.benchmark == "custom")
    return "\n".join(account.text() for account in accounts_of(source))


def picture_paths(config: DatasetConfig) -> list[Path]:
    """Every file that a team's own table names, whether or not it is there."""
    if not config.path or config.benchmark != "custom":
        return []
    source = config.read()
    root = config.path if config.path.is_dir() else config.path.parent
    names = sorted({name for entry in source.entries for name in entry.example.pictures if name})
    files = (source.find_picture(name) or root / name for name in names if not name.startswith(EMBEDDED))
    return [file for file in files if isinstance(file, Path)]
