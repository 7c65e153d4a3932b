"""From a cell that names reference pictures to their files. Nothing is ever downloaded."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from akgp.errors import InputError
from akgp.knowledge.readers.nested import NO_VALUE, value_of
from akgp.knowledge.source_file import SourceFile
from akgp.knowledge.statements import PICTURE, Statement
from akgp.pictures.embedded import embedded
from akgp.pictures.finding import SUFFIXES, find_picture, tidy_path
from akgp.pictures.opening import open_picture
from akgp.tables import Table

PICTURE_FOLDERS = ("images", "img", "imgs", "photos", "pics", "pictures")
PICTURE_SUFFIX = re.compile("|".join(map(re.escape, SUFFIXES)), re.IGNORECASE)
PICTURE_HEADING = re.compile(r"image|img|photo(?!grapher)|picture|thumbnail")

_WEB_ADDRESS = re.compile(r"[a-z][a-z0-9+]+://", re.IGNORECASE)
_BETWEEN_PATHS = re.compile(
    rf"({PICTURE_SUFFIX.pattern})(?:\s*[;,\n]\s*|\s+(?=\S+(?:{PICTURE_SUFFIX.pattern})))", re.IGNORECASE
)
_NO_PICTURE = re.compile(r"none|no|na|missing|tbd|unknown|no (image|photo|picture)|\?", re.IGNORECASE)


def is_picture_path(cell: str) -> bool:
    return cell.partition("?")[0][-5:].lower().endswith(SUFFIXES)


def holds_pictures(table: Table, column: str) -> bool:
    """Most of its cells must be paths, since a label or a text may end in `.png` too.

    Under a heading like `photo`, any web address counts, and a word for no picture does not count against it.
    """
    firsts = [value_of(item) for row in table.sample for item in row.get_list(column, "|")[:1] if item]
    firsts = [cell for cell in firsts if cell.lower() not in NO_VALUE]
    paths = sum(map(is_picture_path, firsts))
    if PICTURE_HEADING.search(column):
        firsts = [cell for cell in firsts if not _NO_PICTURE.fullmatch(cell)]
        paths = sum(is_picture_path(cell) or bool(_WEB_ADDRESS.match(cell)) for cell in firsts)
    return paths > len(firsts) / 2 or holds_embedded_pictures(table, column)


def locate_picture(folder: Path, cell: str) -> Path | None:
    """A path starts from the folder of the file that gives it, or from a folder like `images` there."""
    if _WEB_ADDRESS.match(cell):
        return None
    return next(filter(None, (find_picture(folder / inner, cell) for inner in ("", *PICTURE_FOLDERS))), None)


def picture_statements(file: SourceFile, entity: str, cell: str, row: int) -> Iterator[Statement]:
    """A missing picture is stated too, and is refused when the pictures are read."""
    if data := embedded(cell):
        yield entity, PICTURE, file.embedded.keep(data), row
        return
    for name in filter(None, _BETWEEN_PATHS.sub("\\1\n", cell).split("\n")):
        if _WEB_ADDRESS.match(name):
            file.leave_out("pictures given by a web address, which are never downloaded", name[:80])
            continue
        if _NO_PICTURE.fullmatch(name):
            file.leave_out("cells that say there is no picture", f"{name!r} in row {row}")
            continue
        path = locate_picture(file.path.parent, name) or file.path.parent / tidy_path(name)
        # `Path.is_dir` raises on a cell that is too long to be a path.
        inside = sorted(path.glob("[!.]*")) if os.path.isdir(path) else []  # noqa: PTH112
        for picture in [each for each in inside if is_picture_path(each.name)] or [path]:
            yield entity, PICTURE, str(picture), row


def holds_embedded_pictures(table: Table, column: str) -> bool:
    """The first is opened, since a long hash is base64 too."""
    items = (item for row in table.sample for item in row.get_list(column) if item)
    try:
        return bool((data := embedded(value_of(next(items, "")))) and open_picture(data))
    except InputError:
        return False
