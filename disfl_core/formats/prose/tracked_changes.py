"""The text of a Word paragraph, and changes to it that a reader can accept or reject."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from datetime import UTC, datetime
from itertools import count, groupby, pairwise
from typing import NamedTuple

from docx.oxml import OxmlElement
from docx.oxml.ns import qn

from disfl_core.formats.safe_xml import Element

_RUN, _TEXT, _STYLE, _ID = qn("w:r"), qn("w:t"), qn("w:rPr"), qn("w:id")
_HOLD_RUNS = {qn(f"w:{tag}") for tag in "hyperlink ins moveTo smartTag sdt sdtContent fldSimple customXml".split()}
_HOLD_RUNS |= {qn("w:dir"), qn("w:bdo")}
_INSERTIONS = qn("w:ins"), qn("w:moveTo")
_CHARACTERS = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}


class Change(NamedTuple):
    """Delete from `start` to `end` of a paragraph's text, and put `inserted` there."""

    start: int
    end: int
    inserted: str


def _runs(parent: Element) -> Iterator[Element]:
    for child in parent:
        if child.tag == _RUN:
            yield child
        elif child.tag in _HOLD_RUNS:
            yield from _runs(child)


def _text(part: Element) -> str:
    return (part.text or "") if part.tag == _TEXT else _CHARACTERS.get(part.tag, "")


def paragraph_text(paragraph: Element) -> str:
    """As it would be with its tracked changes accepted."""
    return "".join(_text(part) for run in _runs(paragraph) for part in run)


def _text_element(tag: str, text: str) -> Element:
    element = OxmlElement(tag, {qn("xml:space"): "preserve"})
    element.text = text
    return element


class Tracker:
    def __init__(self, document: Element) -> None:
        used = [int(number) for element in document.iter("{*}*") if (number := element.get(_ID, "")).isdecimal()]
        self._ids = count(max(used, default=0) + 1)
        self._date = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

    def apply(self, paragraph: Element, changes: Sequence[Change]) -> None:
        deleted = {at for change in changes for at in range(change.start, change.end)}
        inserted = {change.end: change.inserted for change in changes if change.inserted}
        edges = {edge for change in changes for edge in change[:2]}
        position = 0
        for run in list(_runs(paragraph)) if changes else ():
            end = position + sum(len(_text(part)) for part in run)
            if any(at in deleted or at + 1 in inserted for at in range(position, end)):
                self._replace(run, list(self._parts(run, position, deleted, inserted, edges)))
            position = end

    @staticmethod
    def _parts(
        run: Element, position: int, deleted: set[int], inserted: dict[int, str], edges: set[int]
    ) -> Iterator[tuple[str, Element]]:
        """The run's content cut at the edges of the changes, each with the tag of its change, if any."""
        for part in run:
            text = _text(part)
            if not text and part.tag != _STYLE:
                yield "", part
            cuts = [at for at in range(len(text) + 1) if at in (0, len(text)) or position + at in edges]
            for start, end in pairwise(cuts):
                is_deleted = position + start in deleted
                tag = "w:delText" if is_deleted else "w:t"
                yield "w:del" * is_deleted, _text_element(tag, text[start:end]) if part.tag == _TEXT else part
                if position + end in inserted:
                    yield "w:ins", _text_element("w:t", inserted[position + end])
            position += len(text)

    def _leave_insertion(self, ours: Element) -> None:
        """An insertion cannot stand inside another author's, so theirs is parted around it."""
        theirs = ours.getparent()
        later = list(ours.itersiblings())
        theirs.addnext(ours)
        if later:
            rest = theirs.makeelement(theirs.tag, {**theirs.attrib, _ID: str(next(self._ids))})
            rest.extend(later)
            ours.addnext(rest)

    def _replace(self, run: Element, parts: list[tuple[str, Element]]) -> None:
        style, pieces = run.find(_STYLE), []
        for change, group in groupby(parts, key=lambda pair: pair[0]):
            piece = OxmlElement("w:r")
            piece.extend([*([] if style is None else [deepcopy(style)]), *(part for _, part in group)])
            if change:
                marks = {_ID: str(next(self._ids)), qn("w:author"): "disfl", qn("w:date"): self._date}
                tracked = OxmlElement(change, marks)
                tracked.append(piece)
                piece = tracked
            run.addprevious(piece)
            pieces.append(piece)
        run.getparent().remove(run)
        for piece in pieces:
            if piece.tag == _INSERTIONS[0] and piece.getparent().tag in _INSERTIONS:
                self._leave_insertion(piece)
