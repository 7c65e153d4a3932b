"""Each page of the app, and the next item after a rating, timed in Chromium from the click to the screen."""

import os
import shutil
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from statistics import median
from typing import Literal
from unittest.mock import patch

from playwright.sync_api import Locator, Page
from sqlalchemy import Engine, delete, insert, select
from sqlalchemy.orm import Session

from akgp.hashing import hash_code, hash_values
from akgp.knowledge.snapshot import Snapshot, snapshot_from_facts
from akgp.ratings.creation import StudyOptions, create_study
from akgp.ratings.pool import State
from akgp.runs.run import RunStore
from akgp.store.ingest import stored_run, sync
from akgp.store.queries import find_run
from akgp.store.rating_tables import AssignmentRow, ItemRow, RatingRow, StudyRow
from akgp.store.result_tables import RunRow
from akgp.workspace.layout import Workspace
from perf.browser import chromium, serving
from perf.store import large_workspace
from perf.timing import Row

RATER = "timer"
PAGES: dict[str, tuple[Literal["link", "tab"], str]] = {  # what to click, and what must then be on the screen
    "Ablation": ("link", ".interval"),
    "Run": ("link", "[data-testid=stVegaLiteChart] :is(svg, canvas).marks"),
    "Examples": ("link", "[data-testid=stGraphVizChart] svg"),
    "Knowledge": ("link", ".figures"),
    "Compare": ("tab", ".entry"),
    "Ask": ("link", "[data-testid=stFileUploader]"),
    "Studies": ("link", ".interval"),
    "Leaderboard": ("link", ".interval"),
    "Rate": ("link", ".progress"),
}

_STOPWATCH = """(ready) => {
  const app = document.querySelector("[data-testid=stApp]");
  let start, ran = false;
  document.addEventListener("pointerdown", () => (start = performance.now()), { once: true, capture: true });
  const observer = new MutationObserver(() => (ran = true));
  observer.observe(app, { attributeFilter: ["data-test-script-state"] });
  const shown = () => document.querySelector(ready) && !document.querySelector("[data-testid=stSkeleton]");
  window.seconds = null;
  (function check() {
    const answered = ran && app.dataset.testScriptState === "notRunning";
    if (!(answered && shown())) return requestAnimationFrame(check);
    observer.disconnect();
    window.seconds = (performance.now() - start) / 1000;
  })();
}"""


def measure(smoke: bool) -> list[Row]:
    if smoke:
        return _measure(20, 50, items=2, rounds=2)
    return _measure(100, 500) + _measure(1000, 5000)


def _measure(runs: int, examples: int, items: int = 20, rounds: int = 4) -> list[Row]:
    with (
        tempfile.TemporaryDirectory() as backups,
        patch.dict(os.environ, AKGP_DATABASE_URL="", DVC_ROOT="", AKGP_BACKUP_DIR=backups),
        serving(_workspace(runs, examples).root) as server,
        chromium() as browser,
    ):
        page = browser.new_page(viewport={"width": 1366, "height": 900})
        page.goto(f"{server.url}/rate?rater={RATER}")
        size = f"{runs:,} runs, {runs * examples:,} predictions"
        return [_time_rating(page, size, items), *_time_pages(page, size, rounds)]


def _time_click(page: Page, target: Locator, ready: str) -> float:
    """Until the server has answered and `ready` is drawn, by the browser's own clock."""
    page.evaluate(_STOPWATCH, ready)
    target.click()
    return page.wait_for_function("window.seconds", polling=100).json_value()


def _time_rating(page: Page, size: str, items: int) -> Row:
    times = []
    for done in range(items):
        page.locator(".progress", has_text=f"{done} done").wait_for()
        page.locator(".rating[aria-busy=false]").wait_for()
        page.keyboard.type("y" * page.locator(".choice").count())
        times.append(_time_click(page, page.locator(".save"), ".progress"))
    return Row(
        "pages", f"next item, {size}", median(times), note=f"median of {items}; slowest {max(times):.2f} s"
    )


def _time_pages(page: Page, size: str, rounds: int) -> list[Row]:
    times: dict[str, list[float]] = {name: [] for name in PAGES}
    for _ in range(rounds):
        for name, (role, ready) in PAGES.items():
            times[name].append(_time_click(page, page.get_by_role(role, name=name, exact=True), ready))
            if role == "tab":
                _time_click(page, page.get_by_role("tab", name="Search"), ".figures")
    return [
        Row(
            "pages",
            f"{name}, {size}",
            median(later),
            note=f"median of {len(later)}; the first visit took {first:.2f} s",
        )
        for name, (first, *later) in times.items()
    ]


def _workspace(runs: int, examples: int) -> Workspace:
    """Kept in the temporary folder, for the next timing."""
    schema = hash_code("store/migrations")
    workspace = Workspace(Path(tempfile.gettempdir()) / f"akgp-perf-pages-{runs}-{examples}-{schema}")
    if not (ready := workspace.root / "ready").exists():
        shutil.rmtree(workspace.root, ignore_errors=True)
        workspace.root.mkdir()
        engine = sync(large_workspace(workspace.root, runs - 1, examples))
        full, baseline = find_run(engine, "full"), find_run(engine, "baseline")
        _add_second_graph(workspace, full, find_run(engine, "retrieval"))
        _fill(
            engine,
            create_study(
                workspace, engine, StudyOptions("timing", [baseline, full], examples // 5, checks=5)
            ),
        )
        ready.touch()
    with sync(workspace).begin() as connection:
        for table in (RatingRow, AssignmentRow):
            connection.execute(delete(table).filter_by(rater=RATER))
    return workspace


def _add_second_graph(workspace: Workspace, full: RunRow, other: RunRow) -> None:
    """`full` with a tenth of its facts gone and another run's answers, so that there are flips to list."""
    old = Snapshot(workspace.snapshot(str(full.snapshot)))
    new = snapshot_from_facts(map(old.fact, range(old.manifest.facts * 9 // 10)), workspace.snapshot("new"))
    stored = stored_run(workspace, full.id).record
    lineage = stored.lineage.model_copy(update={"snapshot": new.manifest.id})
    new.folder.rename(workspace.snapshot(new.manifest.id))
    record = stored.model_copy(update={"id": hash_values("second"), "graph": "smaller", "lineage": lineage})
    RunStore(workspace.runs).add(record, stored_run(workspace, other.id).predictions())


def _fill(engine: Engine, study: StudyRow) -> None:
    """Scripted marks on all but the last questions, where finding an open one takes longest."""
    with Session(engine) as session, session.begin():
        items = session.scalars(select(ItemRow).filter_by(is_check=False).order_by(ItemRow.position)).all()
        turns = [
            (
                {"study_id": study.id, "item": item.position, "rater": f"script {(item.position + i) % 50}"},
                item,
            )
            for item in items[: -min(20, len(items) // 2)]
            for i in range(study.raters)
        ]
        rated = {"state": State.RATED, "changed": datetime.now(UTC), "comment": ""}
        session.execute(insert(AssignmentRow), [key | rated for key, _ in turns])
        marks = [
            key | {"answer": answer, "correct": (i + answer) % 4 > 0, "relevant": i % 7 > 0}
            for i, (key, item) in enumerate(turns)
            for answer in range(len(item.answers))
        ]
        session.execute(insert(RatingRow), marks)
