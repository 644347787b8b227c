"""Signing in and out, against a provider that the tests start on loopback."""

import itertools
from contextlib import closing

import pytest
from identity_provider import IdentityProvider
from playwright.sync_api import expect
from running_app import RunningApp, settle
from test_sign_in import write_secrets
from workspace_steps import FIRST, OUTSIDER, OWNER, SECOND, entries, team_document

from disfl_core.annotation.store.database import Database
from disfl_core.annotation.store.documents import get_document
from disfl_core.annotation.team.members import set_roles
from disfl_core.server.tokens import issue_token

ALLOWED = [OWNER.name, FIRST.name, SECOND.name, "@lab.example"]
NUMBERS = itertools.count()


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("team")
    running = RunningApp(folder)
    with IdentityProvider() as running.provider, closing(Database(folder / "workspace.sqlite")) as running.database:
        urls = {"redirect_uri": f"{running.url}/oauth2callback", "server_metadata_url": f"{running.provider.url}/about"}
        running.allow = lambda allowed: write_secrets(folder / "secrets.toml", allowed, **urls)
        running.command += ["--secrets", str(running.allow(ALLOWED))]
        with running:
            yield running


@pytest.fixture
def document(server):
    added = team_document(server.database, blind=True, name=f"Sheds {next(NUMBERS)}")
    return get_document(server.database, OWNER, added)


def click(page, name):
    page.get_by_role("button", name=name).click()


def sign_in(page, server, person, link=None):
    server.provider.claims = {"email": person.name, "email_verified": True}
    if link:
        page.goto(f"{server.url}/{link}")
    with page.expect_request("**/oauth2callback*"):
        click(page, "Sign in")


def status_of_sync(page, server, document, person):
    body = {"view": {"document": document.id, "layer": ""}}
    headers = {"Authorization": f"Bearer {issue_token(server.database, person)}"}
    return page.request.post(f"{server.url}/api/sync", data=body, headers=headers).status


def test_a_failed_sign_in_says_why_and_the_link_survives(tab, server, document):
    link = f"annotate?document={document.id}"
    server.provider.error = {"error": "access_denied", "error_description": "You pressed *Cancel*"}
    sign_in(tab, server, FIRST, link)
    expect(tab.get_by_text("The sign-in failed: the provider answered “You pressed *Cancel*”.")).to_be_visible()
    server.provider.error = None
    sign_in(tab, server, OUTSIDER)
    expect(tab.get_by_text(f"{OUTSIDER.name} is not on this app's allow-list")).to_be_visible()
    assert status_of_sync(tab, server, document, OUTSIDER) == 401
    sign_in(tab, server, FIRST)
    expect(tab.locator(".editor .dff")).to_have_text("Well, we we painted the shed. /")
    assert tab.url == f"{server.url}/{link}"
    assert [status_of_sync(tab, server, document, person) for person in (FIRST, OWNER)] == [200, 401]
    click(tab, "Add files")
    expect(tab.get_by_text("Upload a whole folder")).to_be_visible()
    expect(tab.get_by_text("on this machine")).to_have_count(0)

    set_roles(server.database, OWNER, document.project.id, FIRST.name, annotates=False)
    expect(tab.get_by_text("painted")).to_have_count(0)


def test_signing_out_ends_every_tab_token_and_download(tab, server, document):
    sign_in(tab, server, OWNER, f"projects?project={document.project.id}&tab=Export")
    click(tab, "Make the zip")
    with tab.expect_download() as download:
        click(tab, "Download")
    file = download.value.url
    assert tab.request.get(file).status == 200
    tab.get_by_role("tab", name="Delete").click()
    click(tab, "Delete this project")
    expect(tab.get_by_role("button", name="Delete for good")).to_be_visible()
    cookies = tab.context.cookies()

    other = tab.context.new_page()
    other.goto(f"{server.url}/annotate?document={document.id}")
    expect(other.locator(".editor .status")).to_have_text("All saved")
    other.route("**/api/sync", lambda route: route.abort())
    other.keyboard.press("!")
    click(other, OWNER.name)
    click(other, "Sign out")
    for page in (other, tab):
        expect(page.get_by_text("You have signed out.")).to_be_visible()
    expect(tab.get_by_role("button", name="Delete for good")).to_have_count(0)
    other.close()

    tab.context.add_cookies(cookies)
    assert (tab.request.get(file).status, status_of_sync(tab, server, document, OWNER)) == (403, 401)
    tab.reload()
    expect(tab.get_by_text("You have signed out.")).to_be_visible()
    assert not entries(server.database, document.id)[0].flagged
    with tab.expect_response("**/api/sync"):
        sign_in(tab, server, OWNER)
    assert entries(server.database, document.id)[0].flagged


def test_an_owner_cannot_leave_to_a_mistyped_address_and_the_allow_list_holds_at_once(tab, server, document):
    sign_in(tab, server, OWNER, f"projects?project={document.project.id}&tab=Team")
    tab.get_by_label("New member").fill("mistyepd@lab.example")
    click(tab, "Add owner")
    expect(tab.get_by_text("mistyepd@lab.example")).to_be_visible()
    settle(tab)
    own = tab.locator("[class*=st-key-owns_][class*=owner-example]")
    own.locator("label").click()
    expect(tab.get_by_text("a project needs an owner who can get in")).to_be_visible()
    expect(own.get_by_role("checkbox")).to_be_checked()

    server.allow(ALLOWED[1:])
    expect(tab.get_by_text(f"{OWNER.name} is no longer on the allow-list.")).to_be_visible()
    assert status_of_sync(tab, server, document, OWNER) == 401
    server.allow(ALLOWED)
