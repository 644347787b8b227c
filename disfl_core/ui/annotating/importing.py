"""Bring the open files into a project."""

from collections.abc import Callable, Iterator, Sequence

import streamlit as st

from disfl_core.annotation.store.documents import add_documents
from disfl_core.annotation.store.projects import Project
from disfl_core.inputs.splits import is_unannotated
from disfl_core.transcript import Transcript
from disfl_core.transcript.words import counted
from disfl_core.ui import state, workspace
from disfl_core.ui.widgets.file_picker import file_picker
from disfl_core.ui.widgets.messages import literal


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
    return not transcript.labelled or is_unannotated(transcript.name)


def _add(project: Project, transcripts: Sequence[Transcript], model: str | None) -> list[int]:
    bar = st.progress(0.0)

    def each() -> Iterator[tuple[Transcript, str | None]]:
        for done, transcript in enumerate(transcripts):
            bar.progress(done / len(transcripts), literal(transcript.name))
            if model and _needs_labels(transcript):
                yield state.load_model(model).label(transcript), model
            else:
                yield transcript, None

    ids = add_documents(workspace.database(), project.viewer, project.id, each())
    bar.empty()
    return ids
