"""What WebVTT, SRT and SBV share: a cue is a turn, and the file is written back with clean text and the same times."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, islice
from pathlib import PurePath

from disfl_core.errors import DisflError, Problem
from disfl_core.formats.by_place import clean_by_place
from disfl_core.formats.captions.cues import TAG, Cue, find_cues, unread_lines, visible, word_times
from disfl_core.formats.captions.new_cues import new_captions
from disfl_core.formats.decoding import BOM, encode, lines_of, newline_of
from disfl_core.formats.passages import in_passages, quoted, speech_runs_on
from disfl_core.transcript import Source, Transcript, Turn

_TOKEN = re.compile(rf"(?P<space>\s*+)(?P<token>(?:{TAG.pattern}|\S)++)", TAG.flags)
_NAMES = re.compile(r"[^\W_](?![a-z]*;)")
_ONLY_OPENS = re.compile(r"(?:<[a-z][^<>]*>)+")
_LANGUAGE = re.compile(r"^Language: *([\w-]+)", re.MULTILINE)
_OPENING_TAGS = re.compile(rf"(?:{TAG.pattern})*", TAG.flags)


def _turns(cues: Sequence[Cue], lines: Sequence[str]) -> Iterator[tuple[Turn, bool]]:
    """Each with whether a dash or >> says that someone else now speaks."""
    for cue in cues:
        said = cue.words
        times = word_times(cue, lines) if any(phrase.has_word_times for phrase in cue.phrases) else []
        groups: list[tuple[str, int, bool]] = []
        first = 0
        for phrase in cue.phrases:
            changes = phrase.changes_speaker and first >= cue.repeated
            if first + len(phrase.words) > cue.repeated and (not groups or changes or groups[-1][0] != phrase.speaker):
                groups.append((phrase.speaker, max(first, cue.repeated), changes))
            first += len(phrase.words)
        for (speaker, start, changes), stop in zip(groups, [*(group[1] for group in groups[1:]), first], strict=False):
            words, own = tuple(said[start:stop]), tuple(times[start:stop])
            yield Turn(speaker, words, cue.start, cue.end, own, line=cue.timing_line + 1), changes


def read(source: Source, file: str) -> list[Transcript]:
    lines, is_vtt = lines_of(source), source.format == "vtt"
    cues = find_cues(lines, is_vtt)
    if not cues:
        raise DisflError(f"{file}: there are no cues in it (a line such as 00:00:01.000 --> 00:00:02.500 starts one)")
    found = list(_turns(cues, lines))
    turns = [turn for turn, _ in found]

    def runs_on(earlier: int, later: int) -> bool:
        return not found[later][1] and speech_runs_on(turns[earlier], turns[later])

    transcript = in_passages(PurePath(file).stem, turns, source, runs_on)
    language = _LANGUAGE.search("\n".join(lines[: cues[0].first_line]))
    problems = tuple(
        Problem(file, index + 1, f"this is no cue's text, and any words in it are not read: {quoted(lines[index])}")
        for index in unread_lines(lines, cues, is_vtt)
    )
    return [replace(transcript, problems=problems, language=language[1].lower() if language else None)]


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
        # A tag that opens on a cut word takes the space before it, which the next word then does without.
        opens = not new and has_words and bool(_ONLY_OPENS.fullmatch(token))
        pieces.append((space if (new or opens) and has_words else "") + token)
        has_words = (has_words or bool(new)) and not opens
    return text[: len(text) - len(text.lstrip())] + "".join(pieces)


def _cleaned(transcript: Transcript, source: Source, drop_markers: bool) -> bytes:
    is_vtt = source.format == "vtt"
    lines = lines_of(source)
    clean = iter(clean_by_place(transcript, drop_markers))
    dropped: set[int] = set()
    shown: list[str] = []
    numbers = count(1)
    owed = ""
    for cue in find_cues(lines, is_vtt):
        if cue.phrases:
            shown = [*shown[len(shown) - cue.repeated :], *islice(clean, len(cue.words) - cue.repeated)]
        if cue.phrases and not any(shown):
            owed = next((phrase.head for phrase in reversed(cue.phrases) if _NAMES.search(phrase.head)), owed)
            last = cue.text_lines[-1] + 1
            dropped.update(range(cue.first_line, last + (last < len(lines) - 1 and not lines[last].strip())))
            continue
        words = iter(shown)
        texts = [_rewritten(lines[one.line][one.start : one.end], words, is_vtt) for one in cue.phrases]
        heads = []
        for phrase, text in zip(cue.phrases, texts, strict=True):
            # The label of a phrase that is cut whole passes to the next, unless that has one.
            is_left = bool(visible(text, is_vtt).strip())
            heads.append(
                f"{owed.strip()} " if owed and is_left and not phrase.head and not phrase.changes_speaker else ""
            )
            owed = "" if is_left else phrase.head or owed
        for phrase, text, head in reversed(list(zip(cue.phrases, texts, heads, strict=True))):
            line = lines[phrase.line]
            if head + text != line[phrase.start : phrase.end].rstrip():
                gap = " " if line[phrase.end - 1].isspace() else ""
                lines[phrase.line] = (line[: phrase.start] + head + text + gap + line[phrase.end :]).rstrip()
                if lines[phrase.line].strip("-–—> ") in (
                    "",
                    phrase.head.strip("-–—> "),
                ):  # an empty line would end the cue
                    dropped.add(phrase.line)
        owed = owed if _NAMES.search(owed) else ""
        number = next(numbers)
        if source.format == "srt" and dropped and cue.first_line < cue.timing_line:
            lines[cue.first_line] = str(number)
    old = source.text
    text = newline_of(old).join(line for index, line in enumerate(lines) if index not in dropped)
    return encode(BOM * old.startswith(BOM) + text, source)


def write(transcript: Transcript, format_name: str, drop_markers: bool = False) -> bytes:
    if transcript.source and transcript.source.format == format_name:
        return _cleaned(transcript, transcript.source, drop_markers)
    return new_captions(transcript, format_name, drop_markers).encode()
