"""The `features` section of params.yaml."""

from typing import Literal

from pydantic import PositiveInt

from akgp.schema import Schema

Precision = Literal["auto", "fp32", "bf16"]


class FeatureConfig(Schema):
    """Each model is a Hugging Face name, `name@revision`, or a local folder."""

    vision: str = "google/siglip-base-patch16-224"
    text: str = "sentence-transformers/all-MiniLM-L6-v2"
    backbone: str | None = None  # an image-text-to-text model
    precision: Precision = "auto"  # bf16 where the hardware has it
    concepts: PositiveInt = 4000  # entities scored against each picture directly
