"""Where entities are numbered, a tail `2` may be entity 2 or the number 2. Each relation is settled whole."""

import re
import shlex
import textwrap
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from akgp.errors import InputError
from akgp.knowledge.source_file import SourceFile
from akgp.knowledge.spelling import POINTS_TO_AN_ENTITY, is_quantity, relation_words
from akgp.knowledge.statements import CATALOGUED, MOST, are_terms, column, distinct, places, relation_share

MANY_IDS = 100  # among so many, a column of years or of sizes may hold only ids by chance
LIST_LENGTH = 200  # characters

_COUNT, _AMOUNT = r"^\d\d?$", r"^\d{1,4}$"  # a longer number is seldom an id by chance
_TAIL_IS_A_NODE = re.compile(r"target|to$|dst|end|node|entity|e2")  # how its heading starts


@dataclass(frozen=True)
class NumericTails:
    """Each array has an item for each of one file's statements."""

    source: SourceFile
    statements: pa.Table
    ids: pa.Array  # of the whole graph
    head_is_id: np.ndarray
    tail_is_id: np.ndarray

    def are_ids(self, unsure: np.ndarray) -> np.ndarray:
        """The statements of the relations whose numbers are ids. `unsure` are those that this decides."""
        names, relation_of_row = distinct(self.statements["relation"])
        words = np.array([relation_words(name) for name in names.to_pylist()], object)
        links, numbers = self.source.links - self.source.numbers, self.source.numbers
        is_link = np.array([each in links for each in words], bool)[relation_of_row]
        is_amount = np.array([each in numbers or is_quantity(each) for each in words], bool)[relation_of_row]
        id_share = relation_share(self.statements, self.tail_is_id)
        is_catalogue = CATALOGUED in names.to_pylist()
        if is_catalogue:
            is_link &= id_share >= MOST
            guessed = ~is_amount & ~is_link & (id_share == 1) & (not _match(self.ids, _COUNT).any())
        else:
            between_ids = (relation_share(self.statements, self.head_is_id) > MOST) & (id_share >= MOST)
            guessed = ~is_amount & ~is_link & between_ids

        def relations_of(rows: np.ndarray) -> list[str]:
            return sorted(set(words[np.unique(relation_of_row[rows])]) - self.source.links - numbers)

        if (guessed & unsure).any():
            in_doubt = self._in_catalogue() if is_catalogue else self._among_facts(guessed | is_link)
            self._refuse(relations_of(guessed & unsure & in_doubt))
        unsure_share = relation_share(self.statements, unsure)
        self._note(relations_of(unsure & guessed & (unsure_share >= MOST)), "ids", "number")
        self._note(relations_of(~guessed & (unsure_share == 1)), "numbers", "link")
        return is_link | guessed

    def _in_catalogue(self) -> np.ndarray:
        return self._all(_match(self.statements["tail"], _AMOUNT)) & (len(self.ids) >= MANY_IDS)

    def _among_facts(self, linking: np.ndarray) -> np.ndarray:
        """The relations that may hold amounts: the file has other values, or the numbers look like counts."""
        if _TAIL_IS_A_NODE.match(self.source.column("tail")):
            return np.zeros(len(linking), bool)
        heads, relations, tails = (column(self.statements, part) for part in ("head", "relation", "tail"))
        has_values = (~linking & ~are_terms(self.statements)).any()
        like_counts = ~self._any(_repeated(relations, heads)) & self._any(_repeated(relations, tails))
        may_be_amounts = self._all(_match(tails, _AMOUNT if has_values else _COUNT)) & (
            has_values | like_counts
        )
        # An entity that is in no other relation shows that this one leads to entities.
        linked = self.statements.filter(linking).group_by("tail").aggregate([("relation", "count_distinct")])
        only_here = column(linked.filter(pc.field("relation_count_distinct") == 1), "tail")
        shows_link = (places(tails, only_here) >= 0) & (places(tails, heads) < 0)
        return may_be_amounts & ~self._any(shows_link & self.tail_is_id)

    def _any(self, flags: np.ndarray) -> np.ndarray:
        return relation_share(self.statements, flags) > 0

    def _all(self, flags: np.ndarray) -> np.ndarray:
        return ~self._any(~flags)

    def _refuse(self, relations: list[str]) -> None:
        """A relation that is a code, or is worded like `part of`, is in no doubt."""
        relations = [
            name for name in relations if not (POINTS_TO_AN_ENTITY.search(name) or name[-1:].isdigit())
        ]
        if relations:
            options = " ".join(f"--column {shlex.quote(f'link={name}')}" for name in relations)
            raise InputError(
                f"In {self.source.path}, the numbers under {', '.join(relations)} may be amounts or the ids "
                f"of entities. For ids, pass {options}, or add that under `columns` in params.yaml. "
                "For amounts, write number in place of link."
            )

    def _note(self, relations: list[str], reading: str, other_role: str) -> None:
        if relations:
            self.source.note(
                f"Under {textwrap.shorten(', '.join(relations), LIST_LENGTH)}, numbers that are also ids "
                f"were read as {reading}. For the other reading, pass for example "
                f"--column {shlex.quote(f'{other_role}={relations[0]}')}."
            )


def _match(cells: pa.Array, pattern: str) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(cells, pattern), bool)


def _repeated(relations: pa.Array, cells: pa.Array) -> np.ndarray:
    """Whether an earlier statement of the same relation has the same cell."""
    pairs = pc.binary_join_element_wise(relations, cells, "\0")
    return places(pairs, pairs) < np.arange(len(pairs))
