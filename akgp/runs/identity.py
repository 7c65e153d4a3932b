"""A run's name: the hash of all that decides its result."""

from akgp.backbones.names import model_tag
from akgp.datasets.dataset import Dataset
from akgp.encoders.config import MODEL_ROLES
from akgp.encoders.runtime import Runtime
from akgp.hashing import hash_values
from akgp.imports import hash_imported
from akgp.knowledge.snapshot import Snapshot
from akgp.runs.record import Lineage
from akgp.runs.spec import RunSpec

RUN_CODE = "akgp.runs.fitting"  # with all that it imports, which includes every variant's system


def frozen_models(spec: RunSpec) -> dict[str, str]:
    """The name or folder of each pretrained model that the run reads, by its key under `features`."""
    features = spec.definition.settings_read(spec.located_settings).get("features", {})
    return {role: features[role] for role in MODEL_ROLES if features.get(role)}


def lineage(spec: RunSpec) -> Lineage:
    runtime = Runtime.choose(spec.settings.features.precision)
    return Lineage(
        dataset=Dataset(spec.dataset).manifest.id,
        snapshot=Snapshot(spec.snapshot).manifest.id if spec.snapshot else None,
        code=hash_imported(RUN_CODE),
        models=tuple(map(model_tag, frozen_models(spec).values())),
        device=runtime.tag + ("-int8" if runtime.int8 else ""),
        plugin=spec.plugin.hash(spec.root) if spec.plugin else "",
    )


def run_id(spec: RunSpec) -> str:
    return hash_values(lineage(spec).model_dump(), spec.settings_read, spec.variant, spec.graph, spec.seed)
