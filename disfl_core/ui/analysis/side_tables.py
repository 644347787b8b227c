"""Scores shown beside the analysis: on corrected gold, and from the models' cards."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from disfl_core import models
from disfl_core.analysis import Analysis
from disfl_core.models.card import Card
from disfl_core.transcript import REPAIR_TYPES
from disfl_core.transcript.words import counted
from disfl_core.ui.analysis.picks import plain_table
from disfl_core.ui.analysis.view import bound, one_of, view
from disfl_core.ui.widgets.messages import literal

_GOLDS = ("original", "corrected")


def original_and_corrected(original: Analysis, corrected: Analysis, changed: int) -> Analysis:
    """Draws both, and returns the one that the rest of the page is to use."""
    with st.container(border=True):
        words, table = st.columns([1, 1.5], gap="large")
        with table:
            plain_table(original.beside(corrected))
        with words:
            st.markdown(
                f"**{counted(changed, 'unit')} of the gold {'has' if changed == 1 else 'have'} been corrected.**"
            )
            st.caption(
                "Correcting only a model's errors flatters that model: where it shares a mistake with the gold, "
                "nobody looks. Report the original score too."
            )
            chosen = one_of(view().gold, _GOLDS)
            st.segmented_control(
                "Analyse the errors against",
                _GOLDS,
                format_func=lambda name: f"{name.capitalize()} gold",
                required=True,
                **bound("gold", chosen),
            )
    return corrected if chosen == "corrected" else original


def card_scores(names: Sequence[str]) -> None:
    """What these models' cards say of them on Switchboard."""
    rows = []
    for name in names:
        for measured_on, scores in Card.read(models.checkpoint_folder(name)).scores.items():
            split, _, protocol = measured_on.partition("/")
            if split in ("dev", "test") and "by_type" in scores:
                by_type = {f"{kind.capitalize()} F1": float(scores["by_type"][kind]["f1"]) for kind in REPAIR_TYPES}
                overall = {key: float(scores[key]) for key in ("precision", "recall", "f1")}
                rows.append({"model": name, "split": split, "protocol": protocol, **overall, **by_type})
    if rows:
        rows.sort(key=lambda row: (row["protocol"] != "words", row["protocol"], row["split"] != "test"))
        first = rows[0]["split"], rows[0]["protocol"]
        told = ", ".join(f"{row['model']} {row['f1']:.1f}" for row in rows if (row["split"], row["protocol"]) == first)
        with st.expander(literal(f"On real speech, from the models' cards. Switchboard {first[0]} F1: {told}")):
            plain_table(pd.DataFrame(rows))
