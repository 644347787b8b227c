"""Components that are drawn by the app's own scripts."""

import json
from collections.abc import Callable
from typing import Any

import streamlit as st

from disfl_core.server.routes import SCRIPTS
from disfl_core.ui.access import script_url

_SHARED_STYLES = ("editor/editor.css", "player/player.css")


def script_component(name: str, script: str, *styles: str) -> Callable[..., Any]:
    """The script exports `mount`. Paths are inside this package's `ui` folder."""
    return st.components.v2.component(
        name,
        css="".join((SCRIPTS / style).read_text(encoding="utf-8") for style in (*_SHARED_STYLES, *styles)),
        js=f"""export default (component) => {{
            const script = new URL({json.dumps(script_url(script))}, location.href);
            import(script).then((module) => module.mount(component));
        }}""",
    )
