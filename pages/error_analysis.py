"""Scores by repair type for any systems, where and why they err, and the sentences behind each number."""

from collections.abc import Sequence

import streamlit as st

from disfl_core.analysis import Analysis
from disfl_core.analysis.export.tables import Choices
from disfl_core.errors import DisflError
from disfl_core.transcript.words import counted
from disfl_core.ui import place, state
from disfl_core.ui.analysis import controls, inputs
from disfl_core.ui.analysis.export_menu import export_menu
from disfl_core.ui.analysis.panels import current_choices, panels_for, shows_text
from disfl_core.ui.analysis.scoreboards import scoreboard_for
from disfl_core.ui.analysis.sentence_list import sentence_list
from disfl_core.ui.analysis.side_tables import card_scores, original_and_corrected
from disfl_core.ui.analysis.view import bound, one_of, view
from disfl_core.ui.widgets.messages import literal, show_error
from disfl_core.ui.widgets.progress import progress_bar

SCORES = {"edited": "Edited words", "text": "Clean text"}


@place.fragment
def tabs_and_sentences(analysis: Analysis, corpus: state.Corpus, names: Sequence[str]) -> None:
    """A click in here reruns only this."""
    with progress_bar(floats=True) as progress:
        progress("Drawing the charts", 0)
        choices = current_choices(analysis)
        tabs(analysis, choices, corpus, names)
        progress("Listing the sentences", 1 / 2)
        sentence_list(analysis, choices, of_text=shows_text(analysis))


def tabs(analysis: Analysis, choices: Choices, corpus: state.Corpus, names: Sequence[str]) -> None:
    panels = panels_for(analysis)
    tab, of_text = one_of(view().tab, panels), shows_text(analysis)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.segmented_control(
            "Scores of",
            SCORES,
            format_func=SCORES.__getitem__,
            required=True,
            label_visibility="collapsed",
            width="content",
            **bound("scores", "text" if of_text else "edited"),
        )
        st.space("stretch")
        export_menu(
            analysis, choices, [*panels[tab].tables, "text-sentences" if of_text else "sentences"], corpus.title
        )
    for reminder in () if of_text else analysis.text_reminders.values():
        st.info(literal(reminder))
    with st.container(key="analysis_tabs"), st.tabs(list(panels), **bound("tab", tab))[list(panels).index(tab)]:
        panels[tab].draw(analysis, choices)
        if corpus.is_sample and tab == next(iter(panels)) and not of_text:
            card_scores([name for name in names if name not in inputs.uploads()])


def analyse(corpus: state.Corpus, protocol: str, fluent: str, names: Sequence[str]) -> Analysis | None:
    with progress_bar() as progress:
        scoreboard = scoreboard_for(corpus, protocol, fluent=fluent, progress=progress)
        analysis, refusals = scoreboard.analyse(names, inputs.uploads(), progress)
        mended, changed = scoreboard.corrected(progress)
        corrected = mended.analyse(names, inputs.uploads(), progress)[0] if mended else None
    gold = scoreboard.gold
    split = f", {corpus.split} split" if corpus.split else ""
    about = " ".join([f"{gold.summary}. {gold.protocol.description}.", *gold.notes])
    st.caption(f"**{literal(corpus.title)}{split}:** {literal(about)}")
    for refusal in refusals:
        show_error(f"Not scored: {refusal}")
    if analysis and corrected:
        analysis = original_and_corrected(analysis, corrected, changed)
    for warning in analysis.warnings if analysis else ():
        st.warning(literal(warning))
    return analysis


st.html("""<style>
[class*=st-key-analysis_downloads_] button { min-height: 0; opacity: .65; }
[class*=st-key-analysis_downloads_] button p { font-size: .75rem; }
@media (max-width: 640px) {
  [class*=st-key-analysis_sentence_] { flex-direction: column; }
  [class*=st-key-analysis_sentence_] > * { width: 100%; flex: none; }
  [class*=st-key-analysis_sentence_] [data-testid=stVerticalBlock] { flex-direction: row; }
}
/* Streamlit's own downloads have no signature. */
.st-key-analysis_tabs [data-testid=stElementToolbar] { display: none; }
</style>""")
with st.container(horizontal=True, vertical_alignment="center"):
    st.title("Error analysis", anchor=False, width="stretch")
    corpus = controls.gold_menu()
    controls.predictions_menu()
    controls.model_menu(corpus)
    protocol = controls.protocol_picker()
names = controls.system_picker(corpus)
fluent = controls.fluent_picker(corpus)
with st.container():
    if unread := inputs.unread_files():
        st.warning(literal(f"{counted(len(unread), 'gold file')} left out of the scores, unread. {unread[0]}"))
    try:
        analysis = None if fluent is None else analyse(corpus, protocol, fluent, names)
    except DisflError as error:
        analysis = None
        show_error(error)
        st.button("Use the bundled sample instead", on_click=state.set_corpus, args=(None,))
    if not names:
        st.info("Choose a model above, or add a prediction file.")
if analysis:
    tabs_and_sentences(analysis, corpus, names)
