"""Pretraining examples, made from the snapshot alone (section 3.4).

A fact gives the question, its answer and Eq. 7's positive. A reference picture stands for the picture or,
where the entity has none, its name's vector in the pictures' space.
"""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import normalize

from akgp.datasets.example import Example, Part
from akgp.encoders.pictures import CORNERS, GRID
from akgp.hashing import hash_bytes
from akgp.knowledge.fact import DESCRIBED_AS
from akgp.quantities import parse_quantity
from akgp.retrieval.graph import Hop
from akgp.retrieval.index import GraphIndex
from akgp.retrieval.reading.facts import FactTable, Route
from akgp.retrieval.stored.summaries import LONGEST_NAME
from akgp.training import wordings

FOR_EACH_SUBJECT = 8  # examples at most, so that a small graph costs little
CHOICES = 4
COMPANY = 3  # other things in an imagined picture, at most
NOISE = 1.0  # in an imagined picture, beside the length of its subject's vector
NOISE_SOURCES = 32  # concepts that are mixed into that noise
PARAPHRASES = 4  # the closest names, among which a value's other wording is drawn

# How often each kind of question is made. A catalogue's picture shows one thing, so none asks which.
KINDS = {
    "value": 5,
    "choice": 2,
    "verdict": 2,
    "comparison": 2,
    "two hops": 1,
    "same": 1,
    "name": 1,
    "thing": 14,
}


class Draft(NamedTuple):
    text: str
    answers: Sequence[str]
    paths: Sequence[Sequence[Hop]] = ()
    choices: tuple[str, ...] = ()
    second: int | None = None  # the entity in a second picture


class ExampleMaker:
    def __init__(self, index: GraphIndex, facts: FactTable, seed: int) -> None:
        self._index, self._graph, self._facts = index, index.graph, facts
        self._random, self._noise = Random(seed), torch.Generator().manual_seed(seed)
        names = index.recogniser.names
        self._concepts = {entity: row for row, entity in enumerate(names.concepts.tolist())}
        self._vectors = normalize(names.vectors - names.vectors.mean(0)).cpu()
        visible = sorted(e for e in {*self._concepts, *index.snapshot.pictures} if self._graph.is_subject[e])
        self._subjects = [e for e in visible if self._graph.is_catalogued[e]] or visible
        self.shown: dict[str, int] = {}  # the entity in each picture

    def make(self, limit: int) -> list[Example]:
        """At most `limit`. With no facts, as for `no-graph`, all that is left to ask is what a thing is."""
        examples: list[Example] = []
        # What the graph says more about is also pictured and asked about more.
        facts = self._graph.facts_about[self._subjects]
        count = min(limit, FOR_EACH_SUBJECT * len(self._subjects))
        for entity in (
            self._random.choices(self._subjects, np.sqrt(1 + facts).tolist(), k=count) if count else ()
        ):
            draft = self._draft(entity)
            shown = [entity] if draft.second is None else [entity, draft.second]
            pictures = tuple(map(self._picture, shown))
            support = tuple(fact for path in draft.paths for fact in self._graph.evidence(path, 1).facts)
            answers, name = tuple(draft.answers), str(len(examples))
            examples.append(
                Example(name, Part.TRAIN, pictures, draft.text, answers, name, "", support, draft.choices)
            )
        return examples

    def _draft(self, entity: int) -> Draft:
        random, facts = self._random, self._facts
        routes = [route for route in facts.routes_of(entity) if self._is_askable(entity, route)]
        single = [route for route in routes if len(route) == 1]
        kinds = {
            kind: n for kind, n in KINDS.items() if kind != "thing" or not self._graph.is_catalogued[entity]
        }
        [kind] = random.choices(list(kinds), list(kinds.values()))
        if kind == "name" or not single:
            return self._name(entity)
        if kind == "two hops" and len(routes) > len(single):
            route = random.choice([route for route in routes if len(route) > 1])
            first, second = (self._spoken(facts.relation(relation).name) for relation in route)
            text = random.choice(wordings.TWO_HOPS).format(r=first, second=second)
            return Draft(text, facts.values(entity, route), facts.follow(entity, route))
        route = random.choices(single, [len(facts.follow(entity, route)) ** 0.5 for route in single])[0]
        return self._about_fact(kind, entity, route)

    def _about_fact(self, kind: str, entity: int, route: Route) -> Draft:
        random, facts = self._random, self._facts
        relation, paths, values = (
            facts.relation(route[0]),
            facts.follow(entity, route),
            facts.values(entity, route),
        )
        others = [value for value in relation.values if value not in values]
        place = random.randrange(len(values))

        def worded(templates: Sequence[str], value: str = "") -> str:
            return random.choice(templates).format(
                r=self._spoken(relation.name), v=value, noun=self._noun(entity)
            )

        if kind == "thing":
            return Draft(
                worded(wordings.THING, self._reworded(paths[place][-1][2])),
                [self._graph.names[entity]],
                [paths[place]],
            )
        if kind == "choice" and others:
            options = [values[place], *random.sample(others, min(CHOICES - 1, len(others)))]
            choices = tuple(random.sample(options, len(options)))
            return Draft(worded(wordings.VALUE), [values[place]], [paths[place]], choices)
        if kind == "comparison" and relation.is_numeric and others:
            limit, direction = random.choice(others), random.choice((1, -1))
            own, other = parse_quantity(values[0]), parse_quantity(limit)
            if own and other and own.unit == other.unit:
                holds = direction * (own.value - other.value) > 0
                return Draft(worded(wordings.COMPARISON[direction], limit), _said(holds), paths)
        if kind in ("verdict", "comparison") and others and not relation.is_flag:
            holds = random.choice((True, False))
            return Draft(
                worded(wordings.VERDICT, random.choice(values if holds else others)), _said(holds), paths
            )
        if kind == "same" and facts.follow(other_entity := random.choice(self._subjects), route):
            holds = not set(values).isdisjoint(facts.values(other_entity, route))
            both = [*paths, *facts.follow(other_entity, route)]
            return Draft(worded(wordings.SAME), _said(holds), both, second=other_entity)
        return Draft(worded(wordings.VALUE), values, paths)

    def _name(self, entity: int) -> Draft:
        names, other = self._graph.names, self._random.choice([entity, self._random.choice(self._subjects)])
        if self._random.choice((True, False)):
            return Draft(self._random.choice(wordings.NAME).format(noun=self._noun(entity)), [names[entity]])
        text = self._random.choice(wordings.NAME_VERDICT).format(v=names[other])
        return Draft(text, _said(names[other] == names[entity]))

    def _is_askable(self, entity: int, route: Route) -> bool:
        """A short value, which the entity's facts lead to the way that they run."""
        hops = self._facts.hops(route)
        is_plain = len(hops) == len(route) and all(hop.name != DESCRIBED_AS for hop in hops)
        values = self._facts.values(entity, route) if is_plain and route[0] % 2 == 0 else []
        return bool(values) and all(value.count(" ") < LONGEST_NAME for value in values)

    def _spoken(self, relation: str) -> str:
        """The relation's words, at times with one left out, as people seldom quote a column's heading."""
        spoken = relation.split()
        if len(spoken) > 1 and self._random.choice((True, False)):
            del spoken[self._random.randrange(len(spoken))]
        return " ".join(spoken)

    def _reworded(self, entity: int) -> str:
        """The value as it is, or in other words: those of an entity with a like name."""
        if self._random.choice((True, False)):
            return self._graph.names[entity]
        [alike] = self._graph.nearest(self._graph.vectors_of(np.array([entity])), PARAPHRASES).rows
        return self._graph.names[self._random.choice(alike[alike >= 0].tolist())]

    def _noun(self, entity: int) -> str:
        """What a question calls the thing: some vague word, or one that the graph links it to."""
        route = self._random.choice(self._facts.routes_of(entity) or [()])
        related = [value for value in self._facts.values(entity, route) if route and value.isalpha()]
        is_vague = self._graph.is_catalogued[entity] or not related or self._random.choice((True, False))
        return "thing" if is_vague else self._random.choice(related)

    def _picture(self, entity: int) -> str:
        if references := self._index.snapshot.pictures.get(entity):
            name = self._random.choice(references)
        else:
            views = self._imagined(entity)
            name = hash_bytes(views.cpu().numpy().tobytes())
            self._index.perception.imagined[name] = views
        self.shown[name] = entity
        return name

    def _imagined(self, entity: int) -> torch.Tensor:
        """[views, size]: the entity among a few others, blurred to be as hard to see as in a photo."""
        noise, perception = self._noise, self._index.perception
        views = 1 + GRID**2 + CORNERS * perception.config.crops
        company = 0 if self._graph.is_catalogued[entity] else self._random.randint(0, COMPANY)
        others = torch.randint(len(self._vectors), (company + NOISE_SOURCES,), generator=noise)
        things = torch.cat([self._vectors[self._concepts[entity]][None], self._vectors[others[:company]]])
        strengths = (1 + torch.rand(views, len(things), generator=noise)) / 2
        blur = normalize(torch.randn(NOISE_SOURCES, generator=noise) @ self._vectors[others[company:]], dim=0)
        return normalize(strengths @ things + NOISE * blur).to(perception.device)


def _said(holds: bool) -> list[str]:
    return ["yes" if holds else "no"]
