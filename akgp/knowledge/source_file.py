"""One file of a graph while it is read, and the account of it that its owner is shown."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from akgp.knowledge.config import GraphConfig
from akgp.knowledge.source_summary import SourceSummary
from akgp.pictures.embedded import EmbeddedPictures
from akgp.tables import Account, Table


@dataclass(eq=False)
class SourceFile:
    """A reader says here how it understood the file, and what it left out."""

    path: Path
    name: str
    config: GraphConfig
    pictures: tuple[Path, ...] = ()  # where `path` is a folder of pictures
    table: Table | None = None  # where this is one table of the file
    embedded: EmbeddedPictures = field(default_factory=EmbeddedPictures)
    read_as: str = ""
    columns: list[tuple[str, str]] = field(default_factory=list)  # each role with its column
    options: set[tuple[str, str]] = field(default_factory=set)  # those of the config's `columns` that it took
    links: set[str] = field(default_factory=set)  # relations, in words, whose numbers are ids
    numbers: set[str] = field(default_factory=set)  # and those whose numbers never are
    notes: list[str] = field(default_factory=list)
    _left_out: Counter[str] = field(default_factory=Counter)
    _first_places: dict[str, str] = field(default_factory=dict)

    def parts(self, tables: list[Table]) -> list[Self]:
        """Each of a file's tables is a source by itself."""
        names = [f"{self.name} ({table.sheet})" if len(tables) > 1 else self.name for table in tables]
        return [
            type(self)(
                self.path, name, self.config, table=table, options=self.options, notes=list(self.notes)
            )
            for name, table in zip(names, tables, strict=True)
        ]

    def column(self, role: str) -> str:
        return next((column for held, column in self.columns if held == role), "")

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def leave_out(self, what: str, first: str = "", count: int = 1) -> None:
        """`what` is in the plural, like `rows that are marked false`. `first` says where one is."""
        if count:
            self._left_out[what] += count
            self._first_places.setdefault(what, first)

    @property
    def left_out(self) -> tuple[str, ...]:
        counted = (
            f"{what}: {self._left_out[what]:,}" + (f" (the first: {first})" if first else "")
            for what, first in self._first_places.items()
        )
        return (*(self.table.left_out if self.table else ()), *counted)


def account_text(sources: Sequence[SourceSummary], left_out: Sequence[str]) -> str:
    """How each file was read, and which files of the folders were not."""
    skipped = ("".join(filter(str.isprintable, f"Left out {file}.")) for file in left_out)
    return "\n".join([*(account_of(source).text() for source in sources), *skipped])


def account_of(source: SourceSummary) -> Account:
    counts = {
        ("fact", "facts"): source.facts,
        ("entity", "entities"): source.entities,
        ("picture", "pictures"): source.pictures,
    }
    summary = ", ".join(f"{count:,} {words[count > 1]}" for words, count in counts.items() if count)
    columns = {
        role: [column for held, column in source.columns if held == role] for role, _ in source.columns
    }
    unlabelled = (
        f"{source.unlabelled:,} of its facts hold an id with no label, which no model can read. "
        "Add a table of id and label."
    )
    return Account(
        source.name,
        summary or "no facts of its own",
        ": ".join(filter(None, (source.format, source.read_as))),
        columns,
        [" | ".join(fact) for fact in source.examples],
        source.left_out,
        [*source.notes, unlabelled] if source.unlabelled else source.notes,
    )
