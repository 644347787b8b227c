"""The auto-correlational network of Jamshid Lou, Anderson and Johnson (2018)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from disfl_core.models.capabilities import CorrelationShare, Embeddings
from disfl_core.models.card import Card
from disfl_core.models.features.filler_tags import FILLER_TAGS
from disfl_core.models.features.vocabulary import PADDING, Vocabulary
from disfl_core.models.tensors import load_weights, padded
from disfl_core.models.word_model import Forms, WordModel, heard_forms

# Each is symmetric, which the banded operator relies on.
COMPARISONS: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "hadamard": torch.mul,
    "dot": lambda u, v: (u * v).sum(-1, keepdim=True),
    "difference": lambda u, v: (u - v).abs() / 8,
}


@dataclass(frozen=True)
class AcnnSettings:
    """The sizes and `dropout` are Table 1 of the paper."""

    embedding_size: int = 290
    kernels: int = 120
    contexts: Sequence[Sequence[Sequence[int]]] = (((5, 6), (3, 3)), ((4, 5), (2, 3)), ((3, 4), (2, 2)))
    """For each layer, its kernel sizes as words to the (left, right)."""
    comparison: str = "hadamard"
    """A key of `COMPARISONS`, or "none" for a plain convolutional network."""
    dropout: float = 0.47
    pretrained_start: bool = True
    """Whether the embeddings start from pretrained vectors. The paper starts them at random."""


class Convolution(nn.Module):
    """Equation 3: y_t = A · X[t-l : t+r] + b, from (batch, n, m) to (batch, n, kernels)."""

    def __init__(self, size: int, kernels: int, left: int, right: int) -> None:
        super().__init__()
        self.left, self.right, self.width = left, right, left + right + 1
        bound = (size * self.width) ** -0.5
        self.A = nn.Parameter(torch.empty(self.width, kernels, size).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.full((kernels,), 0.1))

    def forward(self, x: Tensor, pairs: bool = True) -> Tensor:
        return self.gather(self.taps(x, self.A)) + self.bias

    @staticmethod
    def taps(x: Tensor, kernel: Tensor) -> Tensor:
        """What each position gives through each tap of the kernel: (batch, n, taps, kernels)."""
        return functional.linear(x, kernel.flatten(0, 1)).unflatten(-1, kernel.shape[:2])

    def gather(self, taps: Tensor) -> Tensor:
        """y_t = Σ_k taps[t - l + k, k]. Short units make this cheaper than a convolution over padding."""
        length = taps.shape[1]
        wide = functional.pad(taps, (0, 0, 0, 0, self.left, self.right))
        return torch.stack([tap[:, k : k + length] for k, tap in enumerate(wide.unbind(2))]).sum(0)


class AutoCorrelation(Convolution):
    """Equation 4: y_t = A · X[i:j] + B · X̂[i:j, i:j] + b, where X̂[p, q] = f(x_p, x_q).

    X̂ is symmetric and only a band of it is used, so it is never built: for each offset d the comparisons
    f(x_p, x_{p+d}) are one sequence, and B is one convolution over each. B is stored as a part per embedding dimension
    plus a part shared by all of them. That spans the same kernels, and lets "these two words are alike" be learnt as
    one number instead of 290.
    """

    def __init__(self, size: int, kernels: int, left: int, right: int, comparison: str = "hadamard") -> None:
        super().__init__(size, kernels, left, right)
        self.compare = COMPARISONS[comparison]
        depth = 1 if comparison == "dot" else size
        shapes = [(self.width - offset, kernels) for offset in range(self.width)]
        self.B = nn.ParameterList(torch.empty(*shape, depth).uniform_(-0.005, 0.005) for shape in shapes)
        self.B_shared = nn.ParameterList(torch.zeros(*shape, 1) for shape in shapes)

    def band(self, offset: int) -> Tensor:
        """B[k, k + offset] + B[k + offset, k] for every k: (width - offset, kernels, m)."""
        return self.B[offset] + self.B_shared[offset]

    def forward(self, x: Tensor, pairs: bool = True) -> Tensor:
        """Without `pairs`, each word is compared only with itself."""
        present = x.ne(0).any(-1, keepdim=True)
        total = self.taps(x, self.A) + self.taps(self.compare(x, x), self.band(0))
        for offset in range(1, min(self.width, x.shape[1]) if pairs else 1):
            compared = self.compare(x[:, :-offset], x[:, offset:]) * present[:, offset:]
            total = total + functional.pad(self.taps(compared, self.band(offset)), (0, 0, 0, offset, 0, offset))
        return self.gather(total) + self.bias


class AcnnNetwork(nn.Module):
    def __init__(self, vocabulary_size: int, settings: AcnnSettings) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary_size, settings.embedding_size)
        nn.init.uniform_(self.embedding.weight, -0.2, 0.2)
        self.dropout = nn.Dropout(settings.dropout)
        self.layers = nn.ModuleList()
        size = settings.embedding_size
        for depth, contexts in enumerate(settings.contexts):
            each = settings.kernels // len(contexts)
            self.layers.append(
                nn.ModuleList(
                    AutoCorrelation(size, each, left, right, settings.comparison)
                    if depth == 0 and settings.comparison != "none"
                    else Convolution(size, each, left, right)
                    for left, right in contexts
                )
            )
            size = each * len(contexts)
        self.edited = nn.Linear(size, 2)
        self.filler = nn.Linear(size, len(FILLER_TAGS))

    def forward(self, words: Tensor, pairs: bool = True) -> tuple[Tensor, Tensor]:
        """From word numbers (batch, n) to logits for edited (batch, n, 2) and for the filler tag."""
        present = words.ne(PADDING).unsqueeze(-1)
        x = self.dropout(self.embedding(words)) * present
        if torch.is_autocast_enabled(x.device.type):
            x = x.bfloat16()
        for layer in self.layers:
            outputs = [operator(x, pairs) for operator in layer.children()]
            x = torch.cat(outputs, -1).relu() * present
        return self.edited(x), self.filler(x)


class Cnn(WordModel):
    def __init__(self, card: Card, vocabulary: Vocabulary) -> None:
        super().__init__(card)
        self.vocabulary = vocabulary
        self.network = AcnnNetwork(len(vocabulary), AcnnSettings(**card.settings))

    @torch.inference_mode()
    def predict(self, batch: list[Forms]) -> np.ndarray:
        edited, filler = self.network(padded([self.vocabulary.encode(forms) for forms in batch], self.network))
        probability = edited.softmax(-1)[..., 1]
        return torch.stack([probability, probability > self.threshold, filler.argmax(-1)], -1).cpu().numpy()

    @torch.inference_mode()
    def embeddings(self, words: tuple[str, ...]) -> Embeddings:
        indexes, forms = heard_forms(words)
        vectors = self.network.embedding.weight[self.vocabulary.encode(forms)].detach().numpy()
        return Embeddings(indexes, vectors, [form not in self.vocabulary for form in forms])


class Acnn(Cnn):
    @torch.inference_mode()
    def correlation_share(self, words: tuple[str, ...]) -> CorrelationShare:
        indexes, forms = heard_forms(words)
        numbers = padded([self.vocabulary.encode(forms)], self.network, width=1)
        whole, without = (
            self.network(numbers, pairs)[0][0, : len(forms)].diff()[:, 0].numpy() for pairs in (True, False)
        )
        return CorrelationShare(indexes, whole, without)


def build(card: Card, vocabulary: Vocabulary) -> Cnn:
    return (Cnn if card.settings["comparison"] == "none" else Acnn)(card, vocabulary)


def load(folder: Path, card: Card) -> Cnn:
    model = build(card, Vocabulary.load(folder))
    load_weights(model.network, folder)
    return model
