"""Find a table's header, and the columns that hold the text, the speaker and the times."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from disfl_core.errors import DisflError
from disfl_core.formats.questions import Ambiguous
from disfl_core.formats.tables import regularity

Row = Sequence[str]
NO_SPEAKER = "none"
HEADER_ROWS = 50
_SAMPLED_ROWS = 2000

_TEXT = ("text", "transcript", "transcription", "utterance", "sentence", "speech", "verbatim")
_PERHAPS_TEXT = ("content", "dialogue", "message", "response", "words", "word", "line", "turn", "value")
_SPEAKER = (
    "speaker",
    "speakername",
    "speakerlabel",
    "speakerid",
    "spk",
    "participant",
    "who",
    "caller",
    "name",
    "role",
)
_START = ("start", "starttime", "begin", "begintime", "onset", "tmin", "timestamp", "time", "timecode")
_END = ("end", "endtime", "stop", "stoptime", "offset", "tmax")
_KNOWN = frozenset((*_TEXT, *_PERHAPS_TEXT, *_SPEAKER, *_START, *_END))
_RECORDING = re.compile(
    r"(?:file|doc(?:ument)?|call|session|recording|conversation|interview|meeting|dialog|audio|video|episode)(?:name|id|no|number|path)?"
)
_UNIT = re.compile(
    r"(?<=[\W_a-z])(?:(?P<milliseconds>ms|msec|millis(?:econds)?)|(?P<minutes>min(?:ute)?s?)|(?P<seconds>(?<![a-z])s|sec(?:ond)?s?))\W*\Z",
    re.IGNORECASE,
)
_NOT_A_LETTER = re.compile(r"\(.{0,20}\)|[\W_]")
_HEADING = re.compile(r"[^\W\d][^\s.?!,]*(?: [^\s.?!,]+){0,3}")
_NUMBERED = re.compile(r"(?:column )?([1-9]\d{0,4})")


@dataclass(frozen=True)
class Columns:
    header: int | None
    names: Row
    text: int
    speaker: int | None
    start: int | None
    end: int | None
    recording: tuple[int, ...] = ()
    """The columns that say which recording a row is from."""
    is_speaker_named: bool = True
    """False where the speakers' column is known only by its values."""


def cell(row: Row, column: int | None) -> str:
    return row[column].strip() if column is not None and column < len(row) else ""


def _key(name: str) -> str:
    """A heading's letters, without the unit of a time."""
    key = _NOT_A_LETTER.sub("", name[:80].lower())
    bare = _NOT_A_LETTER.sub("", _UNIT.sub("", name[:80]).lower())
    return bare if bare in _START or bare in _END else key


def unit_named(heading: str) -> str:
    """The unit of time that a heading ends in, if any."""
    unit = _UNIT.search(heading[:80])
    return unit.lastgroup or "" if unit else ""


def _filled(row: Row) -> int:
    return sum(bool(value.strip()) for value in row)


def _top(rows: Sequence[Row]) -> list[int]:
    return list(islice((index for index, row in enumerate(rows) if _filled(row)), HEADER_ROWS))


def _looks_like_header(row: Row) -> bool:
    return all(_HEADING.fullmatch(value.strip()) for value in row if value.strip())


def named_header(rows: Sequence[Row], text_column: str = "") -> tuple[int, int | None]:
    """How many known names the likeliest header has, and its index. It must name a text column."""
    wanted = {_key(text_column)} if text_column else {*_TEXT, *_PERHAPS_TEXT}
    best: tuple[int, int | None] = 0, None
    top = _top(rows)
    for index, following in zip(top, [*top[1:], None], strict=False):
        keys = {_key(value) for value in rows[index]} - {""}
        below = () if following is None else rows[following]
        # "Transcript" alone on a row may be the title over the real header.
        is_title = (
            _filled(rows[index]) == 1
            and _looks_like_header(below)
            and (_filled(below) > 1 or ("text" not in keys and "text" in map(_key, below)))
            and not any(value[:1].isspace() for value in below)
        )
        # Among rows of one cell, "Sentence" further down is more likely something that was said.
        stands_out = (
            "text" in keys or not _filled(rows[index - 1]) or _filled(rows[index]) > 1 or index == top[1 % len(top)]
        )
        may_head = index == top[0] or (index in top[:5] and stands_out)
        score = len(keys & (_KNOWN | wanted))
        if keys & wanted and score > best[0] and not is_title and (score > 1 or may_head):
            best = score, index
    return best


def _unnamed_header(rows: Sequence[Row]) -> int | None:
    top = _top(rows)
    width = Counter(_filled(rows[index]) for index in top).most_common(1)[0][0]
    first = next(index for index in top if _filled(rows[index]) >= width)
    header = rows[first]
    if _filled(header) == 1:  # "Okay" may as well be the first utterance
        return first if _looks_like_header(header) and "_" in "".join(header) else None
    later = [rows[index] for index in top if index > first]
    recurs = any(value.strip() and value.strip() == cell(row, at) for at, value in enumerate(header) for row in later)
    return first if _looks_like_header(header) and not recurs else None


def _named(names: Row, wanted: str) -> int | None:
    for matches in ([at for at, name in enumerate(names) if form(name) == form(wanted)] for form in (str.strip, _key)):
        if matches:
            return matches[0]
    number = _NUMBERED.fullmatch(wanted)
    return int(number[1]) - 1 if number and int(number[1]) <= len(names) else None


def _first_of(keys: list[str], wanted: Sequence[str]) -> int | None:
    return next((keys.index(name) for name in wanted if name in keys), None)


def find_columns(rows: Sequence[Row], file: str, text_column: str = "", speaker_column: str = "") -> Columns:
    if not _top(rows):
        raise DisflError(f"{file}: the table is empty")
    header = named_header(rows, text_column)[1] if text_column else None
    header = named_header(rows)[1] if header is None else header
    header = _unnamed_header(rows) if header is None else header
    body = rows[0 if header is None else header + 1 :]
    heads = [""] * max(map(len, rows)) if header is None else [name.strip() for name in rows[header]]
    sample = [row for row in islice(filter(any, body), _SAMPLED_ROWS) if header is None or row != rows[header]]
    values = [[cell(row, at) for row in sample] for at in range(len(heads))]
    first_at = {name: at for at, name in reversed(list(enumerate(heads)))}
    names = [name if name and first_at[name] == at else f"column {at + 1}" for at, name in enumerate(heads)]
    keys = [_key(name) for name in heads]
    wordy = [at for at in range(len(names)) if any(any(map(str.isalpha, cell(row, at))) for row in body)]
    choices = [names[at] for at in wordy] or names

    if text_column:
        text, cause = _named(names, text_column), f"there is no column {text_column!r}"
    else:
        strong = [at for at, key in enumerate(keys) if key in _TEXT]
        weak = [at for at in wordy if keys[at] in _PERHAPS_TEXT]
        unnamed = [at for at in wordy if keys[at] not in _KNOWN]
        spoken = [at for at in unnamed if not regularity.may_name_speakers(values[at])] if unnamed[1:] else unnamed
        found = [at for at in strong if at in wordy] or weak or strong or spoken or unnamed
        text = found[0] if len(found) == 1 else None
        cause = "several columns could hold the words" if found else "no column is named as the text"
    if text is None:
        raise Ambiguous(file, cause, "Which column holds the words?", "text_column", choices)

    start, end = _first_of(keys, _START), _first_of(keys, _END)
    others = [at for at in range(len(names)) if at not in (text, start, end) and not keys[at].startswith("disfl")]
    if start is None:
        start, end = regularity.time_columns(
            {at: values[at] for at in sorted({*others, end or text} - {text})}, header is None
        )
    elif end is None and start + 1 in others:
        end = regularity.time_columns({at: values[at] for at in (start, start + 1)}, False)[1]
    named = [at for at in others if _RECORDING.fullmatch(keys[at])]
    others = [at for at in others if at not in (start, end, *named)]

    speaker = _named(names, speaker_column) if speaker_column else _first_of(keys, _SPEAKER)
    if speaker is None and not speaker_column:
        speaker = next((at for at in others if "speaker" in keys[at] and regularity.are_short(values[at])), None)
    likely, cause = [], f"there is no column {speaker_column!r}" if speaker_column not in ("", NO_SPEAKER) else ""
    if speaker is None and not speaker_column:
        # Rows without times are never joined, so there a column is taken only if it is plainly the speakers'.
        is_timed = start is not None
        likely = [at for at in others if (is_timed or at < text) and regularity.may_name_speakers(values[at], is_timed)]
        likely = [at for at in likely if not regularity.is_in_blocks(values[at])] or likely
        cause = "several columns could name the speaker" if is_timed and likely[1:] else ""
    if speaker is None and cause:
        choices = [names[at] for at in likely] or names
        raise Ambiguous(file, cause, "Which column names the speaker?", "speaker_column", [*choices, NO_SPEAKER])
    speaker = likely[0] if len(likely) == 1 else None if speaker == text else speaker
    recording = (*named, *(at for at in others if at != speaker and regularity.is_in_blocks(values[at])))
    return Columns(header, names, text, speaker, start, end, recording, len(likely) != 1)
