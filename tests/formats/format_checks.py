"""What the tests of every format share."""

from dataclasses import replace
from itertools import pairwise

from disfl_core.formats import read_bytes, write_bytes
from disfl_core.formats.treebank.writer import unit_markup
from disfl_core.formats.verbatim import with_filled_pauses
from disfl_core.transcript.brackets import bracketed
from disfl_core.transcript.words import plain_form


def read(content, file, **options):
    (transcript,) = read_bytes(content.encode() if isinstance(content, str) else content, file, options=options)
    return transcript


def read_source(source, name):
    """A transcript as it was first read."""
    return replace(
        read_bytes(source.data, name, source.format, {**source.options, "encoding": source.encoding})[0], name=name
    )


def written(transcript, format_name):
    return write_bytes([transcript], format_name).decode()


def turns(transcript):
    return [(turn.speaker, " ".join(turn.words)) for turn in transcript.turns]


def times(transcript):
    return [(turn.start, turn.end) for turn in transcript.turns]


def passages(transcript):
    return [unit.text for unit in transcript.units]


def markup(transcript):
    return [unit_markup(unit) for unit in transcript.units]


def _repeats(unit):
    unit = with_filled_pauses(unit)
    said = [index for index, kind in enumerate(unit.filler_kinds) if not kind]
    forms = [plain_form(word) for word in unit.words]
    repeated = {one for one, following in pairwise(said) if forms[one] == forms[following] != ""}
    return bracketed(unit, [index in repeated for index in range(len(forms))])


def with_repeats(transcript):
    """In place of a model: a word that is said again at once is edited, and uh and um are fillers."""
    return transcript.with_units(map(_repeats, transcript.units))


def corrected(transcript, old, new):
    return transcript.with_units(
        replace(unit, words=tuple(new if word == old else word for word in unit.words)) for unit in transcript.units
    )
