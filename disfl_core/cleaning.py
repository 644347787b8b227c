"""Readable text: reparanda, interregna and filled pauses cut, with the capitals and punctuation at each cut mended."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from disfl_core.transcript import Transcript, Unit
from disfl_core.transcript.words import can_join, joined, plain_form, split_punctuation, spoken_indexes

_STOPS = ".?!…。？！"
_DASHES = "—–-"
_PAUSES = ",;:" + _DASHES
_QUOTES = {'"': '"', "“": "”", "(": ")", "«": "»"}
_BREAK = re.compile(r"(?:[—–…]|-+|\.\.\.),?$")
# A comma before a filled pause is usually only the pause's own. These words decide whether it also is the sentence's.
_TAKE_A_COMMA = frozenset(
    "yes yeah yep no nope okay ok right well however anyway actually sorry please hello hi hey thanks sure oh "
    "alright again example instance course fact obviously finally lastly secondly firstly therefore moreover "
    "unfortunately basically overall".split()
)
_OPEN_A_CLAUSE = frozenset(
    "i we you he she they it there but so which who although though whereas especially including particularly".split()
)
_NEED_WHAT_FOLLOWS = frozenset(
    "a an the my your our their his its and but or so that if when because then of to in on at for with from by "
    "about is are was were be been have has had will would can could think guess said know mean as than into very "
    "i we they he she which where what how why whether i'm it's that's there's we're they're you're not also".split()
)
_QUESTION_WORDS = frozenset("what how why where when".split())
_AUXILIARIES = frozenset("is are was were do does did can could should would will".split())
# No item of a list ends in one of these, though a clause may.
_DESCRIBE_WHAT_FOLLOWS = frozenset("this these those some any more most certain other just new full really".split())
# A capital on one of these only ever marks the start of a sentence.
_NEVER_NAMES = (_OPEN_A_CLAUSE | _NEED_WHAT_FOLLOWS | {"this", "these", "those", "do", "does", "did"}) - {
    "i",
    "will",
    "a",
}


class _Word(NamedTuple):
    place: int
    text: str
    space: bool
    cut: Literal["reparandum", "filler"] | None
    is_marker: bool
    ends_unit: bool


def _words(unit: Unit, drop_markers: bool) -> list[_Word]:
    edited, kinds = unit.edited, unit.filler_kinds
    dropped = ("F", "E", "D") if drop_markers else ("F",)
    last = len(unit.words) - 1
    spoken = set(spoken_indexes(unit.words))
    between = {index for _, interregnum, _ in unit.repair_spans for index in range(*interregnum)}
    words: list[_Word] = []
    for index, (word, kind, space) in enumerate(zip(unit.words, kinds, unit.spaces, strict=True)):
        is_filler = kind in dropped or (index in between and kind != "A")
        cut: Literal["reparandum", "filler"] | None = None
        if edited[index] or (is_filler and (index in spoken or not plain_form(word))):
            cut = "reparandum" if edited[index] else "filler"
        elif words and words[-1].cut and not word.strip(_PAUSES + _STOPS):
            cut = words[-1].cut  # punctuation that is typed apart goes with its word
        words.append(_Word(unit.places[index], word, space, cut, kind in ("D", "E"), index == last))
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
            _close_gap(kept, run, after)
        if after:
            after[0] = after[0]._replace(text=_after_cut(after[0].text, run, kept[-1].text if kept else ""))
    return kept


def _close_gap(kept: list[_Word], cut: Sequence[_Word], after: Sequence[_Word]) -> None:
    """Mend the end of what is kept. A dash or comma that was typed apart is judged as if it ended its word."""
    last = kept[-1]
    is_apart = len(kept) > 1 and not last.text.strip(_PAUSES + "…") and bool(plain_form(kept[-2].text))
    if not is_apart:
        text = _before_cut([*kept[-4:]], cut, after)
        kept[-1] = last._replace(text=text, space=last.space or cut[-1].space or not can_join(text))
        return
    whole = kept[-2].text + ("—" if last.text == "-" else last.text)
    text = _before_cut([*kept[-5:-2], kept[-2]._replace(text=whole)], cut, after)
    if text != whole:
        kept[-2:] = [kept[-2]._replace(text=text)]


def _ends_sentence(word: str) -> bool:
    return split_punctuation(word)[2].rstrip("\"”’')]»」』").endswith(tuple(_STOPS))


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


def _before_cut(before: Sequence[_Word], cut: Sequence[_Word], after: Sequence[_Word]) -> str:
    """The last of the words before a cut, with the punctuation that it needs now."""
    word = before[-1]
    lead, core, trail = split_punctuation(word.text)
    closed = _unpaired_quotes(cut)[1]
    unbroken = lead + core + _BREAK.sub("", trail)
    if after and core and unbroken != word.text and _break_is_the_cuts(word, cut):
        return unbroken + closed
    if _ends_sentence(word.text):
        return word.text + closed
    bare = lead + core + trail.rstrip(_PAUSES) if core else word.text
    last = next((removed for removed in cut if removed.ends_unit), cut[-1])
    if not after or (last.ends_unit and _ends_sentence(last.text)):
        stop = "".join(mark for mark in split_punctuation(last.text)[2] if mark in _STOPS)
        return bare + ("" if bare.endswith(stop) else stop) + closed
    if _pause_ends_the_sentence(word, cut, after[0]):
        return bare + _BREAK.findall(cut[-1].text)[0] + closed
    if trail.endswith(",") and not _comma_belongs(before, cut, after):
        return word.text.removesuffix(",") + closed
    if not trail and cut[-1].text.endswith(",") and _opens_with_a_comma(before):
        return word.text + closed + ","
    return word.text + closed


def _break_is_the_cuts(word: _Word, cut: Sequence[_Word]) -> bool:
    """In "it was—um—cold" both dashes belong to the pause. One that sets off an aside stays."""
    if plain_form(word.text) in _NEED_WHAT_FOLLOWS:
        return True
    return all(removed.cut == "filler" for removed in cut) and bool(_BREAK.search(cut[-1].text))


def _pause_ends_the_sentence(word: _Word, cut: Sequence[_Word], following: _Word) -> bool:
    """In "we left, uh… The rest stayed", only the pause has the stop, and the transcriber's capital confirms it."""
    trails_off = cut[-1].text.endswith(("…", "...")) and all(removed.cut == "filler" for removed in cut)
    is_opening = following.text[0].isupper() and plain_form(following.text).partition("'")[0] in _NEVER_NAMES
    return trails_off and is_opening and plain_form(word.text) not in _NEED_WHAT_FOLLOWS


def _opens_with_a_comma(before: Sequence[_Word]) -> bool:
    opens_sentence = len(before) == 1 or _ends_sentence(before[-2].text)
    return opens_sentence and plain_form(before[-1].text) in ("yes", "yeah", "okay", "well")


def _comma_belongs(before: Sequence[_Word], cut: Sequence[_Word], after: Sequence[_Word]) -> bool:
    word, form, following = before[-1], plain_form(before[-1].text), plain_form(after[0].text)
    if word.is_marker or word.ends_unit or form in _TAKE_A_COMMA or after[0].is_marker:
        return True
    if cut[0].cut == "reparandum":
        return True
    if form in _NEED_WHAT_FOLLOWS:
        return False
    second = plain_form(after[1].text) if len(after) > 1 else ""
    if following in _QUESTION_WORDS and second in _AUXILIARIES:
        return True
    if following in ("and", "or"):
        following = second
    return following.partition("'")[0] in _OPEN_A_CLAUSE or _is_in_a_list(before, after)


def _is_in_a_list(before: Sequence[_Word], after: Sequence[_Word]) -> bool:
    """Short items follow, up to an "and" or "or"; or the last item follows a short one."""
    forms = [plain_form(word.text) for word in after[:9]]
    joint = next((at for at, form in enumerate(forms) if form in ("and", "or")), None)
    if joint is None or any(_ends_sentence(word.text) for word in after[:joint]):
        return False
    last = plain_form(before[-1].text)
    # "We received, uh, letters and cards" is no list, but "we washed, uh, dried and folded" is.
    if last in _DESCRIBE_WHAT_FOLLOWS or (
        last.endswith("ed") and not any(form.endswith("ed") for form in forms[: joint + 2])
    ):
        return False
    if joint == 0:
        return any(word.text.endswith(",") for word in before[:-1])
    has_item = any(word.text.endswith(",") for word in after[: min(joint, 3)])
    return forms[0] not in _NEED_WHAT_FOLLOWS - {"the", "a", "an", "our", "my"} and (
        has_item or (joint <= 2 and forms[joint] == "and")
    )


def _after_cut(word: str, cut: Sequence[_Word], last_kept: str) -> str:
    """The first word after a cut, with the capital and the opening quotation mark that it needs now."""
    lead, core, trail = split_punctuation(word)
    opening = next((cut[at + 1] for at in range(len(cut) - 1) if cut[at].ends_unit), cut[0])
    first = split_punctuation(opening.text)[1]
    trails_off = bool(_BREAK.search(last_kept))
    if not last_kept or (_ends_sentence(last_kept) and not trails_off):
        was_capital = any(split_punctuation(removed.text)[1][:1].isupper() for removed in (cut[0], opening, *cut[-1:]))
        if (was_capital or _ends_sentence(cut[-1].text)) and core.islower() and (last_kept or first[:1].isupper()):
            core = core[0].upper() + core[1:]
    elif core[1:] == core[1:].lower() and not lead and not trails_off and not last_kept.endswith(":"):
        stem = plain_form(core).partition("'")[0]
        if stem in _NEVER_NAMES or (first.islower() and first == core.lower() and stem != "i"):
            core = core.lower()
    return (lead or _unpaired_quotes(cut)[0]) + core + trail
