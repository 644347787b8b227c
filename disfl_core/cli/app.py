"""disfl app"""

import runpy
import socket
import sys
import threading
import time
import tomllib
import webbrowser
from argparse import ArgumentParser, Namespace
from pathlib import Path

from disfl_core.errors import DisflError
from disfl_core.paths import APP_ROOT
from disfl_core.server.sign_in import require_sign_in_beyond_loopback, sign_in_settings

_LOOPBACK = "127.0.0.1"
_EVERY_ADDRESS = {"0.0.0.0": _LOOPBACK, "::": "::1"}
_USUAL_PORTS = range(8501, 8601)
_STARTUP_SECONDS = 60


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, metavar="N", help="default: the first free port from 8501")
    parser.add_argument("--workspace", type=Path, metavar="DIR", help="where annotations are stored")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.add_argument("--address", default=_LOOPBACK, help="where to listen; beyond loopback, this needs --secrets")
    parser.add_argument("--secrets", type=Path, metavar="FILE", help="a TOML file with sign-in settings")


def _is_listening(host: str, port: int) -> bool:
    try:
        socket.create_connection((host, port), timeout=1).close()
    except OSError:
        return False
    return True


def _free_port(host: str, wanted: int | None) -> int:
    if wanted is not None and not 0 < wanted < 65536:
        raise DisflError(f"--port {wanted}: a port is a number from 1 to 65535")
    port = next((port for port in ([wanted] if wanted else _USUAL_PORTS) if not _is_listening(host, port)), None)
    if port is None:
        raise DisflError(f"port {wanted or _USUAL_PORTS[0]} is in use; choose another with --port")
    return port


def _open_when_ready(host: str, port: int) -> None:
    deadline = time.monotonic() + _STARTUP_SECONDS
    while not _is_listening(host, port) and time.monotonic() < deadline:
        time.sleep(0.05)
    webbrowser.open(f"http://{f'[{host}]' if ':' in host else host}:{port}")


def _read_secrets(path: Path) -> dict:
    try:
        secrets = tomllib.loads(path.read_text(encoding="utf-8"))
    except ValueError as error:
        raise DisflError(f"{path}: this is not TOML ({error})") from error
    if "disfl" not in secrets:
        raise DisflError(f"{path}: there is no [disfl] section with the list of who is allowed in")
    return secrets


def run(options: Namespace) -> None:
    secrets = options.secrets and options.secrets.expanduser().resolve()
    sign_in = sign_in_settings(_read_secrets(secrets)) if secrets else None
    require_sign_in_beyond_loopback([options.address], sign_in)
    host = _EVERY_ADDRESS.get(options.address, options.address)
    port = _free_port(host, options.port)
    settings = {"server.address": options.address, "server.port": port, "server.headless": "true"}
    if sign_in:
        settings |= {"secrets.files": secrets, "browser.serverAddress": sign_in.host}
    elif not options.no_browser:
        threading.Thread(target=_open_when_ready, args=(host, port), daemon=True).start()

    _run_streamlit([f"--{name}={value}" for name, value in settings.items()])


def _run_streamlit(flags: list[str]) -> None:
    """As ``python -m streamlit run``, but in this process, which knows the workspace."""
    sys.argv = ["streamlit", "run", str(APP_ROOT / "app.py"), *flags]
    runpy.run_module("streamlit", run_name="__main__")
