"""What the page is showing. It lives in the session, to outlast a visit to another page, and in the URL."""

from dataclasses import dataclass, fields, replace
from typing import Any

import streamlit as st

from disfl_core.evaluation.protocols import DEFAULT_PROTOCOL
from disfl_core.evaluation.sentences import ERRORS, Focus
from disfl_core.evaluation.text.differences import TEXT_ERRORS

_KEY = "analysis_view"
_WRITTEN = "analysis_url"
_CHANGED = "analysis_changed"
_CHOOSE_SENTENCES = {"protocol", "gold", "system", "where", "show", "text", "right", "scores", "fates"}


@dataclass(frozen=True)
class View:
    """A URL may hold anything, so each part of the page checks the values that it uses."""

    data: str = ""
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
    text: str = ""
    right: str = ""
    page: str = "1"


def _in_url() -> dict[str, list[str]]:
    return {field.name: values for field in fields(View) if (values := st.query_params.get_all(field.name))}


def view() -> View:
    return st.session_state.setdefault(_KEY, View())


def url_moved() -> bool:
    """Whether a link, a reload or the back button has put another view in the URL."""
    if st.session_state.get(_CHANGED):  # a quick second click comes with the URL from before the first
        return False
    url = _in_url()
    # Coming from another page also empties the URL, but then Streamlit has dropped this page's widgets.
    return url != st.session_state.get(_WRITTEN, {}) and bool(url or "analysis_protocol" in st.session_state)


def read_url() -> None:
    url = _in_url()
    parts: dict[str, Any] = {
        name: tuple(filter(None, values)) if name in ("systems", "show", "fates") else values[-1]
        for name, values in url.items()
    }
    st.session_state[_KEY], st.session_state[_WRITTEN] = View(**parts), url


def write_url() -> None:
    url = {
        name: [value] if isinstance(value, str) else list(value) or [""]
        for name, value in vars(view()).items()
        if value != getattr(View, name)
    }
    st.session_state[_WRITTEN], st.session_state[_CHANGED] = url, False
    if url != _in_url():
        st.query_params.from_dict(url)


def change(**parts: Any) -> None:
    if not _CHOOSE_SENTENCES.isdisjoint(parts):
        parts.setdefault("page", "1")
    st.session_state[_KEY], st.session_state[_CHANGED] = replace(view(), **parts), True


def bound(name: str, value: object) -> dict[str, Any]:
    """Arguments that make a widget show `value`, and put its changes in this part of the view."""
    key = f"analysis_{name}"
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value

    def keep() -> None:
        chosen = st.session_state[key]
        change(**{name: tuple(chosen) if isinstance(chosen, list) else str("" if chosen is None else chosen)})

    return {"key": key, "on_change": keep}


def one_of(value: str, options: Any) -> str:
    """The value if it is among the options, or else the first of them."""
    return value if value in options else next(iter(options))
