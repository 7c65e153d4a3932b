"""How far apart a graph holds two sets of phrases."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array

from akgp.knowledge.fact import DESCRIBED_AS
from akgp.knowledge.snapshot import Snapshot
from akgp.phrases import STOPWORDS, phrase_key

LONGEST_NAME = 4  # words, of an entity that is looked for in a text
HUB = 50  # a node with more neighbours than this is a hub


class Links:
    """A snapshot's nodes by phrase key, and their neighbours in either direction."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._keys = [phrase_key(label) for label in snapshot.labels]
        self._nodes = defaultdict[str, list[int]](list)
        for node, key in enumerate(self._keys):
            self._nodes[key].append(node)

        heads, relations, tails = snapshot.triples.T
        described = np.array([relation == DESCRIBED_AS for relation in snapshot.relations])[relations]
        self._passages = defaultdict[str, list[int]](list)  # by each of their words
        for node in np.unique(tails[described]).tolist():
            for word in set(self._keys[node].split()):
                self._passages[word].append(node)

        self._tails = csr_array((np.ones(len(heads), bool), (heads, tails)), shape=(len(self._keys),) * 2)
        self._heads = self._tails.T.tocsr()
        self._adjacent = self._tails + self._heads
        self._is_hub = np.diff(self._adjacent.indptr) > HUB

    def named_in(self, text: str) -> set[str]:
        """The keys of the nodes that a text names."""
        words = phrase_key(text).split()
        spans = (words[i : i + n] for n in range(1, LONGEST_NAME + 1) for i in range(len(words) - n + 1))
        return {" ".join(span) for span in spans if not STOPWORDS.issuperset(span)} & self._nodes.keys()

    def distance(self, starts: Iterable[str], targets: Iterable[str]) -> int | None:
        """The fewest facts, up to 4, from a start to a target or a passage that holds it. Both are keys.

        A hub joins nearly anything to anything, so it counts only in a chain of two facts that both run
        from head to tail, like dog, mammal, warm blood.
        """
        begin = np.array([node for key in starts for node in self._nodes.get(key, ())], int)
        end = np.array([node for key in targets for node in self._holding(key)], int)
        after_begin, before_end = self._neighbours(begin), self._neighbours(end)
        if _meet(after_begin, end):
            return 1
        after_begin, before_end = self._plain(after_begin), self._plain(before_end)
        if _meet(after_begin, before_end) or _meet(self._tails[begin].indices, self._heads[end].indices):
            return 2
        two_before_end = self._plain(self._neighbours(before_end))
        if _meet(after_begin, two_before_end):
            return 3
        return 4 if _meet(self._neighbours(after_begin), two_before_end) else None

    def _holding(self, key: str) -> list[int]:
        candidates = min((self._passages.get(word, []) for word in key.split()), key=len, default=[])
        return [*self._nodes.get(key, ()), *(node for node in candidates if holds(self._keys[node], key))]

    def _neighbours(self, nodes: np.ndarray) -> np.ndarray:
        return self._adjacent[nodes].indices

    def _plain(self, nodes: np.ndarray) -> np.ndarray:
        return np.unique(nodes[~self._is_hub[nodes]])


def links_of(snapshot: Snapshot) -> Links:
    """Built once for all the runs on a snapshot."""
    return _links(snapshot, snapshot.manifest.id)


@lru_cache(maxsize=2)
def _links(snapshot: Snapshot, content: str) -> Links:
    return Links(snapshot)


def holds(passage: str, phrase: str) -> bool:
    """Whether one key holds another as whole words."""
    return f" {phrase} " in f" {passage} "


def _meet(these: np.ndarray, those: np.ndarray) -> bool:
    return not set(these.tolist()).isdisjoint(those.tolist())
