"""Who a browser belongs to: the person who signed in there or, without sign-in, the name that was chosen there."""

import getpass
import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress

from disfl_core.annotation.people import Person
from disfl_core.paths import write_whole
from disfl_core.server.sign_in import SignIn
from disfl_core.workspace import current_workspace

COOKIE = "disfl_browser"


def browser_key(cookies: Mapping[str, str]) -> str:
    """Empty without the cookie. It is a hash, so that nothing stored can serve as a cookie."""
    value = cookies.get(COOKIE)
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:32] if value else ""


def visitor(browser: str, settings: SignIn | None) -> Person | None:
    """None unless they may come in. Every route that gives out a team's data asks this on each request."""
    if settings is None:
        return named_person(browser)
    from disfl_core.annotation.store.database import current_database
    from disfl_core.annotation.store.sessions import session_of

    session = session_of(current_database(), browser)
    is_live = session and not session.ended and settings.allows(session.person)
    return Person(session.person, signed_in=True) if session and is_live else None


def named_person(browser: str) -> Person:
    """A browser that has chosen no name is assumed to be that of the machine's user."""
    workspace = current_workspace()
    with suppress(OSError, UnicodeError):
        return Person((workspace.browsers / browser).read_text(encoding="utf-8"))
    # Early versions kept one name for the whole workspace, which its projects and history know.
    with suppress(OSError, ValueError, KeyError):
        return Person(json.loads((workspace.folder / "annotator.json").read_bytes())["name"], is_assumed=True)
    with suppress(OSError, KeyError):
        return Person(getpass.getuser(), is_assumed=True)
    return Person("annotator", is_assumed=True)


def remember_name(browser: str, name: str) -> None:
    workspace = current_workspace()
    workspace.make(workspace.browsers)
    write_whole(workspace.browsers / browser, name.encode())
