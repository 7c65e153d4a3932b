"""From a query to its subgraph. Nothing here is trained, so one result serves every seed and variant."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn.functional import normalize, pad

from akgp.phrases import phrase_key
from akgp.retrieval.graph import Edges, Graph, key_code
from akgp.retrieval.memory import Memory, Recall
from akgp.retrieval.name_matching import BORROWING_COST, Sight
from akgp.retrieval.paths import NO_HOP, search
from akgp.retrieval.signals import (
    MOST_PICTURES,
    AnswerSignals,
    NeighbourSignals,
    PathSignals,
    SightSignals,
    TextSignals,
)
from akgp.retrieval.sparse import top
from akgp.retrieval.subgraph import UNKNOWN, Subgraph
from akgp.retrieval.word_index import WordIndex

# The search adds up several kinds of score. Each weight is against a cosine with the text.
SEEN_WEIGHT = 0.3  # of a standard deviation in the picture
HINT_WEIGHT = 0.5  # of being named in the text, voted for by the memory, or guessed by the backbone
RELATION_WEIGHT = 0.5
TIE_BREAK = 0.05  # of a like question, among the remembered answers that got no vote

ASKED_NODES = 8  # entities closest to the text, which are nodes even if no path reaches them
LINKED = 5  # entities reported for each picture and for the text
WHOLLY_NAMED = 0.99
LIKE_QUESTION = 0.05  # the temperature at which like questions share in the expected kind of answer
LEAST_CHANCE = 1e-3  # added before a logarithm
CLOSE_TO_TOPIC, CLOSENESS_STEP = 0.5, 0.125  # such a neighbour counts once, and e times more for each step
UNSEEN_NEIGHBOURS = 3  # counted as unrelated, so that one lucky neighbour gives no high mean


@dataclass(frozen=True)
class EncodedQuery:
    """What the frozen models and the memory made of one query."""

    text: str
    sentence: Tensor  # [size]
    topic: Tensor  # [size]: the text without its phrasing
    closeness: Tensor  # [entities]: each one's cosine with `topic`
    sights: Sequence[Sight]  # one for each picture; none for a variant that sees none
    recall: Recall
    offered: Sequence[str]  # the backbone's answers, best first, then the question's own options
    offered_vectors: Tensor  # [offered, size]
    offered_chances: Tensor  # [offered]: the backbone's probabilities, and 0 for an option


class Linker:
    def __init__(self, graph: Graph, word_index: WordIndex, memory: Memory) -> None:
        self._graph, self._word_index, self._memory = graph, word_index, memory
        self._answers = self._entities(memory.answer_keys)
        self._answer_vectors = graph.vectors[self._answers].float()
        self._answer_of = torch.full((len(graph),), len(self._answers), device=graph.device)
        self._answer_of[self._answers] = torch.arange(len(self._answers), device=graph.device)
        self._lengths = torch.tensor(graph.lengths, device=graph.device)

    def link(self, query: EncodedQuery, edges: Edges, pool: int) -> Subgraph:
        """With two pictures, paths lead from the first to the second. With one, from it to the text."""
        recall = query.recall
        # An answer known only from this query's own picture would be unknown to a test query.
        hidden = self._answers[(recall.examples == 0) & (self._answers >= self._graph.stated)]
        sights = [
            replace(s, entities=s.entities.index_fill(0, hidden, -BORROWING_COST)) for s in query.sights
        ]
        _, matched, *shared = self._word_index.match([self._memory.topic(query.text)])
        matches = query.closeness.new_zeros(2, len(self._graph))
        matches[:, matched] = torch.stack([matches.new_tensor(own) for own in shared])
        named, covers = (shares.index_fill(0, hidden, 0) for shares in matches)
        keys = [phrase_key(text) for text in query.offered]
        offered = self._entities(keys)
        offered[torch.isin(offered, hidden)] = UNKNOWN
        wording = named * covers.sqrt()
        asked = query.closeness.index_fill(0, hidden, -1) + HINT_WEIGHT * wording
        asked[self._answers] += HINT_WEIGHT * recall.vote.sqrt()
        asked.index_add_(
            0, offered[offered != UNKNOWN], HINT_WEIGHT * query.offered_chances[offered != UNKNOWN].sqrt()
        )
        ends = [SEEN_WEIGHT * sight.entities for sight in sights] or [asked]
        relation = (self._graph.relation_vectors @ query.sentence).repeat_interleave(2)
        found = search(edges, ends[0], ends[1] if len(ends) > 1 else asked, RELATION_WEIGHT * relation, pool)

        voted = top((recall.vote + TIE_BREAK * recall.closest_text).where(recall.examples > 0, -1), pool // 4)
        remembered = self._answers[voted[recall.examples[voted] > 0]]
        likely = [top(asked, ASKED_NODES), *(top(scores, pool // 4) for scores in ends)]
        others = torch.cat([found[:, ::2].flatten(), remembered, *likely]).unique()
        others = others[(others != NO_HOP) & ~torch.isin(others, torch.cat([offered, hidden]))]
        entities = torch.cat([offered, others])
        vectors = torch.cat([query.offered_vectors, self._graph.vectors[others].float()])
        codes = torch.cat(
            [
                offered.new_tensor([*map(key_code, keys)]),
                others.new_tensor(self._graph.codes[others.cpu().numpy()]),
            ]
        )

        stops = found[:, ::2].where(found[:, ::2] != NO_HOP, found[:, 2:3])
        paths, relations = (stops[..., None] == entities).int().argmax(-1), found[:, 1::2]
        known = entities != UNKNOWN
        text = TextSignals(
            sentence=vectors @ query.sentence,
            topic=vectors @ query.topic,
            named=named[entities] * known,
            covers=covers[entities] * known,
            log_length=self._lengths[entities].log1p() * known,
            in_graph=known,
        )
        signals = [
            *_sight_signals(sights, entities),
            *text,
            *self._answer_signals(query, vectors, entities),
            *(s * known for s in _neighbour_signals(edges, entities, query.closeness, wording, ends[0])),
        ]
        in_text = top(named * covers, LINKED)
        linked = [*(top(sight.entities, LINKED) for sight in sights), in_text[named[in_text] > WHOLLY_NAMED]]
        return Subgraph(
            entities,
            codes,
            torch.column_stack(signals),
            paths,
            relations,
            torch.column_stack(_path_signals(query, vectors[paths], relations, relation)),
            torch.cat(linked),
        )

    def _entities(self, keys: Sequence[str]) -> Tensor:
        found = [self._graph.by_key.get(key, UNKNOWN) for key in keys]
        return torch.tensor(found, dtype=torch.long, device=self._graph.device)

    def _answer_signals(self, query: EncodedQuery, vectors: Tensor, entities: Tensor) -> AnswerSignals:
        answer, known = self._answer_of[entities], entities != UNKNOWN
        own = Recall(*(pad(column, (0, 1))[answer] * known for column in query.recall))
        expected = (query.recall.closest_text / LIKE_QUESTION).softmax(0) @ self._answer_vectors
        chance = pad(query.offered_chances, (0, len(entities) - len(query.offered)))
        return AnswerSignals(
            log_count=own.examples.log1p(),
            closest_text=own.closest_text,
            closest_picture=own.closest_picture,
            log_vote=own.vote.add(LEAST_CHANCE).log(),
            like_expected=vectors @ expected,
            like_voted=vectors @ (query.recall.vote @ self._answer_vectors),
            log_guess=chance.add(LEAST_CHANCE).log(),
            guess=chance,
            is_first_guess=(torch.arange(len(entities), device=entities.device) == 0) & (chance > 0),
            like_guesses=vectors @ normalize(query.offered_chances @ query.offered_vectors, dim=0),
        )


def _sight_signals(sights: Sequence[Sight], entities: Tensor) -> list[Tensor]:
    """The columns of each picture in turn, and zeros for a picture that the query lacks."""
    columns = [column * (entities != UNKNOWN) for sight in sights for column in sight.signals(entities)]
    lacking = (MOST_PICTURES - len(sights)) * len(SightSignals._fields)
    return columns + [torch.zeros(len(entities), device=entities.device)] * lacking


def _neighbour_signals(
    edges: Edges, entities: Tensor, closeness: Tensor, wording: Tensor, seen: Tensor
) -> NeighbourSignals:
    found, owners = edges.rows.items(entities.clamp(min=0))
    neighbours = edges.target[found]
    close = closeness[neighbours]
    values = torch.stack([close, wording[neighbours], seen[neighbours]], dim=1)
    zeros = values.new_zeros(len(entities), 3)
    best_topic, best_wording, best_seen = zeros.scatter_reduce(
        0, owners[:, None].expand_as(values), values, "amax"
    ).T
    terms = torch.stack([torch.ones_like(close), close, ((close - CLOSE_TO_TOPIC) / CLOSENESS_STEP).exp()], 1)
    degree, total, mass = zeros.index_add(0, owners, terms).T
    return NeighbourSignals(
        degree.log1p(),
        best_topic,
        best_wording,
        best_seen,
        mass.log1p(),
        total / (degree + UNSEEN_NEIGHBOURS),
    )


def _path_signals(
    query: EncodedQuery, stops: Tensor, relations: Tensor, relation_scores: Tensor
) -> PathSignals:
    """stops: [paths, 3, size]"""
    second = relations[:, 1] != NO_HOP
    together = normalize(stops[:, 0] + stops[:, 1] + stops[:, 2] * second[:, None])
    first_fit, second_fit = (relation_scores[relations] * (relations != NO_HOP)).T
    ends_alike = (stops[:, 0] * stops[:, 2]).sum(1)
    return PathSignals(second, first_fit, second_fit, together @ query.sentence, ends_alike)
