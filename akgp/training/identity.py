"""A run's name: the hash of all that decides its result."""

from pathlib import Path
from typing import Any

from akgp.datasets.dataset import Dataset
from akgp.errors import InputError
from akgp.features.hub import Pretrained, resolve
from akgp.features.runtime import Runtime
from akgp.hashing import hash_code, hash_values
from akgp.knowledge.snapshot import Snapshot
from akgp.model.variants import variant_named
from akgp.runs.record import Lineage, RunRecord
from akgp.training.spec import RunSpec, Settings

RUN_CODE = (
    *("features", "model", "training", "phrases.py", "knowledge/fact.py"),
    *("evaluation/scorers.py", "evaluation/vqa.py", "datasets/pictures.py", "datasets/splits.py"),
)


def settings_read(spec: RunSpec) -> dict[str, Any]:
    """The settings that this variant reads. A change to any other leaves its runs as they are."""
    variant = variant_named(spec.variant)
    if variant.architecture == "backbone":
        return spec.settings.model_dump(mode="json", include={"features": {"backbone", "precision"}})
    features = {
        "backbone": not variant.uses_backbone,
        "concepts": not variant.links,
        "prompt": not variant.links,
    }
    unread: dict[str, Any] = {"features": {name for name, is_unread in features.items() if is_unread}}
    return spec.settings.model_dump(
        mode="json", exclude=unread | ({} if variant.generates else {"generation": True})
    )


def frozen_models(spec: RunSpec) -> list[Pretrained]:
    features = Settings(**settings_read(spec)).features
    encoders = (
        [] if variant_named(spec.variant).architecture == "backbone" else [features.vision, features.text]
    )
    return [resolve(name) for name in (*encoders, features.backbone) if name]


def lineage(spec: RunSpec) -> Lineage:
    runtime = Runtime.choose(spec.settings.features.precision)
    return Lineage(
        dataset=Dataset(spec.dataset).manifest.id,
        snapshot=Snapshot(spec.snapshot).manifest.id if spec.snapshot else None,
        code=hash_code(*RUN_CODE),
        models=tuple(model.tag for model in frozen_models(spec)),
        device=runtime.tag + ("-int8" if runtime.int8 else ""),
    )


def run_id(spec: RunSpec) -> str:
    return hash_values(lineage(spec).model_dump(), settings_read(spec), spec.variant, spec.graph, spec.seed)


def pinned_settings(record: RunRecord) -> Settings:
    """A stored run's settings, with each model of the hub at the revision that the run used."""
    settings = Settings.model_validate(record.settings)
    tags = {tag.partition("@")[0]: tag for tag in record.lineage.models}
    names = settings.features.model_dump(include={"vision", "text", "backbone"})
    for name in names.values():
        if name and Path(name).is_dir() and resolve(name).tag not in record.lineage.models:
            raise InputError(
                f"The model in {name} has changed since run {record.id[:8]} was trained. "
                "Put it back, or train again with `dvc repro`."
            )
    pinned = {role: tags[name] for role, name in names.items() if name in tags and not Path(name).is_dir()}
    return settings.model_copy(update={"features": settings.features.model_copy(update=pinned)})
