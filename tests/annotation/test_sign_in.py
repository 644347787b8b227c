import subprocess
import sys

import pytest
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from disfl_core.cli import main
from disfl_core.errors import DisflError
from disfl_core.paths import APP_ROOT
from disfl_core.server.sign_in import sign_in_settings
from disfl_core.ui.access import LoopbackUnlessSignedIn

AUTH = {
    "redirect_uri": "https://disfl.example.org/oauth2callback",
    "cookie_secret": "a test secret that is long enough to pass",
    "client_id": "disfl",
    "client_secret": "test",
    "server_metadata_url": "https://accounts.example.org/metadata",
}
GOOGLE = {"iss": "https://accounts.google.com", "email_verified": True}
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
        ({"email": "anyone@lab.example", **GOOGLE}, None),
        ({"email": "anyone@lab.example", "hd": "elsewhere.example", **GOOGLE}, None),
        ({"email": "anyone@lab.example", "hd": "lab.example", **GOOGLE}, "anyone@lab.example"),
        ({"email": "kim@example.org", **GOOGLE}, "kim@example.org"),
        ({"email": "anyone@lab.example", "xms_edov": True}, "anyone@lab.example"),
        ({"email": "anyone@lab.example", "xms_edov": False, "email_verified": True}, None),
    ],
)
def test_the_allow_list(claims, admitted):
    settings = sign_in_settings({"auth": AUTH, "disfl": {"allowed": ["kim@example.org", "@lab.example"]}})
    if admitted:
        assert settings.admit(claims) == admitted
    else:
        with pytest.raises(DisflError):
            settings.admit(claims)


def test_trusting_unverified_addresses_does_not_overrule_microsoft():
    settings = sign_in_settings({"auth": AUTH, "disfl": {"allowed": ["@lab.example"], "trust_unverified_email": True}})
    assert settings.admit({"email": "kim@lab.example"}) == "kim@lab.example"
    with pytest.raises(DisflError, match="not verified"):
        settings.admit({"email": "kim@lab.example", "xms_edov": False})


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
