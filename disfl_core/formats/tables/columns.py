"""Find a table's header, and the columns that hold the text, the speaker and the times."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from disfl_core.errors import DisflError
from disfl_core.formats.questions import Ambiguous

Row = Sequence[str]
NO_SPEAKER = "none"
HEADER_ROWS = 50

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
_START = ("start", "starttime", "begin", "begintime", "onset", "tmin", "startms", "timestamp", "time")
_END = ("end", "endtime", "stop", "stoptime", "offset", "tmax", "endms")
_KNOWN = frozenset((*_TEXT, *_PERHAPS_TEXT, *_SPEAKER, *_START, *_END))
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


def cell(row: Row, column: int | None) -> str:
    return row[column].strip() if column is not None and column < len(row) else ""


def _key(name: str) -> str:
    return _NOT_A_LETTER.sub("", name[:80].lower())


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
        score = len(keys & (_KNOWN | wanted))
        if keys & wanted and score > best[0] and not is_title and (score > 1 or index in top[:5]):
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
        found = [at for at in strong if at in wordy] or weak or strong or unnamed
        text = found[0] if len(found) == 1 else None
        cause = "several columns could hold the words" if found else "no column is named as the text"
    if text is None:
        raise Ambiguous(file, cause, "Which column holds the words?", "text_column", choices)

    speaker = _named(names, speaker_column) if speaker_column else _first_of(keys, _SPEAKER)
    if speaker is None and speaker_column not in ("", NO_SPEAKER):
        cause = f"there is no column {speaker_column!r}"
        raise Ambiguous(file, cause, "Which column names the speaker?", "speaker_column", [*names, NO_SPEAKER])
    return Columns(
        header, names, text, None if speaker == text else speaker, _first_of(keys, _START), _first_of(keys, _END)
    )
