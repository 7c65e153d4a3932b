"""The one way in which answers and entities are matched: `The Dogs.` is `dog`."""

import re
import unicodedata
from functools import lru_cache

ARTICLES = frozenset({"a", "an", "the"})

_FUNCTION_WORDS = """
    about above after all also am and any are as at be been before being below between both but by can
    could did do does down during each for from had has have he her here him his how i if in into is
    it its many may me might more most much must my no nor not of off on one only or other our out over
    own same shall she should so some such than that their them then there these they this those through
    to too under up us very was we were what when where which while who whom whose why will with would
    you your
"""
STOPWORDS = ARTICLES | frozenset(_FUNCTION_WORDS.split())

_NOT_PLURAL = """
    alias always athletics atlas besides bias canvas chaos christmas clothes diabetes does economics
    electronics gymnastics jeans lens mars mathematics news olympics overalls pajamas pants paris perhaps
    physics pliers politics rabies scissors series shorts sometimes species sunglasses texas tongs towards
    trousers
"""
_ADD_S = """
    ache avalanche axe bikini brownie cache calorie cookie emu genie goalie headache hippie hoodie kiwi
    magpie menu moustache mousse movie mustache necktie niche prairie quiche rookie safari selfie ski
    smoothie taxi toothache tutu veggie zombie zucchini
"""
_ADD_ES = """
    atlas bonus buffalo bus cactus campus canvas circus domino echo flamingo gas hero iris lens mango
    mosquito octopus potato tomato tornado torpedo virus volcano walrus
"""
_F_TO_VES = "bookshelf calf elf half hoof leaf loaf scarf shelf thief wolf"
_IRREGULAR = """
    cacti:cactus children:child feet:foot fungi:fungus geese:goose knives:knife men:man mice:mouse oxen:ox
    people:person teeth:tooth wives:wife women:woman
"""
_SINGULARS = {
    **{word: word for word in _NOT_PLURAL.split()},
    **{f"{word}s": word for word in _ADD_S.split()},
    **{f"{word}es": word for word in _ADD_ES.split()},
    **{f"{word[:-1]}ves": word for word in _F_TO_VES.split()},
    **dict(pair.split(":") for pair in _IRREGULAR.split()),
}

_APOSTROPHE = re.compile(r"['’]s\b|['’]|(?<=\d),(?=\d{3}\b)")
_BARE_POINT = re.compile(r"(?<![^\s<>$-])\.(?=\d)")
# Unicode's normal form would turn 10² into 102, and 2½ into 21/2.
_POWER = re.compile(r"(?<=\d)(?=[⁰¹²³⁴-⁹])")
_MIXED_FRACTION = re.compile(r"(?<=\d)(?=[¼-¾⅐-⅞])")
_SPACE_BY_SIGN = re.compile(r"(?<=[<>≤≥$]) (?=[-$.]?\d)|(?<=\d) (?=%)")
_PLAIN_SIGNS = str.maketrans("−⁄", "-/")
# Signs stay, so that -5 is not 5, 1.5 is not 1 5, >5 is not <5, $5 is not 5%, C++ is not C, and O- is not O.
_LETTER = r"""[^\s!"$%&()*,\-./:;<=>?@\[\\\]^_`{|}~¡¿«»\u2000-\u206f、。]"""
_BEFORE_NUMBER = r"[<>]?(?:(?<![^\s<>≤≥])-)?(?:\$-?)?(?=[€£¥]?\d)"
_WORD = re.compile(
    r"(?<!\S)[a-z]{1,2}-(?=\.?\s*$)"
    rf"|(?:{_BEFORE_NUMBER})?{_LETTER}+(?:(?<=\d)[./^](?=\d){_LETTER}+)*(?:(?<=\d)%)?"
)


@lru_cache(maxsize=1 << 17)
def singular(word: str) -> str:
    """The singular of a lower-case English noun. Other words mostly pass unchanged."""
    if word in _SINGULARS:
        return _SINGULARS[word]
    if len(word) < 4 or not word.endswith("s") or word.endswith(("ss", "us", "is")) or not word.isalpha():
        return word
    if word.endswith("ies") and len(word) > 4:
        return f"{word[:-3]}y"
    stem = word[:-2] if word.endswith(("ches", "shes", "sses", "xes", "zzes")) else word[:-1]
    return _SINGULARS.get(stem, stem)


def words(text: str) -> list[str]:
    """The words of a text: lower-case, singular, and without punctuation or possessives."""
    if text.isascii() and text.replace(" ", "").isalnum():  # most names, for which no rule below applies
        return list(map(singular, text.lower().split()))
    if not text.isascii():
        spaced = _MIXED_FRACTION.sub(" ", _POWER.sub("^", text))
        text = unicodedata.normalize("NFKC", spaced).translate(_PLAIN_SIGNS)
    plain = _APOSTROPHE.sub("", text.lower()).replace(">=", "≥").replace("<=", "≤")
    return [singular(word) for word in _WORD.findall(_BARE_POINT.sub("0.", _SPACE_BY_SIGN.sub("", plain)))]


def phrase_key(text: str) -> str:
    """A text's words without articles. A last word is no article: `vitamin a` keeps it."""
    found = words(text)
    if not found:
        return text.strip()
    if not ARTICLES.isdisjoint(found):
        found = [*(word for word in found[:-1] if word not in ARTICLES), found[-1]]
    return " ".join(found)
