"""Messages that may quote a user's words or file names, which Streamlit would otherwise read as Markdown."""

import re
from collections.abc import Sequence

import streamlit as st

from disfl_core.errors import Problem
from disfl_core.transcript.words import counted

_ASCII_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Links, emoji and arrows are found after the escapes are gone, so an empty span has to stand in their way.
_STREAMLIT_REWRITES = re.compile(r"(?=@|://)|(?<=:)(?=[\w+/-]+:)|(?<=www)(?=\.)|(?<=[-<>~])(?=[->=])", re.IGNORECASE)
_SHOWN_PROBLEMS = 200


def literal(text: object) -> str:
    """Markdown that shows exactly this text."""
    parts = _STREAMLIT_REWRITES.split(str(text))
    return ":gray[]".join(_ASCII_PUNCTUATION.sub(r"\\\g<0>", part) for part in parts)


def show_error(error: object) -> None:
    st.error(literal(error))


def show_problems(problems: Sequence[Problem]) -> None:
    if problems:
        with st.expander(f"{counted(len(problems), 'warning')} about the input"):
            st.text("\n".join(map(str, problems[:_SHOWN_PROBLEMS])))
