"""Inspect's panels. Each asks the model for a capability, and draws one unit, or a window of a long one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from disfl_core import models
from disfl_core.charts.heatmaps import attention_heatmap, cosine_heatmap, pointer_heatmap
from disfl_core.charts.word_axes import AxisWord
from disfl_core.charts.word_bars import word_bars
from disfl_core.models.base import Model
from disfl_core.models.capabilities import Searches, ShowsCorrelation, ShowsEmbeddings, ShowsLayers, ShowsPointer
from disfl_core.models.influence import leave_one_out, what_decided, word_to_explain
from disfl_core.transcript import Unit
from disfl_core.transcript.drawing import unit_html
from disfl_core.transcript.words import spoken_indexes
from disfl_core.ui import place, state
from disfl_core.ui.widgets.messages import literal

_ALTERNATIVES = 5
_LABEL_PIXELS, _PIXELS_A_WORD = 170, 14


@dataclass(frozen=True)
class Subject:
    model_name: str
    unit: Unit
    window: range

    @property
    def words(self) -> tuple[str, ...]:
        return self.unit.words[self.window.start : self.window.stop]

    def axis(self, indexes: list[int] | range) -> list[AxisWord]:
        """For indexes into the window."""
        edited = self.unit.edited
        return [AxisWord(self.words[at], edited[self.window.start + at]) for at in indexes]


def _draw(figure: go.Figure, key: str) -> None:
    with st.container(key=f"scrolls_{key}"):
        st.plotly_chart(figure, key=key, config={"displaylogo": False, "toImageButtonOptions": {"scale": 3}})


def chart_style(subject: Subject) -> str:
    """On a narrow screen a chart scrolls sideways, so that its labels stay apart."""
    width = _LABEL_PIXELS + _PIXELS_A_WORD * len(subject.words)
    return f"""<style>[class*="st-key-scrolls_"] {{ overflow-x: auto; overflow-y: hidden; }}
        [class*="st-key-scrolls_"] > .stElementContainer {{ min-width: {width}px; }}</style>"""


def _marks(subject: Subject, name: str, model: Model) -> Subject:
    """Draws the marks of the model that a chart is of, and says so if that is not the one that was asked about."""
    own = subject
    if name != subject.model_name:
        own = Subject(name, model.annotate([subject.unit])[0], subject.window)
        agrees = own.unit.edited == subject.unit.edited
        result = "which cuts the same words here" if agrees else "whose result here is not the one above"
        st.caption(f"**{literal(subject.model_name)}** has no such chart. This is **{literal(name)}**, {result}:")
    st.html(f'<div style="font-size: .9rem">{unit_html(own.unit.keeping(own.window))}</div>')
    return own


def _candidates(preferred: str) -> Iterator[tuple[str, Model]]:
    """The chosen model first. Where it cannot show something, a bundled one can."""
    return ((name, state.load_model(name)) for name in [preferred, *models.bundled_models()])


def embedding_panel(subject: Subject) -> None:
    name, model = next((name, one) for name, one in _candidates(subject.model_name) if isinstance(one, ShowsEmbeddings))
    st.subheader("Word similarity", anchor=False)
    st.caption(
        f"Cosines between the embeddings of **{literal(name)}**. A repair that copies its reparandum shows as a strong "
        "diagonal beside the main one. Edited words are struck out and their rows framed."
    )
    subject = _marks(subject, name, model)
    embeddings = model.embeddings(subject.words)
    words = [
        word._replace(unknown=flag)
        for word, flag in zip(subject.axis(embeddings.indexes), embeddings.unknown, strict=True)
    ]
    _draw(cosine_heatmap(words, embeddings.vectors), "cosine")


def pointer_panel(subject: Subject) -> None:
    name, model = next((name, one) for name, one in _candidates(subject.model_name) if isinstance(one, ShowsPointer))
    st.subheader("Pointer attention", anchor=False)
    st.caption(
        f"At each step **{literal(name)}** points at the next word to keep, within the shaded window ahead of it. "
        "The words that it skips are the ones it calls edited."
    )
    _marks(subject, name, model)
    context = range(max(0, subject.window.start - 100), subject.window.stop + 100)
    words = subject.unit.words[context.start : context.stop]
    trace = model.pointer_trace(words)
    kept = set(trace.chosen)
    axis = [AxisWord(words[index], at not in kept) for at, index in enumerate(trace.indexes)]
    shown = [at for at, index in enumerate(trace.indexes) if index + context.start in subject.window]
    _draw(pointer_heatmap(axis, trace.attention, trace.chosen, range(shown[0], shown[-1] + 1)), "pointer")


def alternatives_panel(subject: Subject) -> None:
    model = state.load_model(subject.model_name)
    if not isinstance(model, Searches):
        return
    st.subheader("The likeliest readings", anchor=False)
    st.caption("From beam search, with the probability of each whole reading.")
    readings = model.alternatives(Unit.of(subject.words), _ALTERNATIVES)
    st.html(
        "".join(unit_html(replace(unit, speaker=f"{probability:.1%}"), speaker=True) for probability, unit in readings)
    )


@st.cache_data(max_entries=64, show_spinner=False)
def _influence(model_name: str, checkpoint: str, words: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
    return leave_one_out(state.load_model(model_name), words)


def _left_out(subject: Subject) -> tuple[np.ndarray, np.ndarray]:
    return _influence(subject.model_name, state.load_model(subject.model_name).card.checkpoint_hash, subject.words)


def verdict(subject: Subject) -> str:
    """What decided the result, in a sentence."""
    return what_decided(subject.model_name, subject.unit.keeping(subject.window), *_left_out(subject))


def probability_panel(subject: Subject) -> None:
    st.subheader("Probability of each word", anchor=False)
    st.caption(f"How likely **{literal(subject.model_name)}** finds it that the word was taken back.")
    values = np.array(subject.unit.probability)[subject.window]
    _draw(word_bars(subject.axis(range(len(values))), {"edited": values}, "probability", (0, 1)), "probability")


@place.fragment
def influence_panel(subject: Subject) -> None:
    st.subheader("Which words drove it", anchor=False)
    st.caption(
        "How far the chosen word's probability falls when each other word is left out. A bar below zero argued against."
    )
    whole, without = _left_out(subject)
    titles = [f"{subject.window.start + at + 1}. {word} ({whole[at]:.0%})" for at, word in enumerate(subject.words)]
    # A word of the text does not belong in the link, so its number stands for it.
    target = place.chosen("decision", word_to_explain(subject.unit.keeping(subject.window)), range(len(whole)))
    shown = place.showing("decision", titles[target], lambda title: place.choose(decision=titles.index(title)))
    st.selectbox("Decision on the word", titles, **shown)
    drops = np.nan_to_num(whole[target] - without[:, target])
    _draw(word_bars(subject.axis(range(len(whole))), {"drop": drops}, "fall in probability"), "influence")


def correlation_panel(subject: Subject) -> None:
    model = state.load_model(subject.model_name)
    if not isinstance(model, ShowsCorrelation):
        return
    st.subheader("The auto-correlation term's share", anchor=False)
    st.caption("Each word's log odds of being edited, split into what the comparisons between words add, and the rest.")
    share = model.correlation_share(subject.words)
    series = {"auto-correlation": share.log_odds - share.log_odds_without, "the rest": share.log_odds_without}
    _draw(word_bars(subject.axis(share.indexes), series, "log odds"), "correlation")


def _what_the_layers_read(words: tuple[str, ...], is_read: list[bool]) -> str:
    if all(is_read[at] for at in spoken_indexes(words)):
        return ""
    runs = groupby(zip(words, is_read, strict=True), itemgetter(1))
    quoted = " and ".join(f"“{' '.join(word for word, _ in run)}”" for read, run in runs if read)
    asked = f"only about {quoted}" if quoted else "nothing"
    return (
        f"A quick first pass decides the words that it is sure of, so these layers were asked {asked}. "
        "The charts show what they make of the whole sentence."
    )


@place.fragment
def layers_panel(subject: Subject, side_by_side: bool) -> None:
    model = state.load_model(subject.model_name)
    if not isinstance(model, ShowsLayers):
        return
    st.subheader("Layer by layer", anchor=False)
    if notice := _what_the_layers_read(subject.words, model.read_by_encoder(subject.words)):
        st.caption(literal(notice))
    trace = model.layer_trace(subject.words)
    layers, heads = trace.attention.shape[:2]
    left, right = st.columns(2, gap="large")
    numbers, choices = range(1, layers + 1), range(heads + 1)
    layer = left.select_slider("Layer", numbers, **place.kept("layer", (layers + 1) // 2, numbers))
    head = right.selectbox(
        "Attention head", choices, format_func=lambda at: str(at or "mean of all"), **place.kept("head", 0, choices)
    )
    words = subject.axis(trace.indexes)
    left, right = st.columns(2, gap="large") if side_by_side else (st.container(), st.container())
    with left:
        st.caption("Cosines between the words' vectors after this layer, with the sentence's mean vector taken away.")
        _draw(
            cosine_heatmap(words, trace.states[layer] - trace.states[layer].mean(0) * (len(words) > 1)), "layer_cosine"
        )
    with right:
        st.caption("Where each row's word attends. What a row lacks of 1 goes to the start and end of the text.")
        attention = trace.attention[layer - 1]
        _draw(attention_heatmap(words, attention[head - 1] if head else attention.mean(0)), "layer_attention")
