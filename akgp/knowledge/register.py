"""The entities of a graph that have ids of their own, to be looked up by id, name or alias."""

import re
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from akgp.knowledge.spelling import ADDRESS, label_keys, local_name, name_keys, tidy
from akgp.knowledge.statements import (
    ALIAS,
    CATALOGUED,
    ENTITY_LABEL,
    are_marked,
    are_terms,
    column,
    distinct,
    mark_all,
    of_kind,
    places,
    unmark_all,
)

_WORDS = re.compile(r"(?<![^\W_])[^\W\d_]{2,}(?![^\W_])")  # a run of letters that touches no digit


def labels_of(cells: pa.Array, terms: pa.Table) -> pa.Array:
    """The label of each marked id, or null. An id's last label stands.

    An address with no label is named by the words that it ends in, if it ends in words.
    """
    labels = of_kind(terms, ENTITY_LABEL)
    ids, words = (column(labels, part)[::-1] for part in ("head", "tail"))
    found = words.take(pc.index_in(cells, ids))
    addresses = pc.and_(found.is_null(), pc.match_substring_regex(unmark_all(cells), ADDRESS))
    names = map(local_name, unmark_all(cells.filter(addresses)).to_pylist())
    in_words = pa.array([name if _WORDS.search(name) else None for name in names], pa.string())
    return pc.replace_with_mask(found, addresses, in_words)


class Register:
    """Every marked id among some statements. An entity is known by its place in `cells`."""

    def __init__(self, statements: pa.Table) -> None:
        is_term = are_terms(statements)
        self._terms = statements.filter(is_term)
        heads, tails = (statements[end].filter(are_marked(statements[end])) for end in ("head", "tail"))
        self.cells, entity_of_cell = distinct(heads, tails)
        in_facts = np.concatenate([~is_term[are_marked(statements[end])] for end in ("head", "tail")])
        self.uses = np.bincount(entity_of_cell[in_facts], minlength=len(self.cells))
        self.catalogued = places(self.cells, column(of_kind(self._terms, CATALOGUED), "head")) >= 0

    def __len__(self) -> int:
        return len(self.cells)

    def places(self, cells: pa.Array) -> np.ndarray:
        return places(cells, self.cells)

    def spelt_as_ids(self, cells: pa.Array) -> pa.Array:
        """A data frame writes the id 7 as 7.0 in a column that has gaps."""
        whole = pc.replace_substring_regex(cells, r"^(\d+)\.0$", r"\1")
        return pc.if_else(self.places(mark_all(cells)) < 0, whole, cells)

    def are_id_shaped(self, cells: pa.Array) -> np.ndarray:
        """Whether each cell is like the ids that have labels, as Q7 is like Q42."""
        named = [*of_kind(self._terms, ENTITY_LABEL)["head"].chunks, self.cells.filter(self.catalogued)]
        return shaped_like(cells, unmark_all(pa.concat_arrays(named)))

    @cached_property
    def keys(self) -> pa.Array:
        """The key of each entity's name, or null."""
        labels = labels_of(self.cells, self._terms)
        return pc.if_else(labels.is_valid(), label_keys(tidy(labels.fill_null(""))), None)

    def named(self, cells: pa.Array) -> tuple[np.ndarray, np.ndarray]:
        """The entity that each cell names, or -1; and where that is -1 since it names two catalogued ones.

        A name comes before an alias, a catalogue's row before other entities, and then the one in most facts.
        """
        words, word_of_cell = distinct(pa.chunked_array([cells]))
        keys, entities, unsure = self._names
        found = places(label_keys(tidy(words)), keys)
        found[are_marked(words)] = -1
        entities, unsure = np.append(np.where(unsure, -1, entities), -1), np.append(unsure, False)
        return entities[found[word_of_cell]], unsure[found[word_of_cell]]

    def shared_among(self, names: pa.Array) -> pa.Array:
        """The names that more than one entity has."""
        return names.filter(places(label_keys(tidy(names)), self._shared_keys) >= 0)

    def ids_named(self, name: str) -> list[str]:
        rows = self._candidates.filter(pc.equal(self._candidates["key"], name_keys([name])[0]))
        return unmark_all(rows["cell"]).to_pylist()

    def uncatalogued_with_keys(self, keys: pa.Array) -> np.ndarray:
        """For each key, the entity of that name which is in most facts and in no catalogue, or -1."""
        rows = self._candidates.filter(~pc.field("catalogued") & ~pc.field("alias"))
        return np.append(rows["entity"].to_numpy(), -1)[places(keys, column(rows, "key"))]

    @cached_property
    def _candidates(self) -> pa.Table:
        """Each name with its entity, the best for a key first. An entity that nothing uses is not here."""
        aliases = of_kind(self._terms, ALIAS)
        owners = self.places(column(aliases, "head"))
        # Outside a catalogue an alias is too loose to join by: Wikidata calls a CT scan `CAT`.
        kept = np.append(self.catalogued, False)[owners]
        entities = np.concatenate([np.arange(len(self)), owners[kept]])
        columns = {
            "key": pa.concat_arrays([self.keys, label_keys(tidy(column(aliases, "tail").filter(kept)))]),
            "alias": np.arange(len(entities)) >= len(self),
            "catalogued": self.catalogued[entities],
            "uses": self.uses[entities],
            "cell": self.cells.take(entities),
            "entity": entities,
        }
        usable = pc.field("key").is_valid() & (pc.field("catalogued") | (pc.field("uses") > 0))
        order = {"key": False, "alias": False, "catalogued": True, "uses": True, "cell": False}
        return (
            pa.table(columns)
            .filter(usable)
            .sort_by([(name, "descending" if down else "ascending") for name, down in order.items()])
        )

    @cached_property
    def _shared_keys(self) -> pa.Array:
        holders = self._candidates.filter(~pc.field("alias")).group_by("key").aggregate([("entity", "count")])
        return column(holders.filter(pc.field("entity_count") > 1), "key")

    @cached_property
    def _names(self) -> tuple[pa.Array, np.ndarray, np.ndarray]:
        """The keys and entities of the candidates, and whether each has a catalogued rival for its key."""
        keys = column(self._candidates, "key")
        entities, alias, catalogued = (
            np.asarray(self._candidates[name]) for name in ("entity", "alias", "catalogued")
        )
        best = places(keys, keys)
        rivals = catalogued.astype(bool) & (alias == alias[best]) & (entities != entities[best])
        return keys, entities, np.bincount(best[rivals], minlength=len(keys)) > 0


def shaped_like(cells: pa.Array, ids: pa.Array) -> np.ndarray:
    """Whether each cell differs from one of `ids` only in its digits."""

    def shapes(values: pa.Array) -> pa.Array:
        return pc.replace_substring_regex(values, r"\d+", "0")

    known = pc.unique(shapes(ids))
    known = known.filter(pc.match_substring(known, "0"))
    return places(shapes(cells), known) >= 0 if len(known) else np.zeros(len(cells), bool)
