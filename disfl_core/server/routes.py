"""The editor talks to the server over plain HTTP, so that saving waits for no rerun and outlives the page."""

import hashlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from disfl_core.server.sign_in import SignIn
from disfl_core.server.visitors import browser_key

SCRIPTS = Path(__file__).parents[1] / "ui"
"""Every script under this folder is served, so that they can import each other."""
_LARGEST_REQUEST = 64 << 20


@cache
def script_paths() -> dict[str, str]:
    """Where each script is served. The paths are named for the content, so that a browser never mixes two versions."""
    files = sorted(SCRIPTS.rglob("*.js"))
    version = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:10]
    return {name: f"scripts/{version}/{name}" for name in (file.relative_to(SCRIPTS).as_posix() for file in files)}


def editor_routes(root: str, sign_in: Callable[[], SignIn | None]) -> list[Route]:
    """`root` is the app's path on the server, with a slash at its end."""

    def respond(action: str, token: str, browser: str, body: bytes) -> Response:
        from disfl_core.server import answers, editor, listening, reading

        actions = editor.ACTIONS | reading.ACTIONS | listening.ACTIONS
        return answers.for_holder(token, browser, sign_in, partial(answers.perform, actions, action, body))

    async def recording(request: Request) -> Response:
        from disfl_core.server.sound import exchange

        return await exchange(request, sign_in)

    async def endpoint(request: Request) -> Response:
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        length = request.headers.get("Content-Length", "")
        if not token or not length.isdigit() or int(length) > _LARGEST_REQUEST:
            return Response(status_code=413 if token else 401)
        action, browser = request.path_params["action"], browser_key(request.cookies)
        return await run_in_threadpool(respond, action, token, browser, await request.body())

    def script(name: str) -> Callable[[Request], Response]:
        return lambda _: FileResponse(SCRIPTS / name, media_type="text/javascript")

    scripts = [Route(root + path, script(name)) for name, path in script_paths().items()]
    sound = Route(root + "recordings/{document:int}", recording, methods=["GET", "PUT"])
    return [Route(root + "api/{action}", endpoint, methods=["POST"]), sound, *scripts]
