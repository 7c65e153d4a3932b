"""A teammate's clone, whose app runs on PostgreSQL and is up before `dvc pull` brings the first run."""

import re

import pytest
from playwright.sync_api import expect

from akgp.datasets.dataset import Dataset
from akgp.datasets.example import Part
from akgp.runs.execution import execute
from akgp.runs.run import RunStore
from akgp.serving.request import MAX_QUESTION
from akgp.workspace.outputs import Outputs
from perf.browser import serving
from tests.app.browsing import go, row, settle, shown
from tests.app.toolshop import name_snapshots
from tests.backbones.tiny import tiny_backbone
from tests.datasets.toy import square
from tests.store.filled import add_dataset, add_examples, add_run, add_snapshot, name_runs
from tests.store.servers import new_database, postgres  # noqa: F401
from tests.workspace.project import TEST

BROWSING = ("Leaderboard", "Ablation", "Run", "Examples", "Knowledge", "Ask")
LOADING = 300_000  # ms, for a model


@pytest.fixture(scope="module")
def clone(reproduced, postgres, tmp_path_factory):  # noqa: F811
    folder = tmp_path_factory.mktemp("team")
    teammate = reproduced.copy(folder / "lead").share(folder / "storage").clone(folder / "teammate")
    environment = {"AKGP_DATABASE_URL": new_database(postgres), "AKGP_CACHE_DIR": str(folder / "cache")}
    with serving(teammate.root, **environment) as server:
        teammate.url = server.url
        yield teammate


@pytest.fixture(scope="module")
def full(clone):
    """The run in service, after the pull."""
    clone.run("dvc", "pull")
    return next(run for run in RunStore(Outputs(clone.root).current("runs")) if run.record.variant == "full")


def upload(page, name, content):
    page.locator("input[type=file]").set_input_files(
        {"name": name, "mimeType": "image/png", "buffer": content}
    )


def ask(page, question, choices=""):
    page.get_by_role("textbox", name="Question").fill(question)
    page.get_by_role("textbox", name="Choices").fill(choices)
    page.get_by_role("button", name="Ask").click()


def await_answer(page, run):
    expect(page.get_by_text("Answered by")).to_contain_text(run.record.id[:8], timeout=LOADING)
    settle(page)


def test_pages_say_what_to_do_until_runs_arrive_and_then_show_them(clone, visit, request):
    page = visit(clone.url)
    for title in BROWSING:
        go(page, title)
        expect(page.locator(".notice")).to_contain_text("dvc repro")

    unscored = add_run(clone.workspace, "lookup", dataset=add_examples(clone.workspace, [], "none"))
    for title in ("Leaderboard", "Examples", "Run"):
        go(page, title)
        expect(page.locator(".notice")).to_contain_text("no test questions, so there is no score")
    expect(page.locator("dl")).to_contain_text([unscored.record.id])
    expect(page.locator(".figures")).not_to_contain_text("Score")
    go(page, "Ask")
    shown(page, "Answers come from lookup@toy")

    full = request.getfixturevalue("full")
    go(page, "Leaderboard")
    expect(row(page, "full")).to_contain_text(full.record.id[:8])
    go(page, "Ablation")
    expect(row(page, "no-graph")).to_be_visible()
    go(page, "Run")
    expect(page.locator("dl")).to_contain_text([full.record.id])
    go(page, "Examples")
    shown(page, f"1 to 5 of {TEST} examples")
    expect(page.get_by_role("img", name="The picture")).to_have_count(5)
    page.get_by_role("link", name=re.compile("^Example ")).first.click()
    page.locator("td a").first.click()
    shown(page, "Questions that used it")
    expect(page.locator(".entry").first).to_be_visible()
    assert not (clone.workspace.state / "akgp.db").exists()


def test_ask_answers_as_the_run_did_and_keeps_the_question_through_bad_input(clone, full, visit, tmp_path):
    page = visit(f"{clone.url}/ask")
    shown(page, "Answers come from")
    dataset = Dataset(clone.workspace.dataset(full.record.lineage.dataset))
    example = dataset.examples(Part.TEST)[0]
    stored = full.predictions()[example.id]

    (tmp_path / "huge.png").write_bytes(bytes(31_000_000))
    page.locator("input[type=file]").set_input_files(tmp_path / "huge.png")
    refusal = page.get_by_role("alert")
    expect(refusal).to_contain_text("25.0MB or smaller")
    assert refusal.bounding_box()["width"] > 100  # hidden for all but screen readers, it is one pixel wide
    page.get_by_role("button", name="Remove huge.png").click()

    ask(page, example.text)
    upload(page, "notes.png", b"words")
    expect(page.get_by_role("alert")).to_contain_text(re.compile("notes.png.*not a picture"))
    page.get_by_role("button", name="Remove notes.png").click()
    upload(page, "animal.png", dataset.picture_bytes(example.pictures[0]))
    expect(page.get_by_role("img", name="The picture")).to_be_visible()
    expect(page.get_by_role("textbox", name="Question")).to_have_value(example.text)
    page.get_by_role("button", name="Ask").click()
    await_answer(page, full)
    shown(page, f"on snapshot {full.record.lineage.snapshot[:8]}")
    expect(page.locator(".answer")).to_have_text(
        f"Declined: {stored.reason}" if stored.reason else stored.answer
    )

    ask(page, "x" * (MAX_QUESTION + 1))
    expect(page.get_by_role("alert")).to_contain_text(f"{MAX_QUESTION:,} characters")
    expect(page.locator(".answer")).to_have_count(0)
    ask(page, example.text + " " * 1000 + "Say which.", "pebbles | moss")
    shown(page, re.compile("(pebbles|moss)$"))


def test_an_open_tab_moves_to_a_new_run_with_a_backbone_and_marks_the_old_one(
    clone, full, visit, spec_of, tmp_path
):
    following, pinned = visit(f"{clone.url}/ask"), visit(f"{clone.url}/ask?run={full.record.id[:8]}")
    for page in (following, pinned):
        upload(page, "red.png", square("red", 5))
        expect(page.get_by_role("img", name="The picture")).to_be_visible()
    add_dataset(clone.workspace), add_snapshot(clone.workspace)
    new = execute(spec_of("prompted", backbone=tiny_backbone(tmp_path)), RunStore(clone.workspace.runs))
    named = [
        run for run in RunStore(clone.workspace.runs) if run.record.id in Outputs(clone.root).names("runs")
    ]
    try:
        name_runs(clone.workspace, [new])
        for page, run in ((following, new), (pinned, full)):
            ask(page, "Which fruit goes with this colour?")
            await_answer(page, run)
        shown(pinned, "not one of the runs that params.yaml names")
        expect(following.locator(".notice.warning")).to_have_count(0)
    finally:
        name_runs(clone.workspace, named)


def test_ask_marks_a_changed_graph_and_can_answer_from_its_present_snapshot(clone, full, visit):
    changed = add_snapshot(clone.workspace)
    try:
        name_snapshots(clone.workspace, default=changed)
        page = visit(f"{clone.url}/ask")
        shown(page, "The graph default has changed")
        page.get_by_text("Answer from the present snapshot").click()
        upload(page, "red.png", square("red", 5))
        expect(page.get_by_role("img", name="The picture")).to_be_visible()
        ask(page, "Which fruit goes with this colour?")
        await_answer(page, full)
        shown(page, f"on snapshot {changed[:8]}")
    finally:
        name_snapshots(clone.workspace, default=full.record.lineage.snapshot)
