"""Each view of the app, and the next item after a rating, timed in Chromium from the click to the screen.

It uses a copy of the given workspace, or else made-up ones of up to 1,000 runs.
"""

import re
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import Locator, Page

from akgp.evaluation.flags import MEANINGS
from akgp.workspace.layout import Workspace
from perf.browser import chromium, serving
from perf.store import large_workspace
from perf.timing import Row
from perf.views import RATER, prepare_views
from perf.workspaces import copy_of, given_workspace, own_store

_ADD_LINK = """(href) => {
  document.getElementById("timed")?.remove();
  const link = Object.assign(document.createElement("a"), { href, textContent: "go" });
  const holder = Object.assign(document.createElement("div"), { id: "timed", className: "akgp" });
  holder.style = "position: fixed; top: 0; z-index: 9999999";
  holder.append(link);
  document.body.append(holder);
}"""

# A view is on the screen once the server has answered, and every chart and graph has been drawn.
_STOPWATCH = """() => {
  const app = document.querySelector("[data-testid=stApp]");
  const waiting = `[data-testid=stSkeleton], [data-testid=stGraphVizChart]:not(:has(svg)),
    [data-testid=stVegaLiteChart]:not(:has(.marks))`;
  const before = app.textContent;
  let start, ran = false;
  document.addEventListener("pointerdown", () => (start = performance.now()), { once: true, capture: true });
  const observer = new MutationObserver(() => (ran = true));
  observer.observe(app, { attributeFilter: ["data-test-script-state"] });
  window.seconds = null;
  (function check() {
    // A quick answer may come within one frame, and then only the text shows it.
    const answered = (ran || app.textContent !== before) && app.dataset.testScriptState === "notRunning";
    if (!answered || document.querySelector(waiting)) return requestAnimationFrame(check);
    observer.disconnect();
    window.seconds = (performance.now() - start) / 1000;
  })();
}"""
_FAULTS = "[data-testid=stException], .notice.error"
_RUN_FLAGS = re.compile("|".join(MEANINGS.values()))  # shown as errors, though the page works
_PATIENCE = 120_000  # milliseconds


def measure(smoke: bool) -> list[Row]:
    with own_store():
        if given := given_workspace():
            with copy_of(given) as workspace:
                return _measure(workspace, given.name, 3)
        rows = []
        for runs, examples in [(20, 50)] if smoke else [(100, 500), (1000, 5000)]:
            with tempfile.TemporaryDirectory() as folder:
                size = f"{runs:,} runs, {runs * examples:,} predictions"
                rows += _measure(large_workspace(Path(folder), runs - 1, examples), size, 2 if smoke else 4)
        return rows


def _measure(workspace: Workspace, size: str, rounds: int) -> list[Row]:
    views = prepare_views(workspace)
    with serving(workspace.root) as server, chromium() as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 900})
        page.set_default_timeout(_PATIENCE)
        page.goto(f"{server.url}/rate?rater={RATER}")
        return [
            _time_rating(page, size, 2 * rounds),
            *_time_views(page, psutil.Process(server.process.pid), views, size, rounds),
        ]


def _time_click(page: Page, target: Locator) -> float:
    """By the browser's own clock."""
    page.evaluate(_STOPWATCH)
    target.click()
    return page.wait_for_function("window.seconds", polling=100).json_value()


def _time_rating(page: Page, size: str, items: int) -> Row:
    times = []
    for done in range(items):
        page.locator(".progress", has_text=f"{done} done").wait_for()
        page.locator(".rating[aria-busy=false]").wait_for()
        page.keyboard.type("y" * page.locator(".choice").count())
        times.append(_time_click(page, page.locator(".save")))
    return Row(
        "pages", f"next item, {size}", median(times), note=f"median of {items}; slowest {max(times):.2f} s"
    )


def visit(page: Page, address: str) -> float:
    """Follow a link as the app's own are followed, and return the seconds until its view is drawn."""
    page.evaluate(_ADD_LINK, address)
    seconds = _time_click(page, page.locator("#timed a"))
    if faults := page.locator(_FAULTS).filter(has_not_text=_RUN_FLAGS).all_inner_texts():
        raise RuntimeError(f"{address} shows a fault: {faults[0]}")
    return seconds


def _time_views(
    page: Page, server: psutil.Process, views: Mapping[str, str], size: str, rounds: int
) -> Iterator[Row]:
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in views}
    for _ in range(rounds):
        for name, address in views.items():
            before = sum(server.cpu_times()[:2])
            times[name].append((visit(page, address), sum(server.cpu_times()[:2]) - before))
    for name, (first, *later) in times.items():
        seconds, processor = map(median, zip(*later, strict=True))
        note = (
            f"median of {len(later)}, of which the server's processor {processor:.2f} s; "
            f"the first visit took {first[0]:.2f} s ({first[1]:.2f} s)"
        )
        yield Row("pages", f"{name}, {size}", seconds, note=note)
