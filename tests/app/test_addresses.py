"""Every view is in its URL."""

import re

from playwright.sync_api import expect

from tests.app.browsing import dropdown, follow, go, pick, row, settle, shown, type_in


def test_a_filtered_page_of_examples_can_be_shared_and_back_retraces_each_step(shop, visit):
    page = visit(f"{shop.url}/examples")
    shown(page, "1 to 5 of 16 examples")
    pick(page, "Question type", "mood")
    shown(page, "1 to 5 of 8 examples")
    follow(page, "Next")
    shown(page, "6 to 8 of 8 examples")

    elsewhere = visit(page.url)
    shown(elsewhere, "6 to 8 of 8 examples")
    expect(dropdown(elsewhere, "Question type")).to_have_value("mood")
    type_in(elsewhere, "Question holds", "which")
    shown(elsewhere, "1 to 5 of 8 examples")  # another filter starts at the first page

    page.go_back()
    shown(page, "1 to 5 of 8 examples")
    page.go_back()
    shown(page, "1 to 5 of 16 examples")
    expect(dropdown(page, "Question type")).to_have_value("")
    page.go_forward()
    shown(page, "1 to 5 of 8 examples")


def test_one_example_can_be_linked(shop, visit):
    page = visit(f"{shop.url}/examples?run={shop.runs['tools'][:8]}")
    follow(page, "Example drill-2")
    shown(page, "All examples")
    elsewhere = visit(page.url)
    shown(elsewhere, "The facts behind it")
    expect(elsewhere.locator(".question")).to_have_text(["Where is this made? (2)"])


def test_the_benchmark_of_ablation_is_in_the_url(shop, visit):
    page = visit(f"{shop.url}/ablation")
    expect(row(page, "+ knowledge retrieval")).to_contain_text("+12.5")
    pick(page, "Benchmark", "tools")
    shown(page, "With the graph catalogue")
    shown(visit(page.url), "With the graph catalogue")


def test_the_run_that_was_clicked_follows_from_page_to_page(shop, visit):
    page = visit(shop.url)
    row(page, "encoder").get_by_role("link").click()
    expect(page.locator("dl")).to_contain_text([shop.runs["encoder"]])
    for title in ("Examples", "Ablation", "Examples"):
        go(page, title)
    expect(dropdown(page, "Run")).to_have_value(re.compile(shop.runs["encoder"][:8]))
    page.go_back()
    expect(page.get_by_role("heading", name="Ablation")).to_be_visible()


def test_an_unknown_id_says_so_and_shows_nothing_in_its_place(shop, visit):
    page = visit(f"{shop.url}/run?run=deadbeef")
    expect(page.get_by_role("alert")).to_contain_text("“deadbeef”")
    settle(page)
    expect(page.locator(".figures")).to_have_count(0)
    pick(page, "Run", "encoder")
    expect(page.locator("dl")).to_contain_text([shop.runs["encoder"]])

    for path in (
        "examples?example=",
        "examples?other=",
        "ablation?board=",
        "knowledge?snapshot=",
        "knowledge?entity=",
        "knowledge?tab=Compare&before=",
        "ask?run=",
    ):
        page.goto(f"{shop.url}/{path}<b>nothing")
        expect(page.get_by_role("alert")).to_contain_text("“<b>nothing”")
        settle(page)
