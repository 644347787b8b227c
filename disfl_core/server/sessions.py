"""What Streamlit's sign-in lacks: it tells nobody why it failed, forgets the link, and signs out one tab only."""

import re
import secrets
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from disfl_core.errors import DisflError
from disfl_core.server.sign_in import SignIn
from disfl_core.server.visitors import COOKIE, browser_key, visitor

_COOKIE_SECONDS = 400 * 24 * 60 * 60
_MOST_ATTEMPTS = 10_000
_LONGEST_REASON = 300
_IDENTITY_IS_SET = re.compile(r'_streamlit_user=(?!"";|;)')
_PRIVATE_ROUTES = ("media/", "_stcore/upload_file", "signed-in")


@dataclass
class Attempt:
    """A sign-in that a browser has begun."""

    link: str
    failure: str = ""


attempts: OrderedDict[str, Attempt] = OrderedDict()
"""By browser."""


def begin_sign_in(browser: str, link: str) -> None:
    """`link` is where on this server the visitor goes afterwards."""
    attempts[browser] = Attempt(link)
    while len(attempts) > _MOST_ATTEMPTS:
        attempts.popitem(last=False)


def why_shut_out(browser: str, settings: SignIn) -> str:
    """Why the session that this browser had is over; empty if it has had none, or still has it."""
    from disfl_core.annotation.store.database import current_database
    from disfl_core.annotation.store.sessions import session_of

    session = session_of(current_database(), browser)
    if session and session.ended:
        return "You have signed out."
    return (
        f"{session.person} is no longer on the allow-list." if session and not settings.allows(session.person) else ""
    )


def _sign_out(browser: str) -> None:
    from disfl_core.annotation.store.database import current_database
    from disfl_core.annotation.store.sessions import end_sessions, session_of

    session = session_of(current_database(), browser)
    if session and not session.ended:
        end_sessions(current_database(), session.person)


class BrowserSessions:
    """Gives each browser a cookie, and with sign-in, holds downloads and open tabs to that browser's session."""

    def __init__(self, app: ASGIApp, root: str, sign_in: Callable[[], SignIn | None]) -> None:
        self.app, self.root, self.sign_in = app, root, sign_in

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request = HTTPConnection(scope)
        browser, route = browser_key(request.cookies), scope["path"].removeprefix(self.root)
        if scope["type"] == "websocket":
            return await self._watched(browser, scope, receive, send)
        try:
            respond = await self._responder(route, browser)
        except DisflError as error:
            respond = PlainTextResponse(f"disfl: {error}\n", 503)

        async def amended(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._amend(request, route, browser, message)
            await send(message)

        return await respond(scope, receive, amended)

    async def _responder(self, route: str, browser: str) -> ASGIApp:
        if route.startswith(_PRIVATE_ROUTES) and not await run_in_threadpool(visitor, browser, self.sign_in()):
            return PlainTextResponse("Your session has ended. Sign in again.\n", 403)
        if route == "auth/logout" and self.sign_in():
            await run_in_threadpool(_sign_out, browser)
        return Response(status_code=204) if route == "signed-in" else self.app

    def _amend(self, request: HTTPConnection, route: str, browser: str, response: Message) -> None:
        headers, cookie = MutableHeaders(scope=response), request.cookies.get(COOKIE, "")
        attempt = attempts.get(browser)
        if route == "oauth2callback" and any(map(_IDENTITY_IS_SET.match, headers.getlist("set-cookie"))):
            # A cookie that anyone may have known before the sign-in must not become its key.
            cookie = ""
            headers["location"] = attempts.pop(browser, Attempt(self.root)).link
        elif attempt and (route == "oauth2callback" or (route == "auth/login" and response["status"] >= 400)):
            said = request.query_params.get("error_description") or request.query_params.get("error", "")
            if route == "auth/login":
                attempt.failure = "the sign-in provider cannot be reached."
            elif said:
                attempt.failure = f"the provider answered “{said[:_LONGEST_REASON]}”."
            else:
                attempt.failure = "the provider's answer was not accepted. The server's log has the details."
            response["status"], headers["location"] = 302, attempt.link
        elif "text/html" not in request.headers.get("accept", ""):
            return
        value = cookie if re.fullmatch("[0-9a-f]{32}", cookie) else secrets.token_hex(16)
        flags = "; Secure" if request.url.scheme == "https" else ""
        headers.append(
            "set-cookie", f"{COOKIE}={value}; Max-Age={_COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Lax{flags}"
        )

    def _is_shut_out(self, browser: str) -> bool:
        """While the settings or the database cannot be read, the pages admit nobody anyway."""
        with suppress(DisflError):
            return bool((settings := self.sign_in()) and why_shut_out(browser, settings))
        return False

    async def _watched(self, browser: str, scope: Scope, receive: Receive, send: Send) -> None:
        """Callbacks, dialogs and downloads run without the page's own check, so the socket itself is cut."""
        with suppress(DisflError):
            if self.sign_in() is None:
                return await self.app(scope, receive, send)
        if await run_in_threadpool(self._is_shut_out, browser):
            # As a stranger, the tab cannot take up its old state again.
            cookies = HTTPConnection(scope).cookies
            kept = (f"{name}={value}" for name, value in cookies.items() if not name.startswith("_streamlit_user"))
            MutableHeaders(scope=scope)["cookie"] = "; ".join(kept)
            return await self.app(scope, receive, send)
        is_cut = False

        async def receive_while_admitted() -> Message:
            nonlocal is_cut
            message = await receive()
            is_cut = message["type"] == "websocket.receive" and await run_in_threadpool(self._is_shut_out, browser)
            if is_cut:
                await send({"type": "websocket.close"})
            return {"type": "websocket.disconnect", "code": 1000} if is_cut else message

        async def send_while_admitted(message: Message) -> None:
            if not is_cut:
                await send(message)

        return await self.app(scope, receive_while_admitted, send_while_admitted)
