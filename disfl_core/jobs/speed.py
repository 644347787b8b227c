"""How fast a model labels on this machine."""

import time

from disfl_core.evaluation.protocols import PROTOCOLS
from disfl_core.models.base import Model
from disfl_core.sample import read_sample

_LEAST_SECONDS = 1.5


def words_per_second(model: Model) -> float:
    """On the bundled sample with its units given, after one document to warm up."""
    given = [PROTOCOLS["words"].given(transcript) for transcript in read_sample()]
    model.label(given[0])
    words, began = 0, time.perf_counter()
    while (seconds := time.perf_counter() - began) < _LEAST_SECONDS or not words:
        words += sum(transcript.word_count for transcript in model.label_each(given))
    return words / seconds
