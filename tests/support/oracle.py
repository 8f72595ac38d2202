"""transformers as the judge of what the engine computes."""

import random

import pytest
import torch
from transformers import AutoModelForCausalLM

from antilang.engine import Scheduler
from antilang.samplers import BottomK, Normal
from antilang.settings import EngineSettings
from tests.support.models import request


async def staggered(model, lengths):
    """Run prompts of these lengths, joining and leaving one batch at different steps."""
    engine, noise, jobs = Scheduler(EngineSettings(cache_mb=4096), [model]), random.Random(0), []
    for i, length in enumerate(lengths):
        ids = [noise.randrange(256) for _ in range(length + 2)]
        sampler = BottomK(5) if i % 2 else Normal(1, 20, 1)
        jobs.append(engine.submit([request(model, ids[2:], sampler, 9 - i, i, chosen=ids[: i % 3])]))
        await anext(jobs[0].steps(), None)
    generations = [(await job.result())[0] for job in jobs]
    await engine.close()
    return generations


@torch.inference_mode()
def assert_agreement(source, generations, dtype=torch.float32, tolerance=1e-3):
    oracle = AutoModelForCausalLM.from_pretrained(
        source, dtype=dtype, attn_implementation="eager", local_files_only=True
    )
    assert sum(len(generation.tokens) for generation in generations) > 5
    for generation in generations:
        ids, wanted = torch.tensor([generation.request.prompt.ids + generation.ids]), len(generation.ids) + 1
        rows = oracle(ids, logits_to_keep=wanted).logits[0, -wanted:-1].log_softmax(-1)[:, : generation.model.size]
        for token, row in zip(generation.tokens, rows, strict=True):
            for mine in (token, *token.likeliest, *token.unlikeliest):
                assert mine.logprob == pytest.approx(row[mine.id].item(), abs=tolerance)
            assert [a.logprob for a in token.likeliest] == pytest.approx(row.topk(5).values.tolist(), abs=tolerance)
            bottom = row.topk(5, largest=False).values.tolist()
            assert [a.logprob for a in token.unlikeliest] == pytest.approx(bottom, abs=tolerance)
            assert (row > token.logprob + tolerance).sum() < token.rank <= (row > token.logprob - tolerance).sum()
            assert token.rank + token.rank_from_bottom <= generation.model.size + 1
