"""The Review page in a browser, and what raters see of a catalogue."""

from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from akgp.fixes import Fixes
from perf.browser import serving
from tests.app.browsing import MARKUP, dropdown, go, pick, settle
from tests.app.rating import await_item, mark
from tests.ratings.shop import EXAMPLES, PHOTO, shop


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    workspace, _, _ = shop(tmp_path_factory.mktemp("site"))
    with serving(workspace.root) as server:
        yield SimpleNamespace(url=server.url, fixes=lambda: Fixes.load(workspace.root))


def accept(page, kind, says):
    page.get_by_role("button", name=f"Accept the {kind}").dblclick()
    expect(page.get_by_role("status").filter(has_text=says)).to_be_visible()
    settle(page)


def test_a_raters_right_answer_becomes_a_fact_which_can_be_withdrawn(site, visit):
    page = visit(f"{site.url}/rate?rater=one")
    for done in range(len(EXAMPLES)):
        await_item(page, done)
        question = page.locator(".question").inner_text()
        mark(page, "ny" if question == EXAMPLES["stale"].text else "yy")
        if question == EXAMPLES["stale"].text:
            expect(page.locator(".entry[open]")).to_contain_text("made inItaly")
            page.keyboard.type(f"a{MARKUP}\n")
        if question == EXAMPLES["confused"].text:
            expect(page.get_by_role("list", name="Options").get_by_role("listitem")).to_have_text(
                ["Japan", "Chile"]
            )
        page.keyboard.press("Enter")
    await_item(page, len(EXAMPLES))

    go(page, "Review")
    expect(page.locator(".question")).to_have_text([EXAMPLES["stale"].text])
    expect(page.get_by_role("definition").filter(has_text=MARKUP)).to_be_visible()
    accept(page, "fact", MARKUP)
    assert [(fix.entity, fix.relation, fix.value) for fix in site.fixes().facts] == [
        ("P1", "made in", MARKUP)
    ]

    page.get_by_role("tab", name="Accepted fixes").click()
    expect(page.locator("dt:text-is('In place of') + dd")).to_have_text("Italy")
    page.get_by_role("button", name="Withdraw").click()
    page.get_by_role("button", name="Withdraw this fix").click()
    expect(page.get_by_text("No fix has been accepted")).to_be_visible()


def test_a_confused_picture_becomes_a_reference_of_the_right_entity(site, visit):
    page = visit(f"{site.url}/review?tab=Confused+entities")
    expect(page.get_by_role("definition").filter(has_text="Moss taken for Harbour")).to_be_visible()
    accept(page, "picture", "Reference picture: of P2")
    assert [(fix.entity, fix.picture) for fix in site.fixes().pictures] == [("P2", PHOTO["P2"])]


def test_a_declined_question_becomes_a_training_row(site, visit):
    page = visit(f"{site.url}/review?tab=Declined")
    expect(page.get_by_role("definition").filter(has_text="no such fact")).to_be_visible()
    expect(dropdown(page, "Relation")).to_have_value("")  # the cited fact is about something else
    pick(page, "Fix it with", "Training row")
    page.get_by_role("button", name="Accept the training row").click()
    expect(page.get_by_role("alert")).to_contain_text("needs the right answer")
    page.get_by_role("textbox", name="Right answer").fill("2 hours")
    accept(page, "training row", "2 hours")
    assert [(fix.question, fix.answer) for fix in site.fixes().rows] == [
        (EXAMPLES["declined"].text, "2 hours")
    ]
