"""The app as a user starts it, in a process of its own."""

import os
import socket
import subprocess
import sys
import time
from contextlib import closing
from http.client import HTTPConnection


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def settle(page):
    """Until the rerun that the last action began has ended."""
    page.wait_for_timeout(500)
    page.wait_for_selector('[data-test-script-state="notRunning"]')


def draw_every_page(page, url):
    """Each must come to rest without a traceback."""
    from disfl_core.ui.shell import PAGES

    for name in (name for titles in PAGES.values() for name in titles):
        page.goto(f"{url}/{name}")
        page.wait_for_selector(".stMain :is(h1, button, .stAlert):visible")
        settle(page)
        assert page.get_by_test_id("stException").all_inner_texts() == [], name


class RunningApp:
    def __init__(self, workspace, command=(sys.executable, "-m", "disfl_core"), environment=None, cwd=None):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = [*command, "app", "--no-browser", "--port", str(self.port), "--workspace", str(workspace)]
        self.environment = {**os.environ, **(environment or {})}
        self.cwd = cwd

    def start(self, patience=120):
        self.process = subprocess.Popen(self.command, env=self.environment, cwd=self.cwd, stdout=subprocess.DEVNULL)
        deadline = time.monotonic() + patience
        while self.process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return self
            time.sleep(0.05)
        self.kill()
        raise RuntimeError("the app did not start")

    def opens_websocket(self, *, origin, host=None):
        """Whether a page of that origin, which reached this server by that name, may open the app's WebSocket."""
        upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
        names = {"Host": host or f"127.0.0.1:{self.port}", "Origin": origin, "Sec-WebSocket-Key": "A" * 22 + "=="}
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request("GET", "/_stcore/stream", headers=upgrade | names)
            return connection.getresponse().status == 101

    def kill(self):
        self.process.kill()
        self.process.wait()

    __enter__ = start

    def __exit__(self, *_):
        self.kill()
