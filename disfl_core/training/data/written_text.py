"""Training data of the kind that people type: corrections of content words, and repeats that are meant."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import torch
from tokenizers import Tokenizer
from torch import Tensor

from disfl_core.formats.decoding import decode
from disfl_core.models.transformer.inputs import WINDOW
from disfl_core.training.data.disfl_qa import read_pairs
from disfl_core.training.data.grammar import Grammar
from disfl_core.training.data.made_up_repairs import corrected, repeated, with_filled_pause
from disfl_core.training.data.passages import Passage, as_heard, restyled
from disfl_core.transcript import Unit
from disfl_core.transcript.words import plain_form, split_punctuation

# Sentences in each epoch.
_INVENTED = {"everyday": 900, "lookalike": 1300, "meant": 1900, "dictation": 1100}
_INVENTED_CORRECTIONS, _INVENTED_REPETITIONS, _CORRECTED_CODES = 3000, 700, 400
_PROSE_CORRECTIONS, _PROSE_NEAR_REPEATS, _PROSE_OTHERS = 2200, 1500, 700
_QUESTIONS, _FLUENT_QUESTIONS = 5800, 900
_PROSE_LONGEST = 22
_FUNCTION_WORDS, _NEIGHBOURS = 110, 8
_EDITING_WORDS = frozenset({"no", "sorry", "wait", "mean", "rather", "actually", "or"})


def embedding_neighbours(forms: Sequence[str], table: Tensor, tokenizer: Tokenizer) -> dict[str, list[str]]:
    """For each word that is one piece, the nearest others that are not forms of the same word."""
    known = [form for form in forms if form.isalpha() and tokenizer.token_to_id(form) is not None]
    if len(known) <= 2 * _NEIGHBOURS:
        return {}
    vectors = table[[tokenizer.token_to_id(form) for form in known]]
    vectors = torch.nn.functional.normalize(vectors - vectors.mean(0))
    nearest = (vectors @ vectors.T).topk(2 * _NEIGHBOURS).indices.tolist()
    return {
        form: [known[at] for at in row if known[at][:4] != form[:4]][:_NEIGHBOURS]
        for form, row in zip(known, nearest, strict=True)
    }


def _repeat_gap(unit: Unit) -> int:
    """The fewest words between two equal ones, up to 4."""
    forms = [plain_form(word) for word in unit.words]
    return next((gap for gap in range(4) if any(a == b for a, b in zip(forms, forms[gap + 1 :], strict=False))), 4)


class WrittenText:
    def __init__(self, prose: Path, disfl_qa: Path, table: Tensor, tokenizer: Tokenizer) -> None:
        self.grammar = Grammar()
        self.questions, fluent_questions = read_pairs(disfl_qa)
        self.fluent_questions = [as_heard(unit) for unit in fluent_questions]
        files = sorted(prose.glob("*.txt")) if prose.is_dir() else [prose]
        lines = [line for file in files for line in decode(file.read_bytes(), str(file))[0].splitlines()]
        sentences = [unit for line in lines if 2 < len((unit := as_heard(Unit.of(line.split()))).words) <= WINDOW // 2]
        gaps = [_repeat_gap(unit) for unit in sentences]
        self.direct_repeats = [unit for unit, gap in zip(sentences, gaps, strict=True) if gap == 0]
        self.near_repeats = [
            unit
            for unit, gap in zip(sentences, gaps, strict=True)
            if len(unit.words) <= _PROSE_LONGEST and (gap < 4 or _EDITING_WORDS & set(map(plain_form, unit.words)))
        ]
        self.short = [unit for unit in sentences if len(unit.words) <= _PROSE_LONGEST * 2 // 3]
        counts = Counter(plain_form(word) for unit in sentences for word in unit.words)
        content = [form for form, count in counts.most_common(9000)[_FUNCTION_WORDS:]]
        self.neighbours = embedding_neighbours(content, table, tokenizer)

    def draw(self, random: Random) -> Iterator[Passage]:
        drawn = list(self._sentences(random))
        random.shuffle(drawn)
        while drawn:
            first = drawn.pop()
            # Several sentences on one line teach that a new sentence is no repair of the last.
            others = [drawn.pop() for _ in range(min(len(drawn), random.choices([0, 1, 2], [88, 9, 3])[0]))]
            parts = [first, *others]
            passage = Passage(
                [part.units[0] for part in parts],
                segmented=not others and random.random() < 0.45,
                complete_labels=all(part.complete_labels for part in parts),
                repair_ends=all(part.repair_ends for part in parts),
            )
            if len(passage.words) <= WINDOW:
                yield restyled(passage, random, plain_share=0.4)

    def _sentences(self, random: Random) -> Iterator[Passage]:
        def fluent(unit: Unit, complete_labels: bool = False) -> Passage:
            return Passage([with_filled_pause(unit, random) if random.random() < 0.15 else unit], True, complete_labels)

        def some(units: list[Unit], count: int) -> list[Unit]:
            return random.sample(units, min(count, len(units)))

        for rule, count in _INVENTED.items():
            for _ in range(count):
                yield fluent(Unit.of(self.grammar.sentence(rule, random)[0]), complete_labels=rule == "dictation")
        for _ in range(_INVENTED_CORRECTIONS):
            words, slots = self.grammar.sentence(random.choices(["everyday", "meant"], [19, 1])[0], random)
            if slots:
                start, end, rule = random.choice(slots)
                mistake = self.grammar.phrase(rule, random)
                if list(map(plain_form, mistake)) != list(map(plain_form, words[start:end])):
                    yield Passage([corrected(words, start, end, mistake, random)], True, complete_labels=False)
        for _ in range(_CORRECTED_CODES):
            words, slots = self.grammar.sentence("dictation", random)
            for start, end, _ in [slot for slot in slots if slot.rule == "code"][:1]:
                wrong = random.randrange(start, end)
                mistake = [*words[start:wrong], self.grammar.phrase("code", random)[0]]
                # Only an editing phrase tells a corrected digit from one more digit.
                if plain_form(mistake[-1]) != plain_form(words[wrong]):
                    unit = corrected(words, start, wrong + 1, mistake, random, phrased=1)
                    yield Passage([unit], True, complete_labels=False)
        for _ in range(_INVENTED_REPETITIONS):
            yield Passage([repeated(self.grammar.sentence("everyday", random)[0], random)], True, complete_labels=False)
        for unit in some(self.short, _PROSE_CORRECTIONS * 2 // 3) + some(
            self.fluent_questions, _PROSE_CORRECTIONS // 3
        ):
            if swapped := self._with_swapped_word(unit, random):
                yield Passage([swapped], True, complete_labels=False)
        yield from map(fluent, self.direct_repeats)
        yield from map(fluent, some(self.near_repeats, _PROSE_NEAR_REPEATS) + some(self.short, _PROSE_OTHERS))
        yield from map(fluent, some(self.fluent_questions, _FLUENT_QUESTIONS))
        yield from (Passage([unit], True, False, repair_ends=False) for unit in some(self.questions, _QUESTIONS))

    def _with_swapped_word(self, unit: Unit, random: Random) -> Unit | None:
        candidates = [at for at, word in enumerate(unit.words) if self.neighbours.get(plain_form(word))]
        if not candidates:
            return None
        at = random.choice(candidates)
        mistake = random.choice(self.neighbours[plain_form(unit.words[at])])
        is_name = split_punctuation(unit.words[at])[1].istitle()
        return corrected(unit.words, at, at + 1, [mistake.capitalize() if is_name else mistake], random)
