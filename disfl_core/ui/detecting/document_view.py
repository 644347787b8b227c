"""The document view as a Streamlit component. It fetches its words and saves its edits by itself."""

import hashlib
from dataclasses import asdict

import streamlit as st

from disfl_core.annotation.store.recordings import offer_recording
from disfl_core.cutting import Cutting
from disfl_core.errors import DisflError
from disfl_core.recordings.pairing import SoundFile
from disfl_core.server.reading import open_drafts
from disfl_core.server.tokens import issue_token
from disfl_core.ui import state, workspace
from disfl_core.ui.detecting.results import Result
from disfl_core.ui.widgets.messages import show_error
from disfl_core.ui.widgets.scripts import script_component


def _give_recording(result: Result, recording: SoundFile) -> None:
    from disfl_core.recordings.decoding import check_playable

    try:
        check_playable(recording)
        offer_recording(workspace.database(), result.draft.store(workspace.database()), recording)
        result.offered = recording
    except DisflError as error:
        show_error(error)


def _leave_for(page: str, at: int, result: Result, *, one_unit: bool) -> None:
    if page == "Annotate":
        state.open_in_annotate(state.AnnotateRequest(result.transcript, at, result.model))
    units = result.transcript.units
    state.open_in_inspect(next((unit for unit in units if at in unit.places), units[0]), result.model, one_unit)


def document_view(result: Result, cutting: Cutting, mode: str, recording: SoundFile | None, *, one_unit: bool) -> None:
    """`recording` came with the transcript. `one_unit` tells Inspect that the file gave the units."""
    database, draft = workspace.database(), result.draft
    open_drafts[draft.key] = draft
    with st.container(key="recording_notice"):
        if recording and recording != result.offered:
            _give_recording(result, recording)
    data = {
        "owner": f"{database.identity}/{draft.person.name}",
        "token": issue_token(database, draft.person),
        "draft": draft.key,
        "identity": hashlib.sha256(ascii(result.key).encode()).hexdigest()[:16],
        "mode": mode,
        "cutting": asdict(cutting),
        "recording": hashlib.sha256(ascii(result.offered).encode()).hexdigest()[:8],
    }
    component = script_component("disfl_reading", "reading/view.js", "reading/reading.css")
    if wanted := component(key="reading", data=data, on_open_change=lambda: None).get("open"):
        _leave_for(wanted["page"], wanted["place"], result, one_unit=one_unit)
