"""A relation, and what its name and values say about it: whether it holds numbers, dates, flags or words."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from akgp.phrases import STOPWORDS, phrase_key, words
from akgp.quantities import Quantity, find_quantities, parse_quantity, unit_of
from akgp.retrieval.reading.clauses import Form
from akgp.retrieval.reading.comparisons import Claim
from akgp.retrieval.reading.question import ParsedQuestion
from akgp.units import unit_named

NAME = "name"
"""Every entity has this relation, which is no fact of the graph: it answers `What is this?`."""

FLAGS = dict.fromkeys(("yes", "y", "true"), True) | dict.fromkeys(("no", "n", "false"), False)
_BRACKETS = re.compile(r"[(\[][^()\[\]]*[)\]]")
_RATE = re.compile(r"\bper\b.*")
_YEARS = range(1000, 2200)
_DATE = re.compile(r"(\d{4})-(\d\d)(?:-(\d\d))?(?:[T ][\d:.Z+-]+)?")
_MONTH = re.compile(r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*$")
_IN_A_RATE = re.compile(r"\b(?:per|in|every|each|for) $")


@dataclass(frozen=True)
class Relation:
    """A relation's name, and what a sample of its values says about it."""

    name: str
    values: tuple[str, ...]
    DAYS: ClassVar = 31  # in a month, at most

    @cached_property
    def words(self) -> tuple[str, ...]:
        """`fat`, from `fat (g per serving)` or `fat g per serving`."""
        found = words(_RATE.sub("", _BRACKETS.sub("", self.name)))
        content = [w for w in found if w not in STOPWORDS and not (self.unit and unit_named(w) == self.unit)]
        return tuple(content or found or [self.name])

    @cached_property
    def is_rate(self) -> bool:
        return bool(_RATE.search(self.name))

    @cached_property
    def unit(self) -> str:
        amounts = filter(None, map(parse_quantity, self.values))
        return unit_of(self.name) or next((amount.unit for amount in amounts if amount.unit), "")

    @cached_property
    def is_numeric(self) -> bool:
        """Whether most of its values are numbers or dates."""
        return self._most(lambda value: self.number(value) is not None)

    @cached_property
    def is_time(self) -> bool:
        """Whether most are years or dates."""
        return not self.unit and self._most(lambda value: int(self.number(value) or 0) in _YEARS)

    @cached_property
    def is_flag(self) -> bool:
        """Whether most are yes and no."""
        return self._most(lambda value: value.lower() in FLAGS)

    @cached_property
    def worded_values(self) -> tuple[str, ...]:
        """Numbers and flags mean nothing to the sentence encoder."""
        return () if self.is_numeric or self.is_flag else self.values

    @cached_property
    def value_keys(self) -> dict[str, str]:
        return {value: phrase_key(value) for value in self.worded_values}

    @cached_property
    def values_by_word(self) -> dict[str, list[str]]:
        """The worded values that have each word in their key."""
        found = defaultdict(list)
        for value, key in self.value_keys.items():
            for word in set(key.split()):
                found[word].append(value)
        return dict(found)

    def sharing_words(self, said: Iterable[str]) -> list[str]:
        """The worded values that have one of these words, in their order."""
        found = {value for word in said for value in self.values_by_word.get(word, ())}
        return [value for value in self.value_keys if value in found] if found else []

    def amount(self, value: str) -> Quantity | None:
        found = parse_quantity(value)
        return found and Quantity(found.value, found.unit or self.unit)

    def number(self, value: str) -> float | None:
        """In the relation's unit. A date is its year, and a fraction that keeps dates in order."""
        if date := _DATE.fullmatch(value):
            year, month, day = (int(part) for part in date.groups("1"))
            return year + (month - 1 + (day - 1) / self.DAYS) / 12
        found = self.amount(value)
        return found.value_in(self.unit) if found else None

    @staticmethod
    def names_month(text: str) -> bool:
        """Whether the text ends in the name of a month."""
        return bool(_MONTH.search(text))

    def claims_in(self, question: ParsedQuestion) -> list[Claim]:
        """What the question says of amounts, less those that only repeat the name, as in `per 100 km`."""
        claims = list(question.claims)
        for own, _, _ in find_quantities(self.name) if claims else ():
            repeats = [claim for claim in claims if claim.amount.matches(own)]
            rates = [claim for claim in repeats if _IN_A_RATE.search(claim.before)]
            bare = [claim for claim in repeats if not claim.comparison]
            if repeats and (rates or len(claims) > 1 or question.form == Form.VALUE):
                claims.remove((rates or bare or repeats)[-1])
        return claims

    def _most(self, fits: Callable[[str], bool]) -> bool:
        return 2 * sum(map(fits, self.values)) > len(self.values)
