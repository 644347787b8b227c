"""How every page keeps its place through a reload, Back, and a visit to another page.

Choices are short values, which the page's link shows. What is large or private, such as open files and typed text, is
*held* in the server's memory, and the link names it by a hash. A tab reads its link once, when it loads.
"""

import hashlib
import json
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from copy import copy, deepcopy
from dataclasses import dataclass, field
from functools import wraps
from threading import Lock
from typing import Any, ParamSpec
from urllib.parse import urlencode

import streamlit as st

from disfl_core.server.visitors import browser_key
from disfl_core.ui.access import current_person, served_at, sign_in

EVERY_PAGE = ""
"""In place of a page's name, for a choice that all pages share."""
_SHARED_NAMES = ("model",)
_HELD_NAME = "data"
_REMEMBERED_TABS = 8
_Arguments = ParamSpec("_Arguments")


@dataclass(eq=False)
class _Place:
    browser: str
    page: str = ""
    has_link: bool = False
    choices: defaultdict[str, dict[str, list[str]]] = field(default_factory=lambda: defaultdict(dict))
    held: dict[str, tuple[Any, str]] = field(default_factory=dict)
    """Each with a digest of its content."""
    results: dict[str, dict] = field(default_factory=dict)
    lost: str = ""
    drawn: set[str] = field(default_factory=set)
    """The keys of the widgets of this run."""
    on_screen: set[str] = field(default_factory=set)
    """Those of the run before, if it came to its end."""
    has_ended: bool = False

    @property
    def token(self) -> str:
        digests = sorted((name, digest) for name, (_, digest) in self.held.items())
        return hashlib.sha256(ascii(digests).encode()).hexdigest()[:16] if digests else ""


# By visitor, the newest last. A reload starts a new session, which takes up one of these. None is written to disk.
_recent: defaultdict[str, list[_Place]] = defaultdict(list)
_recent_lock = Lock()


def _place() -> _Place:
    if "place" not in st.session_state:
        st.session_state["place"] = _Place(browser_key(st.context.cookies))
    return st.session_state["place"]


def enter(page: str, *, has_link: bool) -> None:
    """Called before each page. One that writes its own link has no `has_link`."""
    is_new, place = "place" not in st.session_state, _place()
    place.page, place.has_link = page, has_link
    place.on_screen, place.drawn, place.has_ended = place.drawn if place.has_ended else set(), set(), False
    with _recent_lock:
        recent = _recent[current_person().name if sign_in() else ""]
        if is_new:
            _resume(place, recent)
        others = (other for other in recent if (other.browser, other.token) != (place.browser, place.token))
        recent[:] = [*others, place][-_REMEMBERED_TABS:]


def leave() -> None:
    """Called after a page has run to its end."""
    _place().has_ended = True
    write_link()


def _resume(place: _Place, recent: list[_Place]) -> None:
    """The link decides this page's choices and what is held. The rest is as this browser last had it."""
    link = {name: st.query_params.get_all(name) for name in st.query_params} if place.has_link else {}
    wanted = link.pop(_HELD_NAME, [""])[-1]
    own = [other for other in recent if other.browser and other.browser == place.browser]
    holders = [other for other in recent if other.token == wanted] if place.has_link else own
    if alike := [other for other in own if other in holders]:
        place.choices = deepcopy(alike[-1].choices)
    if holders and holders[-1].held:
        place.held = {name: (copy(value), digest) for name, (value, digest) in holders[-1].held.items()}
        place.results = {name: dict(results) for name, results in holders[-1].results.items()}
    else:
        place.lost = wanted
    if place.has_link:
        place.choices[EVERY_PAGE] = {name: link.pop(name) for name in _SHARED_NAMES if name in link}
        place.choices[place.page] = link


def _choices(name: str, page: str | None) -> dict[str, list[str]]:
    place = _place()
    return place.choices[EVERY_PAGE if name in _SHARED_NAMES else page or place.page]


def chosen(name: str, default: Any, among: Iterable | None = None) -> Any:
    """A choice on this page, of the type of `default`. A link may hold anything, so what does not fit is passed over.

    With `among`, it is one of these, or a list of them.
    """
    texts = _choices(name, None).get(name)
    if texts is None:
        return default
    if isinstance(default, bool):
        return texts[-1] == "True"
    known = None if among is None else {str(option): option for option in among}
    if isinstance(default, list | tuple):
        return [text if known is None else known[text] for text in texts if text and (known is None or text in known)]
    if known is not None:
        return known.get(texts[-1], default)
    if isinstance(default, int):
        return int(texts[-1]) if texts[-1].isdecimal() and len(texts[-1]) < 10 else default
    return texts[-1]


def choose(page: str | None = None, /, **values: Any) -> None:
    """On this page, unless another is named. None forgets a choice."""
    for name, value in values.items():
        if value is None:
            _choices(name, page).pop(name, None)
        else:
            several = value if isinstance(value, list | tuple) else [value]
            _choices(name, page)[name] = list(map(str, several)) or [""]


def showing(name: str, value: Any, keep: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments that make a widget show `value`, and hand its changes to `keep`."""
    place = _place()
    key = f"{place.page}_{name}"
    is_on_screen = key in (place.drawn if place.has_ended else place.on_screen)
    # Setting it needlessly would wipe what is being typed. But a widget that returns has only its default.
    if not is_on_screen or key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    place.drawn.add(key)
    return {"key": key, "on_change": lambda: keep(st.session_state[key])}


def kept(name: str, default: Any, among: Iterable | None = None) -> dict[str, Any]:
    """Arguments that make a widget keep its place: ``st.radio("Show", kinds, **kept("show", kinds[0], kinds))``."""
    return showing(name, chosen(name, default, among), lambda value: choose(**{name: value}))


def held(name: str, default: Any = None) -> Any:
    """What `hold` was given, on any page."""
    return _place().held.get(name, (default, ""))[0]


def hold(name: str, value: Any, digest: str = "") -> None:
    """`digest` tells this value from others; text is its own. None lets go."""
    if value is None:
        _place().held.pop(name, None)
    else:
        _place().held[name] = value, digest or hashlib.sha256(ascii(value).encode()).hexdigest()


def token() -> str:
    """What the link calls all that is held."""
    return _place().token


def take_lost_token() -> str:
    """Once, the token in the link that this tab was opened with, if the server no longer holds what it names."""
    lost, _place().lost = _place().lost, ""
    return lost


def results(name: str) -> dict:
    """A store for slow work on what is held, which a reload need not do again."""
    return _place().results.setdefault(name, {})


def write_link() -> None:
    """`st.query_params` would add to the browser's history at every click, and Back would never leave the page."""
    place = _place()
    if not place.has_link:
        return
    named = {_HELD_NAME: [place.token]} if place.token else {}
    query = urlencode({**place.choices[place.page], **place.choices[EVERY_PAGE], **named}, doseq=True)
    path = served_at("" if place.page == "detect" else place.page).rstrip("/")
    now = time.time()
    script = f"""if (location.pathname.replace(/[/]$/, "") === {json.dumps(path)} && !(window.linkAt > {now})) {{
        window.linkAt = {now};
        history.replaceState(history.state, "", location.pathname + {json.dumps(f"?{query}" if query else "")});
    }}"""
    st.html(f'<span class="unseen"></span><script>{script}</script>', unsafe_allow_javascript=True)


def fragment(draw: Callable[_Arguments, None]) -> Callable[_Arguments, None]:
    """`st.fragment`, for a part of a page whose widgets keep their place."""

    @wraps(draw)
    def with_link(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> None:
        draw(*arguments, **keywords)
        write_link()

    return st.fragment(with_link)
