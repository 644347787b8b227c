"""A scout as a model of its own."""

from pathlib import Path

from tokenizers import Tokenizer

from disfl_core.models.card import Card
from disfl_core.models.transformer.model import SCOUT_FILE, TOKENIZER_FILE, Transformer
from disfl_core.models.transformer.runner import Runner


def load(folder: Path, card: Card) -> Transformer:
    return Transformer(card, Tokenizer.from_file(str(folder / TOKENIZER_FILE)), scout=Runner(folder / SCOUT_FILE))
