import json

import pandas as pd
import streamlit as st

from disfl_core.annotation.agreement import KINDS, OVERALL, agreement
from disfl_core.annotation.team.progress import confirmed_annotations
from disfl_core.errors import DisflError
from disfl_core.paths import safe_name
from disfl_core.ui import workspace
from disfl_core.ui.annotating.controls import team_header

MEASURES = {
    "f1": ("Pairwise F1", "%.1f", "Edited words that both marked, against those that either did. Mean over pairs."),
    "kappa": ("Cohen's κ", "%.3f", "Edited or not, over all words, corrected for chance. Mean over pairs."),
    "alpha": ("Krippendorff's α", "%.3f", "Edited or not, over all words and all annotators at once."),
    "exact": ("Exact repairs", "%.1f", "F1 of repairs with the same three edges. Mean over pairs."),
}
COLUMNS = {
    name: st.column_config.NumberColumn(title, format=form, help=meaning)
    for name, (title, form, meaning) in MEASURES.items()
}

project = team_header("Agreement")
annotations = confirmed_annotations(workspace.database(), project)
try:
    result = agreement(annotations)
except DisflError:
    st.info(
        "No two annotators have confirmed the same units yet. On the Projects page, under Team, "
        "assign each document to two or more of them."
    )
    st.stop()

for column, (name, value) in zip(st.columns(len(MEASURES)), result.summary(OVERALL).items(), strict=True):
    title, form, meaning = MEASURES[name]
    column.metric(title, "–" if value is None else form % value, help=meaning, border=True)
st.caption(
    f"Over the {result.words:,} words that two or more annotators have confirmed. A repair that only one of them "
    "marked counts as disagreement. An empty cell means that nobody marked a repair of that type."
)

st.subheader("By type", anchor=False)
rows = [{"Type": kind, **result.summary(kind)} for kind in KINDS]
st.dataframe(pd.DataFrame(rows), hide_index=True, column_config=COLUMNS, placeholder="")

st.subheader("By pair", anchor=False)
rows = [
    {"Pair": " and ".join(pair), "Type": kind, "Words": scores[kind].words, **result.pair_summary(pair, kind)}
    for kind in KINDS
    for pair, scores in result.pairs.items()
]
st.dataframe(pd.DataFrame(rows), hide_index=True, column_config=COLUMNS, placeholder="")
st.download_button(
    "Download as JSON",
    json.dumps(result.as_json(), indent=2),
    f"{safe_name(project.name)}.agreement.json",
    on_click="ignore",
)
