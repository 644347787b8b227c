"""A sentence as HTML, with the gold and each system aligned word by word. Every word is escaped."""

from collections.abc import Sequence
from html import escape

from disfl_core.evaluation.curves import flagged_at
from disfl_core.evaluation.error_kinds import WORD_CLASSES
from disfl_core.evaluation.labels import FLUENT, TYPE
from disfl_core.evaluation.sentences import Listing
from disfl_core.evaluation.system import System

_MOST_WORDS = 150
_SHORT_TYPES = ("rep", "cor", "res", "")

# Translucent colours suit a light or a dark page, and the symbols say the same without them.
STYLE = """<style>
.aligned { display: grid; grid-template-columns: max-content 1fr; column-gap: .7rem; --words: 1.7rem; --row: 1.2rem; }
.aligned .run { display: flex; flex-wrap: wrap; row-gap: .7rem; min-width: 0; }
.aligned .col { display: flex; flex-direction: column; max-width: 100%; }
.aligned .col > * { display: block; box-sizing: border-box; height: var(--row); line-height: calc(var(--row) - 2px);
  margin-top: 1px; padding: 0 .2rem; font-size: .72rem; text-align: center; white-space: nowrap; font-style: normal;
  border-bottom: 1px solid color-mix(in srgb, currentColor 7%, transparent); }
.aligned .col > b { height: var(--words); line-height: var(--words); font-size: 1rem; font-weight: 400; border: 0;
  overflow: hidden; text-overflow: ellipsis; }
.aligned .col > b.counted { font-weight: 700; }
.aligned .col > b s { text-decoration-color: #e5484d; }
.aligned .mark { opacity: .55; font-family: ui-monospace, monospace; font-size: .85em; font-weight: 400; }
.aligned .names > * { text-align: right; border: 0; opacity: .7; max-width: 9rem; overflow: hidden;
  text-overflow: ellipsis; }
.aligned .names > .chosen { font-weight: 700; opacity: 1; }
.outcome-key { display: flex; flex-wrap: wrap; row-gap: .2rem; }
.outcome-key span:last-child { white-space: normal; }
.outcome-key span { padding: .05rem .45rem; margin-right: .3rem; border-radius: .2rem; font-size: .78rem;
  white-space: nowrap; }
.aligned .gold, .outcome-key .gold { background: color-mix(in srgb, currentColor 16%, transparent); }
.aligned .hit, .outcome-key .hit { background: #12a59445; }
.aligned .miss, .outcome-key .miss { background: #e2a33655; }
.aligned .alarm, .outcome-key .alarm { background: #e5484d50; }
.aligned .place { grid-column: 1 / -1; font-size: .8rem; opacity: .6; }
.aligned .differs { grid-column: 2; font-size: .8rem; opacity: .8; margin-top: .2rem; }
</style>"""

KEY = (
    '<div class="outcome-key"><span class="gold">edited in the gold</span><span class="hit">✓ hit</span>'
    '<span class="miss">△ miss</span><span class="alarm">✕ false alarm</span>'
    "<span>Bold words are the ones counted. Numbers are probabilities in percent.</span></div>"
)
_OUTCOMES = {(True, True): ("hit", "✓"), (True, False): ("miss", "△"), (False, True): ("alarm", "✕")}


class SentenceGrids:
    """Draws the units of one listing."""

    def __init__(self, listing: Listing, systems: Sequence[System]) -> None:
        self.listing, self.systems, self.gold = listing, systems, listing.system.gold
        self.flags = [flagged_at(system, listing.focus.threshold) for system in systems]

    def _place(self, row: int) -> str:
        place = f"{self.gold.place_of(row)} · {self.gold.units[row].speaker}"
        return f'<div class="place">{escape(place)}</div>'

    def html(self, row: int) -> str:
        """A column for each word, and a row for the gold and for each system."""
        unit = self.gold.units[row]
        first, stop = self.gold.unit_starts[row : row + 2].tolist()
        events = self.listing.events.words
        counted = (events[(events >= first) & (events < stop)] - first).tolist()
        start = max(min(counted[0] - 10, len(unit.words) - _MOST_WORDS), 0) if counted else 0
        shown = range(start, min(start + _MOST_WORDS, len(unit.words)))
        types = self.gold.labels.feature(TYPE, slice(first, stop), FLUENT).tolist()
        before, after = [""] * len(unit.words), [""] * len(unit.words)
        for opening, interruption, end in unit.repairs:
            before[opening] += "["
            after[end - 1] = "]" + after[end - 1]
            after[interruption - 1] = "+" + after[interruption - 1]
        columns = []
        for at in shown:
            edited = types[at] != FLUENT
            word = f"<s>{escape(unit.words[at])}</s>" if edited else escape(unit.words[at])
            marked = f"{_mark(before[at], '{}&thinsp;')}{word}{_mark(after[at], '&thinsp;{}')}"
            label = f'<i class="gold" title="{WORD_CLASSES[types[at]]}">{_SHORT_TYPES[types[at]]}</i>'
            answers = "".join(self._answer(index, first + at, edited) for index in range(len(self.systems)))
            emphasis = ' class="counted"' if at in counted else ""
            columns.append(f'<div class="col"><b{emphasis}>{marked}</b>{label if edited else "<i></i>"}{answers}</div>')
        cut = f"Words {shown.start + 1} to {shown.stop} of {len(unit.words)}." if len(shown) < len(unit.words) else ""
        remarks = "".join(
            f'<div class="differs">{text}</div>' for text in [cut, *self._differences(first, stop)] if text
        )
        words = f'<div class="run" dir="auto">{"".join(columns)}</div>'
        return f'<div class="aligned">{self._place(row)}{self._names()}{words}{remarks}</div>'

    def _names(self) -> str:
        names = "".join(
            f'<i class="{"chosen" if system is self.listing.system else ""}">{escape(system.name)}</i>'
            for system in self.systems
        )
        return f'<div class="col names"><b></b><i>gold</i>{names}</div>'

    def _answer(self, index: int, word: int, edited: bool) -> str:
        system = self.systems[index]
        style, symbol = _OUTCOMES.get((edited, bool(self.flags[index][word])), ("", ""))
        percent = "" if system.probability is None else f"{100 * system.probability[word]:.0f}"
        if not style:
            return f'<i title="{escape(system.name)} {percent}%"></i>' if percent else "<i></i>"
        return f'<i class="{style}" title="{escape(system.name)}">{symbol}&thinsp;{percent}</i>'

    def _differences(self, first: int, stop: int) -> list[str]:
        told = {"changed": "changed “{0}” to “{1}”", "invented": "invented “{1}”", "missing": "has no label for “{0}”"}
        remarks = []
        for system in self.systems:
            if system.alignment and (found := system.alignment.between(first, stop)):
                listed = ", ".join(told[one.kind].format(one.gold, one.system) for one in found)
                remarks.append(escape(f"{system.name} {listed}"))
        return remarks


def _mark(brackets: str, spacing: str) -> str:
    return f'<span class="mark">{spacing.format(brackets)}</span>' if brackets else ""
