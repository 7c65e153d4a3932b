"""Fitting the few weights of reading, of the gate and of calibration. Each stays near where it started."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy

from akgp.datasets.example import Example
from akgp.evaluation.scorers import Scorer
from akgp.model.calibration import Calibration
from akgp.model.reading import Reading, ReadingBatch
from akgp.retrieval.reading.candidates import Candidates

STEPS = 30
OTHERWISE_RIGHT = 0.05  # the chance of a label that no fact explains, so that such rows pull on nothing
EXPLAINED = 0.5  # the chance from which a label counts as read off a fact
BEYOND_LUCK = 1 / 3  # of the way from guessing among closed labels to always being right

# How far each weight is expected to move: the standard deviation of its Gaussian prior.
RECOGNITION_SPREAD, RELATION_SPREAD, GATE_SPREAD, CALIBRATION_SPREAD = 0.7, 0.2, 2.0, 0.7


def rightness(
    examples: Sequence[Example], found: Sequence[Candidates], scorer: Scorer, shape: torch.Size
) -> Tensor:
    """[B, K, K, R]: the credit of each cell's answer, times the chance that the question means a route."""
    credits = torch.zeros(shape).numpy()
    for row, (example, own) in enumerate(zip(examples, found, strict=True)):
        distinct = {answer for answers in own.answers.values() for answer in answers}
        earned = {answer: scorer.credit(scorer.form(answer), example.answers) for answer in distinct}
        for cell, answers in own.answers.items():
            credits[row][cell] = sum(earned[answer] for answer in answers) / max(len(answers), 1)
    return torch.from_numpy(credits) * torch.tensor([own.fit for own in found]).sigmoid().view(-1, 1, 1, 1)


def fit_reading(
    reading: Reading,
    examples: Sequence[Example],
    found: Sequence[Candidates],
    scorer: Scorer,
    worth: float = 1.0,
) -> Tensor:
    """Each example counts as `worth` of a labelled one. Returns the chance that reading gives each label."""
    batch = ReadingBatch.of(found)
    right = rightness(examples, found, scorer, reading(batch).shape)

    def chances() -> Tensor:
        return (reading(batch) * right).sum((1, 2, 3))

    spreads = {reading.recognition: RECOGNITION_SPREAD, reading.relations: RELATION_SPREAD}
    _fit(lambda: -worth * (OTHERWISE_RIGHT + chances()).log().sum(), spreads)
    return chances().detach()


def under_altered_values(by_reading: Tensor, by_network: Tensor, labels: int = 0) -> Tensor:
    """The network's chances, had each fact that explains a label been altered, and the label with it.

    Reading would be as right as before, and whatever the network remembers would be wrong. The gate is
    trained on that, so the graph outranks the memory wherever the graph has the answer. Among a few closed
    `labels`, reading is often right by luck, and no fact explains those.
    """
    if labels and by_reading.mean() < (1 - BEYOND_LUCK) / labels + BEYOND_LUCK:
        return by_network
    return by_network * (by_reading < EXPLAINED)


def fit_gate(
    reading: Reading, signals: Tensor, by_reading: Tensor, by_network: Tensor, worth: float = 1.0
) -> None:
    def loss() -> Tensor:
        trust = reading.trust(signals)
        return -worth * (OTHERWISE_RIGHT + trust * by_reading + (1 - trust) * by_network).log().sum()

    _fit(loss, {reading.gate: GATE_SPREAD})


def fit_calibration(calibration: Calibration, chances: Tensor, credits: Tensor) -> None:
    spreads = dict.fromkeys(calibration.parameters(), CALIBRATION_SPREAD)
    _fit(lambda: binary_cross_entropy(calibration(chances), credits, reduction="sum"), spreads)


def _fit(loss: Callable[[], Tensor], spreads: dict[nn.Parameter, float]) -> None:
    starts = {weight: weight.detach().clone() for weight in spreads}
    optimizer = torch.optim.LBFGS(list(spreads), max_iter=STEPS, line_search_fn="strong_wolfe")

    def step() -> Tensor:
        optimizer.zero_grad()
        total = loss() + sum(
            (((weight - starts[weight]) / spreads[weight]) ** 2).sum() / 2 for weight in spreads
        )
        total.backward()
        return total

    optimizer.step(step)
