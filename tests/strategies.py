"""Hypothesis strategies for words, units and transcripts."""

from dataclasses import replace

from hypothesis import strategies as st

from disfl_core.transcript import FILLER_NAMES, Filler, Repair, Transcript, Turn, Unit

plain_words = st.sampled_from(["we", "We,", "went", "uh,", "the", "don't", "sh-", "shed.", "you", "know"])
typed_words = st.one_of(
    plain_words,
    st.text("[]{}+/-<>#()*\\.,:FA1a", min_size=1, max_size=6),
    st.text(st.characters(exclude_categories=("Cs", "Cc", "Z")), min_size=1, max_size=4),
    st.sampled_from(["C++", "and/or", "{x}", "+", "😊", "B.2:", "--", "-", "<laughs>", "==========", "{F", "((", "-/"]),
)


@st.composite
def labels_for(draw, unit):
    """The unit with random well-formed labels: each candidate is kept if it fits with those before it."""
    edges = st.integers(0, len(unit.words))
    unit = unit.annotated()
    for triple in draw(st.lists(st.tuples(edges, edges, edges), max_size=5)):
        tried = unit.annotated([*unit.repairs, Repair(*sorted(triple))], unit.fillers)
        unit = unit if tried.flaw() else tried
    for *pair, kind in draw(st.lists(st.tuples(edges, edges, st.sampled_from(list(FILLER_NAMES))), max_size=3)):
        tried = unit.annotated(unit.repairs, [*unit.fillers, Filler(*sorted(pair), kind)])
        unit = unit if tried.flaw() else tried
    return unit


@st.composite
def annotations_of(draw, transcript):
    """The transcript's words divided into random units, which run across turns, with random labels."""
    said = {}
    for unit in transcript.units:
        said.setdefault(unit.speaker, []).extend(zip(unit.places, unit.words, strict=True))
    units = []
    for speaker, words in said.items():
        while words:
            size = draw(st.integers(1, min(8, len(words))))
            places, own = zip(*words[:size], strict=True)
            words = words[size:]
            ending = draw(st.sampled_from(["complete", "abandoned", *([] if words else ["open"])]))
            units.append(replace(draw(labels_for(Unit(own, places, speaker))), ending=ending))
    return transcript.with_units(units)


@st.composite
def transcripts(draw, words=typed_words, speakers=("A", "B")):
    turn = st.builds(Turn, st.sampled_from(speakers), st.lists(words, min_size=1, max_size=7).map(tuple))
    return draw(annotations_of(Transcript.of_turns("talk", draw(st.lists(turn, min_size=1, max_size=4)))))
