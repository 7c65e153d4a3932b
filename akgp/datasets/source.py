"""What a reader gives: examples as the files hold them, before any picture is opened."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from akgp.datasets.example import Example, Task
from akgp.errors import InputError
from akgp.folder_walk import files_below
from akgp.pictures.finding import SUFFIXES
from akgp.tables import Account
from akgp.tables.files import COMPRESSIONS


@dataclass(frozen=True, slots=True)
class Entry:
    """An example and where it came from. Its pictures are still named as its file names them."""

    example: Example
    file: Path
    row: int | None = None  # None in a file that is keyed by id
    sheet: str = ""  # where the file holds several tables

    @property
    def place(self) -> str:
        table = f"{self.file}, {self.sheet}" if self.sheet else self.file
        return f"{table}, row {self.row}" if self.row else f"{table}, question {self.example.id}"


@dataclass(frozen=True)
class Source:
    task: Task
    entries: list[Entry]
    find_picture: Callable[[str], Path | bytes | None]  # None where it is missing
    labels: tuple[str, ...] = ()
    soft: bool = False  # the references are several people's answers, so one vote earns part of the credit
    unscored: frozenset[str] = frozenset()  # ids of test questions that the benchmark's own score leaves out
    accounts: Sequence[Account] = ()  # how a team's own files were understood
    has_split: bool = True  # False where the files give none, so that the reader chose the test rows


@dataclass(frozen=True)
class Release:
    """The folder that a benchmark was unpacked into. Its files may lie in subfolders."""

    root: Path

    def has(self, name: str) -> bool:
        return bool(self._matches(name))

    def file(self, name: str) -> Path:
        matches = self._matches(name)
        if not matches:
            raise InputError(
                f"{self.root} holds no {name}. Name the folder that holds the benchmark's files, "
                "or choose another split. `akgp download` tells how to get them."
            )
        if len(matches) > 1:
            raise InputError(f"{matches[0]} and {matches[1]} are both {name}. Name a folder with only one.")
        return matches[0]

    def picture(self, name: str) -> Path | None:
        """Find a picture anywhere in the folder, whatever its suffix."""
        path = self._pictures.get(Path(name).stem)
        return Path(path) if path else None

    def _matches(self, name: str) -> list[Path]:
        patterns = (f"{'*/' * depth}{name}{end}" for depth in range(3) for end in ("", *COMPRESSIONS))
        found = (sorted(self.root.glob(pattern)) for pattern in patterns)
        return next(filter(None, found), [])

    @cached_property
    def _pictures(self) -> dict[str, str]:
        paths: dict[str, str] = {}
        for file in files_below(self.root):
            stem, dot, suffix = file.rpartition("/")[2].rpartition(".")
            if f"{dot}{suffix.lower()}" in SUFFIXES:
                paths.setdefault(stem, file)
        return paths


@contextmanager
def expecting(file: Path, content: str) -> Iterator[None]:
    """Report nested JSON of the wrong shape as the user's mistake."""
    try:
        yield
    except (KeyError, TypeError, AttributeError) as error:
        fault = f"it lacks the field {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{file} does not hold {content}: {fault}. Use the official file.") from error
