"""Messages that may quote a user's words or file names, which Streamlit would otherwise read as Markdown."""

import re
from collections.abc import Sequence

import streamlit as st

from disfl_core.errors import Problem

_ASCII_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_SHOWN_PROBLEMS = 200


def literal(text: object) -> str:
    """Markdown that shows exactly this text."""
    return _ASCII_PUNCTUATION.sub(r"\\\g<0>", str(text))


def show_error(error: object) -> None:
    st.error(literal(error))


def show_problems(problems: Sequence[Problem]) -> None:
    if problems:
        with st.expander(f"{len(problems):,} warning{'s' * (len(problems) > 1)} about the input"):
            st.text("\n".join(map(str, problems[:_SHOWN_PROBLEMS])))
