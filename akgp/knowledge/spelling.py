"""When two spellings name the same thing or the same relation."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc

from akgp.phrases import singular
from akgp.quantities import unit_of

NUMBER = r"^[-+]?(\d*|\d{1,3}([.,]\d{3})+)[.,]?\d+$"
ID_HEADING = re.compile(r"(?:^|_)(ids?|code|key|no\.?|nr\.?|ref|reference|number|#)$")
ADDRESS = r"^(https?://|urn:|file:)\S+$"
POINTS_TO_AN_ENTITY = re.compile(  # of a relation in words
    r"\b(parent|child|children|replaces|replacement|successor|predecessor|related|similar|see also|is a)\b"
    r"|\b(by|to|with|of)( ids?)?$"
)

_AMOUNTS = re.compile(
    r"\b(number|num|count|amount|quantity|qty|total|age|year|price|cost|size|score|rank|rating"
    r"|weight|mass|height|length|width|depth|diameter|speed|voltage|capacity|population|duration)s?\b"
    r"|^(has )?(legs|wheels|doors|seats|pages|floors|rooms|pins|cores|cylinders|pieces)$"
)
# There is one in `bornIn`, `xWant` and `IsA`, and none in `pH`, `mAh` or `RoHS`.
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])(?:(?<=\w{3})|(?<=[Ii]s)|(?=[A-Z][a-z]{2}))")
_FULL_WIDTH = {ord("！") + place: ord("!") + place for place in range(94)}  # NFKC would also make m² into m2
_BRACKETS = re.compile(r"(\([^)]*\)|\[[^\]]*\])")
_MEASURE = r"^[-+]?[\d.,]*\d ?\pL{2,4}(/\pL+)?$"  # case is meaning here: 5 mW is not 5 MW
_MAY_BE_UNTIDY = r"[^ -^`-~]|^ | $|  "  # an underscore, anything but printable ASCII, or a spare space
_PUNCTUATION_OF_WORDS = (
    (r"(\pL\pL)'s\b", r"\1"),
    (r"(\pL)'", r"\1"),
    (r"(\pL)-(\pL)", r"\1 \2"),
    (r" (ltd|inc|co|corp|bros|jr|sr)\.$", r" \1"),
)


def tidy(names: pa.Array) -> pa.Array:
    """The form that people see: as it was written, with single spaces for underscores and blanks."""

    def tidied(untidy: pa.Array) -> pa.Array:
        spaced = pc.replace_substring(pc.utf8_normalize(untidy, "NFC"), "_", " ")
        return pc.utf8_trim(pc.replace_substring_regex(spaced, r"[\0-\x1f\p{Z}]+", " "), " ")

    return _where(_MAY_BE_UNTIDY, tidied, names)


def without_article(labels: pa.Array) -> pa.Array:
    """A word must follow an article: `A 4` and `A B` have none."""
    return pc.replace_substring_regex(labels, r"^(?i:an?|the) (\pL\pL)", r"\1", max_replacements=1)


def plain(labels: pa.Array) -> pa.Array:
    """Tidy labels in lower case and without a leading article, which is how models read them."""
    # Only full-width letters take their ordinary form, since NFKC would also make 10² into 102.
    labels = _where("[！-～]", partial(pc.utf8_normalize, form="NFKC"), labels)
    return pc.replace_substring(pc.utf8_lower(without_article(labels)), "’", "'")


def label_keys(labels: pa.Array) -> pa.Array:
    """Things that have no id are one if their tidy labels have one key: `The Hot-Dogs` is `hot dog`.

    Signs and the marks between digits stay, so `AB+` is not `AB-`, and `1-2` is not `1/2`.
    """
    keys = _where("['.-]", _without_punctuation, plain(labels))
    return pc.if_else(pc.match_substring_regex(labels, _MEASURE), labels, _in_the_singular(keys))


def name_keys(names: Iterable[str]) -> list[str]:
    """The key of each name, however it is spelt. One call for many names is much the faster."""
    return label_keys(tidy(pa.array(names, pa.string()))).to_pylist()


def _where(pattern: str, change: Callable[[pa.Array], pa.Array], texts: pa.Array) -> pa.Array:
    """Changes only the texts that match. Most do not, and matching is the quicker."""
    matches = pc.match_substring_regex(texts, pattern).fill_null(False)
    return pc.replace_with_mask(texts, matches, change(texts.filter(matches)))


def _without_punctuation(keys: pa.Array) -> pa.Array:
    for pattern, replacement in _PUNCTUATION_OF_WORDS:
        keys = pc.replace_substring_regex(keys, pattern, replacement)
    return keys


def _in_the_singular(phrases: pa.Array) -> pa.Array:
    """Each distinct word is looked at once."""
    lists = pc.split_pattern(phrases, " ")
    words = lists.flatten().dictionary_encode()
    singulars = pa.array(map(singular, words.dictionary.to_pylist()), pa.string())
    return pc.binary_join(pa.ListArray.from_arrays(lists.offsets, singulars.take(words.indices)), " ")


def subject_of_file(path: Path) -> str:
    """What each row of a file is, by its name: a `supplier` for suppliers.csv."""
    return singular(path.name.partition(".")[0].lower())


def local_name(address: str) -> str:
    """The words at the end of an address: `Grey Heron` for `http://example.org/birds#GreyHeron`."""
    name = unquote(re.split(r"[/#]|^urn:.*:|^file:", address.rstrip("/#"))[-1])
    return name if "_" in name else _CAMEL_HUMP.sub(" ", name)


@lru_cache(maxsize=1 << 12)
def relation_words(name: str) -> str:
    """`/r/NotCapableOf`, `not_capable_of` and `Not capable of` all give `not capable of`.

    What is in brackets keeps its case, since it is often a unit: `power (mW)`.
    """
    name = unicodedata.normalize("NFC", name.strip()).translate(_FULL_WIDTH)
    if name.startswith("/r/"):
        name = name.rstrip("/").rpartition("/")[2]
    elif re.match(ADDRESS, name):
        name = local_name(name) or name
    parts = _BRACKETS.split(name)
    for i in range(0, len(parts), 2):
        parts[i] = (parts[i] if " " in parts[i].strip() else _CAMEL_HUMP.sub(" ", parts[i])).lower()
    return " ".join("".join(parts).replace("_", " ").split())


def is_quantity(relation: str) -> bool:
    """Whether a relation's name says that its values are numbers."""
    return bool(_AMOUNTS.search(relation_words(relation)) or unit_of(relation))


def negated(relation: str, denied: bool) -> str:
    """Negation is part of the relation, so that a fact and its denial never merge."""
    if not denied or not relation or relation_words(relation).startswith("not "):
        return relation
    return f"not {relation_words(relation)}"
