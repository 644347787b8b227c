"""Praat TextGrid, in the long or the short text form."""

import re
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

from disfl_core.errors import DisflError
from disfl_core.formats.by_place import by_place, markup_by_place, words_by_place
from disfl_core.formats.decoding import BOM, encode, newline_of
from disfl_core.formats.label_origins import as_stated, statement
from disfl_core.formats.tiers.speech_tiers import (
    MARKUP_SUFFIX,
    ROLES_SUFFIX,
    Interval,
    Tier,
    by_interval,
    chosen_tiers,
    tier_transcript,
)
from disfl_core.transcript import FILLER_NAMES, Source, Transcript, Unit

# Praat reads only the strings and the numbers; all that the long form adds is comment.
_VALUE = re.compile(
    r'(?:[^"!\[\d+.-]++|\[[^\[\]"]*+\]|![^\r\n]*+)*+("[^"]*+(?:""[^"]*+)*+"|[-+.\d][^\s"]*+|.|\Z)', re.S
)
_FIELDS = {"IntervalTier": ("intervals", ("xmin", "xmax", "text")), "TextTier": ("points", ("number", "mark"))}


@dataclass
class _RawTier:
    """Numbers and quoted strings as the file spells them."""

    kind: str
    name: str
    start: str
    end: str
    entries: list[list[str]]

    def as_tier(self) -> Tier:
        times = [(float(entry[0]), float(entry[1])) for entry in self.entries]
        return Tier(self.name, [Interval(*at, _text(one[2]), at) for at, one in zip(times, self.entries, strict=True)])

    def beside(self, suffix: str, texts: Mapping[Hashable, str]) -> "_RawTier":
        entries = [[start, end, _quoted(texts.get((float(start), float(end)), ""))] for start, end, _ in self.entries]
        return _RawTier(self.kind, self.name + suffix, self.start, self.end, entries)


def _text(quoted: str) -> str:
    if len(quoted) < 2 or quoted[0] != '"':
        raise ValueError(f"expected text in quotes, but found {quoted[:20]!r}")
    return quoted[1:-1].replace('""', '"')


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _parse(text: str, file: str) -> tuple[list[str], list[_RawTier], dict[int, Tier]]:
    """The start and end, every tier, and the interval tiers by their index."""
    values = [value for value in _VALUE.findall(text) if value]
    if len(values) < 4 or not values[0].startswith('"ooTextFile') or values[1] != '"TextGrid"':
        raise DisflError(f"{file}: this is not a TextGrid that Praat saved as a text file")
    raw, position = [], 5
    try:
        for _ in range(int(values[4]) if values[4:] else 0):
            kind, name, start, end, size = values[position : position + 5]
            width = len(_FIELDS[_text(kind)][1])
            first, position = position + 5, position + 5 + width * int(size)
            if not first <= position <= len(values):
                raise ValueError("it ends too soon")
            entries = [values[at : at + width] for at in range(first, position, width)]
            raw.append(_RawTier(_text(kind), _text(name), start, end, entries))
        if position < len(values):
            raise ValueError("it goes on after its last interval")
        return values[2:4], raw, {at: tier.as_tier() for at, tier in enumerate(raw) if tier.kind == "IntervalTier"}
    except (ValueError, KeyError) as error:
        raise DisflError(f"{file}: the TextGrid is damaged ({error})") from error


def read(source: Source, file: str) -> list[Transcript]:
    return [as_stated(tier_transcript(tiers_of(source, file), source, file), source.text)]


def tiers_of(source: Source, file: str) -> list[Tier]:
    return list(_parse(source.text, file)[2].values())


def _lines(span: list[str], tiers: list[_RawTier]) -> Iterator[tuple[str, str]]:
    """The comment that the long form gives each line, and its value."""
    yield from (("xmin = ", span[0]), ("xmax = ", span[1]), ("tiers? ", "<exists>"), ("size = ", str(len(tiers))))
    yield "item []: ", ""
    for number, tier in enumerate(tiers, 1):
        plural, fields = _FIELDS[tier.kind]
        yield f"    item [{number}]:", ""
        head = {"class": _quoted(tier.kind), "name": _quoted(tier.name), "xmin": tier.start, "xmax": tier.end}
        for name, value in (*head.items(), (f"{plural}: size", str(len(tier.entries)))):
            yield f"        {name} = ", value
        for index, entry in enumerate(tier.entries, 1):
            yield f"        {plural} [{index}]:", ""
            yield from ((f"            {name} = ", value) for name, value in zip(fields, entry, strict=True))


def _roles(unit: Unit) -> list[str]:
    fillers = (FILLER_NAMES[kind] if kind in ("F", "E", "D") else "" for kind in unit.filler_kinds)
    return [role or filler for role, filler in zip(unit.roles, fillers, strict=True)]


def _merged(tier: _RawTier) -> _RawTier:
    """With neighbours of the same label as one interval."""
    runs = [list(run) for _, run in groupby(tier.entries, key=lambda entry: entry[2])]
    tier.entries = [[run[0][0], *run[-1][1:]] for run in runs]
    return tier


def write(transcript: Transcript) -> bytes:
    source = transcript.source
    assert source
    text = source.text
    span, raw, tiers = _parse(text, transcript.name)
    chosen = chosen_tiers(list(tiers.values()), source.options.get("tier", ""), transcript.name)
    raw_of = {id(tier): raw[index] for index, tier in tiers.items()}
    for tier, texts in by_interval(chosen, words_by_place(transcript)):
        for interval, entry in zip(tier.intervals, raw_of[id(tier)].entries, strict=True):
            if texts.get(interval.key, interval.text).split() != interval.text.split():
                entry[2] = _quoted(texts[interval.key])
    if transcript.labelled:
        markups = by_interval(chosen, markup_by_place(transcript))
        added = [raw_of[id(tier)].beside(MARKUP_SUFFIX, texts) for tier, texts in markups]
        for tier, roles in by_interval(chosen, by_place(transcript, _roles)):
            if tier.is_word_aligned:
                added.append(_merged(raw_of[id(tier)].beside(ROLES_SUFFIX, roles)))
        if origins := statement(transcript):
            added.append(_RawTier("TextTier", "label-origins", span[0], span[1], [[span[0], _quoted(origins)]]))
        raw = [*(tier for tier in raw if tier.name not in {new.name for new in added}), *added]
    if "tiers?" in text[:500]:
        lines = [f"{comment}{value} " if value else comment for comment, value in _lines(span, raw)]
    else:
        lines = [value for _, value in _lines(span, raw) if value]
    header = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]
    return encode(BOM * text.startswith(BOM) + newline_of(text).join([*header, *lines, ""]), source)
