"""The BERT-base tagger that speeds are compared with. Loading it is never counted."""

import time
import warnings
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from disfl_core.models.threads import usable_cores

Tagger = Callable[..., object]


def in_torch() -> Tagger:
    """fp32. The weights' values do not change its speed."""
    import torch
    from transformers import BertConfig, BertForTokenClassification

    return torch.inference_mode()(BertForTokenClassification(BertConfig()).eval().forward)


def in_8_bit_onnx() -> Tagger:
    """Quantised by ONNX Runtime's own tool, as one would deploy it."""
    import onnxruntime
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from transformers import BertConfig, BertForTokenClassification

    network = BertForTokenClassification(BertConfig(attn_implementation="eager")).eval()
    names = ["input_ids", "attention_mask"]
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        full, small = Path(folder, "full.onnx"), Path(folder, "small.onnx")
        example = torch.ones(2, 9, dtype=torch.long), torch.tril(torch.ones(2, 9, dtype=torch.long), 7)
        axes = {name: {0: "batch", 1: "pieces"} for name in names}
        torch.onnx.export(network, example, full, input_names=names, dynamic_axes=axes, dynamo=False)
        quantize_dynamic(full, small)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = usable_cores()
        session = onnxruntime.InferenceSession(small, options)
    return lambda **given: session.run(None, {name: given[name].numpy() for name in names})


def bert_words_per_second(texts: list[str], *, batch: int, tagger: Tagger | None = None) -> float:
    """In batches sorted by length."""
    from transformers import AutoTokenizer

    tokenizer, tagger = AutoTokenizer.from_pretrained("google-bert/bert-base-uncased"), tagger or in_torch()
    texts = sorted(texts, key=lambda text: len(tokenizer.tokenize(text)))
    tagger(**tokenizer(texts[-1:], return_tensors="pt"))
    began = time.perf_counter()
    for start in range(0, len(texts), batch):
        tagger(**tokenizer(texts[start : start + batch], padding=True, return_tensors="pt"))
    return sum(len(text.split()) for text in texts) / (time.perf_counter() - began)
