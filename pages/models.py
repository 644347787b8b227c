"""Each model's card, terms, scores, speed and training curve. No model is loaded until its speed is measured."""

import pandas as pd
import streamlit as st

from disfl_core import models
from disfl_core.errors import DisflError
from disfl_core.evaluation.protocols import PROTOCOLS
from disfl_core.jobs.speed import words_per_second
from disfl_core.models.card import Card
from disfl_core.transcript import REPAIR_TYPES
from disfl_core.ui import place, state
from disfl_core.ui.analysis.picks import plain_table
from disfl_core.ui.training.parts import confirm_deletion, in_minutes, show_curves
from disfl_core.ui.training.rights import may_train
from disfl_core.ui.widgets.add_model import add_model_form
from disfl_core.ui.widgets.messages import literal, show_error

DATA_TITLES = {
    "dev": "Switchboard dev",
    "test": "Switchboard test",
    "held-out": "Own held-out data",
    "gum": "GUM",
    "disfl-qa": "Disfl-QA dev",
}


@st.cache_resource
def measured_speeds() -> dict[str, float]:
    """By checkpoint hash. They are this machine's, so every visitor sees them."""
    return {}


def megabytes(name: str) -> float:
    return sum(path.stat().st_size for path in models.checkpoint_folder(name).iterdir()) / 1e6


def overview(cards: dict[str, Card]) -> None:
    rows = [
        {
            "Model": name,
            "Origin": "bundled" if name in models.bundled_models() else "this workspace",
            **{f"{title} F1": card.scores.get(f"{key}/words", {}).get("f1") for key, title in DATA_TITLES.items()},
            "Words per second": round(card.speed.words_per_second) or None,
            "Size in MB": megabytes(name),
            "Description": card.description,
        }
        for name, card in cards.items()
    ]
    shown = pd.DataFrame(rows).dropna(axis="columns", how="all")
    layouts = {column: st.column_config.NumberColumn(format="%.1f") for column in shown if column[-2:] in ("F1", "MB")}
    layouts["Words per second"] = st.column_config.NumberColumn(format="localized")
    st.dataframe(shown, hide_index=True, column_config=layouts, placeholder="–")


def show_scores(card: Card) -> None:
    rows = []
    for key, scores in card.scores.items():
        data, _, protocol = key.partition("/")
        overall = {name: float(scores[name]) for name in ("precision", "recall", "f1")}
        by_type = {f"{kind.capitalize()} F1": float(scores["by_type"][kind]["f1"]) for kind in REPAIR_TYPES}
        rows.append(
            {"data": DATA_TITLES.get(data, data), "protocol": protocol, **overall, "support": scores["support"]}
            | by_type
        )
    if not rows:
        st.caption("Its card has no scores. Error analysis scores it on any annotated files.")
        return
    plain_table(pd.DataFrame(rows))
    used = (PROTOCOLS[name] for name in PROTOCOLS if any(row["protocol"] == name for row in rows))
    st.caption(" ".join(f"**{protocol.name}:** {protocol.description}." for protocol in used))


def show_speed(name: str, card: Card) -> None:
    if card.speed.words_per_second:
        st.markdown(f"**{card.speed.words_per_second:,.0f} words a second** on {literal(card.speed.machine)}")
    if st.button("Measure on this machine"):
        with st.spinner("Labelling the bundled sample…"):
            measured_speeds()[card.checkpoint_hash] = words_per_second(state.load_model(name))
    if speed := measured_speeds().get(card.checkpoint_hash):
        st.markdown(f"**{speed:,.0f} words a second** on this machine, on the bundled sample")


def show_card(name: str, card: Card) -> None:
    left, right = st.columns([3, 2], gap="large")
    with left:
        st.markdown("##### Training data")
        st.markdown("\n".join(f"- {literal(source)}" for source in card.data.sources or ["Not recorded"]))
        st.markdown("##### Terms")
        st.markdown(literal(card.terms or "The card states none. The terms of its training data apply."))
    with right:
        st.markdown("##### Speed")
        show_speed(name, card)
    st.markdown("##### Scores")
    show_scores(card)
    if card.curve:
        st.markdown(f"##### Training, {in_minutes(sum(row.get('seconds', 0) for row in card.curve))} in all")
        show_curves(card.curve)
    with st.expander(f"The whole card: checkpoint {card.checkpoint_hash}, settings, command and signatures"):
        st.code(card.as_json(names_documents=False), "json", wrap_lines=True, height=420)


st.title("Models", anchor=False)
cards = {}
for name in state.model_names():
    try:
        cards[name] = Card.read(models.checkpoint_folder(name))
    except DisflError as error:
        show_error(error)
overview(cards)
with st.container(horizontal=True, vertical_alignment="bottom"):
    with st.container(width=280):
        names = state.model_names()
        chosen = st.selectbox("Show the card of", names, **place.kept("card", state.chosen_model(), names))
    if chosen != state.chosen_model():
        st.button("Use this model", help="On every page", on_click=place.choose, kwargs={"model": chosen})
    st.space("stretch")
    with st.popover("Add a model"), st.container(width=460):
        if add_model_form():
            st.rerun()
    if chosen not in models.bundled_models() and may_train() and st.button("Delete"):
        confirm_deletion(chosen)
if chosen in cards:
    with st.container(border=True):
        st.subheader(literal(chosen), anchor=False)
        script = cards[chosen].data.script
        st.caption(literal(f"{cards[chosen].description}." + (f" {script} script." if script else "")))
        show_card(chosen, cards[chosen])
