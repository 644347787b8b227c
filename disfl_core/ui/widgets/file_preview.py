"""What was read from the open files, at a glance."""

from collections.abc import Sequence
from html import escape
from itertools import islice

import streamlit as st

from disfl_core.formats import FORMATS
from disfl_core.formats.clock import clock
from disfl_core.transcript import Transcript, Turn
from disfl_core.transcript.words import counted

_TURNS, _WORDS = 3, 60
_STYLE = """<style>
.disfl-preview { display: grid; grid-template-columns: auto fit-content(12em) minmax(0, 1fr); gap: .15em 0;
  font-size: .875rem; }
.disfl-preview > * { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.disfl-preview .time:not(:empty), .disfl-preview .who { padding-right: 1em; opacity: .65; }
.disfl-preview .time { font-variant-numeric: tabular-nums; }
.disfl-preview .who { font-weight: 600; }
.disfl-preview .rest { grid-column: 1 / -1; opacity: .65; }
</style>"""


def summary(transcripts: Sequence[Transcript]) -> str:
    formats = {FORMATS[one.source.format].title for one in transcripts if one.source}
    parts = [*formats] if len(formats) == 1 else []
    if len(transcripts) > 1:
        parts.append(counted(len(transcripts), "document"))
    else:
        parts.append(counted(len({turn.speaker for turn in transcripts[0].turns}), "speaker"))
    parts.append(counted(sum(one.word_count for one in transcripts), "word"))
    labelled = sum(one.labelled for one in transcripts)
    parts.append({0: "no labels", len(transcripts): "with labels"}.get(labelled, f"{labelled:,} with labels"))
    return " · ".join(parts)


def _row(turn: Turn) -> str:
    time = "" if turn.start is None else clock(turn.start)[:-4].removeprefix("00:")
    words = escape(" ".join(turn.words[:_WORDS]))
    speaker = escape(turn.speaker)
    return f'<span class="time">{time}</span><span class="who">{speaker}</span><span dir="auto">{words}</span>'


def show_preview(transcript: Transcript, with_name: bool) -> None:
    """The first turns, with their speakers and times."""
    spoken = [turn for turn in transcript.turns if turn.words]
    rows = "".join(map(_row, islice(spoken, _TURNS)))
    rest = f"… and {counted(len(spoken) - _TURNS, 'more turn')}" if len(spoken) > _TURNS else ""
    rest += f" in {escape(transcript.name)}" * (with_name and bool(rest))
    st.html(f'{_STYLE}<div class="disfl-preview">{rows}<span class="rest">{rest}</span></div>')
