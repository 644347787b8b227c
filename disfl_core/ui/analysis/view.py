"""What the page is showing, which its link keeps."""

from dataclasses import dataclass, fields
from typing import Any

import streamlit as st

from disfl_core.evaluation.protocols import DEFAULT_PROTOCOL
from disfl_core.evaluation.sentences import ERRORS, Focus
from disfl_core.evaluation.text.differences import ALL_WORDS, TEXT_ERRORS
from disfl_core.ui import place

_CHOOSE_SENTENCES = {"protocol", "gold", "system", "where", "show", "text", "right", "scores", "fates", "among"}


@dataclass(frozen=True)
class View:
    """A link may hold anything, so each part of the page checks the values that it uses."""

    systems: tuple[str, ...] | None = None
    protocol: str = DEFAULT_PROTOCOL
    gold: str = "original"
    fluent: str = ""
    """The column or document that holds the fluent versions, where the gold is pairs."""
    scores: str = ""
    """``text`` or ``edited``. Without it, whichever leads."""
    tab: str = "By type"
    by: str = "reparandum length"
    first: str = ""
    second: str = ""
    threshold: str = "0.5"
    system: str = ""
    where: str = str(Focus())
    show: tuple[str, ...] = ERRORS
    fates: tuple[str, ...] = TEXT_ERRORS
    among: str = ALL_WORDS
    text: str = ""
    right: str = ""
    page: str = "1"


def view() -> View:
    """The choices that were made, and the defaults for the rest."""
    parts: dict[str, Any] = {field.name: place.chosen(field.name, field.default) for field in fields(View)}
    if parts["systems"] is not None:
        parts["systems"] = place.chosen("systems", [])
    parts |= {name: tuple(value) for name, value in parts.items() if isinstance(value, list)}
    return View(**parts)


def change(**parts: Any) -> None:
    """Another list of sentences begins at its first page. A default is left out of the link."""
    if not _CHOOSE_SENTENCES.isdisjoint(parts):
        parts.setdefault("page", "1")
    place.choose(**{name: None if value == getattr(View, name) else value for name, value in parts.items()})


def bound(name: str, value: object) -> dict[str, Any]:
    """Arguments that make a widget show `value`, and put its changes in this part of the view."""

    def keep(chosen: object) -> None:
        change(**{name: tuple(chosen) if isinstance(chosen, list) else str("" if chosen is None else chosen)})

    arguments = place.showing(name, value, keep)
    # If a click cuts short the run that first set it, the browser never gets the value, and sends back an empty one.
    if name != "text":  # which may be half typed
        st.session_state[arguments["key"]] = value
    return arguments


def one_of(value: str, options: Any) -> str:
    """The value if it is among the options, or else the first of them."""
    return value if value in options else next(iter(options))
