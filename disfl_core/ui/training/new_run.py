"""The form that starts a run: the labels, the model to begin with, and the plan that follows from them."""

from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any

import pandas as pd
import streamlit as st

from disfl_core import models
from disfl_core.analysis.systems import documents_trained_on
from disfl_core.errors import DisflError
from disfl_core.extras import require
from disfl_core.jobs import own_models
from disfl_core.jobs.background import start_run
from disfl_core.jobs.comparison import unfairness
from disfl_core.jobs.job import Job
from disfl_core.jobs.plan import Plan, make_plan, size_in_words, size_of
from disfl_core.models.architectures import ARCHITECTURES
from disfl_core.models.card import Card
from disfl_core.transcript import Transcript
from disfl_core.transcript.words import counted, main_script
from disfl_core.ui import place, state, workspace
from disfl_core.ui.access import current_person, may_read_server_paths, sign_in
from disfl_core.ui.analysis.picks import plain_table
from disfl_core.ui.training.rights import require_trainer
from disfl_core.ui.widgets.file_picker import file_picker
from disfl_core.ui.widgets.messages import literal, show_error
from disfl_core.workspace import current_workspace

_CONFIRMED, _FILES = "Confirmed labels", "Annotated files"
_CHECKPOINT, _SCRATCH = "A trained model", "Scratch"
_ENCODERS = {
    "sentence-transformers/all-MiniLM-L12-v2": "English",
    "FacebookAI/xlm-roberta-base": "Multilingual",
}
_MOST_EPOCHS = 200

Labels = tuple[list[Transcript], str]
"""Transcripts, and what to call them."""


def _one_of(label: str, name: str, options: list[str]) -> str:
    return st.selectbox(label, options, **place.kept(name, options[0], options))


def _switch(label: str, name: str, options: list[str], default: str) -> str | None:
    return st.segmented_control(label, options, required=True, **place.kept(name, default, options))


def _confirmed_labels() -> Labels | None:
    projects, found = [], []
    if current_workspace().may_hold_labels:
        from disfl_core.annotation.store.projects import list_projects

        projects = [one for one in list_projects(workspace.database(), current_person()) if one.may_manage]
    if projects:
        from disfl_core.jobs.own_labels import confirmed_labels

        own = [one.name for one in projects]
        names = st.multiselect(
            "Projects", own, placeholder="All the projects that you own", **place.kept("projects", [], own)
        )
        with_imported = st.checkbox(
            "Also the labels that documents were imported with",
            help="Even where nobody has confirmed them. A model's unreviewed suggestions are never trained on.",
            **place.kept("imported", False),
        )
        chosen = [one for one in projects if one.name in names] or projects
        found = confirmed_labels(workspace.database(), chosen, with_imported)
    if not found:
        st.info("No unit is confirmed yet in a project that you own. Confirm or correct some, or train on files.")
        if st.button("Go to Annotate"):
            st.switch_page(state.page_path("annotate"))
        return None
    return found, f"the workspace's {'confirmed and imported' if with_imported else 'confirmed'} labels"


def _open_files() -> Labels | None:
    corpus = file_picker(preview=False)
    if corpus is None or corpus.is_sample:
        return None
    transcripts, changed = workspace.corrected_gold(corpus.transcripts)
    return transcripts, f"{corpus.title} with {counted(changed, 'corrected unit')}" if changed else corpus.title


def _labels() -> Labels | None:
    source = _switch("Train on", "labels", [_CONFIRMED, _FILES], _FILES if state.corpus() else _CONFIRMED)
    place.choose(labels=source)  # or closing the files would take the form away
    return _confirmed_labels() if source == _CONFIRMED else _open_files()


def _cards() -> dict[str, Card]:
    cards = {}
    for name in state.model_names():
        with suppress(DisflError):
            cards[name] = Card.read(models.checkpoint_folder(name))
    return cards


def _from_scratch() -> tuple[str, dict[str, Any]]:
    architecture = _one_of("Kind of model", "kind", list(ARCHITECTURES))
    overrides: dict[str, Any] = dict(ARCHITECTURES[architecture].offline_settings)
    if architecture == "transformer":
        overrides["encoder"] = st.selectbox(
            "Encoder",
            list(dict.fromkeys([*_ENCODERS, *(place.chosen("encoder", []) if may_read_server_paths() else ())])),
            format_func=lambda name: f"{_ENCODERS[name]}: {name.partition('/')[2]}" if name in _ENCODERS else name,
            accept_new_options=may_read_server_paths(),
            help="Or type a Hugging Face name or the whole path of a folder" if may_read_server_paths() else None,
            **place.kept("encoder", next(iter(_ENCODERS)), None if may_read_server_paths() else _ENCODERS),
        )
        if overrides["encoder"] not in _ENCODERS and not may_read_server_paths():
            raise DisflError("choose one of the listed encoders")
    if ARCHITECTURES[architecture].needs_encoder:
        st.caption("This run downloads a pretrained encoder from Hugging Face, once. None of your text is sent.")
    return architecture, overrides


def _free_name(stem: str) -> str:
    names = (f"{stem[:30]}-{number}" for number in count(1))
    return next(name for name in names if not own_models.is_taken(name))


def _job(cards: dict[str, Card]) -> Job:
    start = None
    overrides: dict[str, Any] = {}
    if _switch("Start from", "start", [_CHECKPOINT, _SCRATCH], _CHECKPOINT) == _SCRATCH:
        architecture, overrides = _from_scratch()
    else:
        tunable = {name for name, one in ARCHITECTURES.items() if one.learns_in_epochs}
        start = _one_of("Model", "from", [name for name, card in cards.items() if card.architecture in tunable])
        architecture = cards[start].architecture
    against = start or _one_of("Compare with", "against", list(cards))
    left, right = st.columns([4, 3])
    suggested = _free_name(f"my-{architecture}")
    typed = left.text_input("Name of the new model", placeholder=suggested, max_chars=40, **place.kept("name", ""))
    name = typed.strip() or suggested
    has_epochs = ARCHITECTURES[architecture].learns_in_epochs
    kept = place.kept("epochs", None, range(1, _MOST_EPOCHS + 1))
    epochs = right.number_input("Epochs", 1, _MOST_EPOCHS, None, placeholder="auto", disabled=not has_epochs, **kept)
    if epochs and has_epochs:
        overrides["epochs"] = epochs
    return Job(name, against, architecture, start, overrides)


def _plan(transcripts: list[Transcript], old: Card) -> Plan:
    """Kept while the labels stay the same, since planning all of Switchboard would slow every click."""
    given = transcripts, old.data.documents
    kept = st.session_state.get("train_plan")
    if not kept or kept[0] != given:
        known = [*old.data.documents, *documents_trained_on(old, transcripts)]
        kept = st.session_state["train_plan"] = given, make_plan(transcripts, known_to_old=known)
    return kept[1]


def _show_plan(plan: Plan, old: Card, start: Card | None) -> None:
    parts = {
        "Training": plan.data.train,
        "Choosing the epoch and threshold (dev)": plan.data.dev,
        "Comparing old and new (test)": plan.test,
    }
    plain_table(pd.DataFrame([{"used_for": use, **size_of(part)} for use, part in parts.items() if part]))
    if unfair := unfairness(old, plan):
        st.warning(literal(unfair))
    else:
        st.caption(literal(plan.comparison_note))
    script = main_script(word for one in plan.data.train for unit in one.units for word in unit.words)
    if start and script not in (None, start.data.script):
        st.warning(
            f"{literal(start.name)} has never seen {script} script. "
            "Start from scratch, with a transformer and the multilingual encoder."
        )
    if sign_in():
        st.caption("Everyone who signs in can use the new model, which may hold words of these documents.")


def new_run_form() -> None:
    cards = _cards()
    left, right = st.columns([7, 3], gap="large")
    with right:
        job = _job(cards)
    with left:
        if not (labels := _labels()):
            return
        try:
            plan = _plan(labels[0], cards[job.against])
            _show_plan(plan, cards[job.against], cards[job.start] if job.start else None)
            architecture = ARCHITECTURES[cards[job.start].architecture if job.start else str(job.architecture)]
            if not job.start and architecture.needs_encoder:
                require("transformers")
            if architecture.training_package:
                require(architecture.training_package)
            if st.button("Start training", type="primary"):
                require_trainer()
                with st.spinner("Starting…"):
                    start_run(replace(job, about=f"{labels[1]} ({size_in_words(plan.data.train)})"), plan)
                place.choose(name=None)
                st.rerun()
        except DisflError as error:
            show_error(error)
