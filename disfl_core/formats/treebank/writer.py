"""Write labels as markup: afresh, or into an existing file, touching only the marks that differ."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from disfl_core.formats.treebank.lexer import escape, without_joiner
from disfl_core.formats.treebank.parser import ENDING_MARKS, Mark, Markup, Track
from disfl_core.transcript import Unit
from disfl_core.transcript.words import divided


def marks_around(unit: Unit) -> tuple[list[list[str]], list[list[str]]]:
    """For each word, the marks that open before it and those that close after it."""
    # A sort key of (outer edges first, then brackets around braces) nests marks as a reader expects.
    opening: list[list[tuple[tuple[int, int], str]]] = [[] for _ in unit.words]
    closing: list[list[tuple[tuple[int, int, int], str]]] = [[] for _ in unit.words]
    for depth, (start, interruption, end) in enumerate(unit.repairs):
        opening[start].append(((-end, 0), "["))
        closing[interruption - 1].append(((-start, 1, -2 * depth - 1), "+"))
        closing[end - 1].append(((-start, 1, -2 * depth), "]"))
    for start, end, kind in unit.fillers:
        opening[start].append(((-end, 1), "{" + kind))
        closing[end - 1].append(((-start, 0, 0), "}"))
    before = [[symbol for _, symbol in sorted(marks)] for marks in opening]
    after = [[symbol for _, symbol in sorted(marks)] for marks in closing]
    if unit.ending != "open":
        after[-1].append(ENDING_MARKS[unit.ending])
    return before, after


def _spelled(unit: Unit) -> list[str]:
    """Each word, escaped, with a backslash after it where no space follows."""
    return [escape(word) if space else escape(word) + "\\" for word, space in zip(unit.words, unit.spaces, strict=True)]


def marked_words(unit: Unit, merge: bool = False) -> list[str]:
    """Each word with its marks. With `merge`, the first of ``so-so`` stands for both if a reader would divide them."""
    before, after = marks_around(unit)
    words = _spelled(unit)
    first = 0
    for at, space in enumerate(unit.spaces if merge and unit.unspaced else ()):
        if space or after[at] or at + 1 == len(words) or before[at + 1]:
            pieces = [word[:-1] for word in words[first:at]] + [without_joiner(words[at])]
            if first < at and divided("".join(pieces)) == pieces:
                words[first : at + 1] = ["".join([*pieces[:-1], words[at]]), *[""] * (at - first)]
            first = at + 1
    return [" ".join(filter(None, [*a, word, *b])) for a, word, b in zip(before, words, after, strict=True)]


def unit_markup(unit: Unit) -> str:
    return " ".join(filter(None, marked_words(unit, merge=True)))


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


def rewrite(markup: Markup, units: Iterable[Unit]) -> str:
    """The file's text with `units` as its annotation."""
    by_speaker = defaultdict(list)
    for unit in units:
        by_speaker[unit.speaker].append(unit)
    edits = [edit for speaker, track in markup.tracks.items() for edit in _track_edits(track, by_speaker[speaker])]
    return _apply(markup.text, edits)


def _labels(unit: Unit) -> tuple:
    return unit.places, unit.words, unit.repairs, unit.fillers, unit.ending, bool(unit.problems)


def _track_edits(track: Track, units: list[Unit]) -> Iterator[_Edit]:
    old_labels = {_labels(unit) for unit, _ in track.units}
    new_labels = {_labels(unit) for unit in units}
    replaced = [(unit, marks) for unit, marks in track.units if _labels(unit) not in new_labels]
    owned = {mark.start for _, marks in replaced for mark in marks}
    old_words = {bisect_left(track.places, place) for unit, _ in replaced for place in unit.places}

    wanted: dict[int, list[str]] = defaultdict(list)
    inner_gaps: set[int] = set()
    aside_gaps: set[int] = set()
    for unit in units:
        if _labels(unit) in old_labels:
            continue
        slots = [bisect_left(track.places, place) for place in unit.places]
        inner_gaps.update(range(slots[0] + 1, slots[-1] + 1))
        for start, end, kind in unit.fillers:
            if kind == "A":
                aside_gaps.update(range(slots[start] + 1, slots[end - 1] + 1))
        before, after = marks_around(unit)
        spelled = _spelled(unit)
        for slot, group in groupby(range(len(slots)), key=slots.__getitem__):
            indexes = list(group)
            wanted[slot] += before[indexes[0]]
            wanted[slot + 1] += after[indexes[-1]]
            old_words.discard(slot)
            # An old word is escaped too: once the marks beside it are gone, "<a" could open a noise, and "B:" a turn.
            old = track.words[slot]
            if [spelled[index] for index in indexes] != [old] or unit.unspaced:
                pieces = [piece for i in indexes for piece in (*before[i], spelled[i], *after[i])]
                inside = pieces[len(before[indexes[0]]) : len(pieces) - len(after[indexes[-1]])]
                yield from _word_edits(track, slot, " ".join(inside))
    for slot in old_words:
        yield from _word_edits(track, slot, "")

    present: dict[int, list[Mark]] = defaultdict(list)
    for mark in track.marks:
        # A slash inside an aside ends nothing, and stays for as long as the aside does.
        stays = mark.start in track.inert and mark.gap in aside_gaps
        if (mark.start in owned or mark.gap in inner_gaps) and not stays:
            present[mark.gap].append(mark)
    for gap in sorted({*wanted, *present}):
        yield from _gap_edits(track, gap, present[gap], wanted[gap])


def _word_edits(track: Track, slot: int, text: str) -> Iterator[_Edit]:
    yield _Edit(track.starts[slot], track.ends[slot], text)
    if slot in track.detached:
        yield _Edit(*track.detached[slot], "")


def _gap_edits(track: Track, gap: int, marks: list[Mark], wanted: list[str]) -> Iterator[_Edit]:
    """Turn the marks between two words into the wanted ones, keeping as many as possible where they are."""
    symbols = [mark.symbol for mark in marks]
    if sorted(symbols, key=_stack) == sorted(wanted, key=_stack) and "/" not in "".join(wanted[:-1]):
        return
    for operation, a, b, c, d in SequenceMatcher(None, symbols, wanted, autojunk=False).get_opcodes():
        if operation == "equal":
            continue
        yield from (_Edit(mark.start, mark.end, "") for mark in marks[a:b])
        closers = [symbol for symbol in wanted[c:d] if symbol[0] not in "[{"]
        openers = wanted[c + len(closers) : d]
        if closers:
            position = marks[a - 1].end if a else track.ends[gap - 1]
            punctuation_end = track.detached.get(gap - 1, (0, 0))[1]
            following = bisect_left(track.marks, position, key=lambda mark: mark.start)
            if position < punctuation_end and all(
                m.start >= punctuation_end for m in track.marks[following : following + 1]
            ):
                position = punctuation_end
            yield _Edit(position, position, " " + " ".join(closers))
        if openers:
            position = marks[b].start if b < len(marks) else track.starts[gap]
            yield _Edit(position, position, " ".join(openers) + " ")


def _stack(symbol: str) -> int:
    return 0 if symbol in ("[", "+", "]") else 1 if symbol[0] in "{}" else 2


def _apply(text: str, edits: list[_Edit]) -> str:
    pieces: list[str] = []
    position = 0
    last = "\n"

    def emit(piece: str, separate: bool = True) -> None:
        nonlocal last
        if piece:
            # Where the file glued marks to their neighbours, an edit must not fuse two tokens.
            if separate and not last.isspace() and not piece[0].isspace():
                pieces.append(" ")
            pieces.append(piece)
            last = piece[-1]

    for start, end, replacement in sorted(edits, key=lambda edit: edit[:2]):
        emit(text[position:start].rstrip("<"))  # it opens an unclosed comment, and would become a word
        emit(replacement)
        position = max(position, end)
        if not replacement and last == " ":
            if text[position : position + 1] == " ":
                position += 1
            elif text[position : position + 1] in ("\r", "\n"):
                pieces[-1] = pieces[-1][:-1]
    emit(text[position:])
    return "".join(pieces)
