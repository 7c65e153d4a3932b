"""What is worked out beforehand about each entity and each relation."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from akgp.knowledge.snapshot import Snapshot
from akgp.phrases import STOPWORDS
from akgp.retrieval.flat import ID_BITS, pair, places, row_starts, stable_order
from akgp.retrieval.stored.files import Columns
from akgp.retrieval.stored.texts import PLACE

LONGEST_NAME = 8  # words; longer text names nothing
LONGEST_TERM = 3  # words, of a name without capitals
SAMPLED_VALUES = 64  # the commonest of a relation, which stand for all
_STOPWORD = rf"(?:^| )(?:{'|'.join(sorted(STOPWORDS))})(?: |$)"


def entity_columns(snapshot: Snapshot, names: Columns, triples: np.ndarray, passages: np.ndarray) -> Columns:
    """[entities] each. `Graph` says what they mean."""
    count, directory = len(names["keys"]), names["key_directory"]
    codes = np.empty(count, np.int32)
    codes[directory & PLACE] = directory >> ID_BITS
    facts_about = np.bincount(triples[:, 0], minlength=count).astype(np.int32)
    is_catalogued = np.zeros(count, bool)
    is_catalogued[snapshot.catalogued] = True
    is_subject = is_catalogued | (facts_about > 0)
    extra_words = _spaces(names["texts"])
    is_nameable = is_catalogued | (extra_words < LONGEST_NAME)
    is_nameable[snapshot.nameless] = is_nameable[passages] = is_subject[passages] = False
    return {
        "codes": codes,
        "lengths": _spaces(names["keys"]),
        "extra_words": extra_words,
        "facts_about": facts_about,
        "is_catalogued": is_catalogued,
        "is_subject": is_subject,
        "is_nameable": is_nameable,
        "is_clause": _are_clauses(names["labels"]),
    }


@dataclass(frozen=True)
class RelationSummary:
    """Relations are numbered as in `Edges`, so each has two directions."""

    values: np.ndarray  # the commonest targets of each relation in turn
    value_starts: np.ndarray  # [relations + 1]
    value_counts: np.ndarray  # [relations]: how many different targets each has
    of_catalogue: np.ndarray  # the relations that start from a catalogue's entities

    @classmethod
    def of(cls, triples: np.ndarray, relations: int, is_catalogued: np.ndarray) -> Self:
        heads, kinds, tails = triples.T
        both_ways = np.concatenate([pair(2 * kinds, tails), pair(2 * kinds + 1, heads)])
        pairs, counts = np.unique(both_ways, return_counts=True)
        relation, target = pairs >> ID_BITS, pairs & PLACE
        most = counts.max(initial=0)
        order = stable_order(relation * (most + 1) + most - counts)
        kept = order[places(relation) < SAMPLED_VALUES]
        return cls(
            target[kept],
            row_starts(relation[kept], 2 * relations),
            np.diff(row_starts(relation, 2 * relations)),
            np.unique(relation[is_catalogued[target]] ^ 1),
        )

    def commonest(self, relation: int) -> list[int]:
        return self.values[self.value_starts[relation] : self.value_starts[relation + 1]].tolist()


def _spaces(texts: pa.Array) -> np.ndarray:
    return pc.count_substring(texts, " ").to_numpy().astype(np.int32)


def _are_clauses(names: pa.Array) -> np.ndarray:
    spaces = _spaces(names)
    is_wordy = (spaces >= LONGEST_TERM) | np.asarray(pc.match_substring_regex(names, _STOPWORD))
    return (spaces > 0) & np.asarray(pc.utf8_is_lower(names)) & is_wordy
