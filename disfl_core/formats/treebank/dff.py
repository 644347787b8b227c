"""Treebank `.dff`: labelled turns of disfluency markup, perhaps under a header."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import PurePath
from string import ascii_uppercase

from disfl_core.formats.decoding import BOM, LINE_END, encode
from disfl_core.formats.label_origins import statement
from disfl_core.formats.prose.speaker_labels import NAME, speakers_among
from disfl_core.formats.treebank import utt
from disfl_core.formats.treebank.lexer import LABEL
from disfl_core.formats.treebank.marked_file import LINE_START, RULE, body_start, edited_text, to_transcript
from disfl_core.formats.treebank.parser import Markup, Stretch
from disfl_core.formats.treebank.writer import marked_words
from disfl_core.transcript import Source, Transcript
from disfl_core.transcript.words import divided

_LABEL = re.compile(rf"{LINE_START}[ \t]*{LABEL}")
_SPEAKER_NAME = re.compile(
    rf'{LINE_START}(?:<<)?SPEAKER_(\w+):[ \t]*("(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-f]{{4}})*")'
)
_NAMED = re.compile(rf"{LINE_START}[ \t]*(?P<speaker>{NAME}) ?:(?!\S)")
_UNIT_END = re.compile(r"(?<!\S)-?/(?!\S)")
_BLANK_LINE_AT_END = re.compile(r"(?:\r\n|\r(?!\n)|\n)[ \t]*(?:\r\n|\r|\n)\Z")
_SECOND_TURN = re.compile(rb"[\r\n]\s*@*[A-Z]\.2:")
_DIVIDED = "WORDS:\tdivided at dashes and stutters"
_OWN_HEADER = re.compile(rf"((?:(?:LABEL ORIGINS|WORDS|SPEAKER_\w+):.*\n)+)\n{RULE}\n\n".encode())
_FIRST_TURN = re.compile(rb"\s*\w+\.1:")


def _labels(text: str, start: int) -> list[re.Match[str]]:
    """Where turns are not numbered, people also write names."""
    labels = list(_LABEL.finditer(text, start))
    if any(label["number"] for label in labels):
        return labels
    named = {label.start(): label for label in _NAMED.finditer(text, start)}
    speakers = speakers_among([label["speaker"] for label in named.values()])
    found = {at: label for at, label in named.items() if label["speaker"] in speakers}
    return sorted((found | {label.start(): label for label in labels}).values(), key=re.Match.start)


def from_marked_text(source: Source) -> Source:
    """Plain text with brackets in it. Where it marks no unit's end, each line is a unit."""
    text = source.text.removeprefix(BOM)
    if not _UNIT_END.search(text):
        lines = LINE_END.split(text)
        depths = accumulate(sum(map(line.count, "[{")) - sum(map(line.count, "]}")) for line in lines)
        ended = (
            f"{line} /" if line.strip() and depth <= 0 else line for line, depth in zip(lines, depths, strict=True)
        )
        text = "\n".join(ended)
    if not _labels(text, 0):
        filled = filter(str.strip, LINE_END.split(text))
        text = "".join(f"A.{number}:  {line}\n" for number, line in enumerate(filled, 1))
    return Source("dff", text.encode())


def parse(text: str, file: str, first_line: int = 1) -> Markup:
    start = body_start(text, _LABEL)
    names: dict[str, str] = {label: json.loads(name) for label, name in _SPEAKER_NAME.findall(text)}
    labels = _labels(text, 0 if start <= 1 else start)
    ends = [*(label.start() for label in labels), len(text)]
    stretches = [
        Stretch(names.get(label["speaker"], str(label["speaker"])), label.end(), end)
        for label, end in zip(labels, ends[1:], strict=True)
    ]
    if text[start : ends[0]].strip():
        stretches.insert(0, Stretch(names.get("A", "A"), start, ends[0]))
    return Markup(text, stretches, file, first_line, _DIVIDED in text)


def _calls(text: str) -> Iterator[str]:
    """A file without a header may hold several calls: the turn number returns to 1 after a blank line."""
    starts = [0]
    if body_start(text, _LABEL) <= 1:
        for previous, label in pairwise(_LABEL.finditer(text)):
            restarts = label["number"] == "1" and previous["number"] not in ("1", None)
            if restarts and _BLANK_LINE_AT_END.search(text, previous.end(), label.start()):
                starts.append(label.start())
    return (text[start:end] for start, end in pairwise([*starts, len(text)]))


def read(source: Source, file: str) -> list[Transcript]:
    calls = list(_calls(source.text))
    transcripts, line = [], 1
    for number, call in enumerate(calls, 1):
        name = PurePath(file).stem + (f"-{number:02}" if len(calls) > 1 else "")
        own = replace(source, data=call.encode(source.encoding))
        transcripts.append(to_transcript(parse(call, file, line), name, own))
        line += len(re.findall(r"\r\n?|\n", call))
    return transcripts


def write(transcript: Transcript) -> bytes:
    source = transcript.source
    if source and source.format == "dff":
        return encode(edited_text(transcript, source, parse), source)
    if source and source.format == "utt":
        return encode(utt.as_dff_text(edited_text(transcript, source, utt.parse)), source)
    return _new_text(transcript).encode()


def _without_header(call: bytes) -> bytes:
    """Only a file's first call could have a header, so what ours says goes in comments after the call."""
    if not (header := _OWN_HEADER.match(call)):
        return call
    comments = b"".join(_comment(line.decode()).encode() for line in header[1].splitlines())
    return call[header.end() :].rstrip() + b"\n" + comments


def can_share_a_file(transcript: Transcript) -> bool:
    is_new = transcript.source is None or transcript.source.format not in ("dff", "utt")
    return is_new or bool(_FIRST_TURN.match(_without_header(write(transcript))))


def write_many(transcripts: Iterable[Transcript]) -> Iterator[bytes]:
    """A call starts where the turn number returns to 1, so a call of one turn is given an empty second turn."""
    last = b""
    for call in map(write, transcripts):
        yield last and _ready_for_another(last)
        last = _without_header(call)
    yield last


def _ready_for_another(call: bytes) -> bytes:
    """Calls that were read from one file already end as they must, and come back byte for byte."""
    if not _SECOND_TURN.search(call):
        return call.rstrip() + b"\n\nA.2:\n\n"
    return call if _BLANK_LINE_AT_END.search(call.decode("latin-1")) else call.rstrip() + b"\n\n"


def _label(number: int) -> str:
    return ascii_uppercase[number] if number < 26 else f"S{number + 1}"


def _speaker_labels(speakers: list[str]) -> dict[str, str]:
    if all(len(speaker) == 1 and speaker in ascii_uppercase for speaker in speakers):
        return {speaker: speaker for speaker in speakers}
    return {name: _label(at) for at, name in enumerate(speakers)}


def _turns_and_facts(transcript: Transcript) -> tuple[list[tuple[str, str]], list[str]]:
    """The speaker and the markup of each turn that has words, and what a header must say of them."""
    turns: list[list[str]] = [[] for _ in transcript.turns]
    merge = any(unit.unspaced for unit in transcript.units) and all(
        len(divided(word)) == 1 for unit in transcript.units for word in unit.words
    )
    for unit, turn_indexes in zip(transcript.units, transcript.turn_indexes(), strict=True):
        for word, turn_index in zip(marked_words(unit, merge), turn_indexes, strict=True):
            turns[turn_index] += [word] if word else []
    spoken = [(turn.speaker, " ".join(words)) for turn, words in zip(transcript.turns, turns, strict=True) if words]
    return spoken, list(filter(None, [statement(transcript), _DIVIDED if merge else ""]))


def _names(labels: dict[str, str]) -> list[str]:
    return [f"SPEAKER_{to}:\t{json.dumps(name, ensure_ascii=False)}" for name, to in labels.items() if name != to]


def _comment(fact: str) -> str:
    return "<<{}>>\n".format(fact.replace(">", r"\u003e"))


def _new_text(transcript: Transcript) -> str:
    spoken, facts = _turns_and_facts(transcript)
    labels = _speaker_labels(list(dict.fromkeys(speaker for speaker, _ in spoken)))
    header = "".join(f"{fact}\n" for fact in [*facts, *_names(labels)])
    body = "\n".join(f"{labels[speaker]}.{number}:  {words}\n" for number, (speaker, words) in enumerate(spoken, 1))
    return f"{header}\n{RULE}\n\n{body}" if header else body


class GrowingCall:
    """One call, written a few turns at a time. What a header would say follows the turns, in comments."""

    def __init__(self) -> None:
        self.labels: dict[str, str] = {}
        self.told: set[str] = set()
        self.turns = 0

    def __call__(self, transcript: Transcript) -> bytes:
        spoken, facts = _turns_and_facts(transcript)
        lines = []
        for speaker, words in spoken:
            self.turns += 1
            label = self.labels.setdefault(speaker, _label(len(self.labels)))
            lines.append(f"{label}.{self.turns}:  {words}\n")
        for fact in [*facts, *_names(self.labels)]:
            if (subject := fact.partition("\t")[0]) not in self.told:
                self.told.add(subject)
                lines.append(_comment(fact))
        return "".join(lines).encode()
