"""What the memory says about a batch of queries.

A query is never compared with examples on its own picture. So a training example meets the memory
as a test example will, and the model learns how far to trust it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from akgp.retrieval.flat import ABSENT, Pairs, gather, reduced, row_starts, spans, stable_order
from akgp.retrieval.products import highest, on_grid, products

if TYPE_CHECKING:
    from akgp.retrieval.memory import Memory

NEAREST = 128  # examples that speak for a query: this many by text, and as many by text and picture
COMMONEST = 64  # answers that are recalled although no near example had them
VOTE_TEMPERATURE = 0.06  # in cosines: an example that is this much closer has e times the vote
NO_CREDIT = 1e-3  # less than any example gives, and more than is left by rounding


@dataclass(frozen=True, eq=False)
class Recall:
    """What the examples nearest to each query say for their answers."""

    queries: int  # how many
    answers: Pairs
    closest_text: np.ndarray  # this and the next two have a value for each of `answers`
    closest_picture: np.ndarray
    vote: np.ndarray  # its share among the examples that are close in both
    totals: np.ndarray  # [training answers]: the credit of all examples
    own: Pairs  # the answers of the examples on each query's own picture
    own_totals: np.ndarray

    def examples(self, rows: np.ndarray, answers: np.ndarray) -> np.ndarray:
        """How many examples on other pictures had each answer, near or not. It is 0 for `ABSENT`."""
        counts = gather(self.totals, answers) - gather(self.own_totals, self.own.find(rows, answers))
        return counts * (counts > NO_CREDIT)


class Recaller:
    """One product finds the nearest examples, and only those are read."""

    def __init__(self, memory: "Memory") -> None:
        self._memory = memory
        names = memory.vocabulary.pictures
        self._numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
        picture_of = np.array([self._numbers[name] for name in names], np.int64)
        self._by_picture = stable_order(picture_of)
        self._picture_starts = row_starts(picture_of[self._by_picture], len(self._numbers) + 1)

        distinct = memory.pictures[torch.from_numpy(self._by_picture[self._picture_starts[:-2]])]
        is_real = distinct.any(dim=1).cpu().numpy()  # a row that came without its picture holds zeros
        self._column_of = np.where(is_real, np.cumsum(is_real) - 1, ABSENT)[picture_of]
        self._pictures = on_grid(_centred(distinct[torch.from_numpy(is_real)], memory.mean_picture))
        self._texts = on_grid(_centred(memory.texts, memory.mean_text))

        examples, answers = memory.links.cpu().numpy()
        order = stable_order(examples)
        self._link_starts = row_starts(examples[order], len(names))
        self._answers, self._credits = answers[order], memory.credits.cpu().numpy()[order]
        self._totals = np.bincount(self._answers, self._credits, len(memory.vocabulary.answers))

    def recall(self, names: Sequence[str], pictures: Tensor, texts: Tensor) -> Recall:
        """`names`, `pictures` and `texts` have one row for each query."""
        own_rows, own_examples = self._own(names)
        by_text = products(_centred(texts, self._memory.mean_text), self._texts)
        by_picture = products(_centred(pictures, self._memory.mean_picture), self._pictures)
        by_text[own_rows, own_examples] = -np.inf
        by_both = by_text + self._with_middling(by_picture, own_rows, own_examples).take(self._column_of, 1)
        near = Pairs.union([highest(by_text, NEAREST), highest(by_both, NEAREST)])
        others = np.isfinite(by_text[near.rows, near.ids])
        rows, examples = near.rows[others], near.ids[others]

        weights = np.exp(by_both[rows, examples] / 2 / VOTE_TEMPERATURE)
        weights /= reduced(np.add, rows, weights, len(names))[rows]
        alike = np.pad(by_picture, [(0, 0), (0, 1)])[rows, self._column_of[examples]]
        links, owners = self._links(examples)
        said = rows[owners], self._answers[links]
        common = np.indices((len(names), min(COMMONEST, len(self._totals)))).reshape(2, -1)
        answers = Pairs.union([said, (common[0], common[1])])
        places = answers.find(*said)
        return Recall(
            len(names),
            answers,
            reduced(np.maximum, places, by_text[rows, examples][owners], len(answers)),
            reduced(np.maximum, places, alike[owners], len(answers)),
            reduced(np.add, places, weights[owners] * self._credits[links], len(answers)),
            self._totals,
            *self._credit_of(own_rows, own_examples),
        )

    def _own(self, names: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The rows, and the examples that are on their pictures."""
        numbers = np.array([self._numbers.get(name, len(self._numbers)) for name in names])
        starts = self._picture_starts[numbers]
        places, rows = spans(starts, self._picture_starts[numbers + 1] - starts)
        return rows, self._by_picture[places]

    def _with_middling(self, by_picture: np.ndarray, rows: np.ndarray, own: np.ndarray) -> np.ndarray:
        """Adds a last column for examples without a picture: the cosine that earns the mean vote."""
        middling = np.zeros(len(by_picture), np.float32)
        if by_picture.size and (self._column_of == ABSENT).any():
            weights, columns = np.exp(by_picture / 2 / VOTE_TEMPERATURE), self._column_of[own]
            weights[rows[columns != ABSENT], columns[columns != ABSENT]] = 1  # as an unrelated picture
            middling = 2 * VOTE_TEMPERATURE * np.log(weights.mean(1))
        return np.column_stack([by_picture, middling])

    def _links(self, examples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        starts = self._link_starts[examples]
        return spans(starts, self._link_starts[examples + 1] - starts)

    def _credit_of(self, rows: np.ndarray, examples: np.ndarray) -> tuple[Pairs, np.ndarray]:
        links, owners = self._links(examples)
        said = rows[owners], self._answers[links]
        answers = Pairs.union([said])
        return answers, np.bincount(answers.find(*said), self._credits[links], len(answers))


def _centred(vectors: Tensor, mean: Tensor) -> Tensor:
    """Unit vectors. A blank picture stays blank, and so is like none."""
    return normalize((vectors.to(mean) - mean) * vectors.to(mean).any(dim=1, keepdim=True))
