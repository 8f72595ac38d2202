"""Our decoder against transformers."""

import os
import weakref

import pytest
import torch
from transformers import AutoModelForCausalLM

from antilang.engine import Scheduler
from antilang.engine.kernels import Kernels, available
from antilang.engine.loading import load_models
from antilang.samplers import BottomK, Descent, Normal
from antilang.settings import EngineSettings
from tests.support.models import request, write
from tests.support.oracle import assert_agreement, staggered

KERNELS = available(torch.device("cpu"))
needs_packing = pytest.mark.skipif(KERNELS == [Kernels.TORCH], reason="only x86 promises the same in any batch")
large = pytest.mark.skipif(not os.environ.get("ANTILANG_TEST_LARGE"), reason="set ANTILANG_TEST_LARGE=1: 4.7 GB")


async def test_the_published_sample_gets_its_ranks(generator, gpt2, sample):
    scoring = generator.scoring(gpt2.info, sample["token_ids"], sample["prompt"])
    (generation,) = await generator.submit([scoring]).result()
    assert list(scoring.prompt.ids) == sample["prompt_ids"]
    assert len(generation.tokens) == 200
    assert [token.rank_from_bottom for token in generation.tokens] == sample["ranks_from_bottom"]


@pytest.mark.parametrize("kernels", KERNELS[1:])
async def test_the_published_ranks_also_hold_on_slower_kernels(generator, gpt2, monkeypatch, sample, kernels):
    monkeypatch.setattr("antilang.engine.models.pretrained.choose", lambda _: kernels)
    model = load_models(EngineSettings(models=[gpt2.info.name], device="cpu"))[0]
    scoring = generator.scoring(gpt2.info, sample["token_ids"], sample["prompt"])
    (generation,) = await Scheduler(EngineSettings(), [model]).submit([scoring]).result()
    assert [token.rank_from_bottom for token in generation.tokens] == sample["ranks_from_bottom"]


@pytest.mark.parametrize("lengths", [[1], [900], [3, 65, 200, 1, 64]], ids=["short", "long", "batch"])
async def test_gpt2_agrees_with_transformers(gpt2, lengths):
    assert_agreement(gpt2.info.name, await staggered(gpt2, lengths))


@pytest.mark.parametrize(
    "name", ["distilgpt2", pytest.param("gpt2-medium", marks=large), pytest.param("gpt2-large", marks=large)]
)
async def test_the_other_sizes_agree_with_transformers(name):
    model = load_models(EngineSettings(models=[name], device="cpu"))[0]
    assert_agreement(model.info.name, await staggered(model, [3, 300, 70]))
    assert len(model.info.undertrained) == 50257

    ids = [i for i, _ in model.encode("Story continues below advertisement\n")]
    (underflowing,) = await Scheduler(EngineSettings(), [model]).submit([request(model, ids, BottomK(1), 6)]).result()
    assert_agreement(model.info.name, [underflowing])
    assert {(token.rank_from_bottom, token.chance) for token in underflowing.tokens} == {(1, 1)}


@pytest.mark.parametrize("kernels", KERNELS)
@pytest.mark.parametrize(
    ("shape", "lengths"),
    [("gpt2", [2, 1010, 129]), ("xl", [5, 70]), ("untied", [5, 70]), ("neo", [252, 600, 2, 2030])],
)
async def test_each_shape_agrees_with_transformers(folder, monkeypatch, caplog, shape, lengths, kernels):
    monkeypatch.setattr("antilang.engine.models.pretrained.choose", lambda _: kernels)
    path = folder(shape)
    model = load_models(EngineSettings(models=[str(path)], device="cpu"))[0]
    assert (model.info.name, model.info.context_length) == (shape, 2048 if shape == "neo" else 1024)
    assert (model.info.size, len(model.info.undertrained), caplog.text) == (257, 257, "")
    assert_agreement(path, await staggered(model, lengths))


@needs_packing
async def test_a_seed_gives_the_same_tokens_alone_and_among_fifteen_others(generator, gpt2):
    prompt = "This is " * 40
    alone = await write(generator, gpt2, prompt, BottomK(1000), 20, seed=5)
    others = [generator.submit([request(gpt2, range(1, 2 + 5 * i), tokens=2 + 2 * i, seed=i)]) for i in range(15)]
    assert await write(generator, gpt2, prompt, BottomK(1000), 20, seed=5) == alone
    assert (await write(generator, gpt2, prompt, BottomK(1000), 3, seed=6)).ids != alone.ids[:3]
    assert all([await other.result() for other in others])


@pytest.mark.parametrize(
    ("prompt", "sampler", "fewest", "most"),
    [
        ("This is ", Normal(1, 0, 0.3), 1, 1),
        ("This is ", Normal(1, 0, 1), 50257, 50257),
        ("<|endoftext|>Thank you very", Normal(1, 0, 0.5), 1, 1),
        ("<|endoftext|>The", Normal(1, 0, 0.5), 801, 899),
        ("The robot", Normal(0.7, 0, 0.5), 3, 3),
    ],
)
async def test_top_p_keeps_as_many_tokens_as_the_help_says(generator, gpt2, prompt, sampler, fewest, most):
    _, marked, text = prompt.rpartition("<|endoftext|>")
    ids = ([50256] if marked else []) + [i for i, _ in gpt2.encode(text)]
    job = generator.submit([request(gpt2, ids, sampler, tokens=0)])
    await job.result()
    assert fewest <= job.next_token().under(sampler).kept <= most


async def test_normal_sampling_stops_at_the_end_of_text(generator, gpt2):
    ending = "Thanks for reading!\n\nFollow me on Twitter @john"
    stopped = [await write(generator, gpt2, ending, Normal(1, 3, 1), 12, seed) for seed in range(3)]
    assert any(g.finish == "end_of_text" for g in stopped)
    assert all(50256 not in g.ids for g in stopped)


async def test_bottom_k_goes_on_past_an_end_of_text_that_it_drew(generator, gpt2):
    # With the whole vocabulary in its pool, bottom-k draws what the model expects, and here that is the end.
    ending = "Thanks for reading!\n\nFollow me on Twitter @johndoe"
    texts = [await write(generator, gpt2, ending, BottomK(50257), 4, seed) for seed in range(8)]
    assert any(50256 in text.ids[:-1] for text in texts)
    assert {(len(text.tokens), text.finish) for text in texts} == {(4, "length")}


def test_a_typed_end_of_text_marker_stays_text(generator, gpt2):
    (typed,) = generator.requests(gpt2.info, "a<|endoftext|>", [BottomK()], 1, 0)
    assert 50256 not in typed.prompt.ids
    assert b"".join(gpt2.info.pieces[i] for i in typed.prompt.ids) == b"a<|endoftext|>"


async def test_a_resumed_cache_agrees_with_transformers_as_the_text_grows_shrinks_and_changes(folder):
    path = folder("neo")
    model = load_models(EngineSettings(models=[str(path)], device="cpu"))[0]
    scheduler, ids = Scheduler(EngineSettings(), [model]), [i * 7 % 256 for i in range(700)]
    prompts = [ids[:300], ids[:301], ids[:301], ids[:290], [*ids[:100], 5, 6], ids, [9]]
    generations = [
        (await scheduler.submit((request(model, each, tokens=1),), None, "key").result())[0] for each in prompts
    ]
    assert_agreement(path, generations)


async def test_kept_caches_give_way_to_running_jobs(folder):
    model = load_models(EngineSettings(models=[str(folder("gpt2"))], device="cpu"))[0]
    scheduler, caches = Scheduler(EngineSettings(cache_mb=1), [model]), []
    for key in range(6):
        job = scheduler.submit((request(model, [1] * 800, tokens=0),), None, key)
        await anext(job.steps())
        caches.append(weakref.ref(job.sequences[0].context.cache[0]))
        await job.result()
    assert [cache() is not None for cache in caches] == [False] * 4 + [True] * 2


@pytest.mark.parametrize("sampler", [BottomK(5, 3), BottomK(5, 50), BottomK(1, 5000), Descent()], ids=str)
async def test_each_token_drawn_at_a_depth_has_that_rank_in_transformers(generator, gpt2, sampler):
    generation = await write(generator, gpt2, "The secret to a happy life is", sampler, 40, seed=2)
    oracle = AutoModelForCausalLM.from_pretrained(gpt2.info.name, dtype=torch.float32, local_files_only=True)
    with torch.inference_mode():
        rows = oracle(torch.tensor([generation.request.prompt.ids + generation.ids])).logits[0, -41:-1]

    for index, (token_id, row) in enumerate(zip(generation.ids, rows, strict=True)):
        sinking = round(3 * (50257 / 3) ** (min(1, index / 39 / 0.85) ** 1.7))
        depth = sinking if isinstance(sampler, Descent) else sampler.depth
        best, worst = (row > row[token_id] + 3e-4).sum() + 1, (row >= row[token_id] - 3e-4).sum()
        assert best <= depth
        assert worst >= depth - sampler.k  # One higher than usual, where end-of-text was left out of the pool.
    assert 50256 not in generation.ids


@pytest.mark.skipif(Kernels.NATIVE not in KERNELS, reason="the C kernels were not compiled")
def test_tied_embeddings_are_held_once(gpt2):
    assert gpt2._network.token_embeddings is gpt2._network.head.embeddings
