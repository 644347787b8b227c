"""A new CHAT file from any transcript, within TalkBank's rules."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import PurePosixPath

from disfl_core.formats.changes import Labelled, unit_labels
from disfl_core.formats.chat.spelling import NOT_IN_A_WORD, chat_word, language_code
from disfl_core.transcript import Transcript, Unit
from disfl_core.transcript.words import FILLED_PAUSES, is_partial, plain_form, spoken_indexes

MARKS = {"repetition": "[/]", "correction": "[//]", "restart": "[/-]"}
_SPEAKER_CODE = re.compile(r"[A-Z0-9]{1,7}")


def token(now: Labelled, place: int, code: str) -> str:
    """A filler of several words is one token, in the place of its first."""
    if now.filler and now.filler[1] and not re.search(r"\d|-\Z", now.filler[1]):
        return "&-" + NOT_IN_A_WORD.sub("_", now.filler[1]) if now.filler[0] == place else ""
    return " ".join(
        filter(None, (chat_word(word, code, is_fragment=bool(now.reparandum)) for word in now.text.split()))
    )


def _tokens(unit: Unit, labels: list[Labelled], code: str) -> Iterator[str]:
    spoken, spaces, held = set(spoken_indexes(unit.words)), unit.spaces, ""
    for at, now in enumerate(labels):
        form = plain_form(now.text)
        if now.filler and " " not in now.filler[1] and unit.origin == "suggested" and form not in FILLED_PAUSES:
            now = now._replace(filler=None)  # "oh" and "well" are words in CHAT, unless a person says otherwise
        if at not in spoken and not now.filler:
            is_note = form and now.text[0] in "[<" and now.text.rstrip(".,?!")[-1] in "]>" and form.isalpha()
            yield f"&={form}" if is_note else ""
        elif (
            not spaces[at]
            and is_partial(now.text)
            and not now.reparandum
            and labels[at + 1 :]
            and not labels[at + 1].reparandum
        ):
            held += now.text  # "so-so" is one word
            yield ""
        else:
            yield token(now._replace(text=held + now.text, reparandum=now.reparandum or (0, 0)), unit.places[at], code)
            held = ""


def _utterance(unit: Unit, code: str) -> str:
    (unit,) = Transcript.of_units("", [unit]).units  # so that each word has a place of its own
    labels = unit_labels(unit)
    tokens = list(_tokens(unit, labels, code))
    last_said = max((at for at, text in enumerate(tokens) if text and not text.startswith("&")), default=-1)
    pieces, terminator = [], labels[-1].terminator("+...")
    for reparandum, group in groupby(range(len(tokens)), lambda at: labels[at].reparandum):
        indexes = list(group)
        said = [tokens[at] for at in indexes if tokens[at]]
        if not reparandum or all(text.startswith("&=") for text in said):
            pieces += said
        elif indexes[-1] >= last_said:  # a retrace mark needs words after it
            pieces, terminator = [*pieces, *said], "+//."
        else:
            pieces += [f"<{' '.join(said)}>" if said[1:] else said[0], MARKS[labels[indexes[0]].type or "restart"]]
    return f"{' '.join(pieces) or '0'} {terminator}"


def _bullets(transcript: Transcript) -> Iterator[str]:
    """Bullets have a length and begin in order, and one speaker's do not overlap.

    Where only a whole turn is timed, its bullet goes on its last utterance.
    """
    by_place, turn_indexes = transcript.word_times(), transcript.turn_indexes()
    last_in_turn = {turn: unit for unit, turns in zip(transcript.units, turn_indexes, strict=True) for turn in turns}
    latest, ends = 0, dict[str, int]()
    for unit, turns, (start, end) in zip(transcript.units, turn_indexes, transcript.unit_times(), strict=True):
        is_exact = by_place[unit.places[-1]] or last_in_turn[turns[-1]] is unit
        first, last = max(round((start or 0) * 1000), ends.get(unit.speaker, 0)), round((end or 0) * 1000)
        if start is not None and is_exact and latest <= first < last:
            latest, ends[unit.speaker] = first, last
            yield f" \x15{first}_{last}\x15"
        else:
            yield ""


def new_text(transcript: Transcript) -> str:
    language, bullets = language_code(transcript.language), list(_bullets(transcript))
    speakers = list(dict.fromkeys(unit.speaker for unit in transcript.units))
    are_codes = all(map(_SPEAKER_CODE.fullmatch, speakers))
    codes = {name: name if are_codes else f"SP{number}" for number, name in enumerate(speakers, 1)}
    names = {code: "" if are_codes else f"{NOT_IN_A_WORD.sub('_', name)} " for name, code in codes.items()}
    lines = ["@UTF8", "@Begin", f"@Languages:\t{language}"]
    lines.append("@Participants:\t" + ", ".join(f"{code} {name}Participant" for code, name in names.items()))
    lines += [f"@ID:\t{language}|disfl|{code}|||||Participant|||" for code in names]
    if any(bullets):
        media = PurePosixPath(transcript.media.replace("\\", "/")).stem if transcript.media else transcript.name
        lines.append(f"@Media:\t{NOT_IN_A_WORD.sub('_', media)}, audio")
    for unit, bullet in zip(transcript.units, bullets, strict=True):
        lines.append(f"*{codes[unit.speaker]}:\t{_utterance(unit, language)}{bullet}")
    return "\n".join([*lines, "@End", ""])
