"""Train the part-of-speech tagger from a Treebank file of ``word/TAG`` tokens."""

import re
from collections.abc import Iterator
from pathlib import Path

from disfl_core.errors import DisflError
from disfl_core.formats.decoding import decode
from disfl_core.models import checkpoint_folder
from disfl_core.models.features.pos_tagger import PosTagger, tagger_features
from disfl_core.training.recipes.crfsuite import fitted
from disfl_core.transcript.words import plain_form

_CLITIC = re.compile(r"n't|'(?:s|m|d|re|ve|ll)", re.IGNORECASE)


def _sentences(text: str) -> Iterator[list[tuple[str, str]]]:
    """A contraction is one word, whose tag is its first part's with a plus."""
    sentence: list[tuple[str, str]] = []
    for token in [*text.replace("\n", " ./. ").split(), "./."]:
        word, _, tag = token.rpartition("/")
        if tag == "." and sentence:
            yield sentence
            sentence = []
        elif sentence and _CLITIC.fullmatch(word):
            sentence[-1] = sentence[-1][0] + word.lower(), sentence[-1][1].rstrip("+") + "+"
        elif plain_form(word) and (main_tag := re.search("[A-Z$]+", tag)):
            sentence.append((plain_form(word), main_tag[0]))


def tagger_for(tagged: Path | None) -> PosTagger:
    """A tagger trained on that file, or without one, the bundled pointer network's."""
    if tagged is None:
        return PosTagger.load(checkpoint_folder("pointer"))
    sentences = list(_sentences(decode(tagged.read_bytes(), str(tagged))[0]))
    if not sentences:
        raise DisflError(f"{tagged}: there are no word/TAG tokens in it")
    pairs = ((tagger_features([form for form, _ in words]), [tag for _, tag in words]) for words in sentences)
    return PosTagger(fitted(pairs, 0.03, 0.01, 50))
