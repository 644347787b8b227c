"""The library, the command and the app ask nothing of another machine, and leave nothing in the home folder."""

import os
import re
import subprocess
import sys
import threading
from pathlib import Path
from socketserver import StreamRequestHandler, ThreadingTCPServer

import pytest
from running_app import RunningApp, draw_every_page

import disfl_core

ROOT = Path(disfl_core.__file__).parents[1]


class Watched:
    """An environment with an empty home folder, whose proxy is on loopback and passes nothing on."""

    def __init__(self, folder):
        self.folder, self.home, self.refused = folder, folder / "home", folder / "refused.txt"
        self.home.mkdir()
        self.refused.touch()
        requests = self.requests = []

        class Recorder(StreamRequestHandler):
            def handle(self):
                requests.append(self.rfile.readline().decode("latin-1").strip())
                self.wfile.write(b"HTTP/1.0 502 Bad Gateway\r\n\r\n")

        self.proxy = ThreadingTCPServer(("127.0.0.1", 0), Recorder)
        names = [case(f"{scheme}_proxy") for scheme in ("http", "https", "all") for case in (str.lower, str.upper)]
        # Made from nothing: this process has switched telemetry off already, and some libraries keep quiet in CI.
        self.environment = dict.fromkeys(names, f"http://127.0.0.1:{self.proxy.server_address[1]}") | {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "PYTHONPATH": os.pathsep.join([str(Path(__file__).with_name("watched")), str(ROOT)]),
            "DISFL_WORKSPACE": str(folder / "workspace"),
            "REFUSED_HOSTS": str(self.refused),
            "OMP_NUM_THREADS": "1",
        }

    def python(self, *arguments):
        done = subprocess.run(
            [sys.executable, *arguments], env=self.environment, cwd=self.folder, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr[-2000:]
        return done.stdout

    def traces(self):
        files = [str(path.relative_to(self.home)) for path in self.home.rglob("*") if path.is_file()]
        return [*self.requests, *self.refused.read_text().split(), *files]


@pytest.fixture
def watched(tmp_path):
    watched = Watched(tmp_path)
    threading.Thread(target=watched.proxy.serve_forever, args=(0.02,), daemon=True).start()
    with watched.proxy:
        yield watched
        watched.proxy.shutdown()


def test_the_watch_sees_a_request_a_socket_and_a_file(watched):
    watched.python(
        "-c",
        """
import contextlib, pathlib, sys, urllib.request
with contextlib.suppress(OSError):
    urllib.request.urlopen("http://localhost/events")
with contextlib.suppress(OSError):
    sys.audit("socket.getaddrinfo", "elsewhere.invalid", 443)
pathlib.Path.home().joinpath("id").touch()
""",
    )
    assert watched.traces() == ["GET http://localhost/events HTTP/1.1", "elsewhere.invalid", "id"]


def test_the_library_with_every_bundled_model(watched):
    program = """
import disfl_core, disfl_core.models
for name in disfl_core.models.bundled_models():
    print(len(disfl_core.load(name).detect("It is the the end of the road.").units[0].repairs))
"""
    assert set(watched.python("-c", program).split()) == {"1"}
    assert watched.traces() == []


def test_the_command(watched):
    sample = ROOT / "disfl_core" / "sample"
    watched.python("-m", "disfl_core", "detect", sample / "camping.dff", "-o", "tracked.docx")
    watched.python("-m", "disfl_core", "evaluate", sample, "-o", "report.html")
    watched.python(
        "-m", "disfl_core", "train", sample, "--model", "crf", "--set", "iterations=5", "--no-compare", "-o", "own"
    )
    assert "<svg" in (watched.folder / "report.html").read_text()
    assert watched.traces() == []


def test_the_app_and_its_pages(watched, page):
    app, elsewhere = RunningApp(watched.folder / "workspace", cwd=watched.folder), []
    app.environment = watched.environment

    def refuse(route):
        elsewhere.append(route.request.url)
        route.abort()

    # A pattern, unlike a function, is matched in the browser, so the app's own requests are not held up.
    page.route(re.compile(f"^(?!{re.escape(app.url)})"), refuse)
    with app:
        draw_every_page(page, app.url)
        assert app.opens_websocket(origin=app.url)
        assert not app.opens_websocket(origin="https://stranger.invalid")
    assert (elsewhere, watched.traces()) == ([], [])


def test_a_download_that_the_user_asks_for_does_not_describe_the_machine(watched):
    program = "import disfl_core; from huggingface_hub.utils import build_hf_headers as headers; print(headers())"
    assert "torch/" not in watched.python("-c", program)
    assert watched.traces() == []
