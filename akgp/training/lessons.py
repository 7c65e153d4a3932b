"""What labelled rows teach reading, beyond its weights: more pictures of entities, and what wordings mean."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from akgp.datasets.example import Example
from akgp.evaluation.scorers import Scorer
from akgp.model.reading import Reading, ReadingBatch
from akgp.retrieval.gallery import Reference
from akgp.retrieval.index import GraphIndex
from akgp.retrieval.reading.candidates import CandidateFinder, Candidates
from akgp.retrieval.reading.facts import FactTable
from akgp.retrieval.reading.finder import FactFinder
from akgp.schema import Schema
from akgp.training.few_weights import EXPLAINED, OTHERWISE_RIGHT, rightness

SURE_ENTITY = 0.8  # the probability from which a training picture becomes a reference picture
PLAUSIBLE = 0.1  # and the least that it needs by its looks alone, since its labels may be out of date
FEWEST_PICTURES, LEAST_EXPLAINED, LEAST_LEAD = 3, 0.7, 0.2  # for a wording to be given to a route
LIKE_QUESTION = 0.7  # the cosine from which a training question says anything about the gate
_WORDS, _VECTORS = "lessons.json", "lessons.safetensors"


class LessonWords(Schema):
    """Entities go by id and routes by name, so that the lessons hold for a later snapshot."""

    entities: dict[str, str]  # by picture
    wordings: dict[str, str]  # a route for each topic


@dataclass(frozen=True)
class Lessons:
    words: LessonWords
    pictures: Tensor  # [entities, size]: how each of those pictures looks
    questions: Tensor  # [rows, size]: the sentence vectors of training rows
    advantages: Tensor  # [rows]: how much likelier the network made each one's label than reading did

    @classmethod
    def load(cls, folder: Path) -> Self:
        words = LessonWords.model_validate_json((folder / _WORDS).read_bytes())
        # A copy is aligned in memory as the original was, and so rounds as it did.
        return cls(words, **{name: tensor.clone() for name, tensor in load_file(folder / _VECTORS).items()})

    def save(self, folder: Path) -> None:
        (folder / _WORDS).write_text(self.words.model_dump_json(), encoding="utf-8")
        save_file(
            {name: getattr(self, name) for name in ("pictures", "questions", "advantages")}, folder / _VECTORS
        )

    def finder(self, index: GraphIndex, facts: FactTable) -> FactFinder:
        """A picture that the snapshot now gives to an entity is the snapshot's to name."""
        stated = {reference.picture for reference in index.references}
        kept = {
            row: Reference(entity, picture)
            for row, (picture, name) in enumerate(self.words.entities.items())
            if picture not in stated and (entity := index.graph.index_of(name)) is not None
        }
        recogniser = index.recogniser_with(list(kept.values()), self.pictures[list(kept)])
        return FactFinder(index.perception, recogniser, CandidateFinder(facts, self.words.wordings))

    def network_did_better(self, sentence: Tensor, allowed: Tensor | bool = True) -> float:
        """The mean advantage on like questions, drawn towards 0 where there are few."""
        likeness = ((self.questions @ sentence - LIKE_QUESTION) / (1 - LIKE_QUESTION)).relu() * allowed
        return float(likeness @ self.advantages / (likeness.sum() + 1))


def stated_entities(examples: Sequence[Example], index: GraphIndex) -> dict[str, str]:
    """The ids of the entities that the table says its pictures show."""
    names = {example.pictures[0]: example.entity for example in examples if example.entity}
    found = dict(zip(names, index.snapshot.find_all(list(names.values())), strict=True))
    if unclear := sorted({names[picture] for picture, entities in found.items() if len(entities) != 1}):
        print(
            f"{len(unclear):,} values of the entity column, such as {unclear[0]!r}, name no entity of "
            "the graph, or several. Their pictures' entities are inferred."
        )
    return {
        picture: index.graph.ids[entities[0]] for picture, entities in found.items() if len(entities) == 1
    }


@torch.no_grad()
def infer(
    examples: Sequence[Example],
    found: Sequence[Candidates],
    reading: Reading,
    facts: FactTable,
    scorer: Scorer,
) -> LessonWords:
    """From rows about one entity each, and their candidates."""
    chances = reading(ReadingBatch.of(found))
    right = rightness(examples, found, scorer, chances.shape)[:, :, 0]  # [B, K, R]
    entity, route = chances.sum((2, 3)), chances.sum((1, 2))
    by_entity = torch.einsum("bkr,br->bk", right, route)
    fits = torch.tensor([own.fit for own in found]).sigmoid().clamp(min=1e-9)
    by_route = torch.einsum("bkr,bk->br", right, entity) / fits[:, None]

    by_picture: dict[str, list[int]] = defaultdict(list)
    by_topic: dict[str, list[int]] = defaultdict(list)
    for row, example in enumerate(examples):
        by_picture[example.pictures[0]].append(row)
        by_topic[found[row].question.topic].append(row)
    entities = {}
    for picture, rows in by_picture.items():
        posterior = entity[rows[0]].log() + (OTHERWISE_RIGHT + by_entity[rows]).log().sum(0)
        chance, best = posterior.softmax(0).max(0)
        if (
            chance >= SURE_ENTITY
            and entity[rows[0], best] >= PLAUSIBLE
            and by_entity[rows, best].max() >= EXPLAINED
        ):
            entities[picture] = facts.graph.ids[found[rows[0]].sightings[0].entities[best]]
    wordings = {}
    for topic, rows in by_topic.items():
        explained: dict[str, float] = defaultdict(float)
        for row in rows:
            for candidate, chance in zip(found[row].routes, by_route[row].tolist(), strict=False):
                explained[facts.name_of(candidate)] += chance / len(rows)
        is_common = len({examples[row].pictures for row in rows}) >= FEWEST_PICTURES
        if topic and is_common and (name := _clear_best(explained)) is not None:
            wordings[topic] = name
    return LessonWords(entities=entities, wordings=wordings)


def _clear_best(shares: Mapping[str, float]) -> str | None:
    best, second, *_ = [*sorted(shares.values(), reverse=True), 0.0]
    is_clear = best >= LEAST_EXPLAINED and best - second >= LEAST_LEAD
    return max(shares, key=shares.__getitem__) if is_clear else None
