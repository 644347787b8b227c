"""A page gives its editor a token, which says whose edits it sends. With sign-in, it is good only in their session."""

from dataclasses import astuple

from itsdangerous import BadData, URLSafeTimedSerializer

from disfl_core.annotation.people import Person
from disfl_core.annotation.store.database import Database
from disfl_core.server.sign_in import SignIn
from disfl_core.server.visitors import visitor


def issue_token(database: Database, person: Person) -> str:
    """It holds after a restart, so that edits which waited in a browser can still be sent."""
    return URLSafeTimedSerializer(database.secret).dumps(astuple(person))


def token_holder(database: Database, token: str, browser: str, settings: SignIn | None) -> Person | None:
    try:
        person = Person(*URLSafeTimedSerializer(database.secret).loads(token))
    except BadData:
        return None
    if settings is None and not person.is_assumed:
        return None if person.signed_in else person
    present = visitor(browser, settings)
    if present and (present.name, present.signed_in) == (person.name, person.signed_in):
        return present
    return None if settings else person
