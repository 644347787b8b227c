import pytest
import torch
from torch.nn import functional

import disfl_core
from disfl_core.models.convolutional.acnn import AutoCorrelation, Convolution
from disfl_core.models.features.vocabulary import Vocabulary


def literal_equation_4(operator, x):
    """y_t = A · X[i:j] + B · X̂[i:j, i:j] + b, building the whole (n, n, m) tensor, with a B that is not symmetric."""
    width = operator.width
    wide = functional.pad(x, (0, 0, operator.left, operator.right))
    present = wide.ne(0).any(-1, keepdim=True)
    x_hat = operator.compare(wide[:, None], wide[None, :]) * present[:, None] * present[None, :]
    kernel = torch.zeros(len(operator.bias), width, width, x_hat.shape[-1])
    for p in range(width):
        kernel[:, p, p] = operator.band(0)[p]
        for q in range(p + 1, width):
            kernel[:, p, q] = torch.randn_like(kernel[:, p, q])
            kernel[:, q, p] = operator.band(q - p)[p] - kernel[:, p, q]
    return torch.stack(
        [
            torch.einsum("pcm,pm->c", operator.A, wide[t : t + width])
            + torch.einsum("cpqm,pqm->c", kernel, x_hat[t : t + width, t : t + width])
            + operator.bias
            for t in range(len(x))
        ]
    )


@pytest.mark.parametrize("comparison", ["hadamard", "dot", "difference"])
@pytest.mark.parametrize(("left", "right", "length"), [(5, 6, 15), (3, 3, 4), (0, 2, 1)])
@torch.no_grad()
def test_the_fast_operator_is_equation_4(left, right, length, comparison):
    torch.manual_seed(0)
    operator = AutoCorrelation(7, 4, left, right, comparison)
    for parameter in operator.parameters():
        parameter.normal_()
    x = torch.randn(length, 7)
    torch.testing.assert_close(operator(x[None])[0], literal_equation_4(operator, x), atol=2e-4, rtol=1e-4)


@torch.no_grad()
def test_the_convolution_is_equation_3():
    operator, x = Convolution(5, 3, 1, 2), torch.randn(2, 6, 5)
    wanted = functional.conv1d(functional.pad(x.mT, (1, 2)), operator.A.permute(1, 2, 0), operator.bias).mT
    torch.testing.assert_close(operator(x), wanted)


@pytest.mark.parametrize(
    ("name", "widths", "kernels"),
    [("acnn", [[12, 7], [10, 6], [8, 5]], 60), ("cnn", [[2, 3, 9], [3, 5, 8], [2, 4, 6]], 190)],
)
def test_the_bundled_networks_have_the_layers_of_table_1(name, widths, kernels):
    network = disfl_core.load(name).network
    assert [[tuple(one.A.shape[:2]) for one in layer] for layer in network.layers] == [
        [(w, kernels) for w in row] for row in widths
    ]
    assert network.embedding.embedding_dim == 290
    assert isinstance(network.layers[0][0], AutoCorrelation) == (name == "acnn")


def test_only_the_same_unknown_word_looks_like_a_copy():
    first, second, again = Vocabulary(["known"]).encode(["zorblax", "quimble", "zorblax"])
    assert first == again != second


def test_comparing_words_is_what_finds_a_repetition():
    share = disfl_core.load("acnn").correlation_share(tuple("we saw the old the old coast".split()))
    assert share.log_odds[2] > 0 > share.log_odds_without[2]
