"""Settles which reference pictures a graph has, and names each by the hash of its file."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from akgp.errors import InputError
from akgp.hashing import hash_bytes
from akgp.knowledge.file_graph import FileGraph, nodes_among
from akgp.knowledge.source_file import SourceFile
from akgp.knowledge.spelling import NUMBER
from akgp.knowledge.statements import PICTURE, column, of_kind, with_column
from akgp.pictures.embedded import EMBEDDED
from akgp.pictures.opening import read_picture


@dataclass(frozen=True)
class ReferencePicture:
    source: SourceFile
    row: int
    cell: str  # a path, or the name of a picture that the source holds

    @property
    def file(self) -> Path | bytes:
        return self.source.embedded.find(self.cell) or Path(self.cell)

    @property
    def place(self) -> str:
        return str(self.source.path) if self.source.pictures else f"{self.source.path}, row {self.row}"


def drop_stray_pictures(files: Sequence[FileGraph]) -> None:
    """A picture makes no entity. And a folder's picture that a table names belongs to that table's row."""
    named = {path for file in files if not file.source.pictures for path in _paths(file)}
    for file in files:
        if file.source.pictures:
            unnamed = np.array([path not in named for path in _paths(file)], bool)
            file.replace(file.statements.filter(unnamed))
        kept = np.asarray(pc.not_equal(file.statements["relation"], PICTURE), bool).copy()
        if not kept.all():
            owners = column(file.statements, "head").filter(~kept)
            # 2.jpg is no picture of the value 2.
            numbers = np.asarray(pc.match_substring_regex(owners, NUMBER), bool)
            kept[~kept] = nodes_among(owners, [other.statements for other in files]) & ~numbers
            file.keep(kept, "pictures of nothing that the graph names")


def name_pictures(file: FileGraph, found: dict[str, ReferencePicture]) -> None:
    """Put each picture's name in place of its path, and add the picture to `found`."""
    rows, names = of_kind(file.statements, PICTURE), []
    for cell, row in zip(rows["tail"].to_pylist(), rows["row"].to_pylist(), strict=True):
        picture = ReferencePicture(file.source, row, cell)
        # `Path.is_file` raises on a cell that is too long for a path.
        if not (cell.startswith(EMBEDDED) or os.path.isfile(cell)):  # noqa: PTH113
            raise InputError(
                f"{picture.place}: the picture {cell} does not exist. A path starts from the folder of the "
                "file that gives it. Correct it, or leave its column out with --column ignore=COLUMN."
            )
        names.append(hash_bytes(read_picture(picture.file)))
        found.setdefault(names[-1], picture)
    if names:
        is_picture = pc.equal(column(file.statements, "relation"), PICTURE)
        tails = pc.replace_with_mask(column(file.statements, "tail"), is_picture, pa.array(names))
        file.statements = with_column(file.statements, "tail", tails)


def _paths(file: FileGraph) -> list[Path]:
    return [Path(path).resolve() for path in of_kind(file.statements, PICTURE)["tail"].to_pylist()]
