"""A language model's second opinion on a backbone's guesses.

It reads the backbone's caption of the picture, and like training questions with their answers.
P(guess) is then proportional to P_backbone(guess) * P_language(guess).
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from akgp.backbones.answers import backbone_replies
from akgp.backbones.prompt import shortened
from akgp.backbones.protocol import Guess
from akgp.backbones.template import one_line
from akgp.datasets.example import Query, Task
from akgp.encoders.language import Completion, language_model
from akgp.pictures.opening import OpenPicture
from akgp.retrieval.perception import Perception
from akgp.schema import Schema
from akgp.training.data import TrainingData
from akgp.training.remember import MAX_EXAMPLES, spread_over

LIKE_ROWS = 5  # in a prompt
INSTRUCTION = "Answer each question about a photo in a word or two."
_WORDS, _VECTORS = "reranker.json", "reranker.safetensors"


class Row(NamedTuple):
    question: str
    answer: str  # the commonest


class Rows(Schema):
    rows: tuple[Row, ...]


@dataclass(frozen=True)
class Reranker:
    perception: Perception  # with the backbone and the reranker
    rows: tuple[Row, ...]
    vectors: Tensor  # [rows, size]: of their questions

    @classmethod
    def fit(cls, perception: Perception, data: TrainingData) -> Self:
        examples = spread_over([*data.examples, *data.dataset.unpictured], MAX_EXAMPLES)
        rows = tuple(dict.fromkeys(Row(e.text, Counter(e.answers).most_common(1)[0][0]) for e in examples))
        return cls(perception, rows, perception.vectors([row.question for row in rows]).cpu())

    @classmethod
    def load(cls, perception: Perception, folder: Path) -> Self:
        rows = Rows.model_validate_json((folder / _WORDS).read_bytes()).rows
        return cls(perception, rows, load_file(folder / _VECTORS)["questions"].float())

    def save(self, folder: Path) -> None:
        (folder / _WORDS).write_text(Rows(rows=self.rows).model_dump_json(), encoding="utf-8")
        save_file({"questions": self.vectors.half()}, folder / _VECTORS)

    def rerank(self, queries: Sequence[Query], picture: OpenPicture) -> dict[Query, tuple[Guess, ...]]:
        """New guesses for those queries that have several. The perception must be filled with them."""
        perception, config = self.perception, self.perception.config
        assert config.reranker is not None
        doubtful = [query for query in dict.fromkeys(queries) if len(perception.guesses(query)) > 1]
        shown = [Query(query.pictures, "") for query in doubtful]
        captions = backbone_replies(config, shown, picture, Task.CAPTION)
        completions = [
            Completion(
                self.prompt(query, caption.guesses[0].text if caption.guesses else ""),
                tuple(f" {_short_line(guess.text).lower()}\n" for guess in perception.guesses(query)),
            )
            for query, caption in zip(doubtful, captions, strict=True)
        ]
        scores = language_model(config.reranker, config.precision).log_probabilities(completions)
        return {q: reweighed(perception.guesses(q), own) for q, own in zip(doubtful, scores, strict=True)}

    def prompt(self, query: Query, caption: str) -> str:
        """The most alike row stands last."""
        likeness = self.vectors @ self.perception.sentences([query])[0].cpu()
        alike = [self.rows[row] for row in likeness.argsort(stable=True)[-LIKE_ROWS:].tolist()]
        shown = [f"Q: {_short_line(row.question)}\nA: {_short_line(row.answer).lower()}\n" for row in alike]
        return "\n".join(
            [INSTRUCTION, *shown, f"Photo: {_short_line(caption)}\nQ: {_short_line(query.text)}\nA:"]
        )


def reweighed(guesses: Sequence[Guess], scores: Sequence[float]) -> tuple[Guess, ...]:
    """The best first. Together they are as likely as before."""
    before = torch.tensor([guess.log_probability for guess in guesses])
    after = (before + torch.tensor(scores)).log_softmax(0) + before.logsumexp(0)
    found = (Guess(guess.text, score) for guess, score in zip(guesses, after.tolist(), strict=True))
    return tuple(sorted(found, key=lambda guess: -guess.log_probability))


def _short_line(text: str) -> str:
    return one_line(shortened(text))
