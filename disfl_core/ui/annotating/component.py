"""The editor as a Streamlit component. It fetches and saves its units by itself."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from disfl_core.annotation.store.documents import StoredDocument
from disfl_core.server.tokens import issue_token
from disfl_core.ui import state, workspace
from disfl_core.ui.widgets.scripts import script_component

_KEY = "editor"


@dataclass(frozen=True)
class Opening:
    """What the editor shows."""

    document: int
    place: int | None = None
    """None for where the person stopped."""
    final: bool = False
    """The final labels, also where the person has labels of their own for this document."""
    jump: str | None = None
    """Tells one request to go to `place` from the next."""

    @classmethod
    def at(cls, document: int, place: int | None = None, *, final: bool = False) -> "Opening":
        """A new request to show this place."""
        return cls(document, place, final, None if place is None else uuid.uuid4().hex)


def editor(
    document: StoredDocument,
    layer: str,
    opening: Opening,
    *,
    following: StoredDocument | None = None,
    on_open: Callable[[int, int | None], None] | None = None,
    compact: bool = False,
) -> None:
    """`on_open` takes a request for another document and place. A compact editor has no lists and no downloads."""
    database, person = workspace.database(), document.project.viewer
    component = script_component("disfl_editor", "editor/editor.js")
    data = {
        "owner": f"{database.identity}/{person.name}",
        "token": issue_token(database, person),
        "document": document.id,
        "layer": layer,
        "place": opening.place,
        "jump": opening.jump,
        "next": following and following.id,
        "model": state.chosen_model(),
        "standing": document.standing,
        "compact": compact,
    }

    def open_other() -> None:
        if on_open and (wanted := st.session_state[_KEY].get("open")):
            on_open(wanted["document"], wanted["place"])

    component(key=_KEY, data=data, on_open_change=open_other, on_outdated_change=lambda: None)
