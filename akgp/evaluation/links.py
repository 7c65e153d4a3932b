"""What a graph holds about a question: the nodes that texts name, and the facts between nodes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property, lru_cache

import numpy as np
import pyarrow.compute as pc
from scipy.sparse import csr_array

from akgp.datasets.prediction import Evidence
from akgp.evaluation.matching import holds
from akgp.knowledge.fact import DESCRIBED_AS, IS_CALLED
from akgp.knowledge.snapshot import Snapshot
from akgp.phrases import ARTICLES, STOPWORDS, phrase_key
from akgp.quantities import Quantity, parse_quantity, unit_of

LONGEST_NAME = 4  # words, of an entity that is looked for in a text
HUB = 50  # a node with more neighbours than this is a hub
SINGLE_VALUED = 0.95  # heads for each fact, from which a relation is an attribute


class Links:
    """Nodes are indices into the snapshot. An attribute is a relation that gives each entity one value."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._keys = phrase_keys(snapshot)
        self._nodes = defaultdict[str, list[int]](list)
        for node, key in enumerate(self._keys):
            self._nodes[key].append(node)
        for node, aliases in snapshot.aliases.items():
            for alias in aliases:
                self._nodes[phrase_key(alias)].append(node)

        heads, relations, tails = snapshot.triples.T
        described = np.array([relation == DESCRIBED_AS for relation in snapshot.relations], bool)[relations]
        self._passages = defaultdict[str, list[int]](list)  # by each of their words
        for node in np.unique(tails[described]).tolist():
            for word in set(self._keys[node].split()):
                self._passages[word].append(node)

        self._tails = csr_array((np.ones(len(heads), bool), (heads, tails)), shape=(len(self._keys),) * 2)
        self._heads = self._tails.T.tocsr()
        self._adjacent = self._tails + self._heads
        self._is_hub = np.diff(self._adjacent.indptr) > HUB
        self._first_fact = np.searchsorted(heads, np.arange(len(self._keys) + 1))  # of each node, as head
        self._catalogued = frozenset(snapshot.catalogued.tolist())

    def called(self, names: Iterable[str]) -> set[int]:
        return {node for name in names for node in self._nodes.get(phrase_key(name), ())}

    def stating(self, answers: Iterable[str]) -> set[int]:
        """The nodes that are one of these answers, in words or by value, and the passages that hold one."""
        found = set()
        for answer in set(answers):
            key = phrase_key(answer)
            passages = min((self._passages.get(word, []) for word in key.split()), key=len, default=[])
            found |= {*self._nodes.get(key, ()), *(n for n in passages if holds(self._keys[n], key))}
            if quantity := parse_quantity(answer):
                for unit, by_value in self._amounts.items():
                    found.update(by_value.get(quantity.value_in(unit), ()))
        return found

    def named_in(self, text: str) -> set[int]:
        """The nodes that a text names. A number names none."""
        words = phrase_key(text).split()
        spans = (words[i : i + n] for n in range(1, LONGEST_NAME + 1) for i in range(len(words) - n + 1))
        keys = {" ".join(span) for span in spans if not STOPWORDS.issuperset(span)}
        return {node for key in keys if not parse_quantity(key) for node in self._nodes.get(key, ())}

    def on_path(self, path: Evidence) -> set[int]:
        """By their ids. Only a run of format 1 has none, and is matched by its words."""
        if not path.ids:
            return self.called(end for fact in path.facts for end in (fact.head, fact.tail))
        nodes = (self.snapshot.index_of(end) for ends in path.ids for end in ends)
        return {node for node in nodes if node is not None}

    def has_facts(self, node: int) -> bool:
        return bool(self._facts(node))

    def is_described(self, node: int) -> bool:
        """Whether it is an entity as a catalogue has them, and not a word among loosely related words."""
        return node in self._catalogued or bool(self.attributes_of(node))

    def attributes_of(self, node: int) -> set[int]:
        return {relation for relation, _ in self._facts(node) if relation in self._attribute_values}

    def attributes_taking(self, values: Collection[int]) -> set[int]:
        """The attributes in which some entity has one of these values."""
        return {
            relation for relation, tails in self._attribute_values.items() if not tails.isdisjoint(values)
        }

    def values_of(self, node: int) -> set[int]:
        """The node, its neighbours, and the attribute values of its own values, as its maker's country."""
        own = [tail for _, tail in self._facts(node)]
        further = (
            t for value in own for relation, t in self._facts(value) if relation in self._attribute_values
        )
        return {node, *self._adjacent[[node]].indices.tolist(), *further}

    def has_all(self, node: int, wanted: Sequence[set[int]]) -> bool:
        """Whether the node has a value from each of these sets."""
        return not any(map(self.values_of(node).isdisjoint, wanted))

    def any_has_all(self, wanted: Sequence[set[int]]) -> bool:
        """Whether some described entity has a value from each of these sets. One set at least is given."""
        near = []
        for values in wanted:
            beside = self._adjacent[np.array(list(values), int)].indices
            near.append({*values, *beside.tolist(), *self._heads[beside].indices.tolist()})
        return any(self.is_described(node) and self.has_all(node, wanted) for node in set.intersection(*near))

    def has_amount_like(self, node: int, quantity: Quantity) -> bool:
        """Whether the node has a number that this one can be compared with."""
        return any(
            quantity.value_in(self._quantities[tail].unit or unit_of(self.snapshot.relations[relation]))
            is not None
            for relation, tail in self._facts(node)
            if tail in self._quantities
        )

    def distance(self, starts: Collection[int], targets: Collection[int]) -> int | None:
        """The fewest facts, up to 4, from a start to a target.

        In a large graph some loose path joins nearly anything to anything. So a path counts if it is a
        chain, with each fact's tail the next one's head, or if it is short. Only short chains pass hubs.
        """
        begin, end = np.array(list(starts), int), np.array(list(targets), int)
        beside_begin = self._adjacent[begin].indices
        if _meet(beside_begin, end):
            return 1
        if _meet(self._plain(beside_begin), self._adjacent[end].indices):
            return 2
        return min(filter(None, (self._chain(begin, end), self._chain(end, begin))), default=None)

    def _facts(self, node: int) -> list[list[int]]:
        """The relation and tail of each fact whose head it is."""
        return self.snapshot.triples[self._first_fact[node] : self._first_fact[node + 1], 1:].tolist()

    @cached_property
    def _quantities(self) -> dict[int, Quantity]:
        parsed = enumerate(map(parse_quantity, self.snapshot.labels))
        return {node: quantity for node, quantity in parsed if quantity}

    @cached_property
    def _amounts(self) -> dict[str, dict[float | None, list[int]]]:
        """The nodes that are numbers, by their unit and value."""
        amounts: dict[str, dict[float | None, list[int]]] = {}
        for node, quantity in self._quantities.items():
            amounts.setdefault(quantity.unit, {}).setdefault(quantity.value, []).append(node)
        return amounts

    @cached_property
    def _attribute_values(self) -> dict[int, frozenset[int]]:
        heads, relations, tails = self.snapshot.triples.T
        is_first = (np.diff(heads, prepend=-1) != 0) | (np.diff(relations, prepend=-1) != 0)
        single_valued = np.bincount(relations, is_first) >= SINGLE_VALUED * np.bincount(relations)
        return {
            relation: frozenset(tails[relations == relation].tolist())
            for relation in np.flatnonzero(single_valued).tolist()
            if self.snapshot.relations[relation] not in (DESCRIBED_AS, IS_CALLED)
        }

    def _chain(self, begin: np.ndarray, end: np.ndarray) -> int | None:
        second, last_but_one = self._tails[begin].indices, self._heads[end].indices
        if _meet(second, last_but_one):
            return 2
        third = self._plain(self._tails[self._plain(second)].indices)
        if _meet(third, last_but_one):
            return 3
        return 4 if _meet(third, self._heads[self._plain(last_but_one)].indices) else None

    def _plain(self, nodes: np.ndarray) -> np.ndarray:
        return np.unique(nodes[~self._is_hub[nodes]])


def links_of(snapshot: Snapshot) -> Links:
    """Built once for all the runs on a snapshot."""
    return _links(snapshot, snapshot.manifest.id)


@lru_cache(maxsize=2)
def _links(snapshot: Snapshot, content: str) -> Links:
    return Links(snapshot)


def phrase_keys(snapshot: Snapshot) -> list[str]:
    """`phrase_key` of every label. For plain words that is the stored key, which spares most work."""
    labels, stored = snapshot.nodes["label"], snapshot.nodes["name_key"]
    is_plain = pc.and_not(
        pc.match_substring_regex(labels, "^[A-Za-z][A-Za-z0-9 ]*$"),
        pc.match_substring_regex(stored, rf"\b({'|'.join(ARTICLES)}) "),
    )
    keys, others = stored.to_pylist(), np.flatnonzero(pc.invert(is_plain))
    for node, label in zip(others.tolist(), labels.take(others).to_pylist(), strict=True):
        keys[node] = phrase_key(label)
    return keys


def _meet(these: np.ndarray, those: np.ndarray) -> bool:
    return not set(these.tolist()).isdisjoint(those.tolist())
