"""The AMI corpus in NXT XML. A dialogue act is a unit.

A meeting is spread over three files for each speaker. `corpus` gathers them in a zip, which is what `read` takes.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from pathlib import PurePath

from disfl_core.errors import DisflError, Problem
from disfl_core.formats.archives import members
from disfl_core.formats.safe_xml import Element, parse_xml
from disfl_core.transcript import Filler, FillerKind, Repair, Source, Span, Transcript, Turn, Unit

_NITE = "{http://nite.sourceforge.net/}"
_NITE_ID, _CHILD = f"{_NITE}id", f"{_NITE}child"
_ID = re.compile(r"id\(([^)]*)\)")
# Numbers in the corpus's dsfl-types.xml. Mistake (7) and order (9) correct grammar, and are not speech repairs.
_REPAIRS = {f"ami_dsfl_{number}" for number in (1, 6, 12, 13, 14)}  # delete, insert, repeat, replace, restart
_REPARANS, _REPARANDUM = "ami_dsfl_18", "ami_dsfl_19"
_FILLERS: dict[str, FillerKind] = {"ami_dsfl_3": "D", "ami_dsfl_4": "E", "ami_dsfl_5": "F"}


def _type(element: Element) -> str:
    for pointer in element:
        if pointer.get("role") == "dsfl-type" and (match := _ID.search(pointer.get("href", ""))):
            return match[1]
    return ""


class _Channel:
    """One speaker's words, with punctuation joined to the word before it."""

    def __init__(self, root: Element) -> None:
        self.words: list[str] = []
        self.times: list[tuple[float, float]] = []
        self.spans: dict[str, Span] = {}
        clock = 0.0
        for element in root.iterchildren("*"):
            before, facts = len(self.words), dict(element.items())
            start = float(facts.get("starttime") or clock)
            clock = float(facts.get("endtime") or start)
            form = "_".join((element.text or "").split()) if element.tag == "w" else ""
            if facts.get("punc") == "true":
                self.words[-1:] = [word + form for word in self.words[-1:]]
            elif form:
                self.words.append(form + "-" if facts.get("trunc") == "true" and form[-1] != "-" else form)
                self.times.append((start, clock))
            self.spans[facts.get(_NITE_ID, "")] = before, len(self.words)

    def span(self, element: Element) -> Span | None:
        """From the first to the last word that an element points at."""
        ids = [name for child in element.iter(_CHILD) for name in _ID.findall(child.get("href", ""))]
        edges = [edge for name in ids for edge in self.spans.get(name, ())]
        return (min(edges), max(edges)) if edges and min(edges) < max(edges) else None

    def labels(self, root: Element) -> tuple[set[Repair], set[Filler]]:
        repairs, fillers = set(), set()
        kinds = {element: _type(element) for element in root.iter("dsfl")}
        for element, kind in kinds.items():
            if kind in _FILLERS and (span := self.span(element)):
                fillers.add(Filler(*span, _FILLERS[kind]))
            elif kind in _REPAIRS:
                parts = {kinds[part]: self.span(part) for part in element.iterchildren("dsfl")}
                if reparandum := parts.get(_REPARANDUM):
                    end = (parts.get(_REPARANS) or reparandum)[1]
                    repairs.add(Repair(*reparandum, max(end, reparandum[1])))
        return repairs, fillers


def _units(speaker: str, layers: dict[str, Element], file: str) -> Iterator[tuple[Turn, Unit]]:
    channel = _Channel(layers["words"])
    repairs, fillers = channel.labels(layers["disfluency"]) if "disfluency" in layers else (set(), set())
    if "dialog-act" in layers:
        cuts = {span[0] for act in layers["dialog-act"].iter("dact") if (span := channel.span(act))}
    else:
        cuts = {index for index, word in enumerate(channel.words, 1) if word.endswith((".", "?"))}
    # A label that runs on into the next dialogue act joins the two.
    for start, end in [*((start, end) for start, _, end in repairs), *(filler[:2] for filler in fillers)]:
        cuts.difference_update(range(start + 1, end))
    edges = sorted({0, *cuts, len(channel.words)})
    inside = defaultdict(list)
    for label in (*repairs, *fillers):
        inside[edges[bisect_right(edges, label[0]) - 1]].append(label)
    for start, end in pairwise(edges):
        unit = Unit.of(channel.words[start:end], speaker=speaker)
        if labels := inside.get(start):
            unit = unit.annotated(
                (Repair(*(edge - start for edge in label)) for label in labels if isinstance(label, Repair)),
                (Filler(one.start - start, one.end - start, one.kind) for one in labels if isinstance(one, Filler)),
            )
            if (len(labels) > 1 or labels[0][0] >= labels[0][1]) and (flaw := unit.flaw()):
                problem = Problem(file, 0, f"speaker {speaker} at {channel.times[start][0]} s: {flaw}")
                unit = replace(unit.annotated(), problems=(problem,))
        yield (
            Turn(
                speaker, unit.words, channel.times[start][0], channel.times[end - 1][1], tuple(channel.times[start:end])
            ),
            unit,
        )


def read(source: Source, file: str) -> list[Transcript]:
    spoken: list[tuple[Turn, Unit]] = []
    unlabelled = []
    try:
        for speaker, files in groupby(members(source.data, file), key=lambda member: member[0].split(".")[-3]):
            layers = {name.split(".")[-2]: parse_xml(content, name) for name, content in files}
            if "words" not in layers:
                raise DisflError(f"{file}: speaker {speaker} has no .words.xml file; give the whole corpus folder")
            spoken += _units(speaker, layers, file)
            unlabelled += [speaker] * ("disfluency" not in layers)
    except (ValueError, IndexError) as error:
        raise DisflError(f"{file}: this is not a meeting in AMI's NXT form ({error})") from error
    spoken.sort(key=lambda pair: pair[0].start or 0)
    missing = {speaker: Problem(file, 0, f"speaker {speaker} has no .disfluency.xml file") for speaker in unlabelled}
    labelled = any(unit.speaker not in missing for _, unit in spoken)
    problems = [*missing.values(), *(problem for _, unit in spoken for problem in unit.problems)] if labelled else []
    units = (
        replace(unit, problems=(missing[unit.speaker],)) if labelled and unit.speaker in missing else unit
        for _, unit in spoken
    )
    transcript = Transcript.of_units(PurePath(file).stem, units, source)
    return [replace(transcript, turns=tuple(turn for turn, _ in spoken), labelled=labelled, problems=tuple(problems))]
