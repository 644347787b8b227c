"""Who may train and delete models. Every visitor can use a model, and training takes the whole machine."""

from dataclasses import replace

import streamlit as st

from disfl_core.errors import DisflError
from disfl_core.ui.access import current_person, sign_in

ONLY_TRAINERS = "On this server, only the people listed as trainers under [disfl] in its secrets file can do that."


def may_train() -> bool:
    settings = sign_in()
    if settings is None:
        return True
    listed = st.secrets["disfl"].get("trainers", [])
    if not isinstance(listed, list) or not all(isinstance(one, str) and "@" in one for one in listed):
        raise DisflError('secrets.toml: trainers must be a list such as ["name@example.org", "@example.com"]')
    trainers = frozenset(one.strip().lower().removeprefix("*") for one in listed)
    return replace(settings, allowed=trainers).allows(current_person().name)


def require_trainer() -> None:
    """For each action, since a dialog or fragment outlives the check that drew it."""
    if not may_train():
        raise DisflError(ONLY_TRAINERS)
