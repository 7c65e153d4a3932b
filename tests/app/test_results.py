"""What Leaderboard, Run and Examples say of runs."""

import re

from playwright.sync_api import expect

from akgp.serving.promotion import history
from tests.app.browsing import dropdown, follow, go, pick, row, settle, shown
from tests.app.toolshop import PATHS

PHONE = {"width": 390, "height": 800}


def test_the_leaderboard_marks_the_oracle_noise_backbones_and_the_study_behind_a_rating(shop, visit):
    page = visit(shop.url)
    colours = page.get_by_role("table").first.locator("tbody tr")
    expect(colours.first).to_contain_text(re.compile(r"^full.*87\.5.*finished: 16 questions, 16 ratings"))
    expect(colours.last).to_contain_text(re.compile(r"^oracle.*100\.0.*no result"))
    worths = page.locator(".figures > div", has_text="The graph's worth")
    expect(worths.filter(has_text="full@catalogue")).to_contain_text(re.compile(r"\+4\.2.*within noise"))
    expect(worths.filter(has_text="full@toy")).to_contain_text(re.compile(r"\+56\.2\(.*\)$"))
    for backbone in ("small", "large"):
        expect(worths.filter(has_text=f"over backbone+{backbone}")).to_contain_text("+50.0")


def test_a_run_with_other_settings_is_named_by_them_and_not_called_replaced(shop, visit):
    page = visit(f"{shop.url}/run")
    pick(page, "Run", "training.learning_rate=0.1")
    expect(page.locator("dl")).to_contain_text(
        ["not named by params.yaml: it has training.learning_rate=0.1"]
    )
    expect(page.locator(".command")).to_have_text(f"akgp reproduce {shop.runs['tried']}")
    expect(page.get_by_text("replaced")).to_have_count(0)


def test_an_unfinished_run_is_not_promised_to_dvc_repro(shop, visit):
    unfinished = shop.workspace.runs / ".unfinished" / "stopped"
    unfinished.mkdir(parents=True)
    try:
        notice = visit(f"{shop.url}/run").locator(".notice", has_text="Unfinished runs: 1")
        expect(notice).to_contain_text("the command that started it")
    finally:
        unfinished.rmdir()


def test_a_runs_scores_and_mistakes_lead_to_their_examples(shop, visit):
    page = visit(f"{shop.url}/run?run={shop.runs['tools']}")
    expect(page.get_by_test_id("stVegaLiteChart")).to_have_count(4)
    expect(row(page, "drill")).to_have_text(re.compile("drill.*saw.*1.*drill-1"))
    pick(page, "By the column", "aisle")
    expect(row(page, "north")).to_contain_text("83.3")  # five of six
    follow(page, "north")
    shown(page, "1 to 5 of 6 examples")
    page.go_back()
    follow(page, "near tie")
    expect(page.locator(".declined")).to_have_text("Declined: near tie")
    expect(page.locator(".pager")).to_have_text("1 example")
    shown(page, "Best guess, not to be relied on: Chile")
    shown(page, "Recognised: saw 51%, drill 49%")
    pick(page, "Cause of the error", "declined: no such fact")
    shown(page, "No example passes")


def test_examples_show_the_choices_and_every_path(shop, visit):
    page = visit(f"{shop.url}/examples?run={shop.runs['tools']}")
    shown(page, "Choices: Japan | Chile | Peru")
    expect(page.get_by_test_id("stGraphVizChart").first.locator("g.edge")).to_have_count(PATHS)
    expect(dropdown(page, "Beside")).to_have_value(re.compile("no-graph@catalogue, seed 0"))
    pick(page, "Benchmark", "colours")
    shown(page, "1 to 5 of 16 examples")
    page.get_by_text("The runs disagree").click()
    shown(page, "1 to 5 of 9 examples")  # full is right on 14, and no-graph on 5 of those


def test_promoting_and_rolling_back(shop, visit):
    page = visit(f"{shop.url}/run?run={shop.runs['oracle']}")
    promote, roll_back = (page.get_by_role("button", name=name) for name in ("Promote this run", "Roll back"))
    shown(page, re.compile("In service: full@toy.*best on validation"))
    expect(promote).to_be_disabled()
    expect(roll_back).to_be_disabled()
    try:
        for variant in ("encoder", "retrieval"):
            pick(page, "Run", variant)
            # As a list, it waits until the last run's details have gone too.
            expect(page.locator("dl")).to_have_text([re.compile(shop.runs[variant])])
            promote.click()
            shown(page, re.compile(f"In service: {variant}@toy.*promoted"))
        roll_back.dblclick()
        shown(page, re.compile("In service: encoder@toy.*promoted"))
        go(page, "Ask")
        shown(page, re.compile("Answers come from encoder@toy.*promoted"))
        assert [decision.action for decision in history(shop.workspace)] == ["promote", "promote", "rollback"]
    finally:
        shop.workspace.promotions.unlink(missing_ok=True)


def test_no_page_is_wider_than_a_phone(shop, visit):
    page = visit(f"{shop.url}/?run={shop.runs['tools']}")
    page.set_viewport_size(PHONE)
    for title in ("Leaderboard", "Ablation", "Run", "Examples", "Knowledge", "Ask"):
        go(page, title)
        settle(page)
        assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth"), title
