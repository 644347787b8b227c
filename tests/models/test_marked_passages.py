"""Training on passages in which only the words taken back are marked."""

from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from marked import transcript

from disfl_core.errors import DisflError
from disfl_core.models.features.filler_tags import FILLER_TAGS
from disfl_core.models.transformer.inputs import JOINED, WINDOW
from disfl_core.training.data import TrainingData
from disfl_core.training.data.made_up_repairs import stuttered
from disfl_core.training.data.marked_passages import read_passages
from disfl_core.training.data.passages import as_heard, marked_examples
from disfl_core.training.data.targets import ANY, NO, YES, full_targets, guesses, one_of, partial_targets
from disfl_core.transcript.words import plain_form


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("passages") / "marked.txt"

    def passages(text):
        path.write_text(text, encoding="utf-8")
        return read_passages(path)

    return passages


def allowed_fillers(passage):
    return [
        "".join(sorted({tag[-1] for at, tag in enumerate(FILLER_TAGS) if guess.filler >> at & 1}))
        for guess in guesses(passage).values()
    ]


def test_the_marks(read):
    (passage,) = read("\n{We had-} Is it [red,] <um, no wait,> green or so-so?\n")
    assert passage.unit.words == (
        "We",
        "had-",
        "Is",
        "it",
        "red,",
        "um,",
        "no",
        "wait,",
        "green",
        "or",
        f"so-{JOINED}",
        "so?",
    )
    assert passage.unit.repairs == ((0, 2, 2), (4, 5, 9))
    assert passage.unit.fillers == ((5, 6, "F"), (6, 8, "E"))


@pytest.mark.parametrize("line", ["so [the the end", "so the] end", "[a {b} c] d"])
def test_a_stray_mark_is_named_with_its_line(read, line):
    with pytest.raises(DisflError, match=r"marked.txt:2: this . has no partner"):
        read(f"fine\n{line}")


def test_a_false_start_is_taken_back_and_may_or_may_not_be_edited(read):
    (passage,) = read("{We had-} Is [it a,] uh, it a shed?")
    targets = partial_targets(passage.unit, guesses(passage))
    assert targets["taken_back"] == [YES, YES, NO, YES, YES, ANY, NO, NO, NO]
    assert targets["edited"] == [ANY, ANY, NO, YES, YES, ANY, NO, NO, NO]
    assert (targets["end"][1], targets["end"][4]) == (one_of([0]), one_of([3]))


def test_a_pause_is_guessed_only_in_a_file_that_marks_none(read):
    assert allowed_fillers(read("It is 9 um wide.")[0]) == ["O", "O", "O", "F", "O"]
    assert allowed_fillers(read("It is 9 um <er> wide.")[0]) == ["O", "O", "O", "O", "F", "O"]


def test_a_marker_is_guessed_from_its_commas(read):
    marker, meant = read("It was, you know, cold.\nDo you know him?")
    assert (allowed_fillers(marker)[2:4], allowed_fillers(meant)[1:3]) == (["DE", "DE"], ["O", "O"])


def test_the_targets_of_full_labels():
    targets = full_targets(transcript("A.1: it was -/ so [ [ we, + we ] + {F uh } they ] left / it -/").units)
    assert targets["edited"] == targets["interruption"] == [NO, NO, NO, YES, YES, NO, NO, NO, NO]
    assert targets["taken_back"] == [YES, YES, NO, YES, YES, NO, NO, NO, ANY]
    assert (targets["start"][3:5], targets["end"][3:5]) == ([one_of([0]), one_of([1])], [one_of([1]), one_of([2])])


def test_an_interjection_is_not_taught_as_a_pause():
    (unit,) = transcript("A.1: {F Oh, } {F uh, } {F oh } dear /").units
    assert as_heard(unit).filler_kinds == ["D", "F", None, None]


words = st.lists(
    st.sampled_from(["we", "Left.", "follow-up", "th-", "uh,", "--", "so-so", "3.5", "a,"]), min_size=1, max_size=9
)
stretches = st.builds(
    lambda mark, some: mark % " ".join(some), st.sampled_from(["%s", "%s", "[%s]", "{%s}", "<%s>"]), words
)


@given(st.lists(stretches, max_size=40), st.integers(0, 999))
def test_every_word_of_every_example_has_its_targets(read, parts, seed):
    (passage,) = read(" ".join(["Well", *parts]))
    examples = list(marked_examples(passage, Random(seed)))
    assert examples
    for example in examples:
        assert 0 < len(example.words) <= WINDOW and all(map(plain_form, example.words))
        assert {len(values) for values in example.targets.values()} == {len(example.words)}


@given(st.integers(0, 999))
def test_taking_out_a_made_up_stutter_gives_the_passage_back(read, seed):
    (passage,) = read("So [we,] <uh,> we took the other road.")
    unit = stuttered(passage.unit, Random(seed))
    kept = [word for word, flag in zip(unit.words, unit.edited, strict=True) if not flag]
    assert len(unit.repairs) > 1 and kept == ["So", "uh,", "we", "took", "the", "other", "road."]


def test_dev_passages_are_never_trained_on(read):
    passages = read("".join(f"It is [the,] the number {number}.\n" for number in range(30)))
    data = TrainingData([], []).with_passages(passages * 2, [])
    assert len(data.dev_passages) == 6 and len(data.passages) == 54
    assert not {one.unit.words for one in data.passages} & {one.unit.words for one in data.dev_passages}
    with pytest.raises(DisflError, match="too little to train on"):
        TrainingData([], []).with_passages(passages[:5], passages[5:])
