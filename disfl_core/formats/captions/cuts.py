"""What clean text cuts, as an Audacity label track: a start, an end and the words, for each run of cut words."""

from collections.abc import Iterator
from itertools import groupby

from disfl_core.cleaning import clean_words
from disfl_core.formats.by_place import as_typed
from disfl_core.transcript import Times, Transcript


def cut_runs(transcript: Transcript, drop_markers: bool = False) -> Iterator[tuple[Times | None, str]]:
    """Words have no times here if they were not timed, or were timed together with a word that stays."""
    kept = {place for place, _ in clean_words(transcript, drop_markers)}
    texts = {at: text for unit in transcript.units for at, text in zip(unit.places, as_typed(unit), strict=True)}
    times, speakers = transcript.word_times(), [turn.speaker for turn in transcript.turns for _ in turn.words]
    staying = {(speakers[place], times[place]) for place in kept}
    own = [None if pair in staying else pair[1] for pair in zip(speakers, times, strict=True)]
    for (is_kept, _, _), run in groupby(sorted(texts), lambda at: (at in kept, speakers[at], bool(own[at]))):
        if not is_kept:
            places = list(run)
            first, last = own[places[0]], own[places[-1]]
            yield first and last and (first[0], last[1]), "".join(texts[place] for place in places).strip()


def write(transcript: Transcript, drop_markers: bool = False) -> bytes:
    runs = sorted((times, text) for times, text in cut_runs(transcript, drop_markers) if times)
    return "".join(f"{start:.6f}\t{end:.6f}\t{text}\n" for (start, end), text in runs).encode()
