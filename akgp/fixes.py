"""Corrections that a team's lead has accepted. They are files of the workspace, versioned by git.

fixes/fixes.yaml            facts and reference pictures for a graph, and training rows for a dataset
fixes/pictures/NAME.SUFFIX  the pictures that those need, each named by the hash of its file
"""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Self

import yaml
from pydantic import Field, StringConstraints, ValidationError, field_validator

from akgp.atomic import atomic_file
from akgp.errors import InputError
from akgp.hashing import ID_LENGTH, hash_file, hash_values
from akgp.schema import Schema

FIXES = Path("fixes")
FIX_LIST = FIXES / "fixes.yaml"
FIX_PICTURES = FIXES / "pictures"

_HEADER = """\
# Accepted on the app's Review page, and taken up by `dvc repro`.
# To withdraw an entry, add `withdrawn: true` to it.
"""

Filled = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
PictureName = Annotated[str, Field(pattern=rf"^[0-9a-f]{{{ID_LENGTH}}}$")]


class Fix(Schema):
    """What every fix records: the question that prompted it, and who accepted it."""

    question: str = ""
    pictures: tuple[PictureName, ...] = ()  # of that question, named as in a dataset
    accepted: str = ""  # when, and by whom
    withdrawn: bool = False  # it is not applied, but stored runs may hold it, so its questions stay apart

    @property
    def prompt(self) -> tuple[tuple[str, ...], str]:
        return self.pictures, self.question

    @property
    def shown(self) -> tuple[str, ...]:
        """The pictures that it shows to a model."""
        return ()

    @property
    def effect(self) -> dict[str, object]:
        """All but who accepted it."""
        return self.model_dump(mode="json", exclude={"accepted"})


class FactFix(Fix):
    graph: Filled  # its label in params.yaml
    entity: Filled  # its id
    relation: Filled  # as the snapshot spells it, or a new one
    value: Filled  # read like a cell of a catalogue
    replace: bool = True  # the entity's other values of this relation go; else they stay beside it
    was: tuple[str, ...] | None = (
        None  # the sources' values that it replaced; once they give another, they win
    )


class PictureFix(Fix):
    """One more reference picture of an entity."""

    graph: Filled
    entity: Filled
    picture: PictureName

    @property
    def shown(self) -> tuple[str, ...]:
        return (self.picture,)


class RowFix(Fix):
    """The question that prompted the fix becomes a training row, with its right answer."""

    dataset: Filled  # its name in params.yaml
    question: Filled
    pictures: Annotated[tuple[PictureName, ...], Field(min_length=1, max_length=2)]
    answer: Filled
    choices: tuple[str, ...] = ()
    entity: str = ""

    @property
    def shown(self) -> tuple[str, ...]:
        return self.pictures


AnyFix = FactFix | PictureFix | RowFix


class Fixes(Schema):
    """In the order of acceptance, so a later fact replaces an earlier one."""

    root: Path = Field(Path(), exclude=True)  # the workspace that they were read from
    facts: tuple[FactFix, ...] = ()
    pictures: tuple[PictureFix, ...] = ()
    rows: tuple[RowFix, ...] = ()

    @field_validator("facts", "pictures", "rows", mode="before")
    @classmethod
    def _emptied(cls, entries: object) -> object:
        """Deleting a list's last entry leaves a heading with nothing under it."""
        return entries or ()

    @classmethod
    def load(cls, root: Path) -> Self:
        """Empty where the workspace has none. Every value is read as text, so `no` and `007` stay."""
        file = root / FIX_LIST
        try:
            listed = _parsed(file.read_bytes()) if file.exists() else None
            return cls.model_validate(listed or {}).model_copy(update={"root": root})
        except yaml.YAMLError as error:
            raise InputError(
                f"{FIX_LIST} is not valid YAML. Correct it, or restore it from git.\n{error}"
            ) from error
        except ValidationError as error:
            fault = error.errors()[0]
            place = " ".join(str(part + 1) if isinstance(part, int) else part for part in fault["loc"])
            raise InputError(
                f"{FIX_LIST}, {place or 'top'}: {fault['msg']}. Correct or delete that entry."
            ) from error

    def save(self) -> None:
        listed = self.model_dump(mode="json", exclude_defaults=True)
        with atomic_file(self.root / FIX_LIST) as file:
            file.write_text(
                _HEADER + yaml.safe_dump(listed, allow_unicode=True, sort_keys=False), encoding="utf-8"
            )

    def each(self) -> Iterator[AnyFix]:
        yield from self.facts
        yield from self.pictures
        yield from self.rows

    @property
    def in_force(self) -> list[AnyFix]:
        return [fix for fix in self.each() if not fix.withdrawn]

    def for_graph(self, label: str) -> Self:
        facts = tuple(fix for fix in self.facts if fix.graph == label and not fix.withdrawn)
        pictures = tuple(fix for fix in self.pictures if fix.graph == label and not fix.withdrawn)
        return type(self)(root=self.root, facts=facts, pictures=pictures)

    def for_dataset(self, name: str) -> Self:
        rows = tuple(fix for fix in self.rows if fix.dataset == name and not fix.withdrawn)
        return type(self)(root=self.root, rows=rows)

    @property
    def fingerprint(self) -> str:
        """Changes with whatever changes a snapshot or a dataset. Empty where there is no fix."""
        effects = [fix.effect for fix in self.each()]
        return hash_values(effects) if effects else ""

    @cached_property
    def shown_pictures(self) -> frozenset[str]:
        """The pictures that these fixes show to a model. Most are test pictures, and are so on purpose."""
        return frozenset(name for fix in self.in_force for name in fix.shown)

    def picture_file(self, name: str) -> Path:
        for file in (self.root / FIX_PICTURES).glob(f"{name}.*"):
            if hash_file(file) == name:
                return file
        raise InputError(
            f"The picture {name} in {FIX_PICTURES} is missing or was changed. "
            f"Restore it from git, or delete its entry in {FIX_LIST}."
        )

    def gains_by_construction(self, pictures: Sequence[str], question: str) -> bool:
        """Whether this question prompted a fix, or is about a picture that a fix has shown to the model."""
        return (tuple(pictures), question) in self._prompts or not self._ever_shown.isdisjoint(pictures)

    @cached_property
    def _prompts(self) -> frozenset[tuple[tuple[str, ...], str]]:
        return frozenset(fix.prompt for fix in self.each())

    @cached_property
    def _ever_shown(self) -> frozenset[str]:
        return frozenset(name for fix in self.each() for name in fix.shown)


NO_FIXES = Fixes()


@lru_cache(1)
def _parsed(text: bytes) -> object:
    """A page of the app loads the list several times, and YAML is slow to read."""
    return yaml.load(text, yaml.BaseLoader)
