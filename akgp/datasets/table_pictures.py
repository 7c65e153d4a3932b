"""The pictures of a table's cells: paths from its folder, or whole files held in the cells."""

from functools import cached_property
from pathlib import Path

from akgp.datasets.source import Release
from akgp.pictures.embedded import EmbeddedPictures, embedded
from akgp.pictures.finding import find_picture, tidy_path
from akgp.tables.rows import cell_text, decoded


class TablePictures:
    """Names each picture, and finds it again by that name. Paths are named from `root`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._embedded = EmbeddedPictures()
        self._coco: set[str] = set()

    def name(self, cell: str, folder: str = "") -> str:
        """`folder` leads from the root to the cell's table."""
        if isinstance(stored := decoded(cell), dict) and stored.keys() & {"bytes", "path"}:
            # Hugging Face stores a picture as an object, with the file or else its path.
            cell = cell_text(stored.get("bytes") or stored.get("path"))
        if data := embedded(cell):
            return self._embedded.keep(data)
        return cell and tidy_path(str(Path(folder, tidy_path(cell))))

    def coco_name(self, image_id: str) -> str:
        """COCO's pictures may lie in any folder below the root."""
        self._coco.add(name := f"{image_id:0>12}.jpg")
        return name

    def find(self, name: str) -> Path | bytes | None:
        if name in self._coco:
            return self._release.picture(name)
        return self._embedded.find(name) or find_picture(self.root, name)

    @cached_property
    def _release(self) -> Release:
        return Release(self.root)
