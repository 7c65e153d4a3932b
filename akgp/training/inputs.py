"""Turns queries into batches, reading from the caches as it goes, so memory use does not grow with them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from akgp.datasets.example import Query, Task
from akgp.evaluation.scorers import label_key
from akgp.grouping import chunked
from akgp.model.batch import Batch, GraphBatch, Output, Sizes
from akgp.model.design import Design
from akgp.model.layers import ABSENT, padded
from akgp.phrases import phrase_key
from akgp.retrieval.memory import Memory
from akgp.retrieval.perception import Perception
from akgp.retrieval.stored.texts import key_code
from akgp.retrieval.subgraph import UNKNOWN, Subgraph
from akgp.retrieval.subgraphs import Subgraphs

CPU = torch.device("cpu")
NOTHING = -2  # padding among entities and codes
NO_ANSWER = -3  # padding that equals no node's code
UNSCORED = -10.0  # the log-probability of a label that the backbone did not score


def batches(queries: Sequence[Query], size: int) -> list[list[int]]:
    """The queries' positions, in order, except that a batch's queries have equally many pictures."""
    by_count: dict[int, list[int]] = defaultdict(list)
    for row, query in enumerate(queries):
        by_count[len(query.pictures)].append(row)
    return sorted(chunk for rows in by_count.values() for chunk in chunked(rows, size))


@dataclass(frozen=True, eq=False)
class Inputs:
    """All that one variant is given about a query."""

    design: Design
    perception: Perception
    memory: Memory
    subgraphs: Subgraphs | None

    @property
    def sizes(self) -> Sizes:
        memory = self.memory
        return Sizes(
            len(memory.mean_picture),
            len(memory.mean_text),
            len(memory.vocabulary.answers),
            open_answers=self.perception.task != Task.LABEL,
        )

    @cached_property
    def answer_codes(self) -> Tensor:
        return torch.tensor(
            [key_code(key) for key in self.memory.answer_keys],
            dtype=torch.long,
            device=self.perception.device,
        )

    def fill(self, queries: Sequence[Query]) -> None:
        if self.subgraphs and self.design.links:
            self.subgraphs.fill(queries)

    def run(self, network: nn.Module, queries: Sequence[Query]) -> tuple[list[Subgraph], Batch, Output]:
        """The network's output for a batch, with what went in. Only a question's options can answer it."""
        linked = [self.subgraphs[query] for query in queries] if self.subgraphs and self.design.links else []
        batch = self._batch(queries, linked)
        output = network(batch)
        options = [[key_code(phrase_key(o)) for o in self.perception.options(query)] for query in queries]
        if any(options):
            device = self.perception.device
            codes = (
                padded([s.codes for s in linked], device, NOTHING)
                if output.over_nodes
                else self.answer_codes[None]
            )
            wanted = padded([torch.tensor(own, dtype=torch.long) for own in options], device, NO_ANSWER)
            allowed = (codes[..., None] == wanted[:, None]).any(-1)
            ruled_out = ~allowed & allowed.any(1, keepdim=True)
            output = replace(output, logits=output.logits.masked_fill(ruled_out, ABSENT))
        return linked, batch, output

    def _batch(self, queries: Sequence[Query], linked: Sequence[Subgraph]) -> Batch:
        perception, sees = self.perception, self.design.sees_pictures
        views, tokens = perception.views(queries), perception.tokens(queries)
        mask = tokens.any(-1)
        tokens[:, 0] -= self.memory.mean_text
        statement = perception.phrases(queries) if perception.task == Task.LABEL else None
        return Batch(
            views=(views - self.memory.mean_picture) * sees,
            tokens=tokens,
            token_mask=mask,
            matches=None if statement is None else torch.einsum("bpvd,bd->bpv", views * sees, statement),
            statement=statement,
            votes=self._votes(queries) if statement is not None and perception.config.backbone else None,
            graph=self._graph_batch(queries, linked) if linked else None,
        )

    def _votes(self, queries: Sequence[Query]) -> Tensor:
        scored = [{label_key(text): score for text, score in self.perception.guesses(q)} for q in queries]
        labels = [label_key(label) for label in self.memory.vocabulary.answers]
        votes = [[scores.get(label, UNSCORED) for label in labels] for scores in scored]
        return torch.tensor(votes, device=self.perception.device).log_softmax(1)

    def _graph_batch(self, queries: Sequence[Query], linked: Sequence[Subgraph]) -> GraphBatch:
        """Whatever decides a shape is worked out on the CPU, so that it need not wait for a GPU."""
        assert self.subgraphs is not None
        graph, device = self.subgraphs.index.graph, self.perception.device
        entities = padded([subgraph.entities for subgraph in linked], CPU, NOTHING).numpy()
        distinct, nodes = np.unique(entities.clip(min=0), return_inverse=True)
        unknown = np.argwhere(entities == UNKNOWN).tolist()
        guesses = [self.perception.offered(queries[row])[place][0] for row, place in unknown]
        nodes[entities == UNKNOWN] = len(distinct) + np.arange(len(guesses))
        vectors = np.concatenate([graph.vectors_of(distinct), self.perception.texts.sentences(guesses)])
        codes = padded([subgraph.codes for subgraph in linked], device, NOTHING)
        known, order = self._sorted_codes
        places = torch.searchsorted(known, codes).clamp(max=len(known) - 1)
        relations = padded([subgraph.relations for subgraph in linked], device, NOTHING)
        return GraphBatch(
            vectors=torch.from_numpy(vectors).to(device).float(),
            nodes=torch.from_numpy(nodes).to(device),
            node_signals=padded([subgraph.node_signals for subgraph in linked], device),
            node_mask=codes != NOTHING,
            answers=order[places].where(known[places] == codes, -1),
            paths=padded([subgraph.paths for subgraph in linked], device),
            relations=relations,
            path_signals=padded([subgraph.path_signals for subgraph in linked], device),
            path_mask=relations[..., 0] != NOTHING,
            relation_vectors=graph.relation_vectors,
        )

    @cached_property
    def _sorted_codes(self) -> tuple[Tensor, Tensor]:
        return pad(self.answer_codes, (0, 1), value=NO_ANSWER).sort()
