"""Bring the open files into a project."""

from collections.abc import Callable, Iterator, Sequence

import streamlit as st

from disfl_core.annotation.store.documents import add_documents, get_document
from disfl_core.annotation.store.projects import Project
from disfl_core.annotation.store.recordings import offer_recording
from disfl_core.errors import DisflError
from disfl_core.progress import Progress, tracked
from disfl_core.transcript import Transcript
from disfl_core.transcript.words import counted
from disfl_core.ui import state, workspace
from disfl_core.ui.widgets.file_picker import current_selection, file_picker
from disfl_core.ui.widgets.messages import literal
from disfl_core.ui.widgets.progress import progress_bar


def import_form(project: Callable[[], Project], title: str) -> list[int]:
    """Returns the documents' ids on the run in which they were added. The project is asked for only then."""
    corpus = file_picker()
    if corpus is None:
        return []
    unlabelled = sum(map(_needs_labels, corpus.transcripts))
    model = None
    if unlabelled:
        model = state.model_picker(f"Model that suggests labels for {counted(unlabelled, 'unlabelled document')}")
        if notice := state.load_model(model).notice(next(filter(_needs_labels, corpus.transcripts))):
            st.warning(literal(notice))
    label = f"Add {counted(len(corpus.transcripts), 'document')} to {literal(title)}"
    return _add(project(), corpus.transcripts, model) if st.button(label, type="primary") else []


def _needs_labels(transcript: Transcript) -> bool:
    return not transcript.labelled or bool(transcript.corpus and not transcript.corpus.is_annotated)


def _add(project: Project, transcripts: Sequence[Transcript], model: str | None) -> list[int]:
    def each(progress: Progress) -> Iterator[tuple[Transcript, str | None]]:
        for transcript in tracked(transcripts, "Adding the documents", progress):
            if model and _needs_labels(transcript):
                yield state.load_model(model).label(transcript), model
            else:
                yield transcript, None

    with progress_bar() as progress:
        added = add_documents(workspace.database(), project.viewer, project.id, each(progress))
    database, selection = workspace.database(), current_selection()
    for document, file in zip(added, selection.paired_recordings() if selection else (), strict=False):
        if file:
            try:
                offer_recording(database, get_document(database, project.viewer, document), file)
            except DisflError as error:
                st.toast(literal(error), duration="infinite")
    return added
