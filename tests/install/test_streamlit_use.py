"""How the app stands on Streamlit: public calls only, and a WebSocket that only its own pages open."""

import ast
import subprocess
import sys
import time
from pathlib import Path

import pytest
from running_app import RunningApp
from starlette.testclient import TestClient
from starlette.websockets import WebSocket, WebSocketDisconnect

from disfl_core.server.origins import OwnPagesOnly

ROOT = Path(__file__).parents[2]
PUBLIC_MODULES = {"streamlit", "streamlit.errors", "streamlit.typing", "streamlit.components.v2"}
PRIVATE_ATTRIBUTES = {"config", "runtime", "web", "elements", "net_util", "delta_generator", "proto"}


def private_uses(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (one.name for one in node.names if one.name.startswith("streamlit."))
        elif isinstance(node, ast.ImportFrom) and (node.module or "").split(".")[0] == "streamlit":
            if node.module not in PUBLIC_MODULES or PRIVATE_ATTRIBUTES & {one.name for one in node.names}:
                yield ast.unparse(node)
        elif isinstance(node, ast.Attribute):
            first, second, *_ = ast.unparse(node).split(".")
            if first == "st" and (node.attr.startswith("_") or second in PRIVATE_ATTRIBUTES):
                yield ast.unparse(node)


def test_no_private_part_of_streamlit_is_used():
    sources = [ROOT / "app.py", *ROOT.glob("pages/*.py"), *ROOT.glob("disfl_core/**/*.py")]
    assert [(path.name, use) for path in sources for use in private_uses(path.read_bytes())] == []
    examples = ["from streamlit import config", "import streamlit.web.cli", "st.runtime", "st.secrets._reset"]
    assert list(private_uses("\n".join(examples))) == [examples[0], "streamlit.web.cli", *examples[2:]]


async def answer_with_host(scope, receive, send):
    socket = WebSocket(scope, receive, send)
    await socket.accept()
    await socket.send_text(socket.headers["host"])
    await socket.close()


@pytest.mark.parametrize(
    ("host", "origin", "names", "passed_on"),
    [
        ("127.0.0.1:8501", "http://127.0.0.1:8501", [], "127.0.0.1:8501"),
        ("[::1]:8501", "http://[::1]:8501", [], "[::1]:8501"),
        ("localhost:8501", None, [], "localhost:8501"),
        ("127.0.0.1:8501", "https://stranger.example", [], None),
        ("localhost:8501", "http://localhost:3000", [], None),
        ("127.0.0.1:8501", "null", [], None),
        ("127.0.0.1:8501", "http://[", [], None),
        ("stranger.example:8501", "http://stranger.example:8501", [], None),
        ("team.example", "https://team.example", ["team.example"], "team.example"),
        ("127.0.0.1:8501", "https://team.example", ["team.example"], "team.example"),
        ("team.example", "https://stranger.example", ["team.example"], None),
    ],
)
def test_who_may_open_the_websocket(host, origin, names, passed_on):
    in_memory = TestClient(OwnPagesOnly(answer_with_host, lambda: names))
    try:
        with in_memory.websocket_connect(
            "/", headers={"host": host} | ({"origin": origin} if origin else {})
        ) as socket:
            answer = socket.receive_text()
    except WebSocketDisconnect:
        answer = None
    assert answer == passed_on


def test_a_slip_in_the_secrets_file_does_not_switch_sign_in_off(tmp_path):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit" / "secrets.toml").write_text('[disfl]\nallowed = ["kim@example.org"\n')
    program = "from disfl_core.ui.access import check_server; check_server()"
    result = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 1 and result.stderr.splitlines()[-1].startswith("disfl: Error parsing secrets file")


def test_saving_the_config_locks_nobody_out(tmp_path):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / "secrets.toml").write_text(
        '[disfl]\nallowed = ["@team.example"]\n[auth]\nredirect_uri = "https://team.example/oauth2callback"\n'
        f'cookie_secret = "{"s" * 32}"\nclient_id = "a"\nclient_secret = "b"\n'
        'server_metadata_url = "http://127.0.0.1:1"\n'
    )
    app = RunningApp(tmp_path, cwd=tmp_path)
    app.command += ["--secrets", "secrets.toml"]
    with app:
        assert app.opens_websocket(host="team.example", origin="https://team.example")
        (tmp_path / ".streamlit" / "config.toml").write_text("[client]\nshowErrorDetails = 'none'\n")
        time.sleep(1)  # Streamlit looks at the file five times a second.
        assert app.opens_websocket(host="team.example", origin="https://team.example")
        assert not app.opens_websocket(host="stranger.example", origin="https://stranger.example")
