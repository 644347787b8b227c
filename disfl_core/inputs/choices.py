"""The columns or tiers that a transcript was read from, and the others that could have been chosen."""

from typing import NamedTuple

from disfl_core.formats import FORMATS
from disfl_core.formats.tables.columns import NO_SPEAKER
from disfl_core.formats.tables.table import source_columns, source_rows
from disfl_core.formats.tiers.speech_tiers import chosen_tiers, tiers_with_words
from disfl_core.transcript import Transcript


class Choice(NamedTuple):
    option: str
    label: str
    choices: tuple[str, ...]
    chosen: tuple[str, ...] = ()

    @property
    def takes_several(self) -> bool:
        """Several answers are given as one value, with a line for each."""
        return self.option == "tier"


def choices_made(transcript: Transcript) -> list[Choice]:
    source, name = transcript.source, transcript.name
    if source and (rows := source_rows(transcript)):
        columns = source_columns(rows, name, source)
        names = tuple(columns.names)
        speaker = NO_SPEAKER if columns.speaker is None else names[columns.speaker]
        return [
            Choice("text_column", "Words from", names, (names[columns.text],)),
            Choice("speaker_column", "Speaker from", (*names, NO_SPEAKER), (speaker,)),
        ]
    if source and "tier" in FORMATS[source.format].options:
        tiers = FORMATS[source.format].module.tiers_of(source, name)
        chosen = chosen_tiers(tiers, source.options.get("tier", ""), name)
        names, used = (tuple(dict.fromkeys(tier.name for tier in group)) for group in (tiers_with_words(tiers), chosen))
        return [Choice("tier", "Tiers", names, used)]
    return []
