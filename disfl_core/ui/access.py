"""Who the present visitor is, and what they may do."""

import hashlib
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import streamlit as st
from starlette.types import ASGIApp, Receive, Scope, Send

from disfl_core.annotation.people import Person, person_name
from disfl_core.errors import DisflError
from disfl_core.server.routes import script_paths
from disfl_core.server.sessions import attempts, begin_sign_in, why_shut_out
from disfl_core.server.sign_in import SignIn, is_loopback, require_sign_in_beyond_loopback, sign_in_settings
from disfl_core.server.visitors import browser_key, named_person, remember_name
from disfl_core.ui.widgets.messages import literal

_asked_for_sign_in = False


def _secrets() -> Mapping[str, Any]:
    try:
        return st.secrets.to_dict()
    except FileNotFoundError as error:
        # Streamlit calls a file that it cannot parse "not found", and a slip in it must not switch sign-in off.
        if any(Path(file).is_file() for file in st.get_option("secrets.files")):
            raise DisflError(str(error)) from error
        return {}


def sign_in() -> SignIn | None:
    """Read anew each time, so that taking someone off the allow-list needs no restart."""
    global _asked_for_sign_in
    settings = sign_in_settings(_secrets())
    if settings is None and _asked_for_sign_in:
        raise DisflError("the sign-in settings have gone from secrets.toml; put them back, or restart the app")
    _asked_for_sign_in = settings is not None
    return settings


def check_server() -> None:
    """Exit unless the server is private to this machine or asks every visitor to sign in."""
    try:
        require_sign_in_beyond_loopback([st.get_option("server.address")], sign_in())
    except DisflError as error:
        sys.exit(f"disfl: {error}")


def public_names() -> list[str]:
    """The name that visitors reach a server with sign-in by. Without sign-in there is none but loopback."""
    with suppress(DisflError):
        if settings := sign_in():
            return [settings.host]
    return []


class LoopbackUnlessSignedIn:
    """Another ASGI server can bind any address, whatever Streamlit's own option says."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or _asked_for_sign_in or is_loopback((scope.get("server") or [None])[0]):
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await send({"type": "http.response.start", "status": 403})
            await send({"type": "http.response.body", "body": b"disfl serves other machines only with sign-in\n"})


def served_at(path: str) -> str:
    """The address of a route, under any base path that the server has."""
    return "/".join(["", *filter(None, st.get_option("server.baseUrlPath").split("/")), path])


def script_url(name: str) -> str:
    """The address of a script, from its path inside this package, such as ``editor/outbox.js``."""
    return served_at(script_paths()[name])


def may_read_server_paths() -> bool:
    """Only the person at this machine may type a path on it."""
    return sign_in() is None and is_loopback(st.get_option("server.address"))


def _browser() -> str:
    return browser_key(st.context.cookies)


def is_admitted() -> bool:
    """Whether the visitor may see the pages."""
    return sign_in() is None or (
        bool(st.user.get("is_logged_in")) and not _refusal() and _has_session(current_person())
    )


def _refusal() -> str:
    try:
        current_person()
    except DisflError as error:
        return str(error)
    return ""


def sign_in_form(page: str) -> None:
    """It says why the visitor is not let in, and leads back to this page."""
    settings = sign_in()
    refusal = _refusal() if st.user.get("is_logged_in") else ""
    attempt = attempts.get(_browser())
    with st.columns([1, 1.2, 1])[1].container(border=True):
        st.header("disfl", anchor=False)
        st.write("This server holds a team's transcripts.")
        if attempt and attempt.failure:
            st.error(literal(f"The sign-in failed: {attempt.failure}"))
        elif refusal:
            st.error(literal(refusal))
        elif settings and (reason := why_shut_out(_browser(), settings)):
            st.info(literal(reason))
        if st.button("Sign in with another account" if refusal else "Sign in", type="primary"):
            query = urlencode({name: st.query_params.get_all(name) for name in st.query_params}, doseq=True)
            begin_sign_in(_browser(), served_at(f"{page}?{query}" if query else page))
            st.login()


def _has_session(person: Person) -> bool:
    from disfl_core.annotation.store.database import current_database
    from disfl_core.annotation.store.sessions import resume_session

    login = hashlib.sha256(ascii([st.user.get(claim) for claim in ("iss", "sub", "iat", "nonce")]).encode()).hexdigest()
    return bool(_browser()) and resume_session(current_database(), _browser(), login, person.name)


def current_person() -> Person:
    if settings := sign_in():
        return Person(settings.admit(st.user.to_dict() if st.user.get("is_logged_in") else {}), signed_in=True)
    # A browser that takes no cookies keeps its name for as long as the tab stays open.
    return Person(st.session_state["annotator"]) if "annotator" in st.session_state else named_person(_browser())


def choose_name(name: str) -> None:
    """Without sign-in, the name that this browser's edits carry, now and on its next visit."""
    if browser := _browser():
        remember_name(browser, person_name(name))
    else:
        st.session_state["annotator"] = person_name(name)
