"""Pretrained encoders from Hugging Face. Only training needs them, and `transformers`."""

from dataclasses import replace
from typing import Any

import torch
from tokenizers import Tokenizer

from disfl_core.errors import DisflError
from disfl_core.extras import require
from disfl_core.models.transformer.network import DISTANCES, TransformerNetwork, TransformerSettings

_WORD_VECTORS = "sentence-transformers/all-MiniLM-L6-v2"
_OUR_PARTS = ("query_key_value", "attended", "attention_norm", "expand", "contract", "output_norm")
_BERT_END = ("intermediate.dense", "output.dense", "output.LayerNorm")
_BERT = (
    "attention.self.query attention.self.key attention.self.value",
    "attention.output.dense",
    "attention.output.LayerNorm",
    *_BERT_END,
)
# For each kind of encoder that has BERT's layers, its names for our parts.
_THEIR_PARTS = dict.fromkeys(("bert", "roberta", "xlm-roberta", "camembert", "electra", "ernie"), _BERT) | {
    "distilbert": (
        "attention.q_lin attention.k_lin attention.v_lin",
        "attention.out_lin",
        "sa_layer_norm",
        "ffn.lin1",
        "ffn.lin2",
        "output_layer_norm",
    ),
    "mpnet": (
        "attention.attn.q attention.attn.k attention.attn.v",
        "attention.attn.o",
        "attention.LayerNorm",
        *_BERT_END,
    ),
}


def pretrained_encoder(name: str) -> tuple[Any, Tokenizer]:
    require("transformers")
    from transformers import AutoModel, AutoTokenizer

    try:
        encoder = AutoModel.from_pretrained(name)
        # Words are encoded one by one, and RoBERTa would take each for the middle of a word.
        tokenizer = AutoTokenizer.from_pretrained(name, add_prefix_space=True).backend_tokenizer
    except (OSError, ValueError) as error:
        raise DisflError(f"{name}: cannot load this encoder ({str(error).splitlines()[0]})") from error
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return encoder, tokenizer


def mask_piece(tokenizer: Tokenizer) -> int:
    return next(filter(None, map(tokenizer.token_to_id, ("[MASK]", "<mask>"))), 0)


def piece_vectors(size: int) -> tuple[torch.Tensor, Tokenizer]:
    """A pretrained table of word pieces, reduced to its first principal components, each with variance 1."""
    encoder, tokenizer = pretrained_encoder(_WORD_VECTORS)
    table = encoder.get_input_embeddings().weight.detach()
    centred = table - table.mean(0)
    reduced = centred @ torch.linalg.svd(centred, full_matrices=False).Vh[:size].T
    return reduced / reduced.std(0), tokenizer


def pretrained_network(settings: TransformerSettings) -> tuple[TransformerNetwork, Tokenizer, TransformerSettings]:
    """Our network with the weights of an encoder, and the settings with that encoder's sizes."""
    encoder, tokenizer = pretrained_encoder(settings.encoder)
    config = encoder.config
    if config.model_type not in _THEIR_PARTS or getattr(config, "embedding_size", 0) not in (0, config.hidden_size):
        raise DisflError(
            f"{settings.encoder}: this {config.model_type} encoder is not built like BERT; "
            f"take one of the kinds {', '.join(_THEIR_PARTS)}, with embeddings as wide as its layers"
        )
    embeddings, stack = encoder.embeddings, getattr(encoder, "transformer", None) or encoder.encoder
    # RoBERTa and its kin count positions from after their padding token.
    positions = embeddings.position_embeddings.weight[getattr(embeddings, "padding_idx", -1) + 1 :]
    if hasattr(embeddings, "token_type_embeddings"):
        positions = positions + embeddings.token_type_embeddings.weight[0]
    settings = replace(
        settings,
        layers=min(settings.layers, config.num_hidden_layers),
        piece_count=config.vocab_size,
        positions=len(positions),
        size=config.hidden_size,
        heads=config.num_attention_heads,
        inner_size=getattr(config, "hidden_dim", None) or config.intermediate_size,
    )
    network = TransformerNetwork(settings)
    weights = {"piece_embedding.weight": embeddings.word_embeddings.weight, "position_embedding.weight": positions}
    for kind in ("weight", "bias"):
        weights[f"embedding_norm.{kind}"] = getattr(embeddings.LayerNorm, kind)
        for number, layer in enumerate(stack.layer[: settings.layers]):
            for ours, theirs in zip(_OUR_PARTS, _THEIR_PARTS[config.model_type], strict=True):
                parts = [layer.get_parameter(f"{name}.{kind}") for name in theirs.split()]
                weights[f"layers.{number}.{ours}.{kind}"] = torch.cat(parts)
    if config.model_type == "mpnet":  # it has a bias for distances too, which ours starts from
        buckets = stack.relative_position_bucket(torch.arange(-DISTANCES, DISTANCES + 1))
        bias = stack.relative_attention_bias(buckets).repeat_interleave(2, 0)
        weights |= {f"layers.{number}.relation_bias": bias for number in range(settings.layers)}
    network.load_state_dict(weights, strict=False)
    return network, tokenizer, settings
