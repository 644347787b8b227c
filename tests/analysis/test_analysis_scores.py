import numpy as np
import pytest
from analysis_inputs import analysis_of, gold_of, noisy_jsonl, relabelled, system_of
from scipy import stats
from sklearn import calibration, metrics

from disfl_core.analysis import Analysis, evaluate
from disfl_core.errors import DisflError
from disfl_core.evaluation import bootstrap
from disfl_core.evaluation.error_kinds import WORD_CLASSES
from disfl_core.evaluation.gold import Gold
from disfl_core.evaluation.protocols import PROTOCOLS
from disfl_core.evaluation.sentences import OUTCOMES
from disfl_core.evaluation.slices import SLICINGS
from disfl_core.evaluation.system import score
from disfl_core.formats import read_bytes
from disfl_core.sample import read_sample

SAMPLE = read_sample()
EVERYTHING = tuple(OUTCOMES)


@pytest.fixture(scope="module")
def noisy():
    gold = Gold(SAMPLE, PROTOCOLS["words"])
    files = {"good": noisy_jsonl(SAMPLE, 1, 0.04), "poor": noisy_jsonl(SAMPLE, 2, 0.15)}
    return Analysis(gold, [system_of(gold, f"{name}.jsonl", text, name) for name, text in files.items()])


def test_the_sample_is_large_well_formed_and_says_what_it_is():
    units = [unit for transcript in SAMPLE for unit in transcript.units]
    assert len(units) >= 300
    assert not any(unit.problems or unit.flaw() for unit in units)
    assert {kind for unit in units for kind in unit.repair_types} == {"repetition", "correction", "restart"}
    assert all(b"model-labelled" in transcript.source.data for transcript in SAMPLE)


def test_scores_confusion_curve_and_calibration_agree_with_scikit_learn(noisy):
    system = noisy.system("poor")
    wanted = [flag for unit in noisy.gold.units for flag in unit.edited]
    expected = metrics.precision_recall_fscore_support(wanted, system.probability > 0.5, average="binary")
    row = noisy.scores().query("system == 'poor' and measure == 'overall'").iloc[0]
    assert [row.precision, row.recall, row.f1] == pytest.approx([100 * value for value in expected[:3]])

    table = noisy.confusion().query("system == 'poor'")[list(WORD_CLASSES)].to_numpy()
    binary = [[table[3, 3], table[3, :3].sum()], [table[:3, 3].sum(), table[:3, :3].sum()]]
    assert binary == metrics.confusion_matrix(wanted, system.probability > 0.5).tolist()

    for point in noisy.precision_recall().query("system == 'poor'").iloc[::14].itertuples():
        flagged = system.probability > np.float32(point.threshold)
        assert point.precision == pytest.approx(100 * metrics.precision_score(wanted, flagged))
        assert point.recall == pytest.approx(100 * metrics.recall_score(wanted, flagged))
        assert noisy.at_threshold(point.threshold).f1[1] == pytest.approx(point.f1)

    observed, _ = calibration.calibration_curve(wanted, (system.probability + 1e-5).clip(0, 1), n_bins=10)
    assert noisy.calibration().query("system == 'poor'").observed.tolist() == pytest.approx(100 * observed)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_every_protocol_gives_the_same_counts_by_words_as_by_places(protocol):
    predicted = [relabelled(transcript, seed) for seed, transcript in enumerate(SAMPLE)]
    analysis = evaluate(SAMPLE, protocol=protocol, annotations={"other": predicted})
    found = analysis.as_json()["systems"]["other"]
    by_place = score(analysis.gold, predicted)
    expected = by_place.score
    assert 30 < found["f1"] == expected.overall.as_json()["f1"] < 95
    for kind, counts in expected.by_type.items():
        assert analysis.listing(where=f"measure={kind}", show=EVERYTHING).events.counts == counts
    assert found["exact_repair"]["f1"] == round(by_place.exact_repairs.f1, 2)


def fractions(rows):
    return np.hstack([bootstrap.f1_fraction(half) for half in np.hsplit(rows, 2)])


def f1(hits, false_alarms, misses, axis=-1):
    return 200 * hits.sum(axis) / (2 * hits + false_alarms + misses).sum(axis)


@pytest.mark.parametrize("groups", [60, 1500])
def test_intervals_agree_with_scipy(groups):
    rows = np.random.default_rng(0).poisson(np.array([6, 1, 2]) * 20 / groups, (groups, 3))
    expected = stats.bootstrap(tuple(rows.T), f1, paired=True, method="percentile", n_resamples=4000, random_state=1)
    assert bootstrap.intervals(rows)["f1"] == pytest.approx(tuple(expected.confidence_interval), abs=0.4)


@pytest.mark.parametrize("groups", [40, 1500])
def test_the_paired_test_agrees_with_scipy(groups):
    random = np.random.default_rng(3)
    rows = np.hstack([random.poisson([6, 1, 2], (groups, 3)), random.poisson([6, 1, 2 + 8 / groups], (groups, 3))])
    stacked = np.vstack([rows[:, :3], rows[:, 3:]])

    def gap(first, second):
        return f1(*stacked[first.astype(int)].T) - f1(*stacked[second.astype(int)].T)

    sides = np.arange(groups), groups + np.arange(groups)
    expected = stats.permutation_test(sides, gap, permutation_type="samples", n_resamples=3000, random_state=1)
    found = bootstrap.paired_test(fractions(rows))
    assert found.difference == pytest.approx(expected.statistic)
    assert found.p == pytest.approx(expected.pvalue, abs=0.04)
    assert found.low < found.difference < found.high


def test_three_sentences_that_favour_one_system_are_not_significant():
    rows = np.array([[2, 0, 0, 0, 0, 2]] * 3 + [[1, 0, 1, 1, 0, 1]] * 20)
    assert bootstrap.paired_test(fractions(rows)).p == pytest.approx(0.25, abs=0.02)


def test_a_few_words_that_are_all_right_still_look_uncertain():
    markup = "A.1: [ we, + we ] left / [ it, + it ] rained /"
    analysis = analysis_of(markup, same=markup)
    row = analysis.scores().iloc[0]
    assert (row.f1, row.little_support, row.resampled) == (100, True, "units")
    assert row.f1_low < 60
    assert "too few conversations" in analysis.interval_note


def test_conversations_are_resampled_where_there_are_enough(noisy):
    assert set(noisy.scores().resampled) == {"conversations"}
    assert set(noisy.slices("document").resampled) == {"units"}
    assert noisy.compare("good", "poor").p[0] < 0.01
    assert noisy.compare("good", "good").p.tolist() == [1] * 4


@pytest.mark.parametrize("by", SLICINGS)
def test_slices_add_up_to_the_whole_and_list_exactly_their_words(noisy, by):
    counts = ["hits", "false_alarms", "misses"]
    frame = noisy.slices(by).query("system == 'poor'")
    assert frame[counts].sum().tolist() == noisy.scores()[counts].iloc[1].tolist()
    assert len(frame) > 1 or by == "unknown words"
    for row in frame.head(4).itertuples():
        listed = noisy.sentences("poor", f"{by}={row.slice}", EVERYTHING)
        assert listed[counts].sum().tolist() == [row.hits, row.false_alarms, row.misses]


@pytest.mark.parametrize(
    ("by", "expected"),
    [
        ("reparandum length", {"1 word": 1, "2 words": 3, "3 words": 6}),
        ("distance", {"no repair": 3, "1 word": 1, "2 words": 3, "4–5 words": 3}),
        ("nesting depth", {"outermost": 9, "depth 2": 1}),
        ("interregnum", {"none": 7, "present": 3}),
        ("copied words", {"none": 3, "half or more": 3, "all": 4}),
        ("partial word", {"none": 7, "present": 3}),
    ],
)
def test_properties_of_repairs(by, expected):
    markup = """A.1: [ [ we, + we, ] + we ] left / [ on the red b-, + {F uh, } on the blue ] bus /
        [ it was a, + ] never mind / [ I think, + I think ] so /"""
    frame = analysis_of(markup, same=markup).slices(by)
    assert dict(zip(frame.slice, frame.support, strict=True)) == expected


GOLD = """A.1: [ it was a, + ] never mind / we had had enough / [ on the red, + {F uh, } on the blue ] bus /
    call the bank tomorrow / [ I, + I ] see /"""
SLOPPY = """A.1: it was a, never mind / we [ had + had ] enough / on [ the red, + {F uh, } on the blue ] bus /
    [ call the + ] bank tomorrow / [ I, + I ] see /"""


def test_errors_are_sorted_into_kinds():
    analysis = analysis_of(GOLD, sloppy=SLOPPY)
    frame = analysis.error_kinds()
    words = {"missed": 3, "spurious": 2, "boundary wrong": 1, "meant repetition cut": 1}
    assert dict(zip(frame.kind, frame.words, strict=True)) == words
    listed = analysis.sentences(where="error=boundary wrong").iloc[0]
    assert listed["gold"] == "⟦on the red⟧ uh on the blue bus"
    assert listed["system sloppy"] == "on ⟦the red⟧ uh on the blue bus"


def test_parts_of_repairs_and_the_papers_view():
    analysis = analysis_of(GOLD, sloppy=SLOPPY)
    counts = analysis.structure().set_index("measure")[["hits", "false_alarms", "misses"]]
    assert counts.T.to_dict("list") == {
        "exact repair": [1, 3, 2],
        "interruption point": [2, 2, 1],
        "interregnum": [1, 0, 0],
    }
    assert analysis.paper_view().iloc[0, 1:].tolist() == pytest.approx([200 / 3, 400 / 10, 600 / 13])


def test_the_costliest_slice_comes_first():
    ranked = analysis_of(GOLD, sloppy=SLOPPY).ranked_slices()
    assert ranked.cost.nunique() > 2 and ranked.cost.is_monotonic_decreasing
    restarts = ranked.query("by == 'type' and slice == 'restart'").iloc[0]
    assert restarts.cost == pytest.approx(5 / 13 * 600 / 13)
    assert restarts.if_solved == pytest.approx(1200 / 14 - 600 / 13)


def test_filters_by_text_and_by_who_is_right():
    analysis = analysis_of(GOLD, sloppy=SLOPPY, careful=GOLD.replace("[ it was a, + ]", "it was a,"))
    assert len(analysis.sentences("sloppy")) == 4
    assert analysis.sentences("sloppy", text="The BANK,")["gold"].tolist() == ["call the bank tomorrow"]
    assert len(analysis.sentences("sloppy", right="careful")) == 3 == analysis.compare().only_second_right[0]
    assert analysis.sentences("careful", right="sloppy").empty
    with pytest.raises(DisflError, match="there is no 'rare'; choose from missed"):
        analysis.sentences(where="error=rare")


def test_what_cannot_be_gold_is_left_out_aloud_or_refused():
    assert gold_of("A.1: [ a b / [ so + so ] /").notes == ["Left out: 1 malformed unit."]
    good, never_marked = (read_bytes(b"A.1: [ so + so ] /", f"sw_{n}_2335.dff")[0] for n in ("0100", "1300"))
    assert "1 call of sw13utt" in Gold([good, never_marked], PROTOCOLS["words"]).notes[0]
    for transcripts, cause in [
        ([never_marked], "never annotated"),
        (read_bytes(b"the the end", "plain.txt"), "plain: it has no labels to score against"),
        ([good.with_origin("suggested")], "unreviewed suggestions"),
        (read_bytes(b"A.1: [ a b /", "broken.dff"), "no well-formed unit"),
    ]:
        with pytest.raises(DisflError, match=cause):
            Gold(transcripts, PROTOCOLS["words"])
