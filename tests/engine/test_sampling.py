import math
import random
from collections import Counter

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import TemperatureLogitsWarper, TopKLogitsWarper, TopPLogitsWarper

from antilang.distribution import NextToken
from antilang.engine.annotation import annotate
from antilang.generation import Backoff
from antilang.logits import highest, likeliest_first, lowest
from antilang.model_info import ModelInfo
from antilang.samplers import BottomK, Normal, Step

STEP = Step(ModelInfo("any", 1024, 5000, start_id=7, end_ids=(7,), counts_words=False, pieces=()), 0)


def logits(seed, size=5000, spread=3.0):
    return (np.random.default_rng(seed).normal(size=size) * spread).astype(np.float32)


@pytest.mark.parametrize("k", [1, 5, 50])
def test_bottom_k_draws_follow_the_rescaled_probabilities(k):
    row, draws, uniform = logits(k, size=400, spread=1), 6000, random.Random(k)
    probabilities, ids = torch.tensor(row).double().softmax(0).topk(k, largest=False)
    expected = dict(zip(ids.tolist(), (probabilities / probabilities.sum()).tolist(), strict=True))

    drawn = Counter(BottomK(k).draw(row, STEP, uniform.random()) for _ in range(draws))

    assert {token for token, _ in drawn} == set(expected)
    for (token, chance), times in drawn.items():
        assert chance == pytest.approx(expected[token])
        assert abs(times / draws - chance) <= 4 * math.sqrt(chance * (1 - chance) / draws)


@pytest.mark.parametrize("temperature", [0.3, 1.0, 2.5])
@pytest.mark.parametrize("top_k", [0, 1, 40, 9999])
@pytest.mark.parametrize("top_p", [0.0, 0.3, 0.95, 1.0])
def test_normal_sampling_keeps_what_transformers_keeps(temperature, top_k, top_p):
    row = logits(7)
    scores = TemperatureLogitsWarper(temperature)(None, torch.tensor(row).double()[None])
    scores = TopKLogitsWarper(top_k)(None, scores) if top_k else scores
    scores = TopPLogitsWarper(top_p)(None, scores) if top_p < 1 else scores

    ids, chances = Normal(temperature, top_k, top_p).pool(row, STEP)

    assert set(ids.tolist()) == set(scores[0].isfinite().nonzero().flatten().tolist())
    assert chances == pytest.approx(scores[0].softmax(0)[ids].numpy())


@pytest.mark.parametrize("temperature", [0, 1e-38, 5e-324])
def test_a_vanishing_temperature_is_greedy(temperature):
    row = logits(1)
    assert Normal(temperature, 0, 1).draw(row, STEP, 0.999) == (row.argmax(), 1.0)


def test_tokens_too_unlikely_for_a_float_are_still_drawn_in_proportion():
    row = np.array([0, -2000, -2000 - math.log(3), -5], dtype=np.float32)
    ids, chances = BottomK(2).pool(row, STEP)
    assert (ids.tolist(), chances) == ([2, 1], pytest.approx([0.25, 0.75], abs=1e-4))
    assert annotate(row, 4, 2, None, Backoff.NONE).logprob == pytest.approx(-2001.1, abs=0.1)


@given(st.integers(0, 99), st.integers(1, 3000), st.integers(1, 60), st.booleans())
def test_the_extremes_are_those_of_a_full_sort(seed, size, k, tied):
    row = logits(seed, size).round() if tied else logits(seed, size)
    assert lowest(row, k).tolist() == np.argsort(row, kind="stable")[:k].tolist()
    assert highest(row, k).tolist() == np.argsort(-row, kind="stable")[:k].tolist()


def test_the_arithmetic_matches_a_calculation_by_hand():
    row = np.log(np.array([1, 4, 2, 1], dtype=np.float32)) + 9

    distribution = NextToken(STEP.model, row, 100, Backoff.NONE).under(Normal(0.5, 3, 0.9))

    # At temperature 0.5 the weights are squared: 16, 4, 1, 1. Top-k leaves 21, and 0.9 of that takes two.
    top = distribution.candidates
    assert [c.id for c in top] == [1, 2, 0, 3]
    assert [c.logit for c in top] == pytest.approx([110.3863, 109.6931, 109, 109], abs=1e-4)
    assert [c.relative for c in top] == pytest.approx([0, -0.6931, -1.3863, -1.3863], abs=1e-4)
    assert [c.scaled for c in top] == pytest.approx([0, -1.3863, -2.7726, -2.7726], abs=1e-4)
    assert [c.weight for c in top] == pytest.approx([1, 1 / 4, 1 / 16, 1 / 16], abs=1e-5)
    assert [c.share for c in top] == pytest.approx([16 / 21, 4 / 21, 1 / 21, 0], abs=1e-5)
    assert [c.running_total for c in top] == pytest.approx([16 / 21, 20 / 21, 1, 1], abs=1e-5)
    assert [math.exp(c.logprob) for c in top] == pytest.approx([1 / 2, 1 / 4, 1 / 8, 1 / 8], abs=1e-5)
    assert [c.chance for c in top] == [pytest.approx(0.8), pytest.approx(0.2, abs=1e-5), None, None]
    assert (distribution.kept, distribution.possible, distribution.kept_share) == (2, 4, pytest.approx(20 / 21))


def test_logits_that_are_not_numbers_fail_loudly():
    with pytest.raises(FloatingPointError):
        annotate(np.array([0, np.nan], dtype=np.float32), 2, 0, None, Backoff.NONE)


@given(st.integers(0, 99), st.integers(1, 4999), st.integers(1, 60), st.booleans(), st.booleans())
def test_a_depth_keeps_the_least_likely_of_the_likeliest_and_never_end_of_text(seed, depth, k, tied, ending):
    row = logits(seed).round() if tied else logits(seed)
    row[7] = np.sort(row)[-depth] if ending else row[7]
    top = [i for i in np.argsort(-row, kind="stable").tolist()[:depth] if i != 7] or [
        np.argsort(-row, kind="stable")[1]
    ]

    ids, chances = BottomK(k, depth).pool(row, STEP)

    assert ids.tolist() == sorted(top, key=lambda i: (row[i], i))[:k]
    assert chances == pytest.approx(torch.tensor(row[ids]).double().softmax(0).numpy())


def test_the_whole_vocabulary_as_a_depth_is_the_original_sampler_end_of_text_included():
    row = logits(3)
    row[7] = -99
    assert BottomK(5, 5000).pool(row, STEP)[0].tolist() == BottomK(5).pool(row, STEP)[0].tolist()
    assert BottomK(5, 5000).pool(row, STEP)[0][0] == 7


def test_ids_sort_by_their_logits_and_ties_go_to_the_lower_id():
    odd = [0.0, -0.0, 0.0, 1e-45, -1e-45, 3e38, -3e38, -np.inf]
    logits = np.array([*odd, *np.random.default_rng(0).normal(size=2000).round(1)], dtype=np.float32)
    ids = np.flatnonzero(np.arange(len(logits)) % 11 != 10)
    assert likeliest_first(logits, ids).tolist() == sorted(ids.tolist(), key=lambda i: -logits[i])
