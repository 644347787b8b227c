"""What runs around every page."""

import gc
import json
from collections.abc import Callable

import streamlit as st
from starlette.middleware import Middleware
from starlette.responses import RedirectResponse
from starlette.routing import Route

from disfl_core.errors import DisflError
from disfl_core.extras import explaining_missing_torch
from disfl_core.paths import APP_ROOT
from disfl_core.server.origins import OwnPagesOnly
from disfl_core.server.routes import editor_routes
from disfl_core.server.sessions import BrowserSessions
from disfl_core.transcript.drawing import STYLE
from disfl_core.ui import access, place, preloading
from disfl_core.ui.access import script_url, served_at
from disfl_core.ui.state import page_path
from disfl_core.ui.widgets.file_picker import bookmark_open_path, reopen_linked_files
from disfl_core.ui.widgets.messages import show_error
from disfl_core.ui.widgets.progress import progress_bar

PAGES = {
    "": {
        "detect": "Detect",
        "inspect": "Inspect",
        "error_analysis": "Error analysis",
        "annotate": "Annotate",
        "corpus": "Corpus",
        "models": "Models",
        "train": "Train",
    },
    "Team": {"projects": "Projects", "agreement": "Agreement", "adjudicate": "Adjudicate", "history": "History"},
}
_WRITE_THEIR_OWN_LINKS = ("annotate",)
_LAYOUT = """<style>
.stMainBlockContainer { padding: 4.5rem min(3rem, 4vw) 4rem; }
.stElementContainer:has(> .stHtml > .unseen) { display: none; }
/* A place that is kept for a message would leave a gap while it has none. */
div:has(> :is([class*="_notice"], .st-key-picker_progress)):not(:has(.stAlert, .stProgress, .stSpinner)),
div:has(> :is(.st-key-picker_controls, .st-key-document_choices)):not(:has(label)) { display: none; }
/* Streamlit keeps a replaced input for as long as it has the focus, and the page would shift under the next click. */
[class*="st-key-picker_path_"] ~ [class*="st-key-picker_path_"] { display: none; }
/* Work that has no bar of its own shows this one, once it has taken long enough to notice. */
.stApp[data-test-script-state="running"]::after { content: ""; position: fixed; top: 0; left: -30%; z-index: 1000000;
  width: 30%; height: 3px; background: #12a594; animation: working 1.2s linear .2s infinite; }
@keyframes working { from { left: -15%; } to { left: 100%; } }
div:has(> .st-key-floating_progress) { position: fixed; left: 50%; bottom: 1.5rem; translate: -50%; width: 20rem;
  z-index: 100; }
.st-key-floating_progress:has(.stProgress) { padding: .6rem 1rem 1rem; border-radius: .5rem; background: Canvas;
  border: 1px solid #8885; box-shadow: 0 2px 12px #0005; animation: appearing .1s .08s backwards; }
@keyframes appearing { from { opacity: 0; } }
/* In half a laptop's screen, a chart or a row of choices needs the whole width. */
@media (max-width: 900px) {
  .stColumn:has(.stPlotlyChart, .stVegaLiteChart, .stButtonGroup, .stFileUploader) { min-width: 100%; }
  .stHorizontalBlock:has(> .stColumn) { row-gap: 1rem; }
}
</style>"""


def server_parts() -> dict:
    """What `st.App` needs besides `main`. Exits if the server would be open to others without sign-in."""
    access.check_server()
    # At the usual 700, half the time of opening a long document goes on searching its new objects for cycles.
    gc.set_threshold(10_000)
    # Streamlit serves the first page at the root only, and would call a link to it by name "not found".
    first_page = Route(served_at(next(iter(PAGES[""]))), RedirectResponse(served_at("")))
    routes = [first_page, *editor_routes(served_at(""), access.sign_in)]
    guards = [Middleware(access.LoopbackUnlessSignedIn), Middleware(OwnPagesOnly, access.public_names)]
    return {"routes": routes, "middleware": [*guards, Middleware(BrowserSessions, served_at(""), access.sign_in)]}


def main() -> None:
    st.set_page_config(page_icon=APP_ROOT / "pages" / "icon.svg", layout="wide")
    st.logo(APP_ROOT / "pages" / "logo.svg", size="large")
    pages = {
        section: [st.Page(page_path(name), title=title, url_path=name) for name, title in titles.items()]
        for section, titles in PAGES.items()
    }
    try:
        page = st.navigation(pages, position="top" if (admitted := access.is_admitted()) else "hidden")
        if not admitted:
            access.sign_in_form(page.url_path)
        else:
            st.html(STYLE + _LAYOUT)
            # Edits that an earlier page load could not send go out from whichever page comes next.
            flush = f"import({json.dumps(script_url('editor/outbox.js'))}).then((outbox) => outbox.adopt());"
            if access.sign_in():
                flush += f"import({json.dumps(script_url('editor/signed_in.js'))});"
            st.html(f'<span class="unseen"></span><script>{flush}</script>', unsafe_allow_javascript=True)
            _run_in_place(page.url_path or "detect", page.run)
    except DisflError as error:
        show_error(error)


def _run_in_place(name: str, run: Callable[[], None]) -> None:
    place.enter(name, has_link=name not in _WRITE_THEIR_OWN_LINKS)
    with st.container(key="link_notice"):
        if name != "detect":
            with progress_bar() as progress:
                preloading.finish(progress)
        reopen_linked_files()
    bookmark_open_path()
    # Before the page as well as after it, since the page may stop.
    place.write_link()
    try:
        with explaining_missing_torch():
            run()
    finally:
        preloading.start()
    place.leave()
