"""Pretrained encoders from Hugging Face. Only training needs them, and `transformers`."""

from typing import Any

from tokenizers import Tokenizer

from disfl_core.errors import DisflError


def pretrained_encoder(name: str) -> tuple[Any, Tokenizer]:
    try:
        from transformers import AutoModel, AutoTokenizer
    except ImportError as error:
        raise DisflError('training from a pretrained encoder needs the train extra: pip install ".[train]"') from error
    try:
        encoder, tokenizer = AutoModel.from_pretrained(name), AutoTokenizer.from_pretrained(name).backend_tokenizer
    except (OSError, ValueError) as error:
        raise DisflError(f"{name}: cannot load this encoder ({str(error).splitlines()[0]})") from error
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return encoder, tokenizer
