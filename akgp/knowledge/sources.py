"""From the `sources` of a graph to the files that are read, each with its format."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from akgp.errors import InputError
from akgp.folder_walk import files_below
from akgp.knowledge.config import GraphConfig
from akgp.knowledge.formats import BINARY, FORMATS, PICTURE_FOLDER, Format, format_of_file
from akgp.knowledge.readers.graph_roles import ROLE_NAMES, bare
from akgp.knowledge.readers.picture_cells import PICTURE_SUFFIX
from akgp.knowledge.readers.rdf import SYNTAXES
from akgp.knowledge.source_file import SourceFile
from akgp.knowledge.statements import PICTURE, of_kind
from akgp.pictures.embedded import EMBEDDED
from akgp.pictures.finding import SUFFIXES
from akgp.tables import SUFFIXES as TABLE_SUFFIXES
from akgp.tables import format_of, open_text
from akgp.tables.objects import parquet_may_hold
from akgp.tables.reading import SAMPLE_ROWS

SCAN_LENGTH = 1 << 22  # characters

_FALSE_FACTS = re.compile(
    r"(.*[-_.])?(neg|negs|negatives?|false|corrupted)([-_](triples?|facts|samples|examples))?\..*"
)
_ONE_NAME = re.compile(r"[!-+\--:<-{]+")  # ASCII with no blank, comma, semicolon or bar
_SKIPPED = {  # in a folder, by the file's name in lower case
    "it is about the data": re.compile(
        r"readme([-_.].*)?\.(txt|md|rst)|readme|(licen[cs]e|copying|notice)(-\w+)?(\.(txt|md|rst))?"
        r"|(stats|context|config|dataset_infos?|datapackage)\.json"
    ),
    "it is a lock or an index of another program": re.compile(r"~\$.*|thumbs\.db|desktop\.ini|.*\.dvc"),
    "its name says that its facts are false (list it as a source to read it)": _FALSE_FACTS,
}
_SUFFIXES_OF_GRAPHS = (*TABLE_SUFFIXES, *SYNTAXES, ".md", ".graphml")


@dataclass(frozen=True)
class Listing:
    config: GraphConfig
    files: list[tuple[SourceFile, Format]]  # in the order of their names
    left_out: list[str]  # files of the folders, each with the reason

    def parts(self) -> Iterator[tuple[SourceFile, Format]]:
        """Each file is opened when it is reached."""
        return ((part, kind) for file, kind in self.files for part in kind.parts(file))

    def check_options(self) -> None:
        """Call it when every table's columns are settled. An option that none took is a slip."""
        taken = {option for file, _ in self.files for option in file.options}
        for role, column in self.config.columns:
            if bare(role) not in ROLE_NAMES:
                raise InputError(
                    f"A graph's columns have no role {role!r}. Choose from: {', '.join(ROLE_NAMES)}."
                )
            if (role, column) not in taken:
                raise InputError(
                    f"No table of this graph has a use for {role}={column}. Check the names of the column "
                    "and the file, or remove it from --column, or from `columns` in params.yaml."
                )


def list_sources(config: GraphConfig) -> Listing:
    """A folder stands for the files in it and in its subfolders. Only the start of each file is read."""
    found: dict[Path, tuple[Path, Format]] = {}  # by resolved path, so that a file named twice is read once
    pictures: dict[Path, list[Path]] = {}
    skipped: dict[Path, str] = {}
    for source in config.sources:
        if not source.exists():
            raise InputError(f"The graph source {source} does not exist. Check the path.")
        own = {} if source.is_dir() else {source: format_of_file(source)}
        for path in map(Path, files_below(source, unless_beside="snapshot.json")):  # a snapshot is no source
            if path.suffix.lower() in SUFFIXES:
                pictures.setdefault(source, []).append(path)
                own[source] = PICTURE_FOLDER
            elif isinstance(kind := _format_in_folder(path), Format):
                own[path] = kind
            else:
                skipped[path.resolve()] = f"{Path(source.resolve().name, path.relative_to(source))}: {kind}"
        if not own:
            raise InputError(
                f"The folder {source} holds no graph files. Name the folder that does, or the files."
            )
        found |= {path.resolve(): (path, kind) for path, kind in own.items()}
    named = sorted(zip(_distinct_names(list(found)), found.values(), strict=True), key=lambda pair: pair[0])
    files = [
        (SourceFile(path, name, config, tuple(pictures.get(path, ()))), kind) for name, (path, kind) in named
    ]
    for file, _ in files:
        if _FALSE_FACTS.fullmatch(file.path.name.lower()):
            file.note("Its name suggests facts that are false, and they were read as true.")
    _check_settings(config, [kind for _, kind in files])
    return Listing(config, files, sorted(line for path, line in skipped.items() if path not in found))


def check(config: GraphConfig) -> None:
    """Refuse at once what can be told from the start of each file, such as columns that are unclear."""
    listing = list_sources(config)
    for file, kind in listing.parts():
        if file.table or "seeds" in kind.settings:
            kind.read(file)
    listing.check_options()


def files_of(config: GraphConfig) -> list[Path]:
    """Every file that a snapshot of this graph depends on, pictures too, whether they exist or not."""
    found: set[Path] = set()
    for file, kind in list_sources(config).files:
        found.update(file.pictures or [file.path])
        if kind.names_pictures and _may_name_pictures(file):
            batches = (batch for part in kind.parts(file) for batch in kind.read(part))
            cells = (cell for batch in batches for cell in of_kind(batch, PICTURE)["tail"].to_pylist())
            found.update(Path(cell) for cell in cells if not cell.startswith(EMBEDDED))
    return sorted(found)


def _may_name_pictures(file: SourceFile) -> bool:
    """Searching a large file's text for `.jpg` and the like is far quicker than reading its rows."""
    if any(bare(role) == "pictures" for role, _ in file.config.columns):
        return True
    if format_of(file.path) in BINARY:
        return format_of(file.path) != ".parquet" or parquet_may_hold(file.path, PICTURE_SUFFIX.pattern)
    with open_text(file.path) as text:
        return any(map(PICTURE_SUFFIX.search, iter(lambda: text.read(SCAN_LENGTH) + text.readline(), "")))


def _check_settings(config: GraphConfig, formats: Sequence[Format]) -> None:
    for setting in {setting for kind in FORMATS for setting in kind.settings}:
        if getattr(config, setting) not in (None, ()) and not any(
            setting in kind.settings for kind in formats
        ):
            readers = " or ".join(kind.name for kind in FORMATS if setting in kind.settings)
            raise InputError(f"`{setting}` applies to a {readers} dump, and this graph has none. Remove it.")


def _format_in_folder(path: Path) -> Format | str:
    """A file's format, or why it is left out. A faulty file with a graph's suffix is refused."""
    for reason, pattern in _SKIPPED.items():
        if pattern.fullmatch(path.name.lower()):
            return reason
    try:
        return "it only lists names" if _lists_names(path) else format_of_file(path)
    except InputError:
        if format_of(path) in _SUFFIXES_OF_GRAPHS:
            raise
        return "it is in none of the graph formats"


def _lists_names(path: Path) -> bool:
    """Benchmarks list their entities and relations, one on each line, beside the triples."""
    if format_of(path) != ".txt":
        return False
    with open_text(path) as text:
        lines = [line.strip() for line in islice(text, SAMPLE_ROWS) if line.strip()]
    return len(lines) > 0 and all(map(_ONE_NAME.fullmatch, lines))


def _distinct_names(paths: Sequence[Path]) -> list[str]:
    """Two files called facts.csv are `2025/facts.csv` and `2026/facts.csv`."""
    names = [path.name for path in paths]
    depth = 1
    while repeated := {name for name, count in Counter(names).items() if count > 1}:
        depth += 1
        longer = (Path(*path.parts[-depth:]).as_posix() for path in paths)
        names = [new if name in repeated else name for name, new in zip(names, longer, strict=True)]
    return names
