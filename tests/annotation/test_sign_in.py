import subprocess
import sys
from contextlib import closing

import httpx
import pytest
from identity_provider import IdentityProvider
from playwright.sync_api import expect
from running_app import RunningApp, settle
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient
from workspace_steps import FIRST, OUTSIDER, OWNER, SECOND, entries, exported, mark, team_document

from disfl_core.annotation.people import Person
from disfl_core.annotation.store.database import Database
from disfl_core.cli import main
from disfl_core.errors import DisflError
from disfl_core.paths import APP_ROOT
from disfl_core.server.sign_in import sign_in_settings
from disfl_core.server.tokens import issue_token
from disfl_core.ui.access import LoopbackUnlessSignedIn

AUTH = {
    "redirect_uri": "https://disfl.example.org/oauth2callback",
    "cookie_secret": "a test secret that is long enough to pass",
    "client_id": "disfl",
    "client_secret": "test",
    "server_metadata_url": "https://accounts.example.org/metadata",
}
# Streamlit's own command, with uvicorn replaced by its first step, which is to import the app. No socket is opened.
STREAMLIT_WITHOUT_A_SOCKET = """
import importlib, sys
from streamlit.web import cli
from streamlit.web.server.starlette.starlette_server import UvicornRunner
UvicornRunner.run = lambda self: importlib.import_module("app")
cli.main(sys.argv[1:])
"""


def write_secrets(path, allowed, **auth):
    settings = "".join(f'{name} = "{value}"\n' for name, value in (AUTH | auth).items())
    path.write_text(f"[auth]\n{settings}[disfl]\nallowed = {allowed!r}\n")
    return path


@pytest.mark.parametrize(
    ("claims", "admitted"),
    [
        ({"email": "Kim@Example.org", "email_verified": True}, "kim@example.org"),
        ({"email": "anyone@lab.example", "email_verified": True}, "anyone@lab.example"),
        ({"email": "kim@example.org", "email_verified": False}, None),
        ({"email": "kim@example.org"}, None),
        ({"email": "\N{KELVIN SIGN}im@example.org", "email_verified": True}, None),
        ({"email": "anyone@not-lab.example", "email_verified": True}, None),
        ({}, None),
    ],
)
def test_the_allow_list(claims, admitted):
    settings = sign_in_settings({"auth": AUTH, "disfl": {"allowed": ["kim@example.org", "@lab.example"]}})
    if admitted:
        assert settings.admit(claims) == admitted
    else:
        with pytest.raises(DisflError):
            settings.admit(claims)


@pytest.mark.parametrize(
    ("secrets", "message"),
    [
        ({"auth": AUTH, "disfl": {"allowed": []}}, "needs a list"),
        ({"disfl": {"allowed": ["@lab.example"]}}, "needs redirect_uri"),
        ({"auth": AUTH | {"cookie_secret": "xxx"}, "disfl": {"allowed": ["@lab.example"]}}, "at least 32"),
    ],
)
def test_half_made_settings_are_refused(secrets, message):
    with pytest.raises(DisflError, match=message):
        sign_in_settings(secrets)


def test_disfl_app_serves_other_machines_only_with_sign_in(monkeypatch, capsys, tmp_path):
    started = []
    monkeypatch.setattr("disfl_core.cli.app._run_streamlit", started.append)
    monkeypatch.setattr("disfl_core.cli.app._is_listening", lambda *_: False)
    command = ["app", "--no-browser", "--address", "0.0.0.0"]
    assert (main(command), started) == (1, [])
    assert "without sign-in" in capsys.readouterr().err
    assert main([*command, "--secrets", str(write_secrets(tmp_path / "secrets.toml", ["@lab.example"]))]) == 0
    assert "--server.address=0.0.0.0" in started[0]


@pytest.mark.parametrize("with_sign_in", [False, True])
def test_streamlit_run_serves_other_machines_only_with_sign_in(tmp_path, with_sign_in):
    secrets = tmp_path / "secrets.toml"
    write_secrets(secrets, ["@lab.example"]) if with_sign_in else secrets.touch()
    flags = ["--server.address=0.0.0.0", "--server.headless=true", f"--secrets.files={secrets}"]
    command = [sys.executable, "-c", STREAMLIT_WITHOUT_A_SOCKET, "run", APP_ROOT / "app.py", *flags]
    result = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert result.returncode == (0 if with_sign_in else 1), result.stderr
    assert ("refusing to serve on 0.0.0.0 without sign-in" in result.stderr) != with_sign_in
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(("address", "status"), [("127.0.0.1", 200), ("192.0.2.1", 403)])
def test_under_another_server_only_loopback_is_answered(address, status):
    in_memory = TestClient(LoopbackUnlessSignedIn(PlainTextResponse("page")), base_url=f"http://{address}")
    assert in_memory.get("/annotate").status_code == status


@pytest.fixture(scope="module")
def team_server(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("team")
    running = RunningApp(folder)
    with IdentityProvider() as running.provider, closing(Database(folder / "workspace.sqlite")) as running.database:
        urls = {"redirect_uri": f"{running.url}/oauth2callback", "server_metadata_url": f"{running.provider.url}/about"}
        secrets = write_secrets(folder / "secrets.toml", [OWNER.name, FIRST.name, SECOND.name], **urls)
        running.command += ["--secrets", str(secrets)]
        running.document = team_document(running.database, blind=True)
        with running:
            yield running


def sign_in(page, server, person, then):
    server.provider.claims = {"email": person.name, "email_verified": True}
    page.goto(f"{server.url}/annotate?document={server.document}")
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()
    expect(page.locator(".editor")).to_have_count(0)
    with page.expect_request("**/oauth2callback*"):
        page.get_by_role("button", name="Sign in").click()
    page.wait_for_url(f"{server.url}/annotate*")
    settle(page)
    page.goto(f"{server.url}/{then}")


def test_a_deep_link_on_a_cold_server_needs_an_allowed_account(page, team_server):
    sign_in(page, team_server, OUTSIDER, then="annotate")
    expect(page.get_by_text(f"{OUTSIDER.name} is not on this app's allow-list")).to_be_visible()
    expect(page.locator(".editor")).to_have_count(0)


def test_the_editors_requests_need_a_token_of_an_allowed_person(team_server):
    def status(token):
        body = {"view": {"document": team_server.document, "layer": ""}}
        headers = {"Authorization": f"Bearer {token}"}
        return httpx.post(f"{team_server.url}/api/sync", json=body, headers=headers, trust_env=False).status_code

    tokens = [issue_token(team_server.database, person) for person in (OWNER, OUTSIDER, Person(OWNER.name))]
    assert [status(token) for token in [*tokens, "made.up"]] == [401, 401, 401, 401]


def test_an_annotator_works_blind_and_an_owner_adjudicates(page, team_server):
    database, document = team_server.database, team_server.document
    sign_in(page, team_server, FIRST, then="annotate")
    expect(page.locator(".editor .dff")).to_have_text("Well, we we painted the shed. /")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("r")
    expect(page.locator(".editor .status")).to_have_text("All saved")
    assert entries(database, document, FIRST, FIRST.name)[0].by == FIRST.name
    page.get_by_role("button", name="Add files").click()
    expect(page.get_by_text("Upload a whole folder")).to_be_visible()
    expect(page.get_by_text("on this machine")).to_have_count(0)
    page.goto(f"{team_server.url}/adjudicate")
    expect(page.get_by_text("only an owner of the project Sheds can adjudicate")).to_be_visible()

    mark(database, document, 0, person=SECOND)
    page.context.clear_cookies()
    sign_in(page, team_server, OWNER, then="adjudicate")
    page.get_by_role("button", name=f"Take {FIRST.name}").click()
    expect(page.get_by_text("1 decided")).to_be_visible()
    assert b"Well, [ we + we ] painted" in exported(database, document).data
