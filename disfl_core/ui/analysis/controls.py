"""The row of controls that chooses the gold, the systems and the protocol."""

from contextlib import suppress
from pathlib import PurePath

import streamlit as st

from disfl_core import models
from disfl_core.errors import DisflError
from disfl_core.evaluation.prediction_files import Predictions
from disfl_core.evaluation.protocols import PROTOCOLS
from disfl_core.formats.pairs.choosing import pair_choices
from disfl_core.models import foreign
from disfl_core.models.card import Card
from disfl_core.ui import state
from disfl_core.ui.analysis import inputs
from disfl_core.ui.analysis.view import bound, change, one_of, view
from disfl_core.ui.widgets.add_model import add_model_form
from disfl_core.ui.widgets.file_picker import file_picker
from disfl_core.ui.widgets.messages import literal

_MOST_WORDS_FOR_ALL_MODELS = 20_000


def gold_menu() -> state.Corpus:
    """The open files, or else the bundled sample."""
    with st.popover("Gold files"), st.container(width=660):
        corpus = file_picker(preview=False)
    return corpus or inputs.sample_corpus()


def _is_foreign(name: str) -> bool:
    with suppress(DisflError):
        return Card.read(models.checkpoint_folder(name)).architecture == foreign.ARCHITECTURE
    return False


def chosen_systems(corpus: state.Corpus) -> list[str]:
    """At first every model, the shared one in front; but only that one where running the rest would take long."""
    known = [*dict.fromkeys([state.chosen_model(), *state.model_names()]), *inputs.uploads()]
    wanted = view().systems
    if wanted is None:
        large = sum(transcript.word_count for transcript in corpus.transcripts) > _MOST_WORDS_FOR_ALL_MODELS
        # A Hugging Face model may take minutes, so it runs only when it is asked for.
        quick = [name for name in known if name in inputs.uploads() or not _is_foreign(name)]
        return [known[0], *inputs.uploads()] if large else list(dict.fromkeys([known[0], *quick]))
    return [name for name in known if name in wanted]


def _take_uploads(key: str) -> None:
    files = dict(inputs.uploads())
    added = []
    for upload in st.session_state[key]:
        stem = PurePath(upload.name).stem
        is_free = stem not in state.model_names() and (stem not in files or files[stem].label == upload.name)
        added.append(stem if is_free else f"{upload.name} (file)")
        files[added[-1]] = Predictions(upload.name, ((upload.name, upload.getvalue()),))
    inputs.set_uploads(files)
    st.session_state["analysis_upload_round"] = st.session_state.get("analysis_upload_round", 0) + 1
    if (chosen := view().systems) is not None:
        change(systems=tuple(dict.fromkeys([*chosen, *added])))
    if added:
        change(system=added[-1])


def _remove_upload(name: str) -> None:
    inputs.set_uploads({other: files for other, files in inputs.uploads().items() if other != name})


def predictions_menu() -> None:
    """Upload a system's output, remove one, or add a Hugging Face model."""
    with st.popover("Add predictions"), st.container(width=460):
        key = f"analysis_upload_{st.session_state.get('analysis_upload_round', 0)}"
        st.file_uploader(
            "Another system's output, one file for each system",
            accept_multiple_files=True,
            key=key,
            on_change=_take_uploads,
            args=(key,),
        )
        st.caption(
            "Text from a language model or a recogniser, in any format, or labels: any annotated format, or a word, a "
            "tab and E or O on each line. Its words, lines and punctuation may differ from the gold's."
        )
        for name in inputs.uploads():
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.markdown(literal(name), width="stretch")
                st.button("Remove", key=f"analysis_remove_{name}", on_click=_remove_upload, args=(name,))


def model_menu(corpus: state.Corpus) -> None:
    """A model that is added here is scored at once."""
    with st.popover("Add a model"), st.container(width=460):
        if name := add_model_form():
            change(system=name, systems=(*chosen_systems(corpus), name))
            st.success(literal(f"Added {name}."))


def fluent_picker(corpus: state.Corpus) -> str | None:
    """For files without labels, ask which column or document holds the fluent versions. None until it is answered."""
    if not (choices := pair_choices(corpus.transcripts)):
        return ""
    chosen = view().fluent if view().fluent in choices else None
    label = "These files have no labels. If they are pairs of disfluent and fluent text, which is the fluent version?"
    st.selectbox(label, choices, index=None, placeholder="Choose", width=660, **bound("fluent", chosen))
    return chosen


def protocol_picker() -> str:
    """Gives the protocol's name."""
    protocol = one_of(view().protocol, PROTOCOLS)
    st.selectbox(
        "Protocol",
        list(PROTOCOLS),
        format_func=lambda name: f"Protocol: {name}",
        label_visibility="collapsed",
        width=205,
        **bound("protocol", protocol),
    )
    return protocol


def system_picker(corpus: state.Corpus) -> list[str]:
    """Gives the names of the chosen models and uploads."""
    names = chosen_systems(corpus)
    row = st.container(horizontal=True, vertical_alignment="center")
    row.markdown("Systems", width="content")
    row.pills(
        "Systems",
        [*state.model_names(), *inputs.uploads()],
        selection_mode="multi",
        format_func=literal,
        label_visibility="collapsed",
        **bound("systems", names),
    )
    return names
