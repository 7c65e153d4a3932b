"""Writes a snapshot of facts that a program holds, and no file does."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from akgp.knowledge import storage
from akgp.knowledge.entity import Entity
from akgp.knowledge.merge import merge
from akgp.knowledge.source_summary import SourceSummary
from akgp.knowledge.statements import ALIAS, CATALOGUED, ENTITY_LABEL, PICTURE, Ends, batches, joined, marked


def write_facts(
    facts: Iterable[tuple[str, str, str]],
    out: Path,
    entities: Sequence[Entity],
    pictures: Mapping[str, bytes],
) -> None:
    cells = {entity.id: marked(entity.id) for entity in entities}
    rows = ((cells.get(h, h), r, cells.get(t, t), row) for row, (h, r, t) in enumerate(facts, start=1))
    table = joined(batches(rows))
    terms = [
        (cells[entity.id], kind, text, 0)
        for entity in entities
        for kind, texts in (
            (CATALOGUED, [""]),
            (ENTITY_LABEL, [entity.name] if entity.name not in ("", entity.id) else []),
            (ALIAS, entity.aliases),
            (PICTURE, entity.pictures),
        )
        for text in texts
    ]
    source = SourceSummary(name="facts", format="Python", facts=len(table))
    said = joined(batches(terms))
    merged = merge(table, said, Ends.of(table, said))
    storage.write_files(out, merged, table["row"], [source], (), pictures.__getitem__)
