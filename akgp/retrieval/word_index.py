"""Which entities a text names, word for word."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from akgp.phrases import STOPWORDS, words
from akgp.retrieval.flat import ABSENT, ID_BITS, Pairs, pair, spans, stable_order
from akgp.retrieval.stored.files import Columns
from akgp.retrieval.stored.texts import PLACE, Texts, directory_of, text_array

SHORT_WORD = 4  # letters; in `sing` or `red`, an ending is part of the word
MOST_POSTINGS = 512  # entities that are read for one word: those whose names have least else in them
WEIGHT_STEP = 1 / 64  # names whose weights are closer than this count as equally light

Weigh = Callable[[pa.Array], np.ndarray]


class Matches(NamedTuple):
    """One item for each text and entity that share a word, sorted by text and then by entity."""

    rows: np.ndarray
    entities: np.ndarray
    named: np.ndarray  # how much of the entity is in the text
    covers: np.ndarray  # how much of the text is in the entity


def word_columns(keys: pa.Array, weigh: Weigh | None = None) -> Columns:
    """Each entity's words, and each word's entities. Unless `weigh` is given, rare words weigh more."""
    lists = pc.utf8_split_whitespace(keys)
    said = lists.flatten().dictionary_encode()
    stems = text_array([_stem(word) for word in Texts(said.dictionary)]).dictionary_encode()
    found = stems.indices.fill_null(ABSENT).to_numpy()[said.indices.to_numpy()]
    is_content = found != ABSENT
    own = Pairs.union([(lists.value_parent_indices().to_numpy()[is_content], found[is_content])])
    counts = np.bincount(own.ids, minlength=len(stems.dictionary))
    weights = (weigh(stems.dictionary) if weigh else _rarity(len(keys), counts)).astype(np.float32)

    totals = np.bincount(own.rows, weights[own.ids], len(keys))
    lightest = stable_order((totals / WEIGHT_STEP).astype(np.int64))
    ranks = np.empty_like(lightest)
    ranks[lightest] = np.arange(len(keys))
    return {
        "words": stems.dictionary,
        "word_directory": directory_of(stems.dictionary),
        "word_weights": weights,
        "postings": lightest.astype(np.int32)[np.sort(own.ids << ID_BITS | ranks[own.rows]) & PLACE],
        "posting_starts": _starts(counts),
        "own_words": own.ids.astype(np.int32),
        "own_word_starts": _starts(np.bincount(own.rows, minlength=len(keys))),
    }


class WordIndex:
    """An inverted index from words to entities: the stored ones, and then those that were added."""

    def __init__(self, columns: Columns, added_keys: Sequence[str] = ()) -> None:
        stored, count = _Postings(columns, 0), len(columns["own_word_starts"]) - 1

        def weigh(vocabulary: pa.Array) -> np.ndarray:
            """As in the graph. A word that it lacks is as rare as any."""
            known = (stored.words.find(word) for word in Texts(vocabulary))
            return np.array([_rarity(count, 1) if word is None else stored.weights[word] for word in known])

        self._parts = [stored]
        if added_keys:
            self._parts.append(_Postings(word_columns(text_array(added_keys), weigh), count))

    def match(self, texts: Sequence[str]) -> Matches:
        said = [dict.fromkeys(s for s in map(_stem, words(text)) if s is not None) for text in texts]
        known = [part.numbers({word for own in said for word in own}) for part in self._parts]
        weights = {
            word: float(part.weights[number])
            for part, numbers in zip(self._parts, known, strict=True)
            for word, number in numbers.items()
        }
        totals = np.array([sum(weights.get(word, 0.0) for word in own) for own in said], np.float32)
        found = [part.match(said, numbers, totals) for part, numbers in zip(self._parts, known, strict=True)]
        matches = Matches(*map(np.concatenate, zip(*found, strict=True)))
        order = stable_order(matches.rows)
        return Matches(*(column[order] for column in matches))


class _Postings:
    def __init__(self, columns: Columns, first: int) -> None:
        """Its entities are numbered from `first`."""
        self._columns, self._first = columns, first
        self.words, self.weights = Texts(columns["words"], columns["word_directory"]), columns["word_weights"]

    def numbers(self, wanted: set[str]) -> dict[str, int]:
        return {word: number for word in wanted if (number := self.words.find(word)) is not None}

    def match(self, said: Sequence[dict[str, None]], numbers: dict[str, int], totals: np.ndarray) -> Matches:
        """The shares come from each entity's own words, so they are exact even where postings were cut."""
        found = [(row, numbers[word]) for row, own in enumerate(said) for word in own if word in numbers]
        asked = Pairs(np.sort(pair(*np.array(found, np.int64).reshape(-1, 2).T)))
        entities, owners = self._read("postings", "posting_starts", asked.ids, MOST_POSTINGS)
        met = Pairs.union([(asked.rows[owners], entities)])
        own, owners = self._read("own_words", "own_word_starts", met.ids)
        weights, is_said = self.weights[own], asked.find(met.rows[owners], own) != ABSENT
        shared, whole = (
            np.bincount(owners, w, len(met)).astype(np.float32) for w in (weights * is_said, weights)
        )
        return Matches(met.rows, self._first + met.ids, shared / whole, shared / totals[met.rows])

    def _read(
        self, items: str, starts: str, rows: np.ndarray, most: int | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        first, end = self._columns[starts][rows], self._columns[starts][rows + 1]
        positions, owners = spans(first, (end - first).clip(max=most))
        return self._columns[items][positions], owners


def _rarity(entities: int, counts: np.ndarray | int) -> np.ndarray:
    return np.log1p(entities / counts)


def _starts(sizes: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(sizes)])


def _stem(word: str) -> str | None:
    """A content word, cut so that `holding` meets `hold` and `dancing` meets `dance`."""
    if word in STOPWORDS:
        return None
    return (word.removesuffix("ing").removesuffix("ed") if len(word) > SHORT_WORD else word).removesuffix("e")
