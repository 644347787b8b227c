"""What TextGrid and ELAN share: the choice of tiers, their turns, and a tier of markup beside each."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple

from disfl_core.errors import DisflError
from disfl_core.formats.by_place import regrouped
from disfl_core.formats.passages import ends_sentence, in_passages, speech_runs_on
from disfl_core.formats.questions import Ambiguous
from disfl_core.formats.treebank.embedded import with_markup
from disfl_core.transcript import Source, Transcript, Turn

MARKUP_SUFFIX, ROLES_SUFFIX = "-repairs", "-roles"

_NOT_SPEECH = re.compile(r"(?<![a-z])(?:phon(?:e|es|eme|emes)|syllables?|translation|gloss|notes?|comments?)\b", re.I)
_WORDS_OF = re.compile(r"(.+) - words?")
_SILENCES = frozenset(("sil", "sp", "spn", "<sil>", "<eps>", "<p:>"))
_PAUSE_BETWEEN_TURNS = 0.5
_LONGEST_PAUSE = {True: 2.0, False: 1.0}


class Interval(NamedTuple):
    start: float
    end: float
    text: str
    key: Hashable
    """Shared with the interval that holds its markup."""


@dataclass(frozen=True)
class Tier:
    name: str
    intervals: Sequence[Interval]
    participant: str = ""
    has_parent: bool = False

    @cached_property
    def spoken(self) -> list[Interval]:
        return [one for one in self.intervals if (text := one.text.strip()) and text not in _SILENCES]

    @cached_property
    def is_word_aligned(self) -> bool:
        return sum(len(one.text.split()) == 1 for one in self.spoken) >= 0.9 * len(self.spoken) > 1

    @property
    def speaker(self) -> str:
        aligned = _WORDS_OF.fullmatch(self.name)
        return self.participant or (aligned[1] if aligned else self.name.strip())


class _Stretch(NamedTuple):
    tier: Tier
    intervals: list[Interval]


def tiers_with_words(tiers: Sequence[Tier]) -> list[Tier]:
    added = {tier.name + suffix for tier in tiers for suffix in (MARKUP_SUFFIX, ROLES_SUFFIX)}
    return [tier for tier in tiers if tier.spoken and tier.name not in added]


def chosen_tiers(tiers: Sequence[Tier], wanted: str, file: str) -> list[Tier]:
    """`wanted` has a name on each line. Several are several speakers."""
    filled = tiers_with_words(tiers)
    if not filled:
        raise DisflError(f"{file}: no tier has any words")
    if wanted:
        missing = [name for name in wanted.split("\n") if all(tier.name != name for tier in tiers)]
        chosen = [] if missing else [tier for tier in filled if tier.name in wanted.split("\n")]
        cause = f"there is no tier {missing[0]!r}" if missing else "the chosen tier has no words"
    else:
        if marked := [tier for tier in filled if any(other.name == tier.name + MARKUP_SUFFIX for other in tiers)]:
            return marked
        chosen = [tier for tier in filled if not _NOT_SPEECH.search(tier.name)] or filled
        cause = "several tiers could hold the words"
        each_a_speaker = all(
            (tier.participant and not tier.has_parent) or _WORDS_OF.fullmatch(tier.name) for tier in chosen
        )
        if len(chosen) > 1 and not (each_a_speaker and len({tier.speaker for tier in chosen}) == len(chosen)):
            chosen = []
    if not chosen:
        question = "Which tiers hold the words? Choose one for each speaker."
        raise Ambiguous(file, cause, question, "tier", list(dict.fromkeys(tier.name for tier in filled)))
    return chosen


def _stretches(chosen: Sequence[Tier]) -> list[_Stretch]:
    """The intervals of each turn: one, or on a tier of single words, all up to a pause or a full stop."""
    stretches: list[_Stretch] = []
    for tier in chosen:
        last: Interval | None = None
        for interval in tier.spoken:
            is_close = last is not None and tier.is_word_aligned and interval.start - last.end <= _PAUSE_BETWEEN_TURNS
            if last and is_close and not ends_sentence(last.text.strip()):
                stretches[-1].intervals.append(interval)
            else:
                stretches.append(_Stretch(tier, [interval]))
            last = interval
    return sorted(stretches, key=lambda stretch: stretch.intervals[0].start)


def _turn(tier: Tier, group: Sequence[Interval]) -> Turn:
    timed = [(word, (one.start, one.end)) for one in group for word in one.text.split()]
    words, times = zip(*timed, strict=True)
    return Turn(tier.speaker, words, group[0].start, group[-1].end, times if tier.is_word_aligned else ())


def tier_transcript(tiers: Sequence[Tier], source: Source, file: str) -> Transcript:
    chosen = chosen_tiers(tiers, source.options.get("tier", ""), file)
    stretches = _stretches(chosen)
    turns = [_turn(*stretch) for stretch in stretches]

    def runs_on(earlier: int, later: int) -> bool:
        return speech_runs_on(turns[earlier], turns[later], _LONGEST_PAUSE[stretches[later].tier.is_word_aligned])

    transcript = in_passages(PurePath(file).stem, turns, source, runs_on)
    names = {tier.name + MARKUP_SUFFIX for tier in chosen}
    marked = {(tier.name, one.key): one.text for tier in tiers if tier.name in names for one in tier.intervals}
    if not marked:
        return transcript
    markups = [
        " ".join(marked.get((tier.name + MARKUP_SUFFIX, one.key), "") for one in group) for tier, group in stretches
    ]
    return with_markup(transcript, [markup.strip() for markup in markups], file, "the repair tier")


def by_interval(chosen: Sequence[Tier], texts: Sequence[str]) -> Iterator[tuple[Tier, dict[Hashable, str]]]:
    """For each tier, what `by_place` texts each of its intervals gets."""
    placed = [(tier, one) for tier, group in _stretches(chosen) for one in group]
    joined = regrouped(texts, (len(one.text.split()) for _, one in placed))
    for tier in chosen:
        yield tier, {one.key: text for (owner, one), text in zip(placed, joined, strict=True) if owner is tier}
