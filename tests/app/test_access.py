"""Who reaches what, on a server that requires sign-in. The first test makes the server's first request."""

import secrets
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from akgp.ratings.invites import create_invite, revoke_invite
from akgp.ratings.results import results
from perf.browser import serving
from tests.app.provider import CLIENT, SECRET, running_provider
from tests.app.rater import Session
from tests.ratings.studies import add_study
from tests.store.filled import empty_workspace
from tests.store.servers import free_port

PAGES = ("", "ablation", "run", "examples", "knowledge", "ask", "studies", "main", "views/studies")
SECRETS = ("baseline", "full@toy", "secret plan", "Leaderboard", "Studies")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    workspace, port = empty_workspace(tmp_path_factory.mktemp("site")), free_port()
    engine, study = add_study(workspace, raters=20)
    with (
        running_provider() as provider,
        serving(
            workspace.root,
            port,
            AKGP_OIDC_URL=f"{provider.url}/.well-known/openid-configuration",
            AKGP_OIDC_CLIENT_ID=CLIENT,
            AKGP_OIDC_CLIENT_SECRET=SECRET,
            AKGP_COOKIE_SECRET=secrets.token_hex(32),
            AKGP_APP_URL=f"http://localhost:{port}",
            AKGP_TEAM="Lead@example.org",
            AKGP_RATERS="@raters.example.org",
        ) as server,
    ):
        yield SimpleNamespace(
            url=server.url, provider=provider, engine=engine, study=study, workspace=workspace
        )


def sign_in(site, visit, email, verified=True):
    site.provider.account = {"sub": secrets.token_hex(4), "email": email, "email_verified": verified}
    page = visit(site.url)
    page.get_by_role("button", name="Sign in").click()
    return page


def test_a_raters_deep_link_opens_only_rate_even_as_the_first_request(site, visit):
    page = visit(f"{site.url}/studies?invite={create_invite(site.engine, 'first')}")
    expect(page.locator(".question")).to_contain_text("goes with this colour")
    assert not [word for word in SECRETS if word in page.content()]


def test_no_url_sends_a_rater_or_a_stranger_anything_of_the_team(site):
    token = create_invite(site.engine, "curious")
    for name in PAGES:
        for query, rates in ((f"invite={token}", True), ("rater=lead", False), ("invite=guessed", False)):
            with Session(site.url, query, name) as session:
                assert (session.form is not None) == rates
                assert not [word for word in SECRETS if word.encode() in session.received]


def test_an_invite_to_one_study_opens_no_other(site):
    _, other = add_study(site.workspace, "other", questions=1, instructions="Only for the invited.")
    with Session(
        site.url, f"invite={create_invite(site.engine, 'narrow', other)}&study={site.study.id}"
    ) as session:
        assert b"Only for the invited." in session.received
        assert site.study.id.encode() not in session.received.replace(f"study={site.study.id}".encode(), b"")


def test_revoking_ends_an_open_session(site):
    with Session(site.url, f"invite={create_invite(site.engine, 'leaver')}") as session:
        session.rate([[True, True]] * len(session.form["answers"]))
        revoke_invite(site.engine, "leaver")
        session.rate([[True, True]] * len(session.form["answers"]))
        assert session.form is None
        assert b"was revoked" in session.received
    assert [(rater.name, rater.rated) for rater in results(site.engine, site.study).raters] == [("leaver", 1)]


def test_the_team_signs_in_and_out(site, visit):
    page = sign_in(site, visit, "lead@example.org")
    expect(page.get_by_role("cell", name="baseline")).to_be_visible()
    page.get_by_role("link", name="Sign out").click()
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()


def test_a_signed_in_rater_reaches_only_rate(site, visit):
    page = sign_in(site, visit, "one@raters.example.org")
    expect(page.locator(".progress")).to_contain_text("one@raters.example.org")
    assert not [word for word in SECRETS if word in page.content()]


def test_an_unverified_address_is_turned_away(site, visit):
    page = sign_in(site, visit, "lead@example.org", verified=False)
    expect(page.get_by_text("not on the allow list")).to_be_visible()


def test_a_fault_tells_a_rater_nothing_of_the_database(site):
    token = create_invite(site.engine, "unlucky")
    with site.engine.begin() as connection:
        connection.exec_driver_sql("ALTER TABLE study_pictures RENAME TO gone")
    with Session(site.url, f"invite={token}") as session:
        assert b"Reload in a moment" in session.received
        assert b"akgp.db" not in session.received
    with site.engine.begin() as connection:
        connection.exec_driver_sql("ALTER TABLE gone RENAME TO study_pictures")
