"""Word documents: read like plain text, and written with the repairs as tracked deletions."""

import io
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate
from pathlib import PurePath
from typing import NamedTuple
from zipfile import BadZipFile

import docx
from docx.document import Document
from docx.opc.exceptions import OpcError
from docx.oxml.ns import qn
from lxml.etree import XMLSyntaxError

from disfl_core.errors import DisflError, Problem
from disfl_core.formats.archives import check_office_file
from disfl_core.formats.by_place import clean_by_place
from disfl_core.formats.passages import quoted
from disfl_core.formats.prose.dialogue import Speech, dialogue, find_speech, turn_heads
from disfl_core.formats.prose.speaker_labels import NAME, speakers_among
from disfl_core.formats.prose.tracked_changes import Change, Tracker, paragraph_text
from disfl_core.formats.safe_xml import Element, xml_text
from disfl_core.transcript import Source, Span, Transcript

_PARAGRAPH, _CELL = qn("w:p"), qn("w:tc")
_HOLD_PARAGRAPHS = {qn(f"w:{tag}") for tag in ("tbl", "tr", "tc", "sdt", "sdtContent", "customXml")}
_NAME_CELL = re.compile(NAME)
_STYLE = f"{qn('w:pPr')}/{qn('w:pStyle')}"
_HEADING = re.compile(r"Title|Subtitle|Heading\d")
_NUMBERS = re.compile(r"\d+:[\d:.]+")
_WORD = re.compile(r"\S+")


class _Line(NamedTuple):
    paragraph: Element
    offset: int
    text: str


def _open(data: bytes, file: str) -> Document:
    check_office_file(data, file, "a Word document")
    try:
        document = docx.Document(io.BytesIO(data))
        if document.element.body is None:
            raise ValueError("no body")
        return document
    except (OpcError, AttributeError, TypeError, KeyError, ValueError, XMLSyntaxError, BadZipFile, zlib.error) as error:
        raise DisflError(f"{file}: this is not a Word document, or it is damaged") from error


def _lines(parent: Element) -> Iterator[_Line]:
    for child in parent:
        if child.tag in _HOLD_PARAGRAPHS:
            yield from _lines(child)
        elif child.tag == _PARAGRAPH:
            parts = paragraph_text(child).split("\n")
            offsets = accumulate((len(part) + 1 for part in parts), initial=0)
            yield from (_Line(child, offset, part) for offset, part in zip(offsets, parts, strict=False))


def _spoken_lines(document: Document) -> list[_Line]:
    """In a table, the edge of a speaker's cell does the work of a colon."""
    lines = list(_lines(document.element.body))
    names = {
        index: line.text.strip()
        for index, line in enumerate(lines)
        if (cell := line.paragraph.getparent()).tag == _CELL
        and cell.getnext() is not None
        and _NAME_CELL.fullmatch(line.text.strip())
    }
    speakers = speakers_among(list(names.values()))
    return [line._replace(text=f"{names[at]}:") if names.get(at) in speakers else line for at, line in enumerate(lines)]


def _is_heading(paragraph: Element) -> bool:
    style = paragraph.find(_STYLE)
    return style is not None and bool(_HEADING.fullmatch(style.get(qn("w:val"), "")))


def _speech_texts(lines: list[_Line]) -> list[str]:
    """A title or a heading is nobody's speech, but some services set the speakers' labels as headings."""
    headings = Counter(_NUMBERS.sub("", line.text) for line in lines if _is_heading(line.paragraph))
    texts = [line.text for line in lines]
    if not headings or max(headings.values()) > 1:
        return texts
    spoken = ["" if _is_heading(line.paragraph) and line.text[-1:] != ":" else line.text for line in lines]
    return spoken if "".join(spoken).strip() else texts


def read(source: Source, file: str) -> list[Transcript]:
    document = _open(source.data, file)
    transcript = dialogue(PurePath(file).stem, _speech_texts(_spoken_lines(document)), source, file)
    body, notes = document.element.body, []
    if next(body.iter(qn("w:delText")), None) is not None:
        notes.append("it has tracked deletions, which are read as if they had been accepted")
    boxes = ("".join(text.text or "" for text in box.iter(qn("w:t"))) for box in body.iter(qn("w:txbxContent")))
    notes += [f"a text box is not read: {quoted(text)}" for text in dict.fromkeys(boxes) if text.strip()]
    return [replace(transcript, problems=tuple(Problem(file, 0, note) for note in notes))]


def lines_for_clean_text(source: Source, file: str) -> tuple[list[str], list[Speech]]:
    lines = _spoken_lines(_open(source.data, file))
    return [line.text for line in lines], find_speech(_speech_texts(lines), source)


def _changes(words: list[tuple[Span, str, str]]) -> Iterator[Change]:
    """From each word's span, its text and what it becomes. A cut word takes one of its spaces with it."""
    last_kept = max((index for index, (_, _, new) in enumerate(words) if new), default=-1)
    for index, ((start, end), old, new) in enumerate(words):
        if not new and index < last_kept:
            yield Change(start, words[index + 1][0][0], "")
        elif not new:
            yield Change(words[index - 1][0][1] if index else start, end, "")
        elif old != new:
            # Of "w-w-want" only the stutter goes, but a word is never changed by its single letters.
            head = min(len(old), len(new)) if old.startswith(new) or new.startswith(old) else 0
            tail = len(new) if not head and old.endswith(new) else 0
            yield Change(start + head, end - tail, new[head : len(new) - tail])


def _new_document(transcript: Transcript) -> tuple[Document, list[tuple[_Line, Span]]]:
    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    stretches = []
    # Inserting before a paragraph takes constant time, where appending searches the whole body.
    last = document.add_paragraph()
    for turn, head in zip(transcript.turns, map(xml_text, turn_heads(transcript)), strict=True):
        if not turn.words:
            continue
        words = xml_text(turn.text)
        paragraph = last.insert_paragraph_before()
        if head:
            paragraph.add_run(head).bold = True
        paragraph.add_run(words)
        stretches.append((_Line(paragraph._p, 0, head + words), (len(head), len(head + words))))
    document.element.body.remove(last._p)
    return document, stretches


def write(transcript: Transcript, drop_markers: bool = False) -> bytes:
    if transcript.source and transcript.source.format == "docx":
        document = _open(transcript.source.data, transcript.name)
        lines = _spoken_lines(document)
        speech = find_speech(_speech_texts(lines), transcript.source)
        stretches = [(lines[one.line], (one.start, one.end)) for one in speech]
    else:
        document, stretches = _new_document(transcript)
    clean = map(xml_text, clean_by_place(transcript, drop_markers))
    changes: dict[Element, list[Change]] = {}
    for line, span in stretches:
        words = [
            ((line.offset + word.start(), line.offset + word.end()), word[0], next(clean))
            for word in _WORD.finditer(line.text, *span)
        ]
        changes.setdefault(line.paragraph, []).extend(_changes(words))
    tracker = Tracker(document.element)
    for paragraph, wanted in changes.items():
        tracker.apply(paragraph, wanted)
    buffer = io.BytesIO()
    try:
        document.save(buffer)
    except (TypeError, ValueError) as error:
        raise DisflError(f"{transcript.name}: the Word document is damaged; save it again in Word") from error
    return buffer.getvalue()
