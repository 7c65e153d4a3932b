"""Turn a wrong answer into a fix, and write it into the workspace's fix files."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import TypedDict

from filelock import FileLock
from PIL import Image

from akgp.atomic import atomic_file
from akgp.datasets.dataset import Dataset
from akgp.datasets.example import Example
from akgp.errors import InputError
from akgp.fixes import FIX_LIST, FIX_PICTURES, AnyFix, FactFix, Fixes, PictureFix, RowFix
from akgp.knowledge.snapshot import Snapshot
from akgp.knowledge.spelling import relation_words
from akgp.ratings.catalogue import entities_called
from akgp.store.result_tables import RunRow
from akgp.workspace.layout import Workspace
from akgp.workspace.outputs import Outputs
from akgp.workspace.params import PARAMS, Params

_NAMES_OFFERED = 8


class _Prompt(TypedDict):
    question: str
    pictures: tuple[str, ...]
    accepted: str


@dataclass(frozen=True)
class Reviewer:
    """One person, at the answers of one run. Accepting the same fix again adds nothing."""

    workspace: Workspace
    run: RunRow
    name: str | None  # None where nobody signs in

    @cached_property
    def snapshot_id(self) -> str | None:
        """Of the run's graph as it is now, which may have entities that the run never saw."""
        current = Outputs(self.workspace.root).names("snapshots")
        return next((key for key, label in current.items() if label == self.run.graph), self.run.snapshot)

    def accept_fact(
        self, example: Example, entity: str, relation: str, value: str, replace: bool = True
    ) -> None:
        """`entity` is an id or a name."""
        if not (relation.strip() and value.strip()):
            raise InputError("A fact needs a relation and a value.")
        about = {"graph": self._graph(), "entity": self._entity_id(entity)}
        fix = FactFix(**about, relation=relation, value=value, replace=replace, **self._prompt(example))
        with _editing(self.workspace) as listed:
            if replace:
                fix = fix.model_copy(update={"was": self._in_sources(fix, listed)})
            listed[:] = [*(old for old in listed if old.effect != fix.effect), fix]

    def accept_picture(self, example: Example, entity: str, which: int = 0) -> None:
        """A picture shows one entity of a graph, so this replaces an earlier fix of the same picture."""
        graph, picture = self._graph(), example.pictures[which]
        fix = PictureFix(
            graph=graph, entity=self._entity_id(entity), picture=picture, **self._prompt(example)
        )
        with _editing(self.workspace) as listed:
            self._keep_picture(picture)
            same = [
                o for o in listed if isinstance(o, PictureFix) and (o.graph, o.picture) == (graph, picture)
            ]
            listed[:] = [*(old for old in listed if old not in same), fix]

    def accept_row(self, example: Example, answer: str) -> None:
        """A question has one right answer, so this replaces an earlier row of the same question."""
        dataset = self.run.dataset.name
        if dataset not in Params.load(self.workspace.root).datasets:
            raise InputError(f"{PARAMS} no longer has the dataset {dataset}. Review a current run.")
        if not answer.strip():
            raise InputError("A training row needs the right answer.")
        known = {"dataset": dataset, "answer": answer, "entity": example.entity}
        fix = RowFix(**known, choices=example.choices, **self._prompt(example))
        with _editing(self.workspace) as listed:
            for picture in example.pictures:
                self._keep_picture(picture)
            same = [
                o for o in listed if isinstance(o, RowFix) and (o.dataset, o.prompt) == (dataset, fix.prompt)
            ]
            listed[:] = [*(old for old in listed if old not in same), fix]

    @cached_property
    def _snapshot(self) -> Snapshot:
        return Snapshot(self.workspace.snapshot(str(self.snapshot_id)))

    def _in_sources(self, fix: FactFix, listed: Sequence[AnyFix]) -> tuple[str, ...] | None:
        """The values that the graph's own files give, which an earlier fix may hide. None if not known."""
        snapshot, slot = self._snapshot, _slot(fix)
        node = snapshot.index_of(fix.entity)
        stated = {
            snapshot.fact(index).tail: {origin.source for origin in snapshot.origins(index)}
            for index in (() if node is None else snapshot.facts_of(node))
            if snapshot.triples[index, 0] == node
            and relation_words(snapshot.fact(index).relation) == relation_words(fix.relation)
        }
        own = tuple(value for value, sources in stated.items() if sources != {FIX_LIST.name})
        if own or not stated:
            return own
        earlier = (old for old in reversed(listed) if isinstance(old, FactFix) and _slot(old) == slot)
        return next((old.was for old in earlier if old.replace), None)

    def _graph(self) -> str:
        if self.run.graph not in Params.load(self.workspace.root).graphs:
            raise InputError(f"{self.run.label} read no graph that {PARAMS} still has. Review another run.")
        return str(self.run.graph)

    def _entity_id(self, id_or_name: str) -> str:
        snapshot, wanted = self._snapshot, id_or_name.strip()
        if not wanted:
            raise InputError("Give the entity's id or name.")
        found = [snapshot.ids[node] for node in entities_called(snapshot, wanted)]
        if len(found) > 1:
            ids = ", ".join(found[:_NAMES_OFFERED])
            raise InputError(
                f"{len(found)} entities are called “{wanted}”. Give the id of one, such as: {ids}."
            )
        if not found:
            raise InputError(
                f"The graph {self.run.graph} has no entity “{wanted}”. Look for it on the Knowledge page, "
                "or add a new one to the graph's own file."
            )
        return found[0]

    def _prompt(self, example: Example) -> _Prompt:
        accepted = " ".join(filter(None, (f"{datetime.now(UTC):%Y-%m-%d}", self.name)))
        return {"question": example.text, "pictures": example.pictures, "accepted": accepted}

    def _keep_picture(self, name: str) -> None:
        file = Dataset(self.workspace.dataset(self.run.dataset_id)).picture_bytes(name)
        suffix = str(Image.open(io.BytesIO(file)).format).lower()
        with atomic_file(self.workspace.root / FIX_PICTURES / f"{name}.{suffix}") as path:
            path.write_bytes(file)


def withdraw(workspace: Workspace, fix: AnyFix) -> None:
    """A picture that no other fix needs goes with it."""
    with _editing(workspace) as listed:
        listed[:] = [old.model_copy(update={"withdrawn": True}) if old == fix else old for old in listed]


def _slot(fix: FactFix) -> tuple[str, str, str]:
    return fix.graph, fix.entity, relation_words(fix.relation)


@contextmanager
def _editing(workspace: Workspace) -> Iterator[list[AnyFix]]:
    """Yield every fix in a list to change. Two people who accept at once take turns."""
    with FileLock(workspace.lock("fixes")):
        before = Fixes.load(workspace.root)
        yield (listed := list(before.each()))
        after = Fixes(
            root=workspace.root,
            facts=tuple(fix for fix in listed if isinstance(fix, FactFix)),
            pictures=tuple(fix for fix in listed if isinstance(fix, PictureFix)),
            rows=tuple(fix for fix in listed if isinstance(fix, RowFix)),
        )
        after.save()
        for name in before.shown_pictures - after.shown_pictures:
            for file in (workspace.root / FIX_PICTURES).glob(f"{name}.*"):
                file.unlink()
