"""Pretrained encoders from Hugging Face. Only training needs them, and `transformers`."""

from dataclasses import replace
from typing import Any

import torch
from tokenizers import Tokenizer

from disfl_core.errors import DisflError
from disfl_core.models.transformer_network import TransformerNetwork, TransformerSettings

_WORD_VECTORS = "sentence-transformers/all-MiniLM-L6-v2"
_LAYER_PARTS = {
    "query_key_value": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "attended": ("attention.output.dense",),
    "attention_norm": ("attention.output.LayerNorm",),
    "expand": ("intermediate.dense",),
    "contract": ("output.dense",),
    "output_norm": ("output.LayerNorm",),
}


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


def piece_vectors(size: int) -> tuple[torch.Tensor, Tokenizer]:
    """A pretrained table of word pieces, reduced to its first principal components, each with variance 1."""
    encoder, tokenizer = pretrained_encoder(_WORD_VECTORS)
    table = encoder.get_input_embeddings().weight.detach()
    centred = table - table.mean(0)
    reduced = centred @ torch.linalg.svd(centred, full_matrices=False).Vh[:size].T
    return reduced / reduced.std(0), tokenizer


def pretrained_network(settings: TransformerSettings) -> tuple[TransformerNetwork, Tokenizer, TransformerSettings]:
    """Our network with the weights of a BERT or RoBERTa encoder, and the settings with that encoder's sizes."""
    encoder, tokenizer = pretrained_encoder(settings.encoder)
    config = encoder.config
    if config.model_type not in ("bert", "roberta", "xlm-roberta"):
        raise DisflError(f"{settings.encoder}: a {config.model_type} encoder does not have the layers of BERT")
    embeddings = encoder.embeddings
    # RoBERTa counts positions from after its padding token.
    positions = embeddings.position_embeddings.weight[0 if config.model_type == "bert" else config.pad_token_id + 1 :]
    settings = replace(
        settings,
        layers=min(settings.layers, config.num_hidden_layers),
        piece_count=config.vocab_size,
        positions=len(positions),
        size=config.hidden_size,
        heads=config.num_attention_heads,
        inner_size=config.intermediate_size,
    )
    network = TransformerNetwork(settings)
    weights = {
        "piece_embedding.weight": embeddings.word_embeddings.weight,
        "position_embedding.weight": positions + embeddings.token_type_embeddings.weight[0],
    }
    for kind in ("weight", "bias"):
        weights[f"embedding_norm.{kind}"] = getattr(embeddings.LayerNorm, kind)
        for number, layer in enumerate(encoder.encoder.layer[: settings.layers]):
            for ours, theirs in _LAYER_PARTS.items():
                weights[f"layers.{number}.{ours}.{kind}"] = torch.cat(
                    [layer.get_parameter(f"{t}.{kind}") for t in theirs]
                )
    network.load_state_dict(weights, strict=False)
    return network, tokenizer, settings
