"""The BERT-base tagger that speeds are compared with."""

import time


def bert_words_per_second(texts: list[str], *, batch: int) -> float:
    """fp32, in batches sorted by length. Loading it is not counted."""
    import torch
    from transformers import AutoTokenizer, BertConfig, BertForTokenClassification

    tokenizer = AutoTokenizer.from_pretrained("google-bert/bert-base-uncased")
    tagger = BertForTokenClassification(BertConfig()).eval()  # the weights' values do not change its speed
    texts = sorted(texts, key=lambda text: len(tokenizer.tokenize(text)))
    began = time.perf_counter()
    with torch.inference_mode():
        for start in range(0, len(texts), batch):
            tagger(**tokenizer(texts[start : start + batch], padding=True, return_tensors="pt"))
    return sum(len(text.split()) for text in texts) / (time.perf_counter() - began)
