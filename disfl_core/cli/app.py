"""disfl app"""

import os
import socket
import threading
import time
import webbrowser
from argparse import ArgumentParser, Namespace
from pathlib import Path

from disfl_core.errors import DisflError
from disfl_core.paths import APP_ROOT, WORKSPACE_VARIABLE

_LOOPBACK = "127.0.0.1"
_USUAL_PORTS = range(8501, 8601)
_STARTUP_SECONDS = 60


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, metavar="N", help="default: the first free port from 8501")
    parser.add_argument("--workspace", type=Path, metavar="DIR", help="where annotations are stored")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((_LOOPBACK, port)) == 0


def _free_port(wanted: int | None) -> int:
    if wanted is not None and not 0 < wanted < 65536:
        raise DisflError(f"--port {wanted}: a port is a number from 1 to 65535")
    port = next((port for port in ([wanted] if wanted else _USUAL_PORTS) if not _is_listening(port)), None)
    if port is None:
        raise DisflError(f"port {wanted or _USUAL_PORTS[0]} is in use; choose another with --port")
    return port


def _open_when_ready(port: int) -> None:
    deadline = time.monotonic() + _STARTUP_SECONDS
    while not _is_listening(port) and time.monotonic() < deadline:
        time.sleep(0.05)
    webbrowser.open(f"http://{_LOOPBACK}:{port}")


def run(options: Namespace) -> None:
    port = _free_port(options.port)
    if options.workspace:
        os.environ[WORKSPACE_VARIABLE] = str(options.workspace.expanduser().resolve())
    if not options.no_browser:
        threading.Thread(target=_open_when_ready, args=(port,), daemon=True).start()

    from streamlit.web.cli import main as streamlit

    streamlit(
        ["run", str(APP_ROOT / "app.py"), f"--server.port={port}", "--server.headless=true"], standalone_mode=False
    )
