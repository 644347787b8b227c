from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import disfl_core
from disfl_core.models.threads import mapped_ahead
from disfl_core.models.transformer import output
from disfl_core.models.transformer.crops import CUTTING, crops_around, doubtful
from disfl_core.models.transformer.inputs import WINDOW, Crop
from disfl_core.sample import read_sample
from disfl_core.training.data.passages import Example
from disfl_core.training.data.targets import ANY, one_of
from disfl_core.training.recipes.hard_crops import Cropped

WORDS = st.sampled_from(["the", "The", "the,", "th-", "they're", "uh,", "zorblaxifications.", "4"])


@pytest.fixture(scope="module")
def model():
    return disfl_core.load()


@given(st.lists(st.integers(1, 300), min_size=1, max_size=4), st.floats(0, 1), st.integers(0, 99))
def test_each_doubtful_word_is_decided_once_with_its_context(model, lengths, share, seed):
    texts, care = model.inputs([["so"] * length for length in lengths], [False] * len(lengths)), CUTTING
    is_doubtful = np.random.default_rng(seed).random(sum(lengths)) < share**3
    crops = crops_around(is_doubtful, texts, care)
    assert all(one.until <= later.first for one, later in pairwise(crops))
    assert all(end - start <= min(WINDOW, texts.after[start] + 1) for start, end, _, _ in crops)
    for at in np.flatnonzero(is_doubtful):
        (crop,) = (crop for crop in crops if crop.first <= at < crop.until)
        assert at - crop.start >= min(care.before, texts.before[at])
        assert crop.end - 1 - at >= min(care.after, texts.after[at])


@given(st.lists(st.lists(WORDS, min_size=1, max_size=30), min_size=1, max_size=4))
def test_the_scout_sees_nothing_of_the_texts_beside_one(model, texts):
    def rows(own):
        return model.scout(model.inputs(own, [False] * len(own)).for_scout())

    assert np.array_equal(rows(texts), np.concatenate([rows([text]) for text in texts]))


def test_the_encoder_reads_only_a_part_of_fluent_speech(model, monkeypatch):
    fluent = [unit for talk in read_sample() for unit in talk.units if not unit.repairs]
    read, run = [], model.encoder
    monkeypatch.setattr(model, "encoder", lambda batch: read.append((batch.first_piece > 0).sum()) or run(batch))
    model.annotate(fluent)
    assert 0 < sum(read) < sum(unit.word_count for unit in fluent) / 4


def test_the_scout_alone_never_cuts_a_word_that_is_not_said_again(model):
    texts = model.inputs(["We sell jam, honey and the, the rest".split()], [False])
    rows = np.full((8, output.COLUMNS), -9.0)
    rows[:, output.FILLER.start] = 9
    rows[np.ix_([2, 5], [output.EDITED, output.TAKEN_BACK])] = 9
    assert np.flatnonzero(doubtful(rows, texts, CUTTING)).tolist() == [2]


def test_a_bracket_that_leaves_a_crop_teaches_nothing():
    far, near = one_of([3]), one_of([1])
    example = Example(list("abcdef"), {"start": [ANY, ANY, ANY, far, near, ANY], "end": [far] * 6}, False)
    cropped = Cropped(example, Crop(1, 5, 2, 4))
    assert cropped.targets("start") == [ANY, ANY, ANY, near] and cropped.targets("end") == [far, ANY, ANY, ANY]


@pytest.mark.parametrize("threads", [1, 3])
def test_work_on_threads_keeps_its_order_and_reads_little_ahead(threads):
    numbers = iter(range(100))
    squares = mapped_ahead(lambda number: number**2, numbers, threads)
    assert [next(squares) for _ in range(5)] == [0, 1, 4, 9, 16] and next(numbers) <= 5 + threads
