"""The base of every config and manifest."""

from pydantic import BaseModel, ConfigDict


class Schema(BaseModel):
    """Immutable, hashable, checked when built, and closed to unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)
