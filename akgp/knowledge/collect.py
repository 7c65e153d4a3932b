"""Reads a graph's sources, links them, and gives their facts, ready to be validated and merged."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from tqdm import tqdm

from akgp.errors import InputError
from akgp.fixes import FIX_LIST, NO_FIXES, Fixes
from akgp.grouping import slices
from akgp.knowledge.config import GraphConfig
from akgp.knowledge.corrections import apply_fixes, fix_statements
from akgp.knowledge.fact import Fact
from akgp.knowledge.file_graph import FileGraph
from akgp.knowledge.formats import Format
from akgp.knowledge.merge import Merged, merge
from akgp.knowledge.reference_pictures import ReferencePicture, drop_stray_pictures, name_pictures
from akgp.knowledge.register import labels_of
from akgp.knowledge.resolution import resolve
from akgp.knowledge.snapshot import Snapshot
from akgp.knowledge.source_file import SourceFile
from akgp.knowledge.source_summary import SourceSummary
from akgp.knowledge.sources import list_sources
from akgp.knowledge.spelling import relation_words, tidy
from akgp.knowledge.statements import (
    CATALOGUED,
    ENTITY_LABEL,
    PICTURE,
    Ends,
    are_marked,
    are_terms,
    batches,
    column,
    distinct,
    joined,
    of_kind,
    unmark_all,
)
from akgp.knowledge.storage import write_files
from akgp.pictures.opening import read_picture

MAX_STATEMENTS = 20_000_000  # facts and labels kept from one file
EXAMPLES = 3  # facts shown of each file

_OPAQUE_ID = r"^(Q\d{2,}|/[mg]/\w+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})$"  # Wikidata, Freebase, UUIDs
_OPAQUE_RELATION = r"^(?i:[pr]?\d+)$"


@dataclass(frozen=True)
class Collected:
    """`facts` holds the rows of each source in turn: `STATEMENTS`, and two flags.

    `dangling` marks a table's row with an id that no table of entities has. `unlabelled` marks any row
    that is left with an id for a name, as most rows in a slice of a dump are.
    """

    facts: pa.Table
    terms: pa.Table  # the statements that say who the entities are
    ends: Ends
    pictures: dict[str, ReferencePicture]
    sources: list[SourceSummary]
    paths: list[Path]
    left_out: list[str]

    def path_of(self, index: int) -> Path:
        ends = np.cumsum([source.facts for source in self.sources])
        return self.paths[np.searchsorted(ends, index, side="right")]

    def rows_of_sources(self) -> list[slice]:
        return slices(source.facts for source in self.sources)

    @cached_property
    def merged(self) -> Merged:
        return merge(self.facts, self.terms, self.ends)

    def write(self, out: Path) -> Snapshot:
        def picture_bytes(name: str) -> bytes:
            return read_picture(self.pictures[name].file)

        write_files(out, self.merged, self.facts["row"], self.sources, self.left_out, picture_bytes)
        return Snapshot(out)


def collect(config: GraphConfig, fixes: Fixes = NO_FIXES) -> Collected:
    listing = list_sources(config)
    formats = {FileGraph(file, _read(file, kind)): kind for file, kind in listing.parts()}
    listing.check_options()
    files = list(formats)
    register = resolve({file: kind.cells for file, kind in formats.items()})
    if fixes.facts or fixes.pictures:
        fix_list = SourceFile(fixes.root / FIX_LIST, FIX_LIST.name, config)
        fixed = FileGraph(fix_list, joined(batches(fix_statements(fixes))))
        apply_fixes(fixes, fixed, files, register)
        files.append(fixed)
    _keep_relations(files, config)
    drop_stray_pictures(files)
    pictures: dict[str, ReferencePicture] = {}
    for file in files:
        name_pictures(file, pictures)

    terms = joined(file.statements.filter(are_terms(file.statements)) for file in files)
    stated = [_facts_of(file) for file in files]
    facts = pa.concat_tables(stated)
    ends = Ends.of(facts, terms)
    facts = facts.append_column("unlabelled", pa.array(_unlabelled(facts, ends, terms)))
    sources = [
        _source(file, formats[file].name if file in formats else "accepted fixes", facts[rows], terms)
        for file, rows in zip(files, slices(map(len, stated)), strict=True)
    ]
    paths = [file.source.path for file in files]
    return Collected(facts, terms, ends, pictures, sources, paths, listing.left_out)


def in_words(cells: pa.Array, terms: pa.Table) -> pa.Array:
    """Linked cells as people see them."""
    return pc.coalesce(tidy(pc.if_else(are_marked(cells), labels_of(cells, terms), cells)), unmark_all(cells))


def _read(file: SourceFile, kind: Format) -> pa.Table:
    kept, count = [], 0
    with tqdm(desc=f"Reading {file.name}", unit=" facts", unit_scale=True, delay=2, mininterval=1) as bar:
        try:
            for batch in kind.read(file):
                kept.append(batch)
                count += len(batch)
                bar.update(len(batch))
                if count > MAX_STATEMENTS:
                    raise InputError(
                        f"{file.path} gives more than {MAX_STATEMENTS:,} facts and labels, the limit. "
                        "Use a part of it, or fewer seeds or hops."
                    )
        except (pa.ArrowInvalid, OSError, UnicodeError) as error:
            raise InputError(
                f"{file.path} cannot be read as {kind.name}: {error}. Check that it is whole."
            ) from error
    if not count:
        raise InputError(
            f"{file.path}, read as {kind.name}, gives no facts. Check its rows, `language` and `min_weight`."
        )
    return pa.concat_tables(kept)


def _keep_relations(files: Sequence[FileGraph], config: GraphConfig) -> None:
    if not config.relations and not config.skip_relations:
        return
    names = pc.unique(joined(file.statements for file in files)["relation"]).to_pylist()
    words = {name: relation_words(name).lower() for name in names if not name.startswith("\0")}
    present = set(words.values())
    wanted, skipped = (
        {relation_words(name).lower() for name in given}
        for given in (config.relations, config.skip_relations)
    )
    if unknown := (wanted | skipped) - present:
        raise InputError(
            f"No fact has the relation {', '.join(sorted(unknown))}. "
            f"Choose among: {textwrap.shorten(', '.join(sorted(present)), 1000)}"
        )
    dropped = pa.array(
        [name for name in words if words[name] not in (wanted or present) - skipped], pa.string()
    )
    for file in files:
        unwanted = np.asarray(pc.is_in(file.statements["relation"], dropped), bool)
        file.keep(~unwanted, "facts of relations that were not asked for")


def _facts_of(file: FileGraph) -> pa.Table:
    flagged = file.statements.append_column("dangling", pa.array(file.dangling))
    return flagged.filter(~are_terms(flagged))


def _unlabelled(facts: pa.Table, ends: Ends, terms: pa.Table) -> np.ndarray:
    # A catalogue's row needs no name, since it can be known by its pictures.
    nameless = are_marked(ends.cells) & ~ends.among(ends.catalogued)
    nameless[nameless] = labels_of(ends.cells.filter(nameless), terms).is_null()
    opaque = nameless | np.asarray(pc.match_substring_regex(ends.cells, _OPAQUE_ID), bool)
    relations, relation_of_row = distinct(facts["relation"])
    by_relation = np.asarray(pc.match_substring_regex(relations, _OPAQUE_RELATION), bool)
    return opaque[ends.of_facts].any(axis=0) | by_relation[relation_of_row]


def _source(resolved: FileGraph, format: str, facts: pa.Table, terms: pa.Table) -> SourceSummary:
    """The examples are the file's first fact, its last, and one between."""
    file, own = resolved.source, resolved.statements
    shown = facts.take(np.unique(np.linspace(0, len(facts) - 1, min(EXAMPLES, len(facts))).astype(int)))
    heads, tails = (in_words(column(shown, end), terms).to_pylist() for end in ("head", "tail"))
    return SourceSummary(
        name=file.name,
        format=format,
        facts=len(facts),
        unlabelled=np.count_nonzero(facts["unlabelled"]),
        entities=len(pc.unique(joined([of_kind(own, CATALOGUED), of_kind(own, ENTITY_LABEL)])["head"])),
        pictures=len(of_kind(own, PICTURE)),
        read_as=file.read_as,
        columns=tuple(file.columns),
        examples=tuple(map(Fact, heads, map(relation_words, shown["relation"].to_pylist()), tails)),
        left_out=file.left_out,
        notes=tuple(file.notes),
    )
