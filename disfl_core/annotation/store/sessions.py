"""Who is signed in, and in which browser. An ended session is kept, so that its cookies stay worthless."""

from contextlib import suppress
from typing import NamedTuple

import sqlalchemy as sa

from disfl_core.annotation.store.database import Database, Unavailable
from disfl_core.annotation.store.schema import sessions

_OF_BROWSER = sa.select(sessions.c.login, sessions.c.person, sessions.c.ended).where(
    sessions.c.browser == sa.bindparam("browser")
)


class Session(NamedTuple):
    login: str
    """Tells one sign-in at the provider from every other."""
    person: str
    ended: bool


def session_of(database: Database, browser: str) -> Session | None:
    with database.transaction() as connection:
        row = connection.execute(_OF_BROWSER, {"browser": browser}).first()
    return Session(*row) if row else None


def resume_session(database: Database, browser: str, login: str, person: str) -> bool:
    """Whether this sign-in is still good. It belongs to the browser that it is first seen in."""
    if session_of(database, browser) is None:
        with suppress(Unavailable), database.transaction() as connection:
            connection.execute(sessions.insert().values(login=login, browser=browser, person=person, ended=False))
    return session_of(database, browser) == Session(login, person, ended=False)


def end_sessions(database: Database, person: str) -> None:
    """In all their browsers."""
    with database.transaction() as connection:
        connection.execute(sessions.update().where(sessions.c.person == person).values(ended=True))
