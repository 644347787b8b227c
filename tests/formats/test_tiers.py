import pytest
from format_checks import corrected, markup, passages, read, read_source, times, turns, with_repeats
from praatio import textgrid as praatio
from pympi.Elan import Eaf

from disfl_core.errors import DisflError
from disfl_core.formats import write_bytes
from disfl_core.formats.questions import Ambiguous

QUOTED = 'she said "the the\nend"'


@pytest.fixture(params=["long_textgrid", "short_textgrid"])
def grid(request, tmp_path):
    def save(**tiers):
        made = praatio.Textgrid(0, 10)
        for name, entries in tiers.items():
            made.addTier((praatio.IntervalTier if len(entries[0]) == 3 else praatio.PointTier)(name, entries, 0, 10))
        made.save(str(tmp_path / "made.TextGrid"), request.param, True)
        return (tmp_path / "made.TextGrid").read_bytes()

    return save


def entries(data, tmp_path):
    (tmp_path / "out.TextGrid").write_bytes(data)
    opened = praatio.openTextgrid(str(tmp_path / "out.TextGrid"), False)
    return {tier.name: [tuple(entry) for entry in tier.entries] for tier in opened.tiers}


def test_quotes_and_line_breaks_in_an_interval(grid, tmp_path):
    data = grid(Ana=[(1, 2.5, QUOTED)], pitch=[(3, 'a "peak"')])
    transcript = read(data, "a.textgrid")
    assert (turns(transcript), times(transcript)) == ([("Ana", 'she said "the the end"')], [(1, 2.5)])
    assert write_bytes([transcript], "textgrid") == data
    output = write_bytes([with_repeats(transcript)], "textgrid")
    added = {"Ana-repairs": [(1, 2.5, 'she said [ "the + the ] end" /')]}
    assert entries(output, tmp_path) == entries(data, tmp_path) | added
    again = read(output, "a.TextGrid")
    assert markup(again) == markup(with_repeats(transcript))
    assert write_bytes([again], "textgrid") == output


def test_words_that_look_like_the_files_own_syntax(grid):
    text = 'the item [1] is "IntervalTier" ! intervals [2]: xmin = 3'
    assert passages(read(grid(Ana=[(1, 2, text)]), "a.TextGrid")) == [text]


def test_a_tier_of_words_gets_roles_with_their_times(grid, tmp_path):
    words = [(0, 1, "the"), (1, 2, "uh"), (2, 2.2, "sp"), (2.2, 3, "the"), (3, 4, "end"), (8, 9, "end")]
    transcript = read(grid(words=words, phones=[(0, 1, "DH")]), "a.TextGrid")
    assert passages(transcript) == ["the uh the end", "end"]
    tiers = entries(write_bytes([corrected(with_repeats(transcript), "end", "bend")], "textgrid"), tmp_path)
    assert tiers["words-roles"] == [(0, 1, "reparandum"), (1, 2, "interregnum"), (2.2, 3, "repair")]
    assert tiers["words"][-1] == (8, 9, "bend")


def test_several_tiers_are_asked_about_and_the_answer_is_remembered(grid):
    data = grid(
        Ana=[(0, 1, "take the"), (1.5, 3, "the bus")], Bo=[(0.5, 2, "mm right")], remarks=[(0, 9, "noisy room")]
    )
    with pytest.raises(Ambiguous, match="--tier from 'Ana', 'Bo', 'remarks'"):
        read(data, "a.TextGrid")
    with pytest.raises(Ambiguous, match="no tier 'Cy'"):
        read(data, "a.TextGrid", tier="Ana\nCy")
    transcript = read(data, "a.TextGrid", tier="Ana\nBo")
    assert passages(transcript) == ["take the the bus", "mm right"]
    assert read_source(transcript.source, "a") == transcript


def test_utf16_stays_utf16(grid):
    data = grid(Ana=[(0, 1, "ŋa ŋa")]).decode().encode("utf-16")
    assert '"[ ŋa + ŋa ] /"' in write_bytes([with_repeats(read(data, "a.TextGrid"))], "textgrid").decode("utf-16")


def test_a_cut_off_textgrid_is_refused(grid):
    with pytest.raises(DisflError, match="damaged"):
        read(grid(Ana=[(0, 1, "one"), (1, 2, "two")])[:-25], "a.TextGrid")


def annotation(kind, name, text, **attributes):
    listed = " ".join(f'{key.upper()}="{value}"' for key, value in attributes.items())
    value = f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE>"
    return f'<ANNOTATION><{kind}_ANNOTATION ANNOTATION_ID="{name}" {listed}>{value}</{kind}_ANNOTATION></ANNOTATION>'


EAF = f"""<?xml version="1.0" encoding="UTF-8"?>
<ANNOTATION_DOCUMENT AUTHOR="" DATE="2020-01-01T00:00:00Z" FORMAT="3.0" VERSION="3.0"
 xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="EAFv3.0.xsd">
<HEADER TIME_UNITS="milliseconds"><PROPERTY NAME="lastUsedAnnotationId">7</PROPERTY></HEADER>
<TIME_ORDER><TIME_SLOT TIME_SLOT_ID="ts1" TIME_VALUE="1000"/><TIME_SLOT TIME_SLOT_ID="ts2"/>
<TIME_SLOT TIME_SLOT_ID="ts3" TIME_VALUE="4000"/></TIME_ORDER>
<TIER TIER_ID="ref" PARTICIPANT="Ana" LINGUISTIC_TYPE_REF="top">
{annotation("ALIGNABLE", "a1", "clip.001", time_slot_ref1="ts1", time_slot_ref2="ts3")}</TIER>
<TIER TIER_ID="tx" PARENT_REF="ref" LINGUISTIC_TYPE_REF="same">
{annotation("REF", "a2", "tea tea &amp; cake", annotation_ref="a1")}</TIER>
<TIER TIER_ID="wd" PARENT_REF="tx" LINGUISTIC_TYPE_REF="parts">
{annotation("REF", "a4", "cake", annotation_ref="a2", previous_annotation="a3")}
{annotation("REF", "a3", "tea", annotation_ref="a2")}</TIER>
<TIER TIER_ID="half" PARENT_REF="ref" LINGUISTIC_TYPE_REF="top">
{annotation("ALIGNABLE", "a5", "tea tea.", time_slot_ref1="ts1", time_slot_ref2="ts2")}
{annotation("ALIGNABLE", "a7", "and cake", time_slot_ref1="ts2", time_slot_ref2="ts3")}</TIER>
<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="top" TIME_ALIGNABLE="true"/>
<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="same" CONSTRAINTS="Symbolic_Association" TIME_ALIGNABLE="false"/>
<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="parts" CONSTRAINTS="Symbolic_Subdivision" TIME_ALIGNABLE="false"/>
<!-- kept --></ANNOTATION_DOCUMENT>"""


@pytest.mark.parametrize(
    ("tier", "texts", "spans"),
    [
        ("tx", ["tea tea & cake"], [(1, 4)]),
        ("wd", ["tea cake"], [(1, 4)]),
        ("half", ["tea tea.", "and cake"], [(1, 2.5), (2.5, 4)]),
    ],
)
def test_annotations_take_their_time_and_speaker_from_the_parent_tier(tier, texts, spans):
    transcript = read(EAF, "a.eaf", tier=tier)
    assert (turns(transcript), times(transcript)) == ([("Ana", text) for text in texts], spans)


def test_elan_gets_a_dependent_repair_tier_and_keeps_the_rest(tmp_path):
    output = write_bytes([with_repeats(read(EAF, "a.eaf", tier="tx"))], "eaf")
    (tmp_path / "out.eaf").write_bytes(output)
    opened = Eaf(str(tmp_path / "out.eaf"), suppress_version_warning=True)
    assert list(opened.get_tier_names()) == ["ref", "tx", "wd", "half", "tx-repairs"]
    assert opened.tiers["tx-repairs"][1]["a8"][:2] == ("a2", "[ tea + tea ] & cake /")
    assert b"<!-- kept -->" in output and b'"lastUsedAnnotationId">8<' in output
    again = read(output, "a.eaf")
    assert markup(again) == ["[ tea + tea ] & cake /"]
    assert write_bytes([again], "eaf") == output


def test_xml_entities_are_never_expanded(tmp_path):
    (tmp_path / "other.txt").write_text("other words")
    doctype = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>\n<ANNOTATION_DOCUMENT '
    with pytest.raises(DisflError, match="DOCTYPE"):
        read(EAF.replace("<ANNOTATION_DOCUMENT ", doctype).replace("&amp;", "&e;"), "a.eaf", tier="tx")
