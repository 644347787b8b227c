"""Find the repairs in typed text or in files: a few sentences as a result, and anything longer as a document."""

import re

import streamlit as st

from disfl_core.cutting import recut
from disfl_core.errors import DisflError
from disfl_core.formats.prose.text import from_text
from disfl_core.recordings.pairing import SoundFile
from disfl_core.transcript import Transcript
from disfl_core.ui import place, state
from disfl_core.ui.detecting import sentences
from disfl_core.ui.detecting.downloads import download_menu
from disfl_core.ui.detecting.options import cutting_controls
from disfl_core.ui.detecting.results import FILE_LABELS, MODEL_LABELS, Result, result_for, uses_own_labels
from disfl_core.ui.widgets.file_picker import current_selection, file_picker
from disfl_core.ui.widgets.messages import literal

TYPED, FILES = "Type or paste", "Open files"
MODES = ("Verbatim", "Marked", "Clean", "Compare")
FEW_SENTENCES_WORDS = 80
EXAMPLES = {
    "A change of mind": state.EXAMPLE,
    "Ums and repeats": "So, um, I- I think we should, we should probably leave before the, uh, the traffic starts.",
    "A dictated number": "Send twelve boxes, sorry, twenty boxes to the Leeds office by noon.",
    "A conversation": (
        "Mara: So how did you, um, how did you end up keeping bees?\n"
        "Theo: Well, my, my neighbour had three hives, no, four hives, and she was moving abroad. And I- I said I'd "
        "look after them for a, uh, for a summer.\n"
        "Mara: And that was when?\n"
        "Theo: Six years ago. It was, um, it was a disaster at first. I lost the- the first colony in March, I mean in "
        "February, because I hadn't, I hadn't fed them enough.\n"
        "Mara: Did you ever think of, of giving up?\n"
        "Theo: Every week. But then you open a hive in June and it's, uh, it's completely full, and you forget it."
    ),
}


def typed_text() -> tuple[Transcript, object]:
    text = state.sentence()
    st.text_area("Text", height=96, label_visibility="collapsed", **place.showing("text", text, state.set_sentence))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Find repairs")
        example = next((name for name, own in EXAMPLES.items() if own == text), None)
        choice = place.showing("example", example, lambda name: state.set_sentence(EXAMPLES.get(name, text)))
        st.caption("Or try", width="content")
        st.pills("Examples", EXAMPLES, label_visibility="collapsed", **choice)
        st.space("stretch")
        about = "Otherwise the model finds where each sentence, or unit, ends"
        lines = st.checkbox("One sentence on each line", help=about, **place.kept("lines", False))
    # The name tells typed texts apart on Annotate, and is the name of their downloads.
    name = "-".join(re.findall(r"\w{1,20}", text[:200].lower())[:5]) or "text"
    transcript = from_text(text, name, lines)
    if not transcript.units:
        raise DisflError("The text is empty. Type or paste what someone said.")
    return transcript, (text, lines)


def opened_file(corpus: state.Corpus) -> tuple[Transcript, object, SoundFile | None]:
    names = [transcript.name for transcript in corpus.transcripts]
    name = names[0]
    if len(names) > 1:
        name = st.selectbox("Document", names, width=260, **place.kept("document", name, names))
    position, selection = names.index(name), current_selection()
    recording = selection.paired_recordings()[position] if selection else None
    return corpus.transcripts[position], (corpus.key, name), recording


def whose_labels(given: Transcript) -> str | None:
    """The model, or None for the file's own."""
    is_own = uses_own_labels(given, place.chosen("labels", ""))
    if given.labelled:
        titles = {FILE_LABELS: "The file's", MODEL_LABELS: "The model's"}
        shown = place.showing("labels", FILE_LABELS if is_own else MODEL_LABELS, lambda one: place.choose(labels=one))
        st.segmented_control("Labels", titles, format_func=titles.__getitem__, required=True, **shown)
    return None if is_own else state.chosen_model()


def show_sentences(result: Result, given: Transcript, corpus: state.Corpus | None) -> None:
    card = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        cutting = cutting_controls(has_caution=bool(result.model))
        st.space("stretch")
        download_menu(result, cutting, corpus)
    shown = recut(result.edited(), cutting)
    with card:
        sentences.short_result(result, shown, given, cutting.drop_markers)
    sentences.comparison(sentences.compared_models(result), shown.units, given)


@place.fragment
def show_document(result: Result, given: Transcript, corpus: state.Corpus | None, recording: SoundFile | None) -> None:
    from disfl_core.ui.detecting.document_view import document_view

    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        mode = st.segmented_control("Show", MODES, required=True, **place.kept("show", "Marked", MODES))
        cutting = cutting_controls(has_caution=bool(result.model))
        st.space("stretch")
        download_menu(result, cutting, corpus)
    if mode == "Compare":
        sentences.paged_comparison(result, recut(result.edited(), cutting), given)
    else:
        document_view(result, cutting, str(mode), recording, one_unit=given.segmented)


with st.container(horizontal=True, vertical_alignment="center"):
    st.title("Detect", anchor=False, width="content")
    st.caption(
        "People repeat, correct and restart themselves as they talk. disfl finds where, and gives you the clean text.",
        width=420,
    )
    st.space("stretch")
    kept = place.kept("input", FILES if state.corpus() and not place.held("sentence") else TYPED, (TYPED, FILES))
    source = st.segmented_control("Input", (TYPED, FILES), required=True, label_visibility="collapsed", **kept)
    with st.container(width=200):
        state.model_picker(label_visibility="collapsed")

if source == FILES:
    place.choose(input=FILES)  # or closing the files would take the picker away
corpus, recording = None, None
with st.container():
    if source == TYPED:
        given, key = typed_text()
    elif not (corpus := file_picker(preview=False, compact=True)):
        st.stop()
with st.container(horizontal=True, vertical_alignment="bottom", key="document_choices"):
    if corpus:
        given, key, recording = opened_file(corpus)
    model = whose_labels(given)
with st.container(key="result_notice"):
    result = result_for(given, key, model)
    for notice in result.notices:
        st.warning(literal(notice))
if recording or given.word_count > FEW_SENTENCES_WORDS:
    from disfl_core.ui.annotating.controls import require_name

    require_name()
    show_document(result, given, corpus, recording)
else:
    show_sentences(result, given, corpus)
