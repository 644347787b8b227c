"""The controls for how much is cut."""

import streamlit as st

from disfl_core.cutting import CAUTIONS, Cutting
from disfl_core.ui import place

_KINDS = _PAUSES, _FALSE_STARTS, _MARKERS = "Pauses", "False starts", "Markers"


def cutting_controls(*, has_caution: bool) -> Cutting:
    """For a horizontal container. Labels that no model made have no probabilities to be cautious about."""
    kinds = st.pills(
        "Also cut",
        _KINDS,
        selection_mode="multi",
        help="Repetitions and corrections are always cut. Pauses are “uh” and “um”. A false start is a sentence that "
        "was begun and dropped. Markers are words such as “well”, “you know” and “like”.",
        **place.kept("cut", [_PAUSES, _FALSE_STARTS], _KINDS),
    )
    caution = Cutting.caution
    if has_caution:
        caution = st.select_slider(
            "Caution",
            CAUTIONS,
            width=190,
            help="Higher keeps the words that the model is less sure about. Lower cuts more.",
            **place.kept("caution", caution, CAUTIONS),
        )
    return Cutting(
        caution=caution,
        keep_pauses=_PAUSES not in kinds,
        keep_false_starts=_FALSE_STARTS not in kinds,
        drop_markers=_MARKERS in kinds,
    )
