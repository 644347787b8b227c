"""The editor talks to the server over plain HTTP, so that saving waits for no rerun and outlives the page."""

import hashlib
from functools import cache
from pathlib import Path

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

EDITOR_FILES = Path(__file__).parents[1] / "ui" / "editor"
_LARGEST_REQUEST = 64 << 20


def served_at(path: str) -> str:
    return "/".join(["", *filter(None, st.get_option("server.baseUrlPath").split("/")), path])


@cache
def _scripts() -> str:
    """Named for their content, so that a browser never mixes two versions."""
    content = b"".join(file.read_bytes() for file in sorted(EDITOR_FILES.glob("*.js")))
    return f"{served_at('studio')}/{hashlib.sha256(content).hexdigest()[:10]}"


def script_url(name: str) -> str:
    return f"{_scripts()}/{name}"


def _answer(action: str, token: str, body: bytes) -> Response:
    from disfl_core.server.editor import answer

    return answer(action, token, body)


async def _endpoint(request: Request) -> Response:
    token = request.headers.get("Authorization", "").removeprefix("Bearer ")
    length = request.headers.get("Content-Length", "")
    if not token or not length.isdigit() or int(length) > _LARGEST_REQUEST:
        return Response(status_code=413 if token else 401)
    return await run_in_threadpool(_answer, request.path_params["action"], token, await request.body())


def studio_routes() -> list[BaseRoute]:
    return [
        Route(f"{served_at('studio')}/{{action}}", _endpoint, methods=["POST"]),
        Mount(_scripts(), StaticFiles(directory=EDITOR_FILES)),
    ]
