"""From the values of one relation to the answer: a value, yes or no, a choice, or a side."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from akgp.phrases import phrase_key, words
from akgp.retrieval.reading.clauses import Form
from akgp.retrieval.reading.comparisons import Claim, claims_in, with_ranges_spelt
from akgp.retrieval.reading.question import ParsedQuestion
from akgp.retrieval.reading.relations import Relation
from akgp.retrieval.reading.verdicts import holds, holds_of_amounts
from akgp.units import AMBIGUOUS, unit_named

YES, NO = frozenset({"yes", "true", "entailment"}), frozenset({"no", "false", "contradiction"})
SIDES = (("left", "right"), ("first", "second"), ("former", "latter"))
_ANY = re.compile(r"\b(?:either|any|at least one|one of|neither)\b", re.IGNORECASE)
_WHICH = re.compile(r"\b(?:which|who)\b|\bor\b", re.IGNORECASE)
_CLOSEST = re.compile(r"\b(?:closest|nearest|about|roughly|approximately)\b", re.IGNORECASE)
_NONE_OF_THEM = re.compile(r"(?:none|neither|other)\b", re.IGNORECASE)

Answers = tuple[str, ...] | None
"""All that are right. None where the facts do not tell; empty where they rule out every choice."""


@dataclass(frozen=True)
class Asking:
    """A question, taken to be about one relation."""

    question: ParsedQuestion
    relation: Relation
    named: tuple[str, ...] = ()  # the relation's values that it names
    choices: tuple[str, ...] = ()

    def answers(self, values: Sequence[Sequence[str]], names: Sequence[str] = ()) -> Answers:
        """`values` holds those of each of one or two entities, and `names` what these are called."""
        if not all(values):
            return None
        if not self.is_verdict:
            return self._chosen(values[0]) if len(values) == 1 else self._of_pair(values, names)
        found = self._holds(values[0]) if len(values) == 1 else self._holds_of_pair(values)
        return None if found is None or not self._verdict_words else (self._verdict_words[found],)

    @cached_property
    def is_verdict(self) -> bool:
        if self.choices:
            return self._verdict_words is not None
        question = self.question
        claims = self.named or self.claims or question.sameness or question.comparison
        return question.form == Form.VERDICT or (question.form == Form.UNCLEAR and bool(claims))

    @cached_property
    def claims(self) -> list[Claim]:
        return self.relation.claims_in(self.question) if self.relation.is_numeric else []

    @cached_property
    def _verdict_words(self) -> tuple[str, str] | None:
        """How no and yes are spelt."""
        if not self.choices:
            return "no", "yes"
        no, yes = ([c for c in self.choices if group.intersection(words(c)[:1])] for group in (NO, YES))
        return (no[0], yes[0]) if no and yes else None

    def _holds(self, values: Sequence[str], question: ParsedQuestion | None = None) -> bool | None:
        return holds(question or self.question, self.relation, self.named, values)

    def _holds_of_pair(self, values: Sequence[Sequence[str]]) -> bool | None:
        question, found = self.question, None
        if question.sameness and not self.claims:
            found = bool(self._shared(*values)) == (question.sameness > 0)
        elif question.comparison and not self.claims:
            found = self._exceeds(*(values[::-1] if question.second_first else values))
        else:
            each = [self._holds(own, replace(question, negated=False)) for own in self._meant(values)]
            found = None if None in each else any(each) if _ANY.search(question.text) else all(each)
        return None if found is None else found != question.negated

    def _of_pair(self, values: Sequence[Sequence[str]], names: Sequence[str]) -> Answers:
        question = self.question
        asks_which = bool(_WHICH.search(question.text)) and not question.wants_number
        if asks_which and question.comparison and not self.claims:
            each = [self._exceeds(*values), self._exceeds(*values[::-1])]
        elif asks_which and (self.named or self.claims or self.relation.is_flag):
            each = [self._holds(own) for own in values]
        elif question.comparison:
            return None
        else:
            meant = self._meant(values)
            found = meant[0] if len(meant) == 1 else self._shared(*values)
            return self._chosen(found) if found else None
        return self._side(each.index(True), names) if each in ([True, False], [False, True]) else None

    def _meant(self, values: Sequence[Sequence[str]]) -> Sequence[Sequence[str]]:
        """Those of the picture that the question points to, or of both."""
        said = set(words(self.question.text))
        sides = {side for pair in SIDES for side, word in enumerate(pair) if word in said}
        return [values[sides.pop()]] if len(sides) == 1 else values

    def _side(self, side: int, names: Sequence[str]) -> Answers:
        """In the words of the choices or of the question. Without any, it is the entity's name."""
        own = {pair[side] for pair in SIDES} | {str(side + 1), "ab"[side]}
        if self.choices:
            name = phrase_key(names[side])
            named = tuple(choice for choice in self.choices if phrase_key(choice) == name)
            return named or tuple(c for c in self.choices if own.intersection(phrase_key(c).split()))
        said = set(words(self.question.text))
        return (next((pair[side] for pair in SIDES if said.intersection(pair)), names[side]),)

    def _chosen(self, values: Sequence[str]) -> Answers:
        if not self.choices:
            values = self._among_named(values) if self.named else values
            return tuple(map(self._as_asked, values) if self._may_convert else values)
        for fits in (self._equals, self._includes, self._is_closest):
            if found := tuple(c for c in self.choices if any(fits(c, value) for value in values)):
                return tuple(c for c in self.choices if c not in found) if self.question.negated else found
        return tuple(filter(_NONE_OF_THEM.match, self.choices))

    def _among_named(self, values: Sequence[str]) -> Sequence[str]:
        """`Is it steel or brass?` is answered by one of the two, where the entity has one."""
        named = set(map(phrase_key, self.named))
        return [value for value in values if phrase_key(value) in named] or values

    @cached_property
    def _may_convert(self) -> bool:
        return "year" in self.question.words or any(map(unit_named, self.question.words))

    def _as_asked(self, value: str) -> str:
        """As the graph writes it, unless the question asks for another unit, or for the year of a date."""
        if self.relation.is_time and "year" in self.question.words and (year := self.relation.number(value)):
            return str(int(year))
        amount = self.relation.amount(value)
        if not amount or not amount.unit:
            return value
        units = (unit_named(word) for word in self.question.words if word not in AMBIGUOUS)
        wanted = [unit for unit in units if unit and amount.value_in(unit) is not None]
        return (
            f"{amount.value_in(wanted[0]):.10g} {wanted[0]}"
            if wanted and amount.unit not in wanted
            else value
        )

    def _equals(self, choice: str, value: str) -> bool:
        one, other = self.relation.amount(choice), self.relation.amount(value)
        return one.matches(other) if one and other else phrase_key(choice) == phrase_key(value)

    def _includes(self, choice: str, value: str) -> bool:
        """A choice such as `under 5 kg`, or one that has a value's words and more, or fewer."""
        if self.relation.is_numeric:
            spelt = re.sub(r"^(?=\S+ to \d)", "from ", with_ranges_spelt(choice))
            return bool(holds_of_amounts(claims_in(spelt)[0], self.relation, [value]))
        one, other = set(words(choice)), set(words(value))
        is_own_value = phrase_key(choice) in self.relation.value_keys.values()
        return bool(one and other) and not is_own_value and (one <= other or other <= one)

    def _is_closest(self, choice: str, value: str) -> bool:
        own = self.relation.number(value) if _CLOSEST.search(self.question.text) else None
        numbers = {c: number for c in self.choices if (number := self.relation.number(c)) is not None}
        return own is not None and choice == min(numbers, key=lambda c: abs(numbers[c] - own), default=None)

    def _shared(self, first: Sequence[str], second: Sequence[str]) -> list[str]:
        return [value for value in first if any(self._equals(value, other) for other in second)]

    def _exceeds(self, first: Sequence[str], second: Sequence[str]) -> bool | None:
        """Whether the question's comparison holds of the first against the second."""
        one, other = self.relation.number(first[0]), self.relation.number(second[0])
        if one is None or other is None or not self.question.comparison:
            return None
        return self.question.comparison.holds(one, other, self.relation.is_time)
