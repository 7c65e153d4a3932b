"""Whether what a question claims holds of one entity's values. None means that they do not tell."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

from akgp.knowledge.fact import DESCRIBED_AS
from akgp.phrases import phrase_key, words
from akgp.retrieval.reading.comparisons import Claim
from akgp.retrieval.reading.naming import is_spelt
from akgp.retrieval.reading.question import FILLER, ParsedQuestion, parse_question
from akgp.retrieval.reading.relations import FLAGS, Relation

_LIST_SEPARATOR = re.compile(r"\s*[,;/&]\s*| and ")
_parsed_heading = lru_cache(maxsize=1024)(parse_question)  # each is asked about for many entities


def holds(
    question: ParsedQuestion, relation: Relation, named: Sequence[str], values: Sequence[str]
) -> bool | None:
    """`named` are the relation's values that the question names."""
    heading = _parsed_heading(" ".join([relation.name, *named]))
    is_denied = (
        question.negated != heading.negated if relation.is_flag else question.negated > heading.negated
    )
    if relation.is_flag:
        found = FLAGS.get(values[0].lower())
        is_denied ^= (question.asks_absence != heading.asks_absence) ^ _is_opposite(question, relation)
    elif relation.is_numeric:
        found = holds_of_amounts(relation.claims_in(question), relation, values)
        if found is None and not question.claims and any(is_spelt(value, question) for value in values):
            found = True  # a whole date
    else:
        found = _holds_of_words(question, relation, named, values)
        spelt_out = any(parse_question(value).asks_absence for value in values if is_spelt(value, question))
        is_denied ^= question.asks_absence and not heading.asks_absence and not spelt_out
    return None if found is None else found != is_denied


def holds_of_amounts(claims: Sequence[Claim], relation: Relation, values: Sequence[str]) -> bool | None:
    """Whether one of the values meets all of the claims."""
    limits = [claim.amount.value_in(relation.unit) for claim in claims]
    numbers = [number for value in values if (number := relation.number(value)) is not None]
    # A year is no amount of years, and a day or a month beside it is not read.
    is_no_year = relation.is_time and any(
        claim.amount.unit or claim.amount.value <= relation.DAYS or relation.names_month(claim.before)
        for claim in claims
    )
    if not claims or not numbers or is_no_year or not all(claim.is_understood for claim in claims):
        return None
    known = [(claim, limit) for claim, limit in zip(claims, limits, strict=True) if limit is not None]
    if len(known) < len(claims):
        return None
    own = [math.floor(number) for number in numbers] if relation.is_time else numbers
    return any(all(claim.holds(number, limit, relation.is_time) for claim, limit in known) for number in own)


def parts_of(values: Sequence[str]) -> set[str]:
    """The values, and the items of those that are lists."""
    return {part for value in values for part in (value, *_LIST_SEPARATOR.split(value)) if part}


def claimed_words(question: ParsedQuestion, relation: Relation) -> set[str]:
    """Those that end the question, as `red wine` ends `Is this a red wine?`."""
    last = takewhile(lambda word: word not in FILLER, reversed(words(question.text)))
    return set(last) - set(relation.words)


def _holds_of_words(
    question: ParsedQuestion, relation: Relation, named: Sequence[str], values: Sequence[str]
) -> bool | None:
    if question.comparison or any(claim.comparison for claim in question.claims):
        return None
    if relation.name == DESCRIBED_AS:  # a passage that is silent denies nothing
        return any(set(words(value)).issuperset(question.words) for value in values) or None
    parts = parts_of(values)
    if named:
        return not set(map(phrase_key, parts)).isdisjoint(map(phrase_key, named))
    own = {word for value in values for word in words(value)}
    if not own.issuperset(word for word in question.proper_words if word not in relation.words):
        return False
    claimed = claimed_words(question, relation)
    if any(is_spelt(part, question) for part in parts) or (claimed and claimed <= own):
        return True
    asked = set(question.words) - set(relation.words)
    return False if (asked or question.claims) and asked.isdisjoint(own) else None


def _is_opposite(question: ParsedQuestion, relation: Relation) -> bool:
    """As `unsigned` is of `signed`."""
    pairs = ((one, other) for one in question.words for other in relation.words)
    return any(f"un{one}" == other or f"un{other}" == one for one, other in pairs)
