"""Readable text: reparanda, interregna and filled pauses cut, and the capitals and commas around each cut mended."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from disfl_core.transcript import Transcript, Unit
from disfl_core.transcript.words import can_join, joined, plain_form, split_punctuation, spoken_indexes

_SENTENCE_ENDS = ".?!…。？！"
_PAUSES = ",;:—–-"
_QUOTES = {'"': '"', "“": "”", "(": ")", "«": "»"}
# A comma before a filled pause is usually only the pause's own. These words decide whether it also is the sentence's.
_TAKE_A_COMMA = frozenset("yes yeah no okay ok right well however anyway actually sorry please hello hi thanks".split())
_OPEN_A_CLAUSE = frozenset("i we you he she they it there but so which although because".split())
_NEED_WHAT_FOLLOWS = frozenset(
    "a an the my your our their his its and but or so that if when because then of to in on at for with from by "
    "about is are was were be think guess said know mean".split()
)


class _Word(NamedTuple):
    text: str
    cut: Literal["reparandum", "filler"] | None
    is_marker: bool
    ends_unit: bool
    place: int
    space: bool


def _words(unit: Unit, drop_markers: bool) -> list[_Word]:
    edited, kinds, spaces = unit.edited, unit.filler_kinds, unit.spaces
    dropped = ("F", "E", "D") if drop_markers else ("F",)
    spoken = set(spoken_indexes(unit.words))
    between = {index for _, interregnum, _ in unit.repair_spans for index in range(*interregnum)}
    words = []
    for index, (word, kind) in enumerate(zip(unit.words, kinds, strict=True)):
        is_filler = kind in dropped or (index in between and kind != "A")
        is_note = index not in spoken and plain_form(word)
        cut: Literal["reparandum", "filler"] | None = None
        if edited[index] or (is_filler and not is_note):
            cut = "reparandum" if edited[index] else "filler"
        words.append(
            _Word(word, cut, kind in ("D", "E"), index == len(unit.words) - 1, unit.places[index], spaces[index])
        )
    return words


def clean_unit(unit: Unit, drop_markers: bool = False) -> str:
    """With `drop_markers`, discourse markers and editing terms outside a repair go too."""
    return _text(_mended(_words(unit, drop_markers)))


def clean_turns(transcript: Transcript, drop_markers: bool = False) -> list[str]:
    """The clean text of each turn, empty where nothing is left of it."""
    return list(map(_text, _kept_by_turn(transcript.respaced(), drop_markers)))


def clean_words(transcript: Transcript, drop_markers: bool = False) -> Iterator[tuple[int, str]]:
    """The place of each word that stays, and the word as mended, with the space that follows it if one does."""
    for words in _kept_by_turn(transcript, drop_markers):
        yield from ((word.place, f"{word.text} " if word.space else word.text) for word in words)


def _text(words: Sequence[_Word]) -> str:
    return joined((word.text for word in words), (word.space for word in words))


def _kept_by_turn(transcript: Transcript, drop_markers: bool) -> list[list[_Word]]:
    turns: list[list[_Word]] = [[] for _ in transcript.turns]
    for unit, turn_indexes in zip(transcript.units, transcript.turn_indexes(), strict=True):
        for word, turn_index in zip(_words(unit, drop_markers), turn_indexes, strict=True):
            turns[turn_index].append(word)
    return [_mended(words) for words in turns]


def clean_text(transcript: Transcript, drop_markers: bool = False) -> str:
    """A line for each turn, which starts with its speaker if there are several."""
    texts = clean_turns(transcript, drop_markers)
    if len({turn.speaker for turn in transcript.turns}) > 1:
        texts = [f"{turn.speaker}: {text}" for turn, text in zip(transcript.turns, texts, strict=True) if text]
    return "".join(f"{text}\n" for text in texts)


def _mended(words: Sequence[_Word]) -> list[_Word]:
    runs = [list(run) for _, run in groupby(words, key=lambda word: word.cut is None)]
    kept: list[_Word] = []
    for at, run in enumerate(runs):
        if run[0].cut is None:
            kept += run
            continue
        after = runs[at + 1] if at + 1 < len(runs) else []
        if kept:
            text = _before_cut(kept[-1], run, after)
            space = kept[-1].space or run[-1].space or not can_join(text)
            kept[-1] = kept[-1]._replace(text=text, space=space)
        if after:
            opens_sentence = not kept or _ends_sentence(kept[-1].text)
            after[0] = after[0]._replace(text=_after_cut(after[0].text, run, opens_sentence))
    return kept


def _ends_sentence(word: str) -> bool:
    return any(mark in split_punctuation(word)[2] for mark in _SENTENCE_ENDS)


def _unpaired_quotes(cut: Sequence[_Word]) -> tuple[str, str]:
    """Quotation marks that the cut words open or close for the words around them."""
    opened = closed = ""
    for word in cut:
        lead, _, trail = split_punctuation(word.text)
        opened += "".join(mark for mark in lead if mark in _QUOTES)
        for mark in trail:
            if opened and _QUOTES[opened[-1]] == mark:
                opened = opened[:-1]
            elif mark in _QUOTES.values():
                closed += mark
    return opened, closed


def _before_cut(word: _Word, cut: Sequence[_Word], after: Sequence[_Word]) -> str:
    lead, core, trail = split_punctuation(word.text)
    bare = lead + core + trail.rstrip(_PAUSES) if core else word.text
    closed = _unpaired_quotes(cut)[1]
    if _ends_sentence(word.text):
        return word.text + closed
    last = next((removed for removed in cut if removed.ends_unit), cut[-1])
    if not after or (last.ends_unit and _ends_sentence(last.text)):
        stop = "".join(mark for mark in split_punctuation(last.text)[2] if mark in _SENTENCE_ENDS)
        return bare + stop + closed
    if cut[0].cut == "filler" and trail == "," and not _comma_belongs(word, after):
        return bare + closed
    return word.text + closed


def _comma_belongs(word: _Word, after: Sequence[_Word]) -> bool:
    form = plain_form(word.text)
    if word.is_marker or word.ends_unit or form in _TAKE_A_COMMA or after[0].is_marker:
        return True
    in_list = after[0].text.endswith(",") and [plain_form(later.text) for later in after[2:3]] in (["and"], ["or"])
    return form not in _NEED_WHAT_FOLLOWS and (in_list or plain_form(after[0].text).partition("'")[0] in _OPEN_A_CLAUSE)


def _after_cut(word: str, cut: Sequence[_Word], opens_sentence: bool) -> str:
    lead, core, trail = split_punctuation(word)
    opening = next((cut[at + 1] for at in range(len(cut) - 1) if cut[at].ends_unit), cut[0])
    first = split_punctuation(opening.text)[1]
    if opens_sentence and first[:1].isupper() and core.islower():
        core = core[0].upper() + core[1:]
    elif not opens_sentence and first.islower() and core == first.capitalize():
        core = first
    return (lead or _unpaired_quotes(cut)[0]) + core + trail
