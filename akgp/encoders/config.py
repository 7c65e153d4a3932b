"""The `features` section of params.yaml."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, PositiveInt, model_validator

from akgp.errors import InputError
from akgp.schema import Schema

Precision = Literal["auto", "fp32", "bf16"]
EXACT_ENTITIES = 200_000  # up to here, reading every vector takes a few milliseconds for each query
MODEL_ROLES = ("vision", "text", "backbone", "reranker")


class FeatureConfig(Schema):
    """Each model is a Hugging Face name, `name@revision`, or a local folder."""

    vision: str = "google/siglip2-base-patch16-224"  # a SigLIP model of fixed resolution
    text: str = "sentence-transformers/all-MiniLM-L6-v2"  # any that sentence-transformers loads
    backbone: str | None = None  # an image-text-to-text model, or `openai:MODEL` for one at an endpoint
    reranker: str | None = None  # a language model that reweighs the backbone's open answers for `full`
    precision: Precision = "auto"  # bf16 and int8 where the hardware has them
    crops: bool = False  # also encode four corners of each picture, at five times the cost
    concepts: PositiveInt = 2000  # entities scored against each picture directly
    exact_entities: PositiveInt = EXACT_ENTITIES  # a graph with more is searched approximately on a CPU
    prompt: str = Field("{}", pattern=r"\{\}")  # how a concept is worded for `vision`

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.reranker and not self.backbone:
            raise InputError(
                "`features.reranker` weighs a backbone's answers, so set `features.backbone` too."
            )
        return self

    def within(self, root: Path) -> Self:
        """These settings with each model's folder made absolute, where it is given relative to `root`."""
        names = self.model_dump(include=set(MODEL_ROLES), exclude_none=True)
        folders = {role: root.absolute() / name for role, name in names.items()}
        return self.model_copy(update={role: str(path) for role, path in folders.items() if path.is_dir()})
