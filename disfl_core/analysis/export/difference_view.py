"""A sentence as HTML, with what each system's text cut, left in, lost, changed and invented. Every word is escaped."""

from collections.abc import Sequence
from html import escape

from disfl_core.evaluation.alignment.reference import DISFLUENT_CLASSES
from disfl_core.evaluation.system import System
from disfl_core.evaluation.text.differences import Marked, TextListing, marked_words

_MOST_WORDS = 200
_CLASS_NAMES = {kind: name for name, kind in DISFLUENT_CLASSES.items()}

# Translucent colours suit a light or a dark page, and the lines and symbols say the same without them.
STYLE = """<style>
.difference { display: grid; grid-template-columns: fit-content(28%) minmax(0, 1fr); gap: .15rem .7rem;
  align-items: baseline; line-height: 1.8; overflow-wrap: anywhere; }
.difference .place { grid-column: 1 / -1; font-size: .8rem; opacity: .6; }
.difference .name { font-size: .78rem; opacity: .7; text-align: right; }
.difference .name.chosen { font-weight: 700; opacity: 1; }
.difference .counted { font-weight: 700; }
.fate-key { display: flex; flex-wrap: wrap; gap: .2rem .5rem; font-size: .78rem; }
.fate { padding: .08em .2em; border-radius: .2em; }
.fate.rightly-cut { text-decoration: line-through; opacity: .55; padding: 0; }
.fate.left-in { background: #e2a33655; text-decoration: underline wavy #c98200; text-underline-offset: .2em; }
.fate.lost { background: #e5484d45; text-decoration: line-through #e5484d; }
.fate.changed { background: #8e4ec640; }
.fate.changed s { opacity: .7; }
.fate.invented { background: #3e8bff40; }
.fate.invented::before { content: "+"; opacity: .7; }
</style>"""

KEY = (
    '<div class="fate-key"><span class="fate rightly-cut">rightly cut</span><span class="fate left-in">left in</span>'
    '<span class="fate lost">lost</span><span class="fate changed"><s>said</s> → changed</span>'
    '<span class="fate invented">invented</span><span>Bold words are the ones counted.</span></div>'
)


class DifferenceViews:
    """Draws the units of one listing."""

    def __init__(self, listing: TextListing, systems: Sequence[System]) -> None:
        self.listing, self.systems, self.gold = listing, systems, listing.system.gold

    def html(self, row: int) -> str:
        """A line for each system."""
        place = f"{self.gold.place_of(row)} · {self.gold.units[row].speaker}"
        lines = []
        for system in self.systems:
            name = f'<div class="name{" chosen" if system is self.listing.system else ""}">{escape(system.name)}</div>'
            lines.append(f'{name}<div dir="auto">{self._words(system, row)}</div>')
        return f'<div class="difference"><div class="place">{escape(place)}</div>{"".join(lines)}</div>'

    def _words(self, system: System, row: int) -> str:
        counted = self.listing.counted_in(row)
        words = marked_words(system, row)
        first = min((index for index, _ in counted), default=0)
        start = max(min(sum(word.at < first for word in words) - 10, len(words) - _MOST_WORDS), 0)
        shown = words[start : start + _MOST_WORDS]
        is_chosen = system is self.listing.system
        parts = [self._word(word, is_chosen and (word.at, word.fate) in counted) for word in shown]
        return " ".join([*(["…"] if start else []), *parts, *(["…"] if words[start + _MOST_WORDS :] else [])])

    def _word(self, word: Marked, is_counted: bool) -> str:
        if word.fate == "kept":
            return escape(word.gold)
        text = (
            f"<s>{escape(word.gold)}</s> → {escape(word.system)}"
            if word.fate == "changed"
            else escape(word.gold or word.system)
        )
        kind = _CLASS_NAMES.get(self.gold.reference.kind[word.at], "meant word")
        title = f"{kind}, {word.fate}" if word.gold else word.fate
        styles = word.fate.replace(" ", "-") + (" counted" if is_counted else "")
        return f'<span class="fate {styles}" title="{title}">{text}</span>'
