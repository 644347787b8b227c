"""ELAN annotation files."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from itertools import count, groupby, pairwise

from lxml import etree

from disfl_core.errors import DisflError
from disfl_core.formats.by_place import markup_by_place, words_by_place
from disfl_core.formats.label_origins import as_stated, statement
from disfl_core.formats.safe_xml import Element, parse_xml, xml_text
from disfl_core.formats.tiers.speech_tiers import (
    MARKUP_SUFFIX,
    Interval,
    Tier,
    by_interval,
    chosen_tiers,
    tier_transcript,
)
from disfl_core.transcript import Source, Transcript

Times = dict[str, tuple[float, float]]

_TYPE, _ASSOCIATION = "disfl-repairs", "Symbolic_Association"
_ORIGINS = "HEADER/PROPERTY[@NAME='label-origins']"
_BEFORE_CONSTRAINTS = ("LINGUISTIC_TYPE", "LOCALE", "LANGUAGE", "CONSTRAINT")
_NUMBERED_ID = re.compile(r"a(\d{1,18})")


def _annotations(tier: Element) -> list[Element]:
    return list(tier.iter("ALIGNABLE_ANNOTATION", "REF_ANNOTATION"))


def _aligned(annotations: list[Element], slots: dict[str, float], times: Times) -> list[Element]:
    """A slot without a time, as in a subdivided annotation, is spaced evenly between its neighbours."""
    edges = [(one.attrib["TIME_SLOT_REF1"], one.attrib["TIME_SLOT_REF2"]) for one in annotations]
    chain = [slot for slot, _ in groupby(slot for pair in edges for slot in pair)]
    known = [index for index, slot in enumerate(chain) if slot in slots]
    for first, last in pairwise(known):
        start, end = slots[chain[first]], slots[chain[last]]
        slots |= {chain[at]: start + (end - start) * (at - first) / (last - first) for at in range(first + 1, last)}
    clock = 0.0
    for one, (first_slot, last_slot) in zip(annotations, edges, strict=True):
        start = slots.get(first_slot, clock)
        clock = slots.get(last_slot, start)
        times[one.attrib["ANNOTATION_ID"]] = start, clock
    return annotations


def _in_order(siblings: list[Element]) -> list[Element]:
    following = {one.get("PREVIOUS_ANNOTATION"): one for one in siblings}
    ordered, previous = [], None
    while previous in following:
        ordered.append(following.pop(previous))
        previous = ordered[-1].get("ANNOTATION_ID")
    return ordered if len(ordered) == len(siblings) else siblings


def _referring(annotations: list[Element], times: Times) -> list[Element]:
    """Annotations that refer to one parent share its time equally, as ELAN shows them."""
    children = defaultdict(list)
    for one in annotations:
        children[one.attrib["ANNOTATION_REF"]].append(one)
    ordered = []
    for parent, siblings in children.items():
        start, end = times[parent]
        step = (end - start) / len(siblings)
        for index, one in enumerate(_in_order(siblings)):
            times[one.attrib["ANNOTATION_ID"]] = start + index * step, start + (index + 1) * step
            ordered.append(one)
    return ordered


def _parents_first(root: Element) -> Iterator[Element]:
    children = defaultdict(list)
    for tier in root.iterchildren("TIER"):
        children[tier.get("PARENT_REF")].append(tier)
    waiting = children.pop(None, [])
    for tier in waiting:
        yield tier
        waiting += children.pop(tier.get("TIER_ID"), [])


def _tiers(root: Element, file: str) -> list[Tier]:
    if root.tag != "ANNOTATION_DOCUMENT":
        raise DisflError(f"{file}: this is not an ELAN file")
    tiers: dict[str, Tier] = {}
    times: Times = {}
    try:
        timed = (slot for slot in root.iter("TIME_SLOT") if slot.get("TIME_VALUE"))
        slots = {slot.get("TIME_SLOT_ID"): int(slot.get("TIME_VALUE")) / 1000 for slot in timed}
        for tier in _parents_first(root):
            name, annotations = tier.attrib["TIER_ID"], _annotations(tier)
            refers = bool(annotations) and annotations[0].tag == "REF_ANNOTATION"
            key = "ANNOTATION_REF" if refers and tier.get("LINGUISTIC_TYPE_REF") == _TYPE else "ANNOTATION_ID"
            intervals = []
            for one in _referring(annotations, times) if refers else _aligned(annotations, slots, times):
                start, end = times[one.get("ANNOTATION_ID")]
                text = (one[0].text or "") if len(one) else ""
                intervals.append(Interval(round(start, 3), round(end, 3), text, one.get(key)))
            parent = tiers.get(tier.get("PARENT_REF"))
            participant = tier.get("PARTICIPANT") or (parent.participant if parent else "")
            tiers[name] = Tier(name, sorted(intervals, key=lambda one: one.start), participant, parent is not None)
    except (KeyError, ValueError) as error:
        raise DisflError(f"{file}: the ELAN file is damaged (at {error})") from error
    return list(tiers.values())


def read(source: Source, file: str) -> list[Transcript]:
    root = parse_xml(source.data, file)
    tiers = _tiers(root, file)
    transcript = tier_transcript(tiers, source, file)
    spoken = {one.name for one in chosen_tiers(tiers, source.options.get("tier", ""), file)}
    languages = (one.get("LANG_REF") for one in root.iterchildren("TIER") if one.get("TIER_ID") in spoken)
    language = next((code.lower() for code in languages if code not in (None, "und")), None)
    links = (one.get("RELATIVE_MEDIA_URL") or one.get("MEDIA_URL") for one in root.iterfind("HEADER/MEDIA_DESCRIPTOR"))
    transcript = replace(transcript, language=language, media=next(filter(None, links), None))
    return [as_stated(transcript, root.findtext(_ORIGINS) or "")]


def tiers_of(source: Source, file: str) -> list[Tier]:
    return _tiers(parse_xml(source.data, file), file)


def _add_after(root: Element, tags: tuple[str, ...], tag: str, **attributes: str) -> Element:
    """The schema fixes the order of a document's parts."""
    last = list(root.iterchildren("TIER", *tags))[-1]
    element = etree.Element(tag, attributes)
    last.addnext(element)
    element.tail, last.tail = last.tail, "\n    "
    return element


def _declare_type(root: Element) -> None:
    if all(one.get("LINGUISTIC_TYPE_ID") != _TYPE for one in root.iterchildren("LINGUISTIC_TYPE")):
        flags = {"GRAPHIC_REFERENCES": "false", "TIME_ALIGNABLE": "false"}
        _add_after(
            root, ("LINGUISTIC_TYPE",), "LINGUISTIC_TYPE", CONSTRAINTS=_ASSOCIATION, LINGUISTIC_TYPE_ID=_TYPE, **flags
        )
    if all(one.get("STEREOTYPE") != _ASSOCIATION for one in root.iterchildren("CONSTRAINT")):
        _add_after(root, _BEFORE_CONSTRAINTS, "CONSTRAINT", DESCRIPTION="One for each parent", STEREOTYPE=_ASSOCIATION)


def _write_markup_tier(root: Element, parent: Tier, markups: Mapping[Hashable, str], ids: Iterator[int]) -> None:
    name = parent.name + MARKUP_SUFFIX
    tier = next((one for one in root.iterchildren("TIER") if one.get("TIER_ID") == name), None)
    if tier is None:
        participant = {"PARTICIPANT": parent.participant} if parent.participant else {}
        tier = _add_after(
            root, (), "TIER", LINGUISTIC_TYPE_REF=_TYPE, PARENT_REF=parent.name, TIER_ID=name, **participant
        )
    elif tier.get("LINGUISTIC_TYPE_REF") != _TYPE:
        raise DisflError(f"the file has a tier {name!r} of its own; rename it in ELAN to make room for the repairs")
    present = {one.get("ANNOTATION_REF"): one for one in _annotations(tier)}
    for key, markup in markups.items():
        if (annotation := present.get(key)) is None:
            attributes = {"ANNOTATION_ID": f"a{next(ids)}", "ANNOTATION_REF": key}
            annotation = etree.SubElement(etree.SubElement(tier, "ANNOTATION"), "REF_ANNOTATION", attributes)
            etree.SubElement(annotation, "ANNOTATION_VALUE")
        annotation[0].text = xml_text(markup)
    etree.indent(tier, "    ", level=1)


def write(transcript: Transcript) -> bytes:
    assert transcript.source
    root = parse_xml(transcript.source.data, transcript.name)
    chosen = chosen_tiers(_tiers(root, transcript.name), transcript.source.options.get("tier", ""), transcript.name)
    by_id = {one.get("ANNOTATION_ID"): one for one in _annotations(root)}
    for _, texts in by_interval(chosen, words_by_place(transcript)):
        for key, text in texts.items():
            if text.split() != by_id[key][0].text.split():
                by_id[key][0].text = xml_text(text)
    if transcript.labelled:
        used = [int(match[1]) for name in by_id if (match := _NUMBERED_ID.fullmatch(name or ""))]
        ids = count(max(used, default=0) + 1)
        for tier, markups in by_interval(chosen, markup_by_place(transcript)):
            _write_markup_tier(root, tier, markups, ids)
        _declare_type(root)
        if origins := statement(transcript):
            if root.find("HEADER") is None:
                root.insert(0, etree.Element("HEADER"))
            if root.find(_ORIGINS) is None:
                etree.SubElement(root.find("HEADER"), "PROPERTY", NAME="label-origins")
            root.find(_ORIGINS).text = origins
        for counter in root.iterfind("HEADER/PROPERTY[@NAME='lastUsedAnnotationId']"):
            counter.text = str(next(ids) - 1)
    return b'<?xml version="1.0" encoding="UTF-8"?>\n' + etree.tostring(root.getroottree(), encoding="UTF-8") + b"\n"
