"""One run, from its spec to its folder in the run store."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import nn

from akgp.datasets.dataset import Dataset
from akgp.datasets.example import Example, Part
from akgp.errors import InputError
from akgp.features.backbone.answers import backbone_answers
from akgp.model.generator import as_prediction
from akgp.model.networks import build_network
from akgp.model.variants import variant_named
from akgp.runs.prediction import Prediction
from akgp.runs.record import Epoch, RunRecord
from akgp.runs.run import Run, RunStore
from akgp.training.answering import predict
from akgp.training.generative.tuning import load_generator, tune
from akgp.training.identity import frozen_models, lineage, run_id, settings_read
from akgp.training.inputs import Inputs
from akgp.training.preparation import Parts, parts_of, prepare
from akgp.training.spec import RunSpec
from akgp.training.trainer import Trainer

WEIGHTS = "weights.safetensors"
ARTIFACTS = "artifacts"  # the part of a run's scratch folder that is kept


@dataclass(frozen=True)
class _Outcome:
    predictions: list[Prediction]
    curve: tuple[Epoch, ...] = ()
    parameters: int = 0  # trained ones
    seconds: float = 0.0


def applies(variant: str, dataset: Dataset) -> bool:
    """`oracle` has no meaning where the benchmark names no supporting facts."""
    return variant_named(variant).facts != "oracle" or any(e.support for e in dataset.examples(Part.TRAIN))


def execute(spec: RunSpec, store: RunStore) -> Run:
    """Train, predict the test examples and store the run, unless it is there already."""
    name = run_id(spec)
    if stored := store.get(name):
        return stored
    origin, scratch = lineage(spec), store.scratch(name)
    parts = parts_of(spec.dataset, origin.dataset)
    (scratch / ARTIFACTS).mkdir(parents=True, exist_ok=True)
    untuned = variant_named(spec.variant).architecture == "backbone"
    outcome = _ask_backbone(spec, parts) if untuned else _train_and_predict(spec, parts, scratch)
    record = RunRecord(
        id=name,
        variant=spec.variant,
        seed=spec.seed,
        graph=spec.graph,
        settings=settings_read(spec),
        lineage=origin,
        curve=outcome.curve,
        seconds=outcome.seconds,
        parameters=outcome.parameters + sum(model.parameters for model in frozen_models(spec)),
        created=datetime.now(UTC),
    )
    by_id = {example.id: found for example, found in zip(parts.test, outcome.predictions, strict=True)}
    return store.add(record, by_id, scratch / ARTIFACTS)


def _ask_backbone(spec: RunSpec, parts: Parts) -> _Outcome:
    manifest, queries = parts.dataset.manifest, [example.query for example in parts.test]
    guesses = backbone_answers(
        spec.settings.features, queries, parts.dataset.picture, manifest.task, manifest.labels
    )
    return _Outcome([as_prediction(found) for found in guesses])


def _train_and_predict(spec: RunSpec, parts: Parts, scratch: Path) -> _Outcome:
    inputs, artifacts = prepare(spec, parts), scratch / ARTIFACTS
    start = time.perf_counter()
    network, curve = train(spec, parts, inputs, scratch / "checkpoint.safetensors")
    save_file(network.state_dict(), artifacts / WEIGHTS)
    inputs.memory.save(artifacts)
    trained = sum(parameter.numel() for parameter in network.parameters())
    queries = [example.query for example in parts.test]
    predictions = predict(network, inputs, queries)
    if not inputs.variant.generates:
        return _Outcome(predictions, curve, trained, time.perf_counter() - start)

    seen = [example.query for example in (*parts.train, *parts.validation)]
    hints = dict(zip([*seen, *queries], [*predict(network, inputs, seen), *predictions], strict=True))
    curve = tune(parts.dataset, hints, spec.settings, spec.seed, scratch / "generator", artifacts)
    generator, manifest = load_generator(artifacts, spec.settings), parts.dataset.manifest
    predictions = generator.predict(queries, parts.dataset.picture, hints, manifest.task, manifest.labels)
    return _Outcome(predictions, curve, trained + generator.size, time.perf_counter() - start)


def train(
    spec: RunSpec, parts: Parts, inputs: Inputs, resume: Path | None = None
) -> tuple[nn.Module, tuple[Epoch, ...]]:
    torch.manual_seed(spec.seed)
    network = build_network(inputs.variant, inputs.sizes, spec.settings.model, inputs.subgraphs)
    trainer = Trainer(
        network.to(inputs.perception.device), inputs, parts.scorer, spec.settings.training, spec.seed
    )
    return network, trainer.fit(parts.train, parts.validation, resume)


def cross_validate(spec: RunSpec, folds: int) -> float:
    """The score, 0-100, on the training data, each fold predicted by a model of the others."""
    if variant_named(spec.variant).needs_backbone:
        raise InputError(
            f"Cross-validation does not cover `{spec.variant}`. Name another variant, such as `full`."
        )
    examples: list[Example] = []
    predictions: list[Prediction] = []
    for fold in range(folds):
        parts = parts_of(spec.dataset, Dataset(spec.dataset).manifest.id, (fold, folds))
        inputs = prepare(spec, parts)
        examples += parts.test
        predictions += predict(train(spec, parts, inputs)[0], inputs, [e.query for e in parts.test])
    return parts.scorer.score(examples, [[parts.scorer.form(p.answer)] for p in predictions]).headline
