"""Keeps a server's model in step with promotions, new runs and new snapshots."""

import gc
import logging
import time
from dataclasses import dataclass, replace

from akgp.errors import AkgpError
from akgp.serving.answers import source_in_words
from akgp.serving.candidates import askable_record
from akgp.serving.predictor import Predictor
from akgp.serving.promotion import in_service, present_snapshot
from akgp.serving.selection import Selection
from akgp.workspace.layout import Workspace
from akgp.workspace.outputs import Outputs

CHECK_SECONDS = 1.0
RETRY_SECONDS = 30.0  # after a failed load, which holds up answers while it lasts

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Source:
    """What a server was told to answer from. By default: the run in service, on its graph's latest facts."""

    workspace: Workspace
    run: str | None = None  # an id
    graph: str | None = None
    own_snapshot: bool = False

    def select(self, before: Selection | None = None) -> Selection:
        """`before` is what answers now. It stands while DVC is rebuilding the outputs."""
        workspace, decision = self.workspace, None
        if self.run:
            record = askable_record(workspace, self.run)
        else:
            service = in_service(workspace)
            record, decision = service.record, service.decision
            if before and not decision and not Outputs(workspace.root).names("runs"):
                record = askable_record(workspace, before.run)
        if not self.graph and (self.run or self.own_snapshot):
            return Selection.of(workspace, record)
        present = present_snapshot(workspace, self.graph or record.graph)
        if present is None and before and before.run == record.id:
            return before
        selection = Selection.of(workspace, record, self.graph)
        # A rollback must bring the old facts back too, so only a snapshot built since then counts.
        if present and not (decision and present == decision.snapshot_then):
            return replace(selection, snapshot=present)
        return selection


class Reloader:
    """Holds the predictor. Until its successor has loaded, and if that fails, it goes on answering."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._promotions = self._read_promotions()
        self.predictor = _load(source.select())
        gc.collect()  # or the first collection of all that was loaded would stall a request
        self.problem: str | None = None  # why the predictor is not the one that it should be
        self._seen = self.predictor.selection
        self._due = time.monotonic() + CHECK_SECONDS

    def refresh(self) -> None:
        """A promotion counts from the next request on. Other changes count when two checks agree,
        since DVC writes and removes runs one by one.
        """
        try:
            promotions = self._read_promotions()
            decided, self._promotions = promotions != self._promotions, promotions
            if decided or time.monotonic() >= self._due:
                self._check(at_once=decided)
        except Exception as error:  # whatever is wrong with the next model, this one answers
            expected = isinstance(error, AkgpError | OSError)
            if str(error) != self.problem:
                log.error("Still answering from the earlier run. %s", error, exc_info=not expected)
            self.problem = str(error)

    def _check(self, at_once: bool) -> None:
        self._due = time.monotonic() + CHECK_SECONDS
        wanted = self._source.select(self.predictor.selection)
        steady, self._seen = wanted == self._seen, wanted
        if wanted != self.predictor.selection:
            if not (steady or at_once):
                return
            self._due = time.monotonic() + RETRY_SECONDS
            self.predictor = _load(wanted)
            gc.collect()  # the earlier model is large, and may be held in a cycle
            self._due = time.monotonic() + CHECK_SECONDS
        self.problem = None

    def _read_promotions(self) -> bytes:
        path = self._source.workspace.promotions
        return path.read_bytes() if path.exists() else b""


def _load(selection: Selection) -> Predictor:
    log.info("Loading %s.", source_in_words(selection.run, selection.label, selection.snapshot))
    predictor = Predictor(selection)
    predictor.warm_up()
    log.info("It is ready.")
    return predictor
