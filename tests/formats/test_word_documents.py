import io

import docx
import pytest
from docx.oxml.ns import qn
from format_checks import read, times, turns, with_repeats
from hypothesis import given, settings
from hypothesis import strategies as st

from disfl_core.cleaning import clean_turns
from disfl_core.errors import DisflError
from disfl_core.formats import write_bytes
from disfl_core.formats.archives import zipped
from disfl_core.formats.prose.text import from_text


def saved(document):
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def document_of(*paragraphs):
    """Each paragraph is a list of runs, of which the second is bold."""
    document = docx.Document()
    for runs in paragraphs:
        paragraph = document.add_paragraph()
        for index, text in enumerate(runs):
            paragraph.add_run(text).bold = index == 1
    return saved(document)


def texts(data, without):
    """Each paragraph once its changes are accepted (without "w:del") or rejected (without "w:ins")."""
    body = docx.Document(io.BytesIO(data)).element.body
    for change in list(body.iter(qn(without))):
        change.getparent().remove(change)
    parts = qn("w:t"), qn("w:delText")
    return ["".join(part.text or "" for part in paragraph.iter(*parts)) for paragraph in body.iter(qn("w:p"))]


def test_repairs_become_tracked_deletions_in_the_same_document():
    original = document_of(["Ana: ", "The t", "he 😀 van, um, left."], [], ["Bo: it’s it’s late"])
    output = write_bytes([with_repeats(read(original, "a.docx"))], "docx")
    assert texts(output, "w:del") == ["Ana: The 😀 van left.", "", "Bo: it’s late"]
    assert texts(output, "w:ins") == texts(original, "w:ins")
    body = docx.Document(io.BytesIO(output)).element.body
    assert body.xpath("//w:del/w:r[w:rPr/w:b[not(@w:val)]]/w:delText/text()") == ["The ", "t"]
    assert len(set(ids := body.xpath("//w:del/@w:id | //w:ins/@w:id"))) == len(ids)
    assert "tracked deletions" in str(read(output, "a.docx").problems[0])


def test_line_breaks_inside_a_paragraph_part_label_from_speech():
    transcript = read(document_of(["\nAna Ruiz   0:03\nwe left."], ["\nBo   0:09\nWhy?"]), "teams.DOCX")
    assert turns(transcript) == [("Ana Ruiz", "we left."), ("Bo", "Why?")]
    assert times(transcript) == [(3, None), (9, None)]


def test_a_table_of_speakers_and_speech():
    document = docx.Document()
    table = document.add_table(0, 2)
    for row in [("Ana", "We we left."), ("Bo", "Okay"), ("Ana", "Yes.")]:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    transcript = read(saved(document), "a.docx")
    assert turns(transcript) == [("Ana", "We we left."), ("Bo", "Okay"), ("Ana", "Yes.")]
    assert texts(write_bytes([with_repeats(transcript)], "docx"), "w:del")[:2] == ["Ana", "We left."]


def test_clean_text_keeps_headings_and_stamps_and_a_heading_is_no_speaker():
    document = docx.Document()
    document.add_heading("Visit 2: the pier")
    for line in ("[00:00:03] Ida: We we left.", "[00:00:09] Tom: Why?"):
        document.add_paragraph(line)
    transcript = with_repeats(read(saved(document), "a.docx"))
    assert [speaker for speaker, _ in turns(transcript)] == ["Ida", "Tom"]
    assert write_bytes([transcript], "clean") == b"Visit 2: the pier\n[00:00:03] Ida: We left.\n[00:00:09] Tom: Why?\n"


def test_no_insertion_stands_inside_another_authors():
    document = docx.Document()
    paragraph = document.add_paragraph("The the van left.")._p
    paragraph.append(theirs := paragraph.makeelement(qn("w:ins"), {qn("w:id"): "1", qn("w:author"): "Ida"}))
    theirs.append(paragraph[0])
    output = write_bytes([with_repeats(read(saved(document), "a.docx"))], "docx")
    assert texts(output, "w:del") == ["The van left."]
    assert not docx.Document(io.BytesIO(output)).element.body.xpath("//w:ins//w:ins")


@settings(max_examples=30)
@given(
    st.lists(st.sampled_from(["The", "the", "the,", "um,", "Um", "end.", '"so', "<b>", "👍🏽", "e\u0301"]), min_size=1)
)
def test_accepting_gives_the_clean_text_and_rejecting_the_original(words):
    transcript = with_repeats(from_text(" ".join(words)))
    output = write_bytes([transcript], "docx")
    assert texts(output, "w:del") == clean_turns(transcript)
    assert texts(output, "w:ins") == [" ".join(words)]


@pytest.mark.parametrize("data", [b"plain words", zipped([("a.txt", b"words")])])
def test_what_is_not_a_word_document_is_refused(data):
    with pytest.raises(DisflError, match=r"a\.docx: this is not a Word document"):
        read(data, "a.docx")
