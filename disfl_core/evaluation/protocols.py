"""Which words a system is given, and which of them are scored."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from disfl_core.errors import DisflError
from disfl_core.transcript import Transcript, Unit, join_units
from disfl_core.transcript.words import UH_AND_UM, is_contraction, whole_form

_UNITS_RUN_TOGETHER = 3


def plain_unit(unit: Unit, dropped: frozenset[str] = frozenset()) -> Unit:
    """Lower case, without punctuation, partial words or the `dropped` words."""
    forms = tuple(map(whole_form, unit.words))
    lowered = Unit(forms, unit.places, unit.speaker, unit.repairs, unit.fillers, unit.ending, unit.probability)
    return lowered.keeping([index for index, form in enumerate(forms) if form and form not in dropped])


def passages(transcript: Transcript) -> Iterator[list[Unit]]:
    """The well-formed units of each turn, joined where a unit runs on into its speaker's next turn."""
    growing: dict[str, tuple[int, list[Unit]]] = {}
    for unit, turns in zip(transcript.units, transcript.turn_indexes(), strict=True):
        last_turn, units = growing.get(unit.speaker, (-1, []))
        if turns[0] != last_turn and units:
            yield units
            units = []
        growing[unit.speaker] = turns[-1], units if unit.problems else [*units, unit]
    yield from (units for _, units in growing.values() if units)


def _in_threes(gold: Transcript) -> Iterator[list[Unit]]:
    by_speaker = defaultdict(list)
    for unit in gold.units:
        by_speaker[unit.speaker].append(unit)
    for units in by_speaker.values():
        for start in range(0, len(units), _UNITS_RUN_TOGETHER):
            yield units[start : start + _UNITS_RUN_TOGETHER]


@dataclass(frozen=True)
class Protocol:
    """One way to prepare the gold. With a `grouping`, a system is given passages and has to find the units."""

    name: str
    description: str
    dropped: frozenset[str] = frozenset()
    splits_contractions: bool = False
    shortest_unit: int = 1
    as_typed: bool = False
    grouping: Callable[[Transcript], Iterator[list[Unit]]] | None = None

    def scored(self, gold: Transcript) -> Transcript:
        """The gold units and words that count. Malformed units do not."""
        units = (plain_unit(unit, self.dropped) for unit in gold.units if not unit.problems)
        return replace(gold, units=tuple(unit for unit in units if len(unit.words) >= self.shortest_unit), source=None)

    def view(self, gold: Transcript) -> Transcript:
        """The units or passages that a system is given, with their gold labels."""
        shown = gold if self.as_typed else self.scored(gold)
        units = [join_units(group) for group in self.grouping(shown)] if self.grouping else shown.units
        return replace(gold.with_units(units), labelled=gold.labelled, source=None, problems=())

    def given(self, gold: Transcript) -> Transcript:
        """What a system sees: no labels, and no unit boundaries where it has to find them."""
        bare = tuple(Unit(unit.words, unit.places, unit.speaker) for unit in self.view(gold).units)
        return Transcript(gold.name, gold.turns, bare, segmented=self.grouping is None, labelled=False)

    def weight(self, word: str) -> int:
        """As how many words this one counts."""
        return 2 if self.splits_contractions and is_contraction(word) else 1


PROTOCOLS = {
    protocol.name: protocol
    for protocol in (
        Protocol("words", "Gold units in lower case, without punctuation or partial words"),
        Protocol("acnn-2018", "As words, with each contraction scored as two words", splits_contractions=True),
        Protocol("wang-2016", "As acnn-2018, without uh and um", UH_AND_UM, splits_contractions=True),
        Protocol("raw", "Whole turns as typed; the system finds the units", as_typed=True, grouping=passages),
        Protocol(
            "unsegmented",
            "As words, without one-word units and with the others joined in threes; the system finds the units",
            shortest_unit=2,
            grouping=_in_threes,
        ),
    )
}
DEFAULT_PROTOCOL = "words"


def protocol_named(name: str) -> Protocol:
    """One of `PROTOCOLS`, or an error that lists them."""
    if name not in PROTOCOLS:
        raise DisflError(f"there is no protocol {name!r}; choose from {', '.join(PROTOCOLS)}")
    return PROTOCOLS[name]
