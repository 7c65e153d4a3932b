"""Words in the form of OK-VQA's references, which hold `race` for `racing`."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache

from akgp.phrases import singular


class ReferenceStems:
    """The release stems some words and leaves others, so training references show which."""

    def __init__(self, references: Iterable[str]) -> None:
        phrases = Counter(references)
        self.phrases = frozenset(phrases)
        self._counts = Counter(word for phrase in phrases.elements() for word in phrase.split())
        self._families = defaultdict[str, list[str]](list)  # the words of each stem, commonest first
        for word in sorted(self._counts, key=lambda word: (-self._counts[word], word)):
            self._families[stem(word)].append(word)

    def form(self, phrase: str) -> str:
        """`phrase` is in lower case. The release stems no phrase that holds a digit."""
        if phrase in self.phrases or any(map(str.isdigit, phrase)):
            return phrase
        return " ".join(map(self._word, phrase.split()))

    def _word(self, word: str) -> str:
        shorter = next((known for known in self._families.get(stem(word), ()) if len(known) < len(word)), "")
        if self._counts[shorter] > self._counts[word]:
            return shorter
        if self._counts[word]:
            return word
        return _verb_of(word) if word.endswith("ing") else singular(word)


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    from snowballstemmer import stemmer

    return stemmer("english").stemWord(word)  # a stemmer holds state, so threads must not share one


def _verb_of(word: str) -> str:
    from simplemma import lemmatize

    return lemmatize(word, lang="en").lower()
