"""Written text as marked passages: prose whose repeats are meant, and questions with a correction written in."""

from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from random import Random

from disfl_core.training.data.disfl_qa import read_pairs
from disfl_core.training.data.marked_passages import MarkedPassage, fluent_passage, passage_files
from disfl_core.training.data.passages import as_heard
from disfl_core.transcript import Unit
from disfl_core.transcript.words import plain_form

# Sentences in each epoch.
_PROSE_LOOKALIKES, _PROSE_OTHERS, _QUESTIONS, _FLUENT_QUESTIONS = 3500, 500, 2500, 400
_LONGEST_SENTENCE = 30
_EDITING_WORDS = frozenset({"no", "sorry", "wait", "mean", "rather", "actually", "oh", "ah", "err"})


def _looks_like_a_repair(words: list[str]) -> bool:
    forms = list(map(plain_form, words))
    after_comma = [at + 1 for at, word in enumerate(words[:-1]) if word[-1] in ",-"]
    return (
        any(a == b for a, b in pairwise(forms))
        or any(forms[at] in forms[max(at - 6, 0) : at] for at in after_comma)
        or any(forms[at] in _EDITING_WORDS for at in after_comma)
    )


def _question(unit: Unit) -> MarkedPassage:
    """Each correction replaces something, though the pairs do not say how much."""
    heard = as_heard(unit)
    ends = [min(onset + 1, heard.word_count) for onset in heard.onsets]
    repairs = [repair._replace(end=end) for repair, end in zip(heard.repairs, ends, strict=True)]
    return MarkedPassage(heard.annotated(repairs, heard.fillers), marks_pauses=True)


class WrittenText:
    """Each epoch draws a few thousand sentences."""

    def __init__(self, prose: Iterable[Path], disfl_qa: Path | None) -> None:
        lines = [line for file in passage_files(prose) for line in file.read_text("utf-8-sig").splitlines()]
        sentences = [words for words in map(str.split, lines) if 2 < len(words) <= _LONGEST_SENTENCE]
        self.prose = [(list(filter(_looks_like_a_repair, sentences)), _PROSE_LOOKALIKES), (sentences, _PROSE_OTHERS)]
        self.questions = (
            list(zip(read_pairs(disfl_qa), (_QUESTIONS, _FLUENT_QUESTIONS), strict=True)) if disfl_qa else []
        )

    def draw(self, random: Random) -> list[MarkedPassage]:
        prose = [words for pool, count in self.prose for words in random.sample(pool, min(count, len(pool)))]
        questions = [unit for pool, count in self.questions for unit in random.sample(pool, min(count, len(pool)))]
        return [*map(fluent_passage, prose), *map(_question, questions)]
