"""What WebVTT and SRT share: a cue is a turn, and the file is written back with clean text and the same times."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, islice
from pathlib import PurePath

from disfl_core.cleaning import clean_turns
from disfl_core.errors import DisflError
from disfl_core.formats.by_place import clean_by_place
from disfl_core.formats.captions.cues import TAG, Cue, find_cues, visible
from disfl_core.formats.clock import clock
from disfl_core.formats.decoding import BOM, decode_lines, newline_of
from disfl_core.formats.passages import in_passages, speech_runs_on
from disfl_core.formats.treebank.marked_file import encode
from disfl_core.transcript import Source, Transcript, Turn

_TOKEN = re.compile(rf"(?P<space>\s*+)(?P<token>(?:{TAG.pattern}|\S)++)", TAG.flags)
_LANGUAGE = re.compile(r"^Language: *([\w-]+)", re.MULTILINE)
_OPENING_TAGS = re.compile(rf"(?:{TAG.pattern})*", TAG.flags)


def _turns(cues: Sequence[Cue]) -> Iterator[tuple[Turn, bool]]:
    """Each with whether a dash or >> says that someone else now speaks."""
    for cue in cues:
        skip = cue.repeated
        groups: list[tuple[str, list[str], bool]] = []
        for phrase in cue.phrases:
            words, changes = phrase.words[skip:], phrase.changes_speaker and not skip
            skip = max(0, skip - len(phrase.words))
            if groups and groups[-1][0] == phrase.speaker and not changes:
                groups[-1][1].extend(words)
            elif words:
                groups.append((phrase.speaker, words, changes))
        for speaker, words, changes in groups:
            yield Turn(speaker, tuple(words), cue.start, cue.end, line=cue.timing_line + 1), changes


def read(data: bytes, file: str, format_name: str) -> list[Transcript]:
    lines, encoding = decode_lines(data, file)
    cues = find_cues(lines, format_name == "vtt")
    if not cues:
        raise DisflError(f"{file}: there are no cues in it (a line such as 00:00:01.000 --> 00:00:02.500 starts one)")
    found = list(_turns(cues))
    turns = [turn for turn, _ in found]

    def runs_on(earlier: int, later: int) -> bool:
        return not found[later][1] and speech_runs_on(turns[earlier], turns[later])

    transcript = in_passages(PurePath(file).stem, turns, Source(format_name, data, encoding), runs_on)
    language = _LANGUAGE.search("\n".join(lines[: cues[0].first_line]))
    return [replace(transcript, language=language[1].lower() if language else None)]


def _rewritten(text: str, clean: Iterator[str], is_vtt: bool) -> str:
    """A phrase with its clean words and all its tags."""
    pieces, has_words = [], False
    for match in _TOKEN.finditer(text.rstrip()):
        space, token = match["space"], match["token"]
        old = visible(token, is_vtt).split()
        new = " ".join(filter(None, islice(clean, len(old))))
        if new != " ".join(old):
            opening = _OPENING_TAGS.match(token)
            start = opening.end() if opening else 0
            word = html.escape(new, quote=False) if is_vtt else new
            token = token[:start] + word + "".join(TAG.findall(token, start))
        pieces.append((space if new and has_words else "") + token)
        has_words = has_words or bool(new)
    return text[: len(text) - len(text.lstrip())] + "".join(pieces)


def _cleaned(transcript: Transcript, source: Source, drop_markers: bool) -> bytes:
    is_vtt = source.format == "vtt"
    lines, _ = decode_lines(source.data, transcript.name)
    clean = iter(clean_by_place(transcript, drop_markers))
    dropped: set[int] = set()
    shown: list[str] = []
    numbers = count(1)
    for cue in find_cues(lines, is_vtt):
        if cue.phrases:
            shown = [*shown[len(shown) - cue.repeated :], *islice(clean, len(cue.words) - cue.repeated)]
        if cue.phrases and not any(shown):
            last = cue.text_lines[-1] + 1
            dropped.update(range(cue.first_line, last + (last < len(lines) - 1 and not lines[last].strip())))
            continue
        words = iter(shown)
        texts = [_rewritten(lines[one.line][one.start : one.end], words, is_vtt) for one in cue.phrases]
        for phrase, text in reversed(list(zip(cue.phrases, texts, strict=True))):
            line = lines[phrase.line]
            if text != line[phrase.start : phrase.end].rstrip():
                lines[phrase.line] = (line[: phrase.start] + text + line[phrase.end :]).rstrip()
                if not lines[phrase.line].strip("-–> "):  # an empty line would end the cue
                    dropped.add(phrase.line)
        number = next(numbers)
        if not is_vtt and dropped and cue.first_line < cue.timing_line:
            lines[cue.first_line] = str(number)
    old = source.data.decode(source.encoding)
    text = newline_of(old).join(line for index, line in enumerate(lines) if index not in dropped)
    return encode(BOM * old.startswith(BOM) + text, source)


def write(transcript: Transcript, format_name: str, drop_markers: bool = False) -> bytes:
    if transcript.source and transcript.source.format == format_name:
        return _cleaned(transcript, transcript.source, drop_markers)
    has_speakers = len({turn.speaker for turn in transcript.turns}) > 1
    spoken = [pair for pair in zip(transcript.turns, clean_turns(transcript, drop_markers), strict=True) if pair[1]]
    blocks = ["WEBVTT\n"] if format_name == "vtt" else []
    for number, (turn, text) in enumerate(spoken, 1):
        timing = f"{clock(turn.start or 0)} --> {clock(turn.end or 0)}"
        speaker = " ".join(turn.speaker.split())
        if format_name == "vtt":
            voice = f"<v {html.escape(speaker, quote=False)}>" * has_speakers
            blocks.append(f"{timing}\n{voice}{html.escape(text, quote=False)}\n")
        else:
            blocks.append(f"{number}\n{timing.replace('.', ',')}\n{f'{speaker}: ' * has_speakers}{text}\n")
    return "\n".join(blocks).encode()
