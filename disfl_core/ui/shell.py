"""What runs around every page."""

import streamlit as st

from disfl_core.drawing import STYLE
from disfl_core.errors import DisflError
from disfl_core.paths import APP_ROOT
from disfl_core.ui.messages import show_error
from disfl_core.ui.state import page_path

PAGES = {"detect": "Detect", "inspect": "Inspect", "error_analysis": "Error analysis", "annotate": "Annotate"}


def main() -> None:
    st.set_page_config(page_icon=APP_ROOT / "pages" / "icon.svg", layout="wide")
    pages = [st.Page(page_path(name), title=title, url_path=name) for name, title in PAGES.items()]
    page = st.navigation(pages, position="top")
    st.html(STYLE)
    try:
        page.run()
    except DisflError as error:
        show_error(error)
