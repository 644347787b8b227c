"""Labels as SALT's mazes: in a new file, or in an utterance where it stands."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from string import ascii_uppercase

from disfl_core.errors import DisflError
from disfl_core.formats.changes import (
    MARKERS,
    Edit,
    Labelled,
    removal,
    unit_labels,
)
from disfl_core.formats.decoding import newline_of
from disfl_core.formats.salt.parser import Utterance
from disfl_core.transcript import Transcript, Unit
from disfl_core.transcript.words import FILLED_PAUSES, is_partial, plain_form, split_punctuation, spoken_indexes

_NOT_IN_A_WORD = re.compile(r"""[\s(){}\[\]<>~^"“”/|*%?!]+|[.,](?!\d)""")


def _token(now: Labelled) -> str:
    cores = [_NOT_IN_A_WORD.sub("_", split_punctuation(word)[1]) for word in now.text.split()]
    said = " ".join(core[:-1] + "*" if is_partial(core) else core for core in cores if core)
    return said + "[FP]" if said and _needs_code(now) else said


def _needs_code(now: Labelled) -> bool:
    return now.filler is not None and now.filler[1] not in FILLED_PAUSES and now.filler[1] not in MARKERS


def _is_maze(now: Labelled) -> bool:
    return bool(now.reparandum or now.filler)


def utterance_edits(
    utterance: Utterance, letter: str, old: Sequence[Labelled], new: Mapping[int, Labelled], by_person: bool, text: str
) -> Iterator[Edit]:
    words = utterance.words
    in_maze = {at for at, now in new.items() if _is_maze(now) or (not by_person and words[at].maze is not None)}
    splits = {following: new[at] for at, following in pairwise(new) if by_person and new[at].ending}
    yield from (
        (words[at].span[0], words[at].span[0], f"{now.terminator('>')}{newline_of(text)}{letter} ")
        for at, now in splits.items()
    )
    if splits or len(new) < len(words) or in_maze != {at for at, word in enumerate(words) if word.maze is not None}:
        yield from ((offset, offset + 1, "") for offset in utterance.parentheses)
        for at, following in pairwise([None, *new, None]):
            is_parted = (
                at is None
                or following is None
                or following in splits
                or words[at].is_aside != words[following].is_aside
            )
            if at in in_maze and at is not None and (is_parted or following not in in_maze):
                yield words[at].span[1], words[at].span[1], ") " if text[words[at].span[1] :].startswith("))") else ")"
            if following in in_maze and following is not None and (is_parted or at not in in_maze):
                yield words[following].span[0], words[following].span[0], " (" if words[following].is_aside else "("
    for at, word in enumerate(words):
        if at not in new:
            yield removal(text, *word.span)
        elif _token(new[at]) != _token(old[at]) and (by_person or _needs_code(new[at])):
            is_same_word = plain_form(new[at].text) == plain_form(word.text) and _needs_code(new[at])
            yield *word.span, text[slice(*word.span)] + "[FP]" if is_same_word else _token(new[at])
    last = new[max(new)] if new else old[-1]
    if by_person and utterance.terminator and last.ending and last.terminator(">") != old[-1].terminator(">"):
        yield *utterance.terminator, last.terminator(">")


def _new_utterance(unit: Unit) -> str:
    labels, spoken, pieces = unit_labels(unit), set(spoken_indexes(unit.words)), []
    for is_maze, group in groupby(range(len(labels)), lambda at: _is_maze(labels[at])):
        said = ""
        for at in group:
            word = _token(labels[at])
            if word and at not in spoken and not is_maze:
                word = f"{{{word}}}"
            is_compound = word.endswith("*") and not is_maze and labels[at + 1 :] and unit.places[at] in unit.unspaced
            comma = "," if labels[at].text.endswith(",") and not is_maze and not labels[at].ending else ""
            said += word[:-1] + "-" if is_compound else f"{word}{comma} " if word else ""
        pieces += [f"({said.strip()})" if is_maze else said.strip()] if said else []
    return " ".join(pieces) + labels[-1].terminator(">")


def new_text(transcript: Transcript) -> str:
    names = {unit.speaker: re.sub(r"[\s,]+", "_", unit.speaker) for unit in transcript.units}
    if len(names) > len(ascii_uppercase):
        raise DisflError(f"{transcript.name}: SALT has a letter for each speaker, and this has {len(names)} speakers")
    if len({name[0].upper() for name in names.values()} & set(ascii_uppercase)) < len(names):
        names = {
            speaker: f"{letter}_{name}" for letter, (speaker, name) in zip(ascii_uppercase, names.items(), strict=False)
        }
    lines, latest = [f"$ {', '.join(names.values())}"], -1
    for unit, (start, _) in zip(transcript.units, transcript.unit_times(), strict=True):
        if start is not None and int(start) > latest:
            latest = int(start)
            lines.append(f"- {latest // 60}:{latest % 60:02}")
        lines.append(f"{names[unit.speaker][0].upper()} {_new_utterance(unit)}")
    return "\n".join([*lines, ""])
