"""A few sentences with their marks: the chosen labels, and other models' beneath them."""

from collections import Counter
from collections.abc import Sequence
from html import escape
from math import ceil

import streamlit as st

from disfl_core import models
from disfl_core.cleaning import clean_text
from disfl_core.models.architectures import ARCHITECTURES
from disfl_core.progress import tracked
from disfl_core.transcript import REPAIR_TYPES, Transcript, Unit, join_units
from disfl_core.transcript.drawing import units_html
from disfl_core.transcript.words import counted
from disfl_core.ui import place, state
from disfl_core.ui.detecting.results import Result
from disfl_core.ui.widgets.messages import literal
from disfl_core.ui.widgets.progress import progress_bar

_COMPARED_AT_FIRST = 2
_SENTENCES_A_PAGE = 10
_LEGEND = (
    '<div class="disfl" style="font-size: .875rem"><span class="reparandum">taken back</span> &nbsp; '
    '<span class="interregnum">said in between</span> &nbsp; <span class="repair">said instead</span> &nbsp; '
    '<span class="filler">filler</span></div>'
)


def _summary(transcript: Transcript) -> str:
    types = Counter(repair_type for unit in transcript.units for repair_type in unit.repair_types)
    found = [counted(types[name], "false start" if name == "restart" else name) for name in REPAIR_TYPES if types[name]]
    if pauses := sum(filler.kind == "F" for unit in transcript.units for filler in unit.fillers):
        found.append(counted(pauses, "pause"))
    return f"{', '.join(found) or 'no repairs'} in {counted(transcript.word_count, 'word')}"


def _has_speakers(transcript: Transcript) -> bool:
    return len({turn.speaker for turn in transcript.turns}) > 1


def _inspect_button(units: Sequence[Unit], given: Transcript, model: str | None, key: str) -> None:
    if st.button("Inspect", key=f"inspect {key}", help="See why the model decided this"):
        with_repair = next((unit for unit in units if unit.repairs), units[0])
        unit = join_units(units) if len(given.turns) == 1 else with_repair
        state.open_in_inspect(unit, model, one_unit=given.segmented)


def short_result(result: Result, shown: Transcript, given: Transcript, drop_markers: bool) -> None:
    """The clean text, and the marks that it follows from."""
    clean = clean_text(shown, drop_markers).strip() or "(Nothing is left.)"
    with st.container(border=True):
        st.caption("Clean text")
        st.html(f'<div class="disfl clean" dir="auto">{escape(clean)}</div>')
        st.caption("What was said")
        st.html(units_html(shown.units, _has_speakers(shown)))
        with st.container(horizontal=True, vertical_alignment="center"):
            who = f"**{literal(result.model)}** finds" if result.model else "The file marks"
            st.markdown(f"{who} {_summary(shown)}.", width="stretch")
            st.html(_LEGEND, width="content")
            _inspect_button(shown.units, given, result.model, "result")
            if st.button("Annotate", help="Correct these labels"):
                state.open_in_annotate(state.AnnotateRequest(result.transcript, 0, result.model))


def _is_from_a_paper(name: str) -> bool:
    return name in models.bundled_models() and name in ARCHITECTURES and not ARCHITECTURES[name].finds_units


def compared_models(result: Result) -> list[str]:
    """Lets the visitor choose them."""
    others = [name for name in state.model_names() if name != result.model]
    at_first = [state.chosen_model()] if result.model is None else []
    at_first += [name for name in others if _is_from_a_paper(name)][:_COMPARED_AT_FIRST]
    st.subheader("Other models, for comparison", anchor=False)
    st.caption(
        f"The models from two research papers ({', '.join(filter(_is_from_a_paper, state.model_names()))}) know only "
        "telephone calls. Nothing that other models mark goes into the clean text or the downloads."
    )
    kept = place.kept("compare", list(dict.fromkeys(at_first)), others)
    return st.pills("Compare with", others, selection_mode="multi", label_visibility="collapsed", **kept)


def _line(name: str | None, units: Sequence[Unit], given: Transcript, key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        is_described = key == "all" and _is_from_a_paper(name or "")
        about = f"  \n:small[:gray[{literal(ARCHITECTURES[name].description)}]]" if name and is_described else ""
        st.markdown(f"**{literal(name or 'In the file')}**{about}", width=250)
        marked = units_html(units, _has_speakers(given))
        # Contained, a long sentence wraps beside the name and the button, and does not push them to other lines.
        st.html(f'<div style="min-width: 15rem; contain: inline-size">{marked}</div>', width="stretch")
        _inspect_button(units, given, name, f"{key} {name}")


def comparison(names: Sequence[str], units: Sequence[Unit], given: Transcript) -> None:
    """Each model's marks on the same units."""
    for name in names:
        with st.container(border=True):
            _line(name, state.load_model(name).annotate(units), given, "all")


def _chosen_page(shown: Transcript) -> list[Unit]:
    with st.container(horizontal=True, vertical_alignment="center"):
        only_repairs = st.toggle("Only sentences with a repair", **place.kept("repaired", True))
        units = [unit for unit in shown.units if unit.repairs or not only_repairs]
        pages = max(1, ceil(len(units) / _SENTENCES_A_PAGE))
        kept = place.kept("page", 1, range(1, pages + 1))
        page = st.number_input("Page", 1, pages, label_visibility="collapsed", width=130, **kept)
        st.caption(f"of {counted(pages, 'page')}, {counted(len(units), 'sentence')}")
    return units[(page - 1) * _SENTENCES_A_PAGE : page * _SENTENCES_A_PAGE]


def paged_comparison(result: Result, shown: Transcript, given: Transcript) -> None:
    """A long document, a few sentences at a time."""
    with progress_bar(floats=True) as progress:
        progress("Comparing", 0)
        names, units = compared_models(result), _chosen_page(shown)
        boxes = [st.container(border=True, gap="xsmall") for _ in units]
        for name in tracked([result.model, *names] if units else [], "Comparing", progress):
            own = state.load_model(name).annotate(units) if name and name != result.model else units
            for number, (box, unit) in enumerate(zip(boxes, own, strict=True)):
                with box:
                    _line(name, [unit], given, str(number))
