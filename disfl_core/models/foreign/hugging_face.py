"""Hugging Face's token classifiers and sequence-to-sequence models, run without any code of theirs."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
import numpy as np
import torch
import transformers
from safetensors import SafetensorError

from disfl_core.errors import DisflError
from disfl_core.models.card import Card
from disfl_core.models.foreign.labelling import ForeignModel, from_probabilities, from_text, stretches
from disfl_core.models.foreign.sources import Settings, Source
from disfl_core.models.windows import batches_by_length, predict_in_windows
from disfl_core.progress import Progress, no_progress, tracked
from disfl_core.transcript import Unit

_BATCH_WORDS = 500
_LONGEST_INPUT = 512
_WINDOW, _MARGIN = 100, 20


class _Loaded(ForeignModel):
    def __init__(self, source: Source, card: Card, kind: Any, **tokenizer_options: bool) -> None:
        super().__init__(card)
        self.settings = msgspec.convert(card.settings, Settings)
        folder = source.files()
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        safely = {"local_files_only": True, "trust_remote_code": False}
        try:
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **safely, **tokenizer_options)
            network, found = kind.from_pretrained(folder, weights_only=True, output_loading_info=True, **safely)
        except (OSError, ImportError, ValueError, KeyError, RuntimeError, SafetensorError) as error:
            cause = "it needs code of its own, which disfl does not run" if "custom code" in str(error) else error
            raise DisflError(f"{source.name}: cannot load it ({str(cause).strip().splitlines()[0]})") from error
        if found["missing_keys"] or len(self.tokenizer) < network.config.vocab_size // 2:
            lacking = "some of its weights" if found["missing_keys"] else "its tokenizer"
            raise DisflError(f"{source.name}: it lacks {lacking}; save the trained model and its tokenizer")
        self.network = network.float().to("cuda" if torch.cuda.is_available() else "cpu").eval()
        self.longest = min(
            self.tokenizer.model_max_length, getattr(network.config, "max_position_embeddings", 10**6), _LONGEST_INPUT
        )

    def encoded(self, texts: Sequence[Any], **options: bool) -> Any:
        batch = self.tokenizer(
            texts, padding=True, truncation=True, max_length=self.longest, return_tensors="pt", **options
        )
        return batch.to(self.network.device)


class Tagger(_Loaded):
    """A word has the label of its first piece."""

    def __init__(self, source: Source, card: Card) -> None:
        super().__init__(source, card, transformers.AutoModelForTokenClassification, add_prefix_space=True)

    def annotate(self, units: Sequence[Unit]) -> list[Unit]:
        rows = predict_in_windows([unit.words for unit in units], self._predict, _WINDOW, _MARGIN, _BATCH_WORDS)
        return [
            from_probabilities(unit, row[:, 0].tolist(), (row[:, 1] > 0.5).tolist())
            for unit, row in zip(units, rows, strict=True)
        ]

    def _predict(self, batch: list[tuple[str, ...]]) -> Iterator[np.ndarray]:
        """For each word, the probability that it is edited, and that it is a filler."""
        given = self.encoded(list(map(list, batch)), is_split_into_words=True)
        with torch.inference_mode():
            shares = self.network(**given).logits.softmax(-1).cpu().numpy()
        labels = self.settings.edited_labels, self.settings.filler_labels
        for at, words in enumerate(batch):
            firsts = {word: piece for piece, word in reversed(list(enumerate(given.word_ids(at)))) if word is not None}
            rows = np.zeros((len(words), 2))
            rows[list(firsts)] = np.stack([shares[at, list(firsts.values())][:, some].sum(1) for some in labels], 1)
            unread = max(firsts, default=0) + 1
            if unread < len(words) and given["attention_mask"][at].sum() == self.longest:  # too many pieces at once
                rows[unread:] = next(self._predict([words[unread:]]))
            yield rows.clip(0, 1)


class Rewriter(_Loaded):
    """It decodes greedily, so that a score can be had again."""

    def __init__(self, source: Source, card: Card) -> None:
        super().__init__(source, card, transformers.AutoModelForSeq2SeqLM)

    def annotate(self, units: Sequence[Unit]) -> list[Unit]:
        return list(map(from_text, units, self.rewrite([unit.text for unit in units])))

    def rewrite(self, texts: Sequence[str], *, progress: Progress = no_progress) -> list[str]:
        """A long text goes in a few sentences at a time."""
        parts = [[" ".join(words[a:b]) for a, b in stretches(words)] for words in map(str.split, texts)]
        distinct = list(dict.fromkeys(part for some in parts for part in some))
        batches = list(batches_by_length([len(part.split()) + 4 for part in distinct], _BATCH_WORDS))
        written: dict[str, str] = {}
        for batch in tracked(batches, f"Running {self.name}", progress):
            given = self.encoded(
                [f"{self.settings.prompt} {distinct[at]}".strip() for at in batch], return_token_type_ids=False
            )
            most = min(given["input_ids"].shape[1] * 3 // 2 + 10, self.longest - 1)
            with torch.inference_mode():
                found = self.network.generate(**given, max_new_tokens=most, do_sample=False, num_beams=1)
            written.update(
                zip(
                    (distinct[at] for at in batch),
                    self.tokenizer.batch_decode(found, skip_special_tokens=True),
                    strict=True,
                )
            )
        return [" ".join(written[part] for part in some) for some in parts]
