"""What all requests from the pages' scripts share: who asks, and how a refusal is told."""

from collections.abc import Callable
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from starlette.responses import Response

from disfl_core.annotation.people import Person
from disfl_core.annotation.store.database import Database, Unavailable, current_database
from disfl_core.errors import DisflError
from disfl_core.server.sign_in import SignIn
from disfl_core.server.tokens import token_holder

Number = Annotated[int, Meta(ge=0, lt=2**31)]
Actions = dict[str, tuple[type[Struct], Callable[[Database, Person, Any], Response]]]
"""For each request, what it holds and what answers it."""


def as_json(content: object, status: int = 200) -> Response:
    """Dataclasses and tuples are fine in it."""
    return Response(msgspec.json.encode(content), status, media_type="application/json")


def for_holder(
    token: str, browser: str, sign_in: Callable[[], SignIn | None], respond: Callable[[Database, Person], Response]
) -> Response:
    """The response to one request, which is an error in JSON unless the token's holder may have what it asks for."""
    try:
        database = current_database()
        person = token_holder(database, token, browser, sign_in())
        if person is None:
            return as_json({"error": "your session has ended; sign in again"}, 401)
        return respond(database, person)
    except (DisflError, msgspec.DecodeError, UnicodeError, RecursionError) as error:
        reason = str(error).encode(errors="replace").decode()
        return as_json({"error": reason}, 503 if isinstance(error, Unavailable) else 400)


def perform(actions: Actions, action: str, body: bytes, database: Database, person: Person) -> Response:
    """One of `actions`, with its JSON `body` checked."""
    if action not in actions:
        return as_json({"error": "there is no such request"}, 404)
    shape, respond = actions[action]
    return respond(database, person, msgspec.json.decode(body, type=shape))
