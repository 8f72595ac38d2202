"""Linear layers and attention on every set of kernels that this machine has, against float64."""

import itertools
import subprocess
import sys

import numpy as np
import pytest
import torch
from torch.nn import functional

from antilang.engine import kernels as native
from antilang.engine.kernels import Kernels, available
from antilang.engine.linear import Norm, linear
from antilang.engine.models.attention import Attention, LayerCache
from antilang.engine.models.interface import Context

KERNELS = available(torch.device("cpu"))
needs_native = pytest.mark.skipif(Kernels.NATIVE not in KERNELS, reason="the C kernels were not compiled")
FORMATS = [torch.float32, torch.float16, torch.bfloat16]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture(params=[16, 32], ids=["avx2", "avx512"])
def each_width(request, monkeypatch):
    if request.param > (native.module.PANEL if Kernels.NATIVE in KERNELS else 16):
        pytest.skip("no AVX-512 kernels here")
    if Kernels.NATIVE in KERNELS:
        monkeypatch.setattr(native.module, "PANEL", request.param)


@pytest.mark.usefixtures("each_width")
@pytest.mark.parametrize("kernels", KERNELS)
@pytest.mark.parametrize("published", FORMATS)
@pytest.mark.parametrize(("outputs", "inputs"), [(1, 1), (15, 7), (16, 64), (17, 129), (33, 5), (1031, 33)])
def test_a_linear_layer_agrees_with_float64(kernels, published, outputs, inputs):
    weight, bias = torch.randn(outputs, inputs).to(published).float(), torch.randn(outputs)
    for gelu, centre in itertools.product([False, True], [None, torch.randn(inputs)]):
        layer = linear(weight, bias, kernels, gelu=gelu, centre=centre)
        for rows in (*range(1, 10), 13, 65):
            x = torch.randn(rows, inputs)
            exact = x.double() @ (weight.double() - (0 if centre is None else centre)).T + bias
            exact = functional.gelu(exact, approximate="tanh") if gelu else exact
            torch.testing.assert_close(layer(x).double(), exact, atol=5e-5, rtol=0)


@pytest.mark.parametrize("kernels", KERNELS)
@pytest.mark.parametrize("inputs", [1, 7, 769])
def test_a_layer_with_its_norm_and_its_residual_agrees_with_float64(kernels, inputs):
    weight, x, residual = torch.randn(35, inputs) / inputs**0.5, 3 * torch.randn(11, inputs) + 10, torch.randn(11, 35)
    scale, shift = torch.randn(2, inputs)
    exact = residual + Norm(scale.double(), shift.double(), 0.1)(x.double()) @ weight.double().T
    assert linear(weight, None, kernels, norm=Norm(scale, shift, 0.1))(x, add_to=residual) is residual
    torch.testing.assert_close(residual.double(), exact, atol=2e-5, rtol=0)


@needs_native
def test_gelu_is_exact_over_the_whole_range_and_passes_a_nan_on():
    x = torch.cat([torch.linspace(-12, 12, 4001), torch.tensor([-1e4, 1e4, 1e20, torch.nan])])[:, None]
    got = linear(torch.ones(1, 1), None, Kernels.NATIVE, gelu=True)(x).double()
    torch.testing.assert_close(
        got, functional.gelu(x.double(), approximate="tanh"), atol=1e-7, rtol=2e-7, equal_nan=True
    )


@needs_native
def test_avx2_and_avx512_give_the_same_bits(monkeypatch):
    if native.module.PANEL == 16:
        pytest.skip("no AVX-512 here")
    weight, x = torch.randn(70, 301), torch.randn(20, 301) / 10
    wide = linear(weight, None, Kernels.NATIVE, gelu=True)
    monkeypatch.setattr(native.module, "PANEL", 16)
    assert torch.equal(linear(weight, None, Kernels.NATIVE, gelu=True)(x), wide(x))


@needs_native
@pytest.mark.usefixtures("each_width")
@pytest.mark.parametrize("published", FORMATS)
def test_a_row_gives_the_same_bits_in_any_batch_and_on_any_number_of_threads(published):
    layer = linear(torch.randn(70, 301).to(published).float(), torch.randn(70), Kernels.NATIVE, gelu=True)
    x, before = torch.randn(20, 301), torch.get_num_threads()
    alone = torch.cat([layer(row[None]) for row in x])
    try:
        for threads, rows in itertools.product([1, 3], range(2, 21)):
            torch.set_num_threads(threads)
            assert torch.equal(layer(x[:rows]), alone[:rows])
    finally:
        torch.set_num_threads(before)


@needs_native
@pytest.mark.parametrize("published", FORMATS)
def test_weights_keep_their_published_size_and_come_back_exactly(published):
    weight = torch.randn(2050, 9).to(published).float()
    layer = linear(weight, None, Kernels.NATIVE, centre=torch.ones(9))
    assert layer._panels.dtype is published
    assert torch.equal(layer[torch.arange(2050)], weight)

    weight[-1, -1] = 1 + 2**-20
    assert torch.equal(linear(weight, None, Kernels.NATIVE)[torch.arange(2050)], weight)


@pytest.mark.skipif(Kernels.ONEDNN not in KERNELS, reason="oneDNN is for x86")
def test_onednn_pads_a_lone_row_where_it_would_round_differently(monkeypatch):
    exact = torch.ops.mkldnn._linear_pointwise
    monkeypatch.setattr(torch.ops.mkldnn, "_linear_pointwise", lambda x, *rest: exact(x, *rest) + 1e-4 * (len(x) == 1))
    layer, x = linear(torch.randn(32, 16), None, Kernels.ONEDNN), torch.randn(3, 16)
    assert torch.equal(layer(x[:1]), layer(x)[:1])


@pytest.mark.parametrize("kernels", KERNELS)
@pytest.mark.parametrize("window", [None, 1, 5])
@pytest.mark.parametrize(("heads", "key_heads", "channels"), [(1, 1, 8), (9, 3, 64), (5, 5, 40), (2, 1, 6)])
def test_attention_agrees_with_float64(kernels, window, heads, key_heads, channels):
    query, (key, value) = torch.randn(12, heads, channels), torch.randn(2, 12, key_heads, channels)
    cache = LayerCache(*torch.full((2, key_heads, 12, channels), torch.nan))
    attention, got = Attention(kernels, 0.3, window), []
    for start, end in itertools.pairwise([0, 1, 7, 8, 9, 11, 12]):
        context, own = Context([0] * 12, 12, start=start, end=end), slice(start, end)
        got.append(attention(query[own], key[own], value[own], [context], [cache]))

    keys, values = (each.double().repeat_interleave(heads // key_heads, dim=1) for each in (key, value))
    age = torch.arange(12)[:, None] - torch.arange(12)
    scores = 0.3 * torch.einsum("qhc,khc->hqk", query.double(), keys)
    shares = scores.masked_fill((age < 0) | (age >= (window or 12)), -torch.inf).softmax(dim=-1)
    torch.testing.assert_close(torch.cat(got).double(), torch.einsum("hqk,khc->qhc", shares, values), atol=1e-5, rtol=0)


@needs_native
def test_a_token_attends_the_same_alone_and_among_others():
    query, key, value = torch.randn(3, 5, 4, 16)
    contexts = [Context([], 300, start=start, end=start + 1) for start in (0, 299, 7, 130, 64)]
    caches, attention = [LayerCache(*torch.randn(2, 4, 300, 16)) for _ in contexts], Attention(Kernels.NATIVE, 0.3)
    together = attention(query, key, value, contexts, caches)
    for row in range(5):
        own = slice(row, row + 1)
        assert torch.equal(attention(query[own], key[own], value[own], contexts[own], caches[own]), together[own])


def zeros(*shape, dtype=np.float32):
    return np.zeros(shape, dtype)


def token(row=1, keys=(2, 5, 8), values=(2, 5, 8), first=0, position=4):
    """Give a good token and then this one, so that a refusal has something to clean up."""
    return (0, CACHE, CACHE, 0, 0), (row, zeros(*keys), zeros(*values), first, position)


CACHE = zeros(2, 5, 8)
GOOD = {
    "linear": [zeros(2, 4), zeros(2, 4, 16), zeros(17), zeros(0), zeros(2, 17), False, False],
    "normalise": [zeros(2, 4), zeros(2, 4), zeros(4), zeros(4), 1e-5],
    "attend": [zeros(2, 4, 8), zeros(2, 2, 8), zeros(2, 2, 8), zeros(2, 4, 8), token(), 1.0],
}
BAD = {
    "linear": [
        [zeros(3, 4), zeros(2, 5), zeros(8), zeros(2, 8)[:, ::2], zeros(2, 4, dtype=np.float64), None],
        [zeros(1, 4, 16), zeros(2, 4, 8), zeros(2, 64), zeros(2, 4, 16, dtype=np.uint8)],
        [zeros(16)],
        [zeros(3)],
        [zeros(2, 33), np.broadcast_to(zeros(2, 17), (2, 17))],
    ],
    "normalise": [[zeros(2, 5), zeros(8)], [zeros(1, 4)], [zeros(3)], [zeros(3)]],
    "attend": [
        [zeros(2, 3, 8), zeros(2, 4, 16), zeros(1, 4, 8), zeros(2, 4, 16)[..., ::2]],
        [zeros(2, 1, 8), zeros(2, 0, 8)],
        [zeros(1, 2, 8), "text"],
        [zeros(2, 2, 8)],
        [
            *(token(row=row) for row in (-1, 2)),
            *(token(first=first) for first in (-1, 5)),
            *(token(keys=shape, values=shape) for shape in [(1, 5, 8), (2, 4, 8), (2, 5, 4), (10, 8)]),
            token(values=(2, 4, 8)),
            ((0, CACHE, None, 0, 0),),
            (None,),
        ],
    ],
}


@needs_native
@pytest.mark.parametrize("name", GOOD)
def test_the_c_kernels_refuse_arguments_that_do_not_fit(name):
    function, good = getattr(native.module, name), GOOD[name]
    function(*good)
    references = sys.getrefcount(good[0]), sys.getrefcount(CACHE)
    for place, values in enumerate(BAD[name]):
        for value in values:
            with pytest.raises((ValueError, TypeError)):
                function(*good[:place], value, *good[place + 1 :])
    afterwards = sys.getrefcount(good[0]), sys.getrefcount(CACHE)
    assert afterwards == references


def test_without_the_extension_a_model_runs_and_the_log_names_the_kernels(folder):
    program = (
        "import logging, sys; sys.modules['antilang.engine._kernels'] = None; logging.basicConfig(level='INFO');"
        "import antilang; antilang.load(sys.argv[1]).generate('Hi', max_new_tokens=2)"
    )
    ran = subprocess.run([sys.executable, "-c", program, folder("gpt2")], capture_output=True, text=True, check=True)
    assert next(kernels for kernels in KERNELS if kernels is not Kernels.NATIVE).value in ran.stderr
