"""Answers that rest on more than the facts say. Each stays the best guess, and is not to be relied on."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

from babel import Locale

from akgp.phrases import STOPWORDS, phrase_key, words
from akgp.quantities import find_quantities
from akgp.retrieval.reading.facts import MOST_VALUES
from akgp.retrieval.reading.interpretation import Asking
from akgp.retrieval.reading.question import FILLER
from akgp.retrieval.reading.verdicts import claimed_words, parts_of
from akgp.units import unit_named

_NO_COUNTRIES = ("EU", "EZ", "QO", "UN", "ZZ")  # CLDR's groups. Its continents have numbers for codes.
_BY_A_NAME = re.compile(r"\bby [A-Z]")
_CODE = re.compile(r"\b[A-Za-z]+-?\d")
_CONJUNCTION = re.compile(r" (?:and|but) ")
_CONDITION = re.compile(
    r"\b(?:including|incl\.?|excluding|plus|with|without|(?<!equal )(?<!compared )to) ([A-Z]\w+)"
)
_MEASURES = {
    measure: frozenset(words(names))
    for measure, names in {
        "length": "length long longer height tall taller high",  # which of them depends on how a thing stands
        "width": "width wide wider narrower breadth diameter",
        "depth": "depth deep deeper",
        "thickness": "thickness thick thicker thinner",
        "weight": "weight weigh weighs heavy heavier lighter mass",
        "load": "load hold holds carry carries support supports capacity",
    }.items()
}
_SCALES = re.compile(r"\b(?:twice|times|double|half(?! an? )|per (?:kilo|kg|gram|lit(?:re|er)))\b")
_SEVERAL = re.compile(r"\b(?:do|for|would|are) (?:two|three|four|five|six|ten|a dozen|a pair|\d+ of)\b")
_BEFORE_A_PORTION = re.compile(r"\b(?:in|for|per|do|does|would|are) $")
_WANTS_A_COUNT = re.compile(r"\bhow many\b", re.IGNORECASE)
_WANTS_ANOTHER = re.compile(r"^wh\w+ (?:else|other)\b", re.IGNORECASE)
_REASONS = frozenset({"why", "reason", "cause", "purpose", "used", "goal"})


@dataclass(frozen=True)
class Guesses:
    asking: Asking

    def include(self, values: Sequence[Sequence[str]]) -> bool:
        """Whether the answer from these values, of each of one or two entities, is a guess."""
        asking, relation = self.asking, self.asking.relation
        if relation.is_numeric and (self._means_another_measure or self._needs_arithmetic(len(values))):
            return True
        if (relation.is_numeric or relation.is_flag) and self._sets_a_condition:
            return True
        if not asking.is_verdict:
            return not asking.choices and self._wants_something_else(values[0])
        if any(len(own) >= MOST_VALUES and set(asking.named).isdisjoint(own) for own in values):
            return True  # it may be among those that were not read
        is_worded = not relation.is_numeric and not relation.is_flag
        if len(values) == 1:
            return self._claims_more or (is_worded and self._may_be_another_word_for(values[0]))
        if asking.question.sameness:
            return is_worded and _may_agree(*values)
        return is_worded and any(map(self._may_be_another_word_for, values))

    def _may_be_another_word_for(self, values: Sequence[str]) -> bool:
        """`Is it metal?` does not deny `brass`, nor `Is it British?` deny `UK`. Only a rival value does."""
        if self.asking.named:
            return _abbreviates(self.asking.named, values)
        if self._names_a_rival:
            return False
        own = {word for value in values for word in words(value)}
        if not own.isdisjoint(self._said) and own.issuperset(
            self._said.intersection(self.asking.question.proper_words)
        ):
            return False  # it is the value, in the value's own words
        are_countries = _countries().issuperset(
            [" ".join(self.asking.question.proper_words), *map(phrase_key, values)]
        )
        are_codes = all(_CODE.search(text) for text in (self.asking.question.text, *values))
        return not are_countries and not are_codes

    @cached_property
    def _names_a_rival(self) -> bool:
        """An item of another entity's list, or a maker, who has no second name as a place or a kind has."""
        question, relation = self.asking.question, self.asking.relation
        claimed = claimed_words(question, relation)
        is_listed = any(claimed == set(words(part)) for part in parts_of(relation.values))
        return bool((claimed and is_listed) or _BY_A_NAME.search(question.text))

    @cached_property
    def _said(self) -> set[str]:
        return set(words(self.asking.question.text)) - FILLER - set(self.asking.relation.words)

    @cached_property
    def _claims_more(self) -> bool:
        """One relation settles only half of `Is it German and in stock?`, or of `Is it Chinese silk?`."""
        question, relation, named = self.asking.question, self.asking.relation, self.asking.named
        own = {*relation.words, *(word for value in named for word in words(value))}
        proper = set(self.asking.question.proper_words) - own
        starts = {word for value in named for word in words(value)[:1]}
        if any(word in proper and following in starts for word, following in pairwise(words(question.text))):
            return True
        clauses = _CONJUNCTION.split(question.text)
        if len(clauses) == 1 or any(_CONJUNCTION.search(value) for value in (relation.name, *named)):
            return False
        return len(named) > 1 or any(
            own.isdisjoint(said := words(clause))
            and not set(question.words).isdisjoint(said)
            and not (relation.is_numeric and find_quantities(clause))
            for clause in clauses
        )

    @cached_property
    def _means_another_measure(self) -> bool:
        """To the sentence encoder a width is nearly a length, and a load nearly a weight."""
        asked, stored = (
            {measure for measure, names in _MEASURES.items() if not names.isdisjoint(said)}
            for said in (self.asking.question.words, self.asking.relation.words)
        )
        if "load" in asked and stored == {"weight"}:
            return True
        return bool(asked and stored) and asked.isdisjoint(stored)

    @cached_property
    def _sets_a_condition(self) -> bool:
        """`Does it ship to France?` and `What is the price including VAT?`, of columns that name neither."""
        relation = self.asking.relation
        conditions = _CONDITION.findall(self.asking.question.text)
        return any(not unit_named(name) and name.lower() not in relation.name.lower() for name in conditions)

    def _needs_arithmetic(self, pictures: int) -> bool:
        """`What do three cost?` and `How much fat is in 250 g?` are not answered by the stored number."""
        asking, text = self.asking, self.asking.question.text.lower()
        scales = _SCALES.search(text) or (pictures == 1 and _SEVERAL.search(text))
        if scales and scales[0] not in asking.relation.name:
            return True
        return not asking.is_verdict and any(
            _BEFORE_A_PORTION.search(claim.before) for claim in asking.claims
        )

    def _wants_something_else(self, values: Sequence[str]) -> bool:
        """A reason, a count or another thing, none of which is the value itself."""
        text, relation = self.asking.question.text, self.asking.relation
        if text.lower().startswith("why "):
            return _REASONS.isdisjoint(words(relation.name))
        if _WANTS_A_COUNT.search(text):
            return not any(_has_digit(value) or relation.amount(value) for value in values)
        return bool(_WANTS_ANOTHER.match(text)) and len(values) == 1 and "other" not in relation.name


def _may_agree(first: Sequence[str], second: Sequence[str]) -> bool:
    """`brass, glass` shares a material with `brass`, but `Lyon, France` no town with `Paris, France`."""
    share_a_part = not _differ(parts_of(first), parts_of(second))
    return _abbreviates(first, second) or (share_a_part and _differ(first, second))


def _abbreviates(first: Sequence[str], second: Sequence[str]) -> bool:
    """Whether the two differ as `USA` and `United States` do."""
    pairs = (pair for one in first for other in second for pair in ((one, other), (other, one)))
    return _differ(first, second) and any(
        short.isupper() and " " in long and short.replace(".", "").startswith(_initials(long))
        for short, long in pairs
    )


def _initials(name: str) -> str:
    return "".join(word[0] for word in name.split() if word not in STOPWORDS).upper()


def _differ(first: Iterable[str], second: Iterable[str]) -> bool:
    return set(map(phrase_key, first)).isdisjoint(map(phrase_key, second))


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


@cache
def _countries() -> frozenset[str]:
    names = Locale("en").territories
    return frozenset(
        phrase_key(names[code]) for code in names if str(code).isalpha() and code not in _NO_COUNTRIES
    )
