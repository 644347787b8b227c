"""Disfluency markup that is held in another format's cells, intervals or lines."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from disfl_core.errors import Problem
from disfl_core.formats.treebank.parser import Markup, Stretch
from disfl_core.transcript import Transcript


def parse_lines(
    lines: Iterable[tuple[str, str, bool]], file: str, first_line: int = 1, divides: bool = False
) -> Markup:
    """Each is a speaker, a line of markup, and whether it continues the turn before it."""
    texts, stretches, start = [], [], 0
    for speaker, markup, continues_turn in lines:
        texts.append(" ".join(markup.split()))
        stretches.append(Stretch(speaker, start, start + len(texts[-1]), continues_turn))
        start += len(texts[-1]) + 1
    return Markup("\n".join(texts), stretches, file, first_line, divides)


def with_markup(transcript: Transcript, markups: Sequence[str], file: str, holder: str) -> Transcript:
    """The transcript with the labels in each turn's markup, so long as that has the turn's own words."""
    if not any(markups):
        return transcript
    lines = ((turn.speaker, text, False) for turn, text in zip(transcript.turns, markups, strict=True))
    parsed = parse_lines(lines, file, divides=True)
    turns = []
    for turn, marked in zip(transcript.turns, parsed.turns, strict=False):
        # The labelled words may be divided otherwise, as those of a corpus are.
        turns.append(
            turn
            if turn.words == marked.words
            else replace(turn, words=marked.words, unspaced=marked.unspaced, times=())
        )
        if turn.text != turns[-1].text:
            message = f"{holder} does not match the words {' '.join(turn.words[:8])!r}, so its labels were not read"
            return replace(transcript, problems=(*transcript.problems, Problem(file, 0, message)))
    problems = (Problem(file, 0, f"{holder}, entry {problem.line}: {problem.message}") for problem in parsed.problems)
    return replace(transcript.with_units(parsed.units), turns=tuple(turns), problems=(*transcript.problems, *problems))
