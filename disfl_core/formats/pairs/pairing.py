"""A transcript and its fluent version as gold: a unit for each pair, and for each sentence of a long one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from disfl_core.errors import DisflError
from disfl_core.formats.pairs.deriving import derived
from disfl_core.transcript import Transcript, Turn, Unit
from disfl_core.transcript.alignment import NONE, align, spelling
from disfl_core.transcript.words import SURE_PAUSES, is_partial, split_punctuation

_LONGEST_PAIR = 60
_MOST_WORDS_DERIVED = 400
_FEWEST_SHARED = 0.3
_DISFLUENT_NAMES, _FLUENT_NAMES = ("verbatim", "disfluent"), ("edited", "fluent", "clean")

_Pair = tuple[Unit, Sequence[str] | None]


def paired_turns(
    transcript: Transcript, fluent: Sequence[str | None], *, most_deletions: int | None = None
) -> Transcript:
    """Given the fluent version of each turn. One without any is left unlabelled."""
    texts = [text for turn, text in zip(transcript.turns, fluent, strict=True) if turn.words]
    pairs: list[_Pair] = []
    for unit, text in zip(_turns_as_units(transcript), texts, strict=True):
        words = None if text is None else Turn("", tuple(text.split())).divided().words
        pairs += _sentences([unit], words) if words and len(unit.words) > _LONGEST_PAIR else [(unit, words)]
    return _labelled(transcript, pairs, most_deletions)


def paired(transcript: Transcript, fluent: Transcript) -> Transcript:
    """Turn by turn where the two have the same turns, and else as one run of words."""
    ours, theirs = ([set(map(spelling, turn.words)) for turn in one.turns] for one in (transcript, fluent))
    apart = sum(len(one & other) < _FEWEST_SHARED * len(other) for one, other in zip(ours, theirs, strict=False))
    if len(ours) == len(theirs) and apart <= len(ours) // 20:
        return paired_turns(transcript, [turn.text for turn in fluent.turns])
    pairs = list(_sentences(_turns_as_units(transcript), [word for turn in fluent.turns for word in turn.words]))
    shared = sum(
        spelling(word) in said
        for unit, words in pairs
        if (said := set(map(spelling, unit.words)))
        for word in words or ()
    )
    if shared < _FEWEST_SHARED * max(transcript.word_count, fluent.word_count):
        raise DisflError(f"{fluent.name}: it shares too few words with {transcript.name} to be its fluent version")
    return _labelled(transcript, pairs, None)


def with_references(transcripts: Sequence[Transcript], references: Sequence[Transcript]) -> list[Transcript]:
    """Pair each document that has no labels: by its name up to the last dot where that tells, and else in order."""
    bare = [one for one in transcripts if not one.labelled]
    if bare and len(bare) != len(references):
        raise DisflError(f"there must be a fluent version for each document, but {len(bare)} have {len(references)}")
    by_stem = {_stem(one): one for one in references}
    is_named = len(by_stem) == len(references) and by_stem.keys() == set(map(_stem, bare))
    fluent = iter([by_stem[_stem(one)] for one in bare] if is_named else references)
    return [one if one.labelled else paired(one, next(fluent)) for one in transcripts]


def named_pairs(transcripts: Sequence[Transcript]) -> list[tuple[Transcript, Transcript]]:
    """``talk.verbatim`` with ``talk.edited``, or ``talk.disfluent`` with ``talk.fluent``, if they have no labels."""

    def named(endings: tuple[str, ...]) -> dict[str, Transcript]:
        return {_stem(one): one for one in transcripts if not one.labelled and _ending(one) in endings}

    fluent = named(_FLUENT_NAMES)
    return [(one, fluent[stem]) for stem, one in named(_DISFLUENT_NAMES).items() if stem in fluent]


def paired_by_name(transcripts: Sequence[Transcript]) -> list[Transcript]:
    """With each of the `named_pairs` as one document."""
    pairs = named_pairs(transcripts)
    found, used = {one.name: paired(one, fluent) for one, fluent in pairs}, {fluent.name for _, fluent in pairs}
    return [found.get(one.name, one) for one in transcripts if one.name not in used]


def _stem(transcript: Transcript) -> str:
    return transcript.name.rpartition(".")[0] or transcript.name


def _ending(transcript: Transcript) -> str:
    return transcript.name.rpartition(".")[2].lower() if "." in transcript.name else ""


def _turns_as_units(transcript: Transcript) -> Sequence[Unit]:
    return Transcript.of_turns(transcript.name, transcript.turns).units


def _sentences(units: Sequence[Unit], fluent: Sequence[str]) -> Iterator[_Pair]:
    """Cut where a turn ends, and where the two versions agree and a sentence ends or has grown too long."""
    meant = [word for word in fluent if spelling(word)]
    words = [word for unit in units for word in unit.words]
    keys = list(map(spelling, words))
    hints = [not key or key in SURE_PAUSES or is_partial(word) for key, word in zip(keys, words, strict=True)]
    pairing = align(keys, list(map(spelling, meant)), disfluent=hints)
    is_copy = ((pairing.first != NONE) & ~pairing.changed).tolist()
    first, last = pairing.first.tolist(), pairing.last.tolist()
    offset = done = 0
    for unit in units:
        edges = [0]
        for at, word in enumerate(unit.words[:-1], offset):
            length = at + 1 - offset - edges[-1]
            ends = any(mark in split_punctuation(word)[2] for mark in ".?!。？！") and "..." not in word
            agree = is_copy[at] and (length == 1 or is_copy[at - 1]) and last[at] != first[at + 1]
            if agree and (ends or (length >= _LONGEST_PAIR and is_copy[at + 1])):
                edges.append(at + 1 - offset)
        for start, stop in pairwise([*edges, len(unit.words)]):
            until = (
                len(meant) if offset + stop == len(words) else max(done, max(last[offset + start : offset + stop]) + 1)
            )
            yield unit.part(start, stop), meant[done:until]
            done = until
        offset += len(unit.words)


def _labelled(transcript: Transcript, pairs: Sequence[_Pair], most_deletions: int | None) -> Transcript:
    units, underived = [], {}
    for unit, fluent in pairs:
        is_derivable = fluent is not None and len(unit.words) <= _MOST_WORDS_DERIVED
        labelled = derived(unit, fluent or (), most_deletions=most_deletions) if is_derivable else None
        units.append(labelled or replace(unit, origin="unlabelled"))
        if labelled is None and fluent is not None:
            underived[unit.places[0]] = " ".join(fluent)
    return replace(transcript.with_units(units), fluent=underived, source=None)
