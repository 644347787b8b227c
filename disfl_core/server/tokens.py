"""A page that has admitted a visitor gives their editor a token, which also holds after the server restarts."""

from itsdangerous import BadData, URLSafeTimedSerializer

from disfl_core.annotation.people import Person
from disfl_core.annotation.store.database import Database
from disfl_core.server.sign_in import SignIn

_SIGNED_IN_SECONDS = 24 * 60 * 60


def issue_token(database: Database, person: Person) -> str:
    return URLSafeTimedSerializer(database.secret).dumps([person.name, person.signed_in])


def token_holder(database: Database, token: str, settings: SignIn | None) -> Person | None:
    try:
        lifetime = _SIGNED_IN_SECONDS if settings else None
        person = Person(*URLSafeTimedSerializer(database.secret).loads(token, max_age=lifetime))
    except BadData:
        return None
    admitted = person.signed_in and settings.allows(person.name) if settings else not person.signed_in
    return person if admitted else None
