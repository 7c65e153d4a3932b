"""From a network's output to answers in words, with the facts behind them."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor, nn
from tqdm import tqdm

from akgp.datasets.example import Query
from akgp.datasets.prediction import Evidence
from akgp.model.calibration import Calibration
from akgp.retrieval.graph import Graph
from akgp.retrieval.paths import NO_HOP
from akgp.retrieval.products import top
from akgp.retrieval.subgraph import Subgraph
from akgp.retrieval.subgraphs import Subgraphs
from akgp.systems.proposals import ANSWERS, EVIDENCE, Proposal, Proposals, merged
from akgp.training.inputs import Inputs, batches

BATCH = 128
PROPOSED = 4 * ANSWERS  # candidates that are spelt out; some turn out to be the same answer


@torch.no_grad()
def propose(
    network: nn.Module, calibration: Calibration, inputs: Inputs, queries: Sequence[Query], cites: bool
) -> list[Proposals]:
    """Only with `cites` is the evidence put into words, which takes longer than the network does."""
    network.eval()
    found: dict[int, Proposals] = {}
    for rows in tqdm(batches(queries, BATCH), "Predicting", delay=2, leave=False):
        proposals = _propose(network, calibration, inputs, [queries[row] for row in rows], cites)
        found.update(zip(rows, proposals, strict=True))
    return [found[row] for row in range(len(queries))]


def _propose(
    network: nn.Module, calibration: Calibration, inputs: Inputs, queries: Sequence[Query], cites: bool
) -> Iterator[Proposals]:
    linked, batch, output = inputs.run(network, queries)
    subgraphs = inputs.subgraphs if cites else None
    all_chances, weights = output.logits.softmax(1).cpu(), output.weights
    weights = None if weights is None else weights.cpu()
    training_answers = batch.graph.answers.tolist() if batch.graph else []
    for row, (query, chances) in enumerate(zip(queries, all_chances, strict=True)):
        if output.over_nodes:
            best, known = top(chances[: len(linked[row].entities)], PROPOSED), training_answers[row]
            answers = [_spelled(inputs, query, linked[row], node, known[node]) for node in best.tolist()]
        else:
            best = top(chances, PROPOSED)
            answers = [inputs.memory.vocabulary.answers[index] for index in best.tolist()]
        evidence: list[Evidence] = []
        entities: list[int] = []
        if subgraphs and linked:
            entities = linked[row].linked.tolist()
            if weights is not None:
                evidence = _paths(subgraphs.index.graph, linked[row], weights[row])
        elif subgraphs and output.nearest is not None:
            entities = [int(output.nearest[row])]
            evidence = _facts_of(subgraphs, output.nearest[row])
        ranked = merged(map(Proposal, answers, chances[best].tolist()))
        first = min(ranked[0].chance, 1.0)
        # The runners-up share what the best answer leaves, and none may overtake it.
        right = float(calibration(torch.tensor(first)))
        scale = min(right / first, (1 - right) / max(1 - first, 1e-6))
        proposals = [
            Proposal(p.answer, scale * p.chance if rank else right, evidence) for rank, p in enumerate(ranked)
        ]
        names = dict.fromkeys(subgraphs.index.graph.names[entity] for entity in entities) if subgraphs else {}
        yield Proposals(proposals, tuple(names))


def _spelled(inputs: Inputs, query: Query, subgraph: Subgraph, node: int, answer: int) -> str:
    """As the training data spells it, else as the query or the backbone does, else as the graph does."""
    assert inputs.subgraphs is not None
    if answer >= 0:
        return inputs.memory.vocabulary.answers[answer]
    offered = inputs.perception.offered(query)
    names = inputs.subgraphs.index.graph.names
    return offered[node][0] if node < len(offered) else names[subgraph.entities.numpy()[node]]


def _paths(graph: Graph, subgraph: Subgraph, weights: Tensor) -> list[Evidence]:
    """The paths that make up k* (Eq. 5), by their weights in it."""
    best, evidence = top(weights[: len(subgraph.paths)], 2 * EVIDENCE), []
    parts = subgraph.entities[subgraph.paths[best]], subgraph.relations[best], weights[best]
    for stops, relations, weight in zip(*(part.tolist() for part in parts), strict=True):
        hops = zip(stops, relations, stops[1:], strict=False)
        evidence.append(graph.evidence((hop for hop in hops if hop[1] != NO_HOP), weight))
    return evidence


def _facts_of(subgraphs: Subgraphs, entity: Tensor) -> list[Evidence]:
    edges = subgraphs.edges
    found = edges.read(entity[None].cpu().numpy(), EVIDENCE)[0].tolist()
    hops = [(int(entity), int(edges.relation[edge]), int(edges.target[edge])) for edge in found]
    return [subgraphs.index.graph.evidence([hop], 1 / len(hops)) for hop in hops]
