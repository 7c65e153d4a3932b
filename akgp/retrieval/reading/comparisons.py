"""What a sentence says of amounts: `over 5 m`, `between 1 and 2 kg`, `taller than that`."""

import math
import operator
import re
from collections.abc import Callable
from typing import NamedTuple

from akgp.quantities import Quantity, find_quantities
from akgp.units import unit_named

ROUGHLY = 0.1  # of an amount, either way

_MORE = """
    more greater higher larger bigger longer taller wider deeper thicker heavier faster stronger hotter warmer
    richer later newer dearer pricier older above over after beyond exceed exceeds exceeding excess most
    greatest highest largest biggest longest tallest widest deepest thickest heaviest fastest strongest latest
    newest dearest oldest
"""
_LESS = """
    less fewer lower smaller shorter narrower shallower thinner lighter slower weaker colder cooler poorer
    earlier cheaper younger below under before prior least fewest lowest smallest shortest narrowest thinnest
    lightest slowest weakest earliest cheapest youngest
"""
_DIRECTIONS = dict.fromkeys(_MORE.split(), 1) | dict.fromkeys(_LESS.split(), -1)
_OF_AGE = {"older": 1, "oldest": 1} | dict.fromkeys(("younger", "youngest", "newer", "newest"), -1)
_BOUNDS = {
    **dict.fromkeys(("at least", "minimum of", "since", "reach", ">=", "≥"), 1),
    **dict.fromkeys(("at most", "maximum of", "up to", "within", "until", "<=", "≤"), -1),
}
_SIGNS = {">": 1, "<": -1}
_COMPARATIVE = re.compile(rf"(?<![a-z])(?:{'|'.join([*_BOUNDS, *_DIRECTIONS])})(?![a-z])|[<>]")
_OR_BEYOND = re.compile(rf" ?(?:or|and) ({'|'.join(_DIRECTIONS)})\b(?! than| $)")
_ROUGHLY = re.compile(r"\b(?:about|around|roughly|approximately|nearly|almost|close to|circa)\W*$|~ ?$")
_RANGE_OPENS, _RANGE_GOES_ON = re.compile(r"\b(?:between|from)\W*$"), re.compile(r" (?:and|to) ")
_DASHED_RANGE = re.compile(r"(?<![\w.,/-])(\d+(?:\.\d+)?) ?[-–] ?(?=\d+(?:\.\d+)?(?![\d-]))")
_ONE_UNIT = re.compile(r"\b(than|over|under|above|below|least|most) (half )?an? (\w+)")
_OF_SIZE = re.compile(r"(?<!other )\bthan\b|^(?:which|who)\b|\b(?:left|right|first|second)\b")


class Comparison(NamedTuple):
    direction: int  # 1 for more, -1 for less
    inclusive: bool = False
    of_age: bool = False  # then it runs the other way for a year or a date

    def holds(self, own: float, limit: float, is_time: bool) -> bool:
        direction = -self.direction if self.of_age and is_time else self.direction
        return direction * (own - limit) > 0 or (self.inclusive and own == limit)


class Claim(NamedTuple):
    """What is said of one amount."""

    amount: Quantity
    before: str  # the words that lead up to it
    comparison: Comparison | None  # None for equality
    is_understood: bool = True

    def holds(self, own: float, limit: float, is_time: bool) -> bool:
        if self.comparison:
            return self.comparison.holds(own, limit, is_time)
        is_rough = _ROUGHLY.search(self.before) and not is_time
        equal: Callable[[float, float], bool] = operator.eq if is_time else math.isclose
        return abs(own - limit) <= ROUGHLY * abs(limit) if is_rough else equal(own, limit)


def with_ranges_spelt(text: str) -> str:
    """`between 5 and 10 cm`, from `5-10 cm`."""
    return _DASHED_RANGE.sub(r"between \1 and ", text).replace("between between", "between")


def with_articles_counted(text: str) -> str:
    """`over 1 metre`, from `over a metre`, and `under 0.5 kilo`, from `under half a kilo`."""

    def counted(match: re.Match[str]) -> str:
        return f"{match[1]} {0.5 if match[2] else 1} {match[3]}" if unit_named(match[3]) else match[0]

    return _ONE_UNIT.sub(counted, text)


def claims_in(sentence: str) -> tuple[list[Claim], str]:
    """Each amount with what is said of it, and the sentence without the amounts."""
    found = find_quantities(sentence)
    edges = [0, *(edge for _, start, end in found for edge in (start, end)), len(sentence)]
    gaps = [sentence[start:stop] for start, stop in zip(edges[::2], edges[1::2], strict=True)]
    claims = [_claim(amount, gaps[n].lower(), gaps[n + 1].lower()) for n, (amount, _, _) in enumerate(found)]
    for n in range(len(claims) - 1):
        if _RANGE_OPENS.search(gaps[n].lower()) and _RANGE_GOES_ON.fullmatch(gaps[n + 1].lower()):
            low, high = claims[n : n + 2]
            unit = low.amount.unit or high.amount.unit
            claims[n] = Claim(Quantity(low.amount.value, unit), low.before, Comparison(1, inclusive=True))
            claims[n + 1] = Claim(high.amount, high.before, Comparison(-1, inclusive=True))
    return claims, "".join(gaps)


def size_comparison(clause: str) -> Comparison | None:
    """Of two things, as in `taller than that` or `which is taller`. `Over there` compares nothing."""
    match = _COMPARATIVE.search(clause)
    return _comparison(match[0], clause) if match and _OF_SIZE.search(clause) else None


def _claim(amount: Quantity, before: str, after: str) -> Claim:
    if beyond := _OR_BEYOND.match(after):
        return Claim(amount, before, _comparison(beyond[1], "or equal"))
    if matches := list(_COMPARATIVE.finditer(re.split(r"[,;] ", before)[-1])):
        # In `less expensive than` and `at least`, the first word decides. In `age over`, the last does.
        return Claim(amount, before, _comparison(matches[0 if " than" in before else -1][0], before))
    return Claim(amount, before, None, is_understood=not re.search(r"\b(?:than|closest|nearest)\b", before))


def _comparison(word: str, around: str) -> Comparison:
    direction = _BOUNDS.get(word) or _SIGNS.get(word) or _OF_AGE.get(word) or _DIRECTIONS[word]
    return Comparison(direction, word in _BOUNDS or "or equal" in around, word in _OF_AGE)
