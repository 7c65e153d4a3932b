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

        In a large graph some loose path joins nearly anything to anything. So a path counts if it is a
        chain, with each fact's tail the next one's head, or if it is short. Only short chains pass hubs.
        """
        begin = np.array([node for key in starts for node in self._nodes.get(key, ())], int)
        end = np.array([node for key in targets for node in self._holding(key)], int)
        beside_begin = self._adjacent[begin].indices
        if _meet(beside_begin, end):
            return 1
        if _meet(self._plain(beside_begin), self._adjacent[end].indices):
            return 2
        return min(filter(None, (self._chain(begin, end), self._chain(end, begin))), default=None)

    def _chain(self, begin: np.ndarray, end: np.ndarray) -> int | None:
        second, last_but_one = self._tails[begin].indices, self._heads[end].indices
        if _meet(second, last_but_one):
            return 2
        third = self._plain(self._tails[self._plain(second)].indices)
        if _meet(third, last_but_one):
            return 3
        return 4 if _meet(third, self._heads[self._plain(last_but_one)].indices) else None

    def _holding(self, key: str) -> list[int]:
        candidates = min((self._passages.get(word, []) for word in key.split()), key=len, default=[])
        return [*self._nodes.get(key, ()), *(node for node in candidates if holds(self._keys[node], key))]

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
