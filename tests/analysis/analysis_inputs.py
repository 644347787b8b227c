"""Gold and prediction files made from markup, for the tests of the analysis."""

import json
import random

from disfl_core.analysis import Analysis
from disfl_core.evaluation.gold import Gold
from disfl_core.evaluation.prediction_files import Predictions, system_from_files
from disfl_core.evaluation.protocols import PROTOCOLS
from disfl_core.formats import read_bytes
from disfl_core.transcript.brackets import bracketed


def gold_of(markup, protocol="words", name="talk"):
    return Gold(read_bytes(markup.encode(), f"{name}.dff"), PROTOCOLS[protocol])


def system_of(gold, file, text, name="mine"):
    return system_from_files(name, Predictions(file, ((file, text.encode()),)), gold)


def analysis_of(gold_markup, **predicted):
    gold = gold_of(gold_markup)
    return Analysis(gold, [system_of(gold, f"{name}.dff", text, name) for name, text in predicted.items()])


def conll(*units):
    """Each unit is its words, with a star before the edited ones."""
    return "\n".join(
        "".join(f"{word.lstrip('*')}\t{'E' if word[0] == '*' else 'O'}\n" for word in unit.split()) for unit in units
    )


def noisy_jsonl(transcripts, seed, flip=0.08):
    """The gold with a share of its words flipped, and probabilities that agree with the labels."""
    chance = random.Random(seed)
    lines = []
    for transcript in transcripts:
        for unit in transcript.units:
            edited = [flag != (chance.random() < flip) for flag in unit.edited]
            probability = [round(0.51 * flag + 0.49 * chance.random(), 3) for flag in edited]
            record = {"document": transcript.name, "words": unit.words, "edited": edited, "probability": probability}
            lines.append(json.dumps(record) + "\n")
    return "".join(lines)


def relabelled(transcript, seed, flip=0.08):
    chance = random.Random(seed)
    return transcript.with_units(
        bracketed(unit, [flag != (chance.random() < flip) for flag in unit.edited]) for unit in transcript.units
    )
