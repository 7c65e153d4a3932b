"""Numbers with their units, as answers, questions and column headings write them."""

import math
import re
import unicodedata
from dataclasses import dataclass, replace
from functools import lru_cache

from akgp.units import AMBIGUOUS, SPELLINGS, UNITS, unit_named

_BELOW_TWENTY = """
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen
"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBER_WORDS = {
    **{word: number for number, word in enumerate(_BELOW_TWENTY.split())},
    **{word: 10 * number for number, word in enumerate(_TENS.split(), start=2)},
}
_SCALES = {"hundred": 1e2, "thousand": 1e3, "million": 1e6, "billion": 1e9}
_FRACTION_SIGNS = "¼½¾⅓⅔⅕⅛⅜⅝⅞"
_MOST_DIGITS = 15  # that a float holds exactly; a longer number is a code


def _any_of(spellings: list[str]) -> str:
    return "|".join(re.escape(spelling) for spelling in sorted(spellings, key=len, reverse=True))


_QUANTITY = re.compile(
    rf"""
    (?<![\w.,/:^$€£¥₹])(?<!\w[-−–])                # not the end of a name, a date or a range
    (?P<sign>[-−–+])?
    (?:(?P<currency>US\$|[$€£¥₹]|USD|EUR|GBP)\s?(?P<late_sign>[-−–])?)?
    (?:
        (?:(?P<whole>\d{{1,9}})\s)?(?P<over>[1-9]\d{{0,2}})/(?P<under>[1-9]\d{{0,2}})
      | (?:(?P<before_sign>\d{{1,9}})\s?)?(?P<fraction>[{_FRACTION_SIGNS}])
      | (?P<decimal_comma>[1-9]\d{{0,2}}          # 1.234,5 and 1.234.567, but 1.234 is a little over 1
                          (?:(?:[.\u00a0\u202f]\d{{3}})+,\d+|(?:\.\d{{3}}){{2,}})|0,\d+)
      | (?P<grouped>[1-9]\d{{0,2}}(?:(?:,\d\d)*[,'’\u00a0\u202f]\d{{3}})+(?:\.\d+)?)
      | (?P<digits>(?:0|[1-9]\d*)                 # 007 is a code, and so is 1E5
                   (?:\.\d+(?:e[-+]?\d{{1,2}})?|e[-+]\d{{1,2}}|,\d{{1,2}})?|\.\d+)
      | (?P<words>(?:{_any_of(_TENS.split())})[-\s](?:{_any_of(_BELOW_TWENTY.split()[1:10])})
                  |{_any_of(list(_NUMBER_WORDS))})\b
    )
    (?P<scales>(?:\s(?:{_any_of(list(_SCALES))})\b)*)
    (?:(?!s\b)[\s-]?(?P<unit>{_any_of(list(SPELLINGS))}))?   # 1950s is a decade
    (?!\w|[-−–.,/:^]\d)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_NEGATIVE_IN_ACCOUNTS = re.compile(r"(?!\(?(?:1[5-9]|20)\d\d[-)])(?:\(([^()]+)\)|(.*\d)[-−])")  # but no year
_SPACE_IN_NUMBER = re.compile(r"(?<=\d) (?=\d{3}(?![\d/]))")
_CLAUSE_END = re.compile(r"\s*(?:$|[.,;?!)])")
_COMPARED = re.compile(r"\b(?:than|least|most|exactly|over|under|above|below)\s$", re.IGNORECASE)
_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_PER = re.compile(r"\s*(?:\bper\b|/|,).*", re.IGNORECASE)
_WORD_BREAK = re.compile(r"[\s_]+|(?<=[a-z]{2})(?=[A-Z])")
# These end headings such as `release year` and `age min`, where they are no unit.
_DATE_PARTS = frozenset({"day", "week", "month", "year", "hour", "minute", "min"})


@dataclass(frozen=True, slots=True)
class Quantity:
    value: float
    unit: str = ""  # its own name in `units.UNITS`, whichever spelling was given; empty if none
    either_sign: bool = False  # `(5)` is -5 in accounts, and 5 in a list of options

    def __post_init__(self) -> None:
        object.__setattr__(self, "unit", unit_named(self.unit) or self.unit)

    def value_in(self, unit: str) -> float | None:
        """None where the units measure different things. A missing unit on either side fits any other."""
        unit = unit_named(unit) or unit
        if not unit or not self.unit or unit == self.unit:
            return self.value
        ours, theirs = UNITS.get(self.unit), UNITS.get(unit)
        if ours is None or theirs is None or ours.dimension != theirs.dimension:
            return None
        return float(f"{(self.value * ours.size + ours.zero - theirs.zero) / theirs.size:.13g}")

    def matches(self, other: "Quantity") -> bool:
        """Whether the two are the same amount."""
        if self.either_sign or other.either_sign:
            return abs(self.value) == abs(other.value)
        return self.value_in(other.unit) == other.value or other.value_in(self.unit) == self.value


@lru_cache(maxsize=1 << 16)
def parse_quantity(text: str) -> Quantity | None:
    """The number that the whole text is: `3.50`, `-$5`, `180 grams.`, `four`, `2½ kg`, `($5)`, `5-`."""
    text = _SPACE_IN_NUMBER.sub("\u00a0", text.strip().removesuffix("."))
    negative = _NEGATIVE_IN_ACCOUNTS.fullmatch(text)
    match = _QUANTITY.fullmatch(f"-{negative[1] or negative[2]}" if negative else text)
    quantity = _quantity(match, match["unit"]) if match else None
    if not (quantity and negative and (bracketed := negative[1])):
        return quantity
    is_remark = bracketed[-1].isalpha()  # as `(5 kg)` and `(five)` are
    return None if is_remark else replace(quantity, either_sign=bracketed.isdecimal())


def find_quantities(text: str) -> list[tuple[Quantity, int, int]]:
    """The numbers in a sentence, each with its start and end.

    A number in words counts only with a unit or after a comparison, as `one of these` is no amount.
    """
    found = []
    for match in _QUANTITY.finditer(text):
        unit, end = match["unit"], match.end()
        if unit and unit.lower() in AMBIGUOUS and not _CLAUSE_END.match(text, end) and not unit.isupper():
            unit, end = None, match.end("scales")
        is_amount = not match["words"] or unit or _COMPARED.search(text, 0, match.start())
        if is_amount and (quantity := _quantity(match, unit)):
            found.append((quantity, match.start(), end))
    return found


def unit_of(heading: str) -> str:
    """The unit in a column's heading, as in `height (cm)`, `mass_kg` or `fat (g per serving)`, if any."""
    for inside in _BRACKETS.findall(heading):
        inside = inside.strip().removeprefix("in ")
        if unit := unit_named(inside) or unit_named(_PER.sub("", inside)):
            return unit
    spaced = " ".join(_WORD_BREAK.split(_BRACKETS.sub("", heading).strip()))
    for parts in (spaced.split(), _PER.sub("", spaced).split()):
        for start in range(1, len(parts)):
            ending = " ".join(parts[start:])
            is_rate = parts[start - 1].lower() == "per" or parts[start - 1].isdigit()
            if not is_rate and ending.lower() not in AMBIGUOUS | _DATE_PARTS and (unit := unit_named(ending)):
                return unit
    return ""


def _quantity(match: re.Match[str], unit: str | None) -> Quantity | None:
    currency, named = unit_named(match["currency"] or ""), unit_named(unit or "")
    value = _magnitude(match) * math.prod(_SCALES.get(word, 1) for word in match["scales"].lower().split())
    is_code = sum(map(str.isdigit, match[0])) > _MOST_DIGITS
    if is_code or math.isnan(value) or (currency and named and currency != named):  # the last as in `$5m`
        return None
    value = float(f"{value:.{_MOST_DIGITS}g}")  # 1.1 million is not quite 1,100,000 otherwise
    is_negative = match["sign"] not in (None, "+") or match["late_sign"]
    return Quantity(-value if is_negative else value, currency or named)


def _magnitude(match: re.Match[str]) -> float:
    if match["over"]:
        return int(match["whole"] or 0) + int(match["over"]) / int(match["under"])
    if match["fraction"]:
        return int(match["before_sign"] or 0) + unicodedata.numeric(match["fraction"])
    if match["grouped"]:
        return float(re.sub(r"[^\d.]", "", match["grouped"]))
    if match["decimal_comma"]:
        return float(re.sub(r"[^\d,]", "", match["decimal_comma"]).replace(",", "."))
    if match["digits"]:
        return float(match["digits"].replace(",", "."))
    return sum(_NUMBER_WORDS.get(word, math.nan) for word in re.split(r"[-\s]", match["words"].lower()))
