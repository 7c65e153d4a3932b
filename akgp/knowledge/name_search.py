"""Finds a snapshot's nodes and facts from a few typed letters."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from akgp.knowledge.spelling import label_keys, tidy


@dataclass(frozen=True)
class Found:
    facts: list[int]  # one page of them
    total: int  # facts on all pages
    entities: list[int]  # every node that matches, the best first


class Match(IntEnum):
    PART = 1
    WORD = 2
    NAME = 3


class NameSearch:
    """Over the keys of names, aliases and ids, without regard to accents."""

    def __init__(self, keys: pa.Array, node_of_key: np.ndarray, catalogued: np.ndarray) -> None:
        self._keys = _without_accents(keys)
        self._node_of_key = node_of_key
        self._catalogued = catalogued

    def find(self, text: str, triples: np.ndarray, offset: int, limit: int) -> Found:
        """Facts come by how well a node matches, and then its own facts before those that point to it."""
        matches = self._matches(text)
        merits = np.where(matches, 2 * matches + self._catalogued, 0).astype(np.int8)
        scores = np.maximum(2 * merits[triples[:, 0]], 2 * merits[triples[:, 2]] - 1)
        facts = _best_first(scores)
        return Found(facts[offset : offset + limit].tolist(), len(facts), _best_first(merits).tolist())

    def _matches(self, text: str) -> np.ndarray:
        [wanted] = _without_accents(label_keys(tidy(pa.array([text])))).to_pylist()
        matches = np.zeros(len(self._catalogued), np.int8)
        if not wanted:
            return matches
        found = np.flatnonzero(pc.match_substring(self._keys, wanted))
        keys = self._keys.take(found)
        as_words = pc.match_substring(pc.binary_join_element_wise(" ", keys, " ", ""), f" {wanted} ")
        conditions = [np.asarray(found, bool) for found in (pc.equal(keys, wanted), as_words)]
        kinds = np.select(conditions, [Match.NAME, Match.WORD], Match.PART)
        np.maximum.at(matches, self._node_of_key[found], kinds.astype(np.int8))
        return matches


def _without_accents(keys: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(pc.utf8_lower(pc.utf8_normalize(keys, "NFKD")), r"\p{Mn}", "")


def _best_first(scores: np.ndarray) -> np.ndarray:
    hits = np.flatnonzero(scores > 0)
    return hits[np.argsort(-scores[hits], kind="stable")]
