"""Annotations as HTML, for the app, notebooks and reports. Every word is escaped."""

from collections.abc import Iterable
from html import escape

from disfl_core.transcript import FILLER_NAMES, Repair, Transcript, Unit
from disfl_core.transcript.words import joined

_NOTEBOOK_UNITS = 200

# Translucent colours suit a light or a dark page, and the line styles say the same without them.
STYLE = """<style>
.disfl { line-height: 2.1; overflow-wrap: anywhere; }
.disfl .reparandum, .disfl .interregnum, .disfl .repair {
  padding: .12em .2em; border-radius: .25em; text-decoration-thickness: .09em; text-underline-offset: .22em;
  -webkit-box-decoration-break: clone; box-decoration-break: clone; }
.disfl .reparandum { background: #e5484d26; text-decoration-line: line-through; text-decoration-color: #e5484d; }
.disfl .interregnum { background: #e2a3362e; font-style: italic; }
.disfl .repair { background: #12a59426; text-decoration-line: underline; text-decoration-color: #12a594; }
.disfl .mark { opacity: .65; font-weight: 600; white-space: nowrap; }
.disfl .filler { border-bottom: 2px dotted color-mix(in srgb, currentColor 55%, transparent); }
.disfl .tag { display: inline-block; margin-left: .25em; padding: 0 .5em; border-radius: 1em; font-size: .72em;
  line-height: 1.7; vertical-align: .12em; background: color-mix(in srgb, currentColor 10%, transparent); }
.disfl .speaker { font-weight: 600; opacity: .7; margin-right: .5em; }
.disfl.clean { font-size: 1.25em; line-height: 1.5; white-space: pre-line; }
</style>"""


def repair_probability(unit: Unit, repair: Repair) -> float | None:
    """The mean over the words of the reparandum."""
    if unit.probability is None:
        return None
    return sum(unit.probability[repair.start : repair.interruption]) / (repair.interruption - repair.start)


def unit_html(unit: Unit, speaker: bool = False) -> str:
    """One unit as a block. The page needs `STYLE` once."""
    before, after = [""] * len(unit.words), [""] * len(unit.words)
    for repair, repair_type in zip(unit.repairs, unit.repair_types, strict=True):
        probability = repair_probability(unit, repair)
        tag = repair_type if probability is None else f"{repair_type} {probability:.0%}"
        before[repair.start] += '<span class="mark">[&nbsp;</span>'
        closer = f'<span class="mark">&nbsp;]</span><span class="tag">{tag}</span>'
        after[repair.end - 1] = closer + after[repair.end - 1]
        after[repair.interruption - 1] = '<span class="mark">&nbsp;+</span>' + after[repair.interruption - 1]
    pieces = []
    for index, (word, role, kind) in enumerate(zip(unit.words, unit.roles, unit.filler_kinds, strict=True)):
        notes = [role, FILLER_NAMES[kind] if kind else ""]
        if unit.probability is not None:
            notes.append(f"edited with probability {unit.probability[index]:.2f}")
        classes = f"{role} filler".strip() if kind in ("F", "E", "D") else role
        title = ", ".join(filter(None, notes))
        pieces.append(f'{before[index]}<span class="{classes}" title="{title}">{escape(word)}</span>{after[index]}')
    spaces = [space or bool(after[at] or "".join(before[at + 1 : at + 2])) for at, space in enumerate(unit.spaces)]
    pieces = [joined(pieces, spaces)]
    if unit.ending == "abandoned":
        pieces.append('<span class="mark" title="abandoned unit">-/</span>')
    label = f'<span class="speaker">{escape(unit.speaker)}</span>' if speaker else ""
    return f'<div class="disfl" dir="auto">{label}{" ".join(pieces)}</div>'


def units_html(units: Iterable[Unit], speaker: bool = False) -> str:
    return "".join(unit_html(unit, speaker) for unit in units)


def transcript_html(transcript: Transcript) -> str:
    several = len({turn.speaker for turn in transcript.turns}) > 1
    rest = len(transcript.units) - _NOTEBOOK_UNITS
    more = f"<p>… and {rest:,} more units</p>" if rest > 0 else ""
    return STYLE + units_html(transcript.units[:_NOTEBOOK_UNITS], several) + more
