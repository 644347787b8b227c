import json

import numpy as np
import pytest
from analysis_inputs import gold_of, system_of
from scipy import stats

from disfl_core.analysis import Analysis, evaluate
from disfl_core.cli import main
from disfl_core.errors import DisflError
from disfl_core.evaluation import bootstrap
from disfl_core.evaluation.gold import Gold
from disfl_core.evaluation.protocols import PROTOCOLS
from disfl_core.evaluation.slices import SLICINGS
from disfl_core.formats import read_bytes
from disfl_core.sample import read_sample

SAMPLE = read_sample()
# Five fluent words, and five disfluent ones: two edited, a pause and an editing term of two words.
BOOKING = "A.1: Book it [ for Monday, + {F uh, } {E I mean, } for Friday ] please. /"
TWO = "A.1: {F Uh, } we fed [ the, + the ] goat. / It slept in the barn. /"


def analysis_of_text(markup, text, *, protocol="words", file="llm.txt"):
    gold = gold_of(markup, protocol)
    return Analysis(gold, [system_of(gold, file, text, "llm")])


def text_json(markup, text, **options):
    return analysis_of_text(markup, text, **options).as_json()["systems"]["llm"]["text"]


def meant(transcripts):
    gold = Gold(transcripts, PROTOCOLS["words"])
    labels = (zip(unit.words, unit.edited, unit.filler_kinds, strict=True) for unit in gold.units)
    return [[word for word, edited, kind in unit if not edited and kind not in ("F", "E", "D")] for unit in labels]


@pytest.mark.parametrize(
    ("text", "fer", "der", "exact", "precision", "recall"),
    [
        ("Book it for Friday, please!", 0, 0, 100, 100, 100),
        ("book it for monday uh i mean for friday please", 0, 100, 0, 0, 0),
        ("book it uh for friday please", 0, 20, 0, 100, 80),
        # Of the two copies of "for", the fluent one is taken to be the one that stayed.
        ("book it for please", 20, 0, 0, 83.33, 100),
        ("book it for friday thanks", 20, 0, 0, 83.33, 100),
        ("book it for friday please now", 20, 0, 0, 100, 100),
        # Changing a disfluent word (4) is cheaper than deleting it and inserting another (6).
        ("book it banana for friday please", 0, 20, 0, 100, 100),
        # Five copies, and an insertion between two of them.
        ("book it for monday uh oh i mean for friday please", 0, 120, 0, 0, 0),
        # "For Monday" is copied, and "for Friday" is lost.
        ("book it for monday please", 40, 40, 0, 60, 60),
    ],
)
def test_rates_worked_by_hand(text, fer, der, exact, precision, recall):
    found = text_json(BOOKING, text)
    names = ("fer", "der", "exact", "removal_precision", "removal_recall")
    assert [found[name] for name in names] == [fer, der, exact, precision, recall]


def test_classes_types_and_words_per_1000():
    found = text_json(BOOKING, "book for monday uh for friday please")
    assert found["removed"] == {"edited_word": 0, "filled_pause": 0, "editing_term": 100}
    assert (found["lost_per_1000"], found["left_per_1000"]) == (100, 300)
    correction = found["by_type"]["correction"]
    assert [correction[key] for key in ("fer", "der", "fluent_words", "left_per_1000")] == [0, 100, 2, 200]
    assert found["by_type"]["restart"]["der"] is None


@pytest.mark.parametrize(("protocol", "der"), [("words", 0), ("raw", 50)])
def test_partial_words_count_where_the_protocol_gives_them(protocol, der):
    assert text_json("A.1: {F Um, } a b- boat /", "A b- boat", protocol=protocol)["der"] == der


def test_a_malformed_unit_may_be_in_the_text_or_not():
    markup = "A.1: [ the cat the dog / [ the + the ] cat sat /"
    assert [text_json(markup, text)["exact"] for text in ("the cat sat", "the cow ran off\nthe cat sat")] == [100, 100]


def test_a_gold_that_marks_no_fillers_does_not_mean_its_pauses():
    assert text_json("A.1: so uh [ we + we ] left /", "so we left")["exact"] == 100


@pytest.mark.parametrize("separator", ["\n", " "])
def test_bananas_are_seen_where_the_f1_of_edited_words_is_blind(separator):
    words = iter(range(10**6))
    units = [["banana" if next(words) % 20 in (3, 9, 16) else word for word in unit] for unit in meant(SAMPLE)]
    gold = Gold(SAMPLE, PROTOCOLS["words"])
    analysis = Analysis(gold, [system_of(gold, "llm.txt", separator.join(map(" ".join, units)), "llm")])
    found = analysis.as_json()["systems"]["llm"]
    assert found["f1"] > 95
    assert (found["text"]["fer"], found["text"]["der"]) == pytest.approx((15, 0), abs=0.1)
    assert "FER of 15.0" in analysis.text_reminders["llm"]


@pytest.mark.parametrize(
    ("text", "invented"),
    [
        ("Sure! Here is the cleaned text:\n\nWe fed the goat.\nIt slept in the barn.", 6),
        ("Sure! Here is the cleaned text: We fed the goat. It slept in the barn.", 6),
        ("Cleaned: We fed the goat.\nCleaned: It slept in the barn.", 2),
        ("Of course, gladly.\n1. We fed the goat.\n2. It slept in the barn.\nAnything else?", 5),
    ],
)
def test_a_preamble_is_invented_and_is_pointed_out(text, invented):
    analysis = analysis_of_text(TWO, text)
    wrong = {name: count for name, count in analysis.text_listing().counts.items() if count}
    assert wrong == {"invented": invented}
    assert "preamble" in analysis.warnings[0]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("asr.json", json.dumps({"text": "", "segments": [{"start": 0, "end": 2, "text": " We fed the coat. It slept"},
                                                          {"start": 2, "end": 3, "text": " in the barn."}]})),
        ("asr.srt", "1\n00:00:00,000 --> 00:00:03,000\nWe fed the coat. It slept in the barn.\n"),
        ("asr.txt", "Speaker 1: We fed the coat.\nSpeaker 2: It slept\nSpeaker 1: in the barn.\n"),
        ("asr.txt", "A: We fed the coat.\nB: It slept\nA: in the\nB: barn.\n"),
        ("answers.json", json.dumps({"q1": "We fed the coat.", "q2": "It slept in the barn."})),
    ],
)  # fmt: skip
def test_a_recognisers_output_is_scored_as_text(file, text):
    found = text_json(TWO, text, file=file)
    assert (found["fer"], found["der"], found["exact"]) == (11.11, 0, 50)


def test_a_paraphrase_is_scored():
    assert 50 < text_json(TWO, "The goat got fed.\nThen it went to sleep in our barn.")["fer"] < 120


def test_shifted_lines_find_their_words():
    lines = list(map(" ".join, meant(SAMPLE)))
    shifted = [f"{lines[0]} {lines[1]}", *lines[2:], "bye"]
    gold = Gold(SAMPLE, PROTOCOLS["words"])
    assert Analysis(gold, [system_of(gold, "llm.txt", "\n".join(shifted))]).text_scores().fer[0] < 0.1


def test_a_system_of_labels_is_scored_on_its_clean_text():
    found = text_json(BOOKING, BOOKING.replace("[ for Monday,", "for [ Monday,"), file="mine.dff")
    assert (found["fer"], found["der"]) == (0, 20)


def test_the_difference_of_each_sentence():
    analysis = analysis_of_text(TWO, "Uh we fed the goat today.\nIt wept in barn.")
    assert analysis.text_sentences()["system llm"].tolist() == [
        "[left in: Uh,] we fed ⟦the,⟧ the goat. [invented: today.]",
        "It [changed: slept > wept] in [lost: the] barn.",
    ]
    assert analysis.text_sentences(show=["lost"])["gold"].tolist() == ["It slept in the barn."]
    assert len(analysis.text_sentences(where="class=filled pause")) == 1
    assert [len(analysis.text_sentences(text=text)) for text in ("bar", "the BARN")] == [0, 1]
    with pytest.raises(DisflError, match="there is no 'error'; choose from measure, class"):
        analysis.text_sentences(where="error=missed")


@pytest.fixture(scope="module")
def two_cleaners():
    gold = Gold(SAMPLE, PROTOCOLS["words"])
    careless = [unit[1:] if at % 3 else [*unit, "okay"] for at, unit in enumerate(meant(SAMPLE))]
    texts = {"careless": map(" ".join, careless), "idle": gold.texts}
    return Analysis(gold, [system_of(gold, "a.txt", "\n".join(lines) + "\n", name) for name, lines in texts.items()])


@pytest.mark.parametrize("by", SLICINGS)
def test_slices_of_text_add_up_and_list_exactly_their_words(two_cleaners, by):
    frame = two_cleaners.text_slices(by).query("system == 'careless'")
    whole = two_cleaners.text_scores().iloc[0]
    sums = ["fluent", "disfluent", "lost_per_1000"]
    assert frame[sums].sum().tolist() == pytest.approx(whole[sums].tolist())
    row = frame.sort_values("fluent").iloc[-1]
    listed = two_cleaners.text_listing("careless", f"{by}={row.slice}").counts
    assert sum(listed.values()) == pytest.approx((row.fer * row.fluent + np.nan_to_num(row.der) * row.disfluent) / 100)


def test_two_cleaners_are_compared_on_each_rate(two_cleaners):
    scores = two_cleaners.text_scores().query("measure == 'overall'")
    tests = two_cleaners.text_compare().query("measure == 'overall'").set_index("score")
    for rate in ("fer", "der", "exact", "removal_f1"):
        assert tests.difference[rate] == pytest.approx(scores[rate].iloc[0] - scores[rate].iloc[1])
    assert tests.p["fer"] < 0.01 and tests.low["fer"] > 0 > tests.high["der"]


@pytest.mark.parametrize("groups", [60, 1500])
def test_intervals_of_rates_agree_with_scipy(groups):
    rows = np.random.default_rng(0).poisson([1, 9], (groups, 2))

    def rate(above, below, axis=-1):
        return above.sum(axis) / below.sum(axis)

    expected = stats.bootstrap(tuple(rows.T), rate, paired=True, method="percentile", n_resamples=3000, random_state=1)
    assert bootstrap.rate_intervals(rows[:, None])[0, 1:] == pytest.approx(expected.confidence_interval, abs=0.002)


PAIRS = "said,meant\nwe we fed it,We fed it.\nwho uh fed they goat,Who fed the goat?\nopen no shut it,Shut it.\n"


def test_pairs_without_labels_count_as_text_alone(tmp_path, capsys):
    (tmp_path / "pairs.csv").write_text(PAIRS)
    (tmp_path / "llm.txt").write_text("we fed it\nwho uh fed they goat\nshut it\n")
    arguments = [str(tmp_path / "pairs.csv"), "--reference-column", "meant", "--predictions", str(tmp_path / "llm.txt")]
    assert main(["evaluate", *arguments, "--json"]) == 0
    out, err = capsys.readouterr()
    found = json.loads(out)["systems"]["llm"]
    assert (found["f1"], found["support"]) == (100, 2)
    assert [found["text"][key] for key in ("fer", "der", "exact")] == [11.11, 25, 66.67]
    assert "derived for 2 of 3 pairs. That failed for 1" in err
    assert main(["evaluate", *arguments]) == 0
    out = capsys.readouterr().out
    assert out.index("Scores of text") < out.index("Edited words") < out.index("llm gives text, with a FER of 11.1")


@pytest.mark.parametrize("protocol", ["words", "raw"])
def test_the_fluent_side_of_pairs_is_a_perfect_answer(protocol):
    rows = ["text,meant", "who did they uh goat,Who then fed the goat today?", "a t shirt is is it,A T-shirt it is"]
    pairs = read_bytes("\n".join(rows).encode(), "pairs.csv", options={"reference_column": "meant"})
    answers = read_bytes(b"Who then fed the goat today?\nA T-shirt it is\n", "llm.txt")
    found = evaluate(pairs, protocol=protocol, annotations={"llm": answers}).text_scores().iloc[0]
    assert (found.fer, found.der, found.exact) == (0, 0, 100)
