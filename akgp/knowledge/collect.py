"""Reads a graph's sources into one table of facts in words, ready to be validated and merged."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from tqdm import tqdm

from akgp.errors import InputError
from akgp.knowledge.config import GraphConfig
from akgp.knowledge.formats import FORMATS, Format, Ids, recognise
from akgp.knowledge.labels import Labels, holds_wikidata_id, without_labels
from akgp.knowledge.snapshot import Source
from akgp.knowledge.spelling import relation_words
from akgp.knowledge.statements import STATEMENTS

MAX_STATEMENTS = 20_000_000  # facts and labels kept from one file


@dataclass(frozen=True)
class Collected:
    """The rows of each source in turn: `STATEMENTS`, and two flags.

    `dangling` marks a table's row with an id that the label tables lack. `unlabelled` marks any row
    that is left with a Wikidata id, as most rows in a slice of a dump are.
    """

    facts: pa.Table
    sources: list[Source]
    paths: list[Path]

    def path_of(self, index: int) -> Path:
        ends = np.cumsum([source.facts for source in self.sources])
        return self.paths[np.searchsorted(ends, index, side="right")]


def collect(config: GraphConfig) -> Collected:
    found = {path.resolve(): (path, kind) for s in config.sources for path, kind in recognise(s).items()}
    files = sorted(found.values(), key=lambda file: (file[0].name, file[0]))
    _check_settings(config, [kind for _, kind in files])
    read = [(path, kind, _read(path, kind, config)) for path, kind in files]
    with_ids = [statements for _, kind, statements in read if kind.ids is not Ids.NONE]
    labels = Labels(pa.concat_tables([STATEMENTS.empty_table(), *with_ids]))
    tables = _of_relations([_in_words(*file, labels) for file in read], config)
    sources = [_source(*file, facts) for file, facts in zip(files, tables, strict=True)]
    return Collected(pa.concat_tables(tables), sources, [path for path, _ in files])


def _check_settings(config: GraphConfig, formats: Sequence[Format]) -> None:
    for setting in {setting for kind in FORMATS for setting in kind.settings}:
        if getattr(config, setting) not in (None, ()) and not any(
            setting in kind.settings for kind in formats
        ):
            readers = " or ".join(kind.name for kind in FORMATS if setting in kind.settings)
            raise InputError(f"`{setting}` applies to a {readers} dump, and this graph has none. Remove it.")


def _read(path: Path, kind: Format, config: GraphConfig) -> pa.Table:
    kept, count = [], 0
    with tqdm(desc=f"Reading {path.name}", unit=" facts", unit_scale=True, delay=2, mininterval=1) as bar:
        try:
            for batch in kind.read(path, config):
                kept.append(batch)
                count += len(batch)
                bar.update(len(batch))
                if count > MAX_STATEMENTS:
                    raise InputError(
                        f"{path} gives more than {MAX_STATEMENTS:,} facts and labels, which is the limit. "
                        "Use a part of it, or fewer seeds or hops."
                    )
        except (pa.ArrowInvalid, OSError, UnicodeError) as error:
            raise InputError(
                f"{path} cannot be read as {kind.name}: {error}. Check that it is whole."
            ) from error
    if not count:
        raise InputError(
            f"{path}, read as {kind.name}, gives no facts. Check its rows, `language` and `min_weight`."
        )
    return pa.concat_tables(kept)


def _in_words(path: Path, kind: Format, statements: pa.Table, labels: Labels) -> pa.Table:
    facts = statements
    dangling = unlabelled = np.zeros(len(statements), bool)
    if kind.ids is not Ids.NONE:
        by_id = without_labels(statements)
        if not len(by_id) and not labels.uses_any(statements["head"]):
            raise InputError(
                f"{path} was read as ids and their labels, and no fact uses those ids. Add the table of "
                "triples to the graph, or give this file the header head,relation,tail or title,text."
            )
        facts = labels.in_words(by_id)
        dangling = labels.dangling(by_id) if kind.ids is Ids.CLOSED else np.zeros(len(facts), bool)
        unlabelled = holds_wikidata_id(facts)
    return facts.append_column("dangling", pa.array(dangling)).append_column(
        "unlabelled", pa.array(unlabelled)
    )


def _source(path: Path, kind: Format, facts: pa.Table) -> Source:
    unlabelled = pc.sum(facts["unlabelled"], min_count=0).as_py()
    return Source(name=path.name, format=kind.name, facts=len(facts), unlabelled=unlabelled)


def _of_relations(tables: list[pa.Table], config: GraphConfig) -> list[pa.Table]:
    if not config.relations and not config.skip_relations:
        return tables
    names = pc.unique(pa.concat_tables(tables)["relation"]).to_pylist()
    present = set(map(relation_words, names))
    wanted, skipped = (
        {relation_words(name) for name in given} for given in (config.relations, config.skip_relations)
    )
    if unknown := (wanted | skipped) - present:
        raise InputError(
            f"No fact has the relation {', '.join(sorted(unknown))}. "
            f"Choose among: {textwrap.shorten(', '.join(sorted(present)), 1000)}"
        )
    kept = pa.array(
        [name for name in names if relation_words(name) in (wanted or present) - skipped], pa.string()
    )
    return [table.filter(pc.is_in(table["relation"], kept)) for table in tables]
