import asyncio
import itertools
import time
from dataclasses import replace
from functools import partial

import pytest

from antilang.engine import Scheduler
from antilang.errors import UserError
from antilang.generation import Finish
from antilang.settings import EngineSettings
from tests.support.models import Altered, request


@pytest.fixture
def model():
    return Altered()


async def test_requests_share_steps(model):
    scheduler = Scheduler(EngineSettings(), [model])
    jobs = [scheduler.submit([request(model, tokens=tokens)]) for tokens in (3, 1, 2)]
    assert [len((await job.result())[0].tokens) for job in jobs] == [3, 1, 2]
    assert model.batches == [[3, 3, 3], [1, 1], [1]]


async def test_a_long_prompt_is_read_in_chunks_between_which_others_write(model):
    scheduler = Scheduler(EngineSettings(), [model])
    jobs = [scheduler.submit([request(model, [1] * 900, tokens=1)]), scheduler.submit([request(model, tokens=24)])]
    await asyncio.gather(*(job.result() for job in jobs))
    assert max(map(max, model.batches)) == 64
    assert sum(64 in batch for batch in model.batches[:24]) == 3


async def test_the_memory_budget_limits_the_batch_but_never_blocks_a_job(model):
    model.cache_bytes_per_token = 2**20 // 20
    scheduler = Scheduler(EngineSettings(cache_mb=1), [model])
    jobs = [scheduler.submit([request(model, tokens=tokens)]) for tokens in (5, 5, 5, 100)]
    assert scheduler.backlog == (2, 2)
    assert len((await jobs[-1].result())[0].tokens) == 100
    assert max(map(len, model.batches)) == 2


async def test_one_group_can_neither_fill_the_queue_nor_keep_another_waiting(model):
    scheduler = Scheduler(EngineSettings(max_batch=2, max_waiting=8), [model])
    crowd = [scheduler.submit([request(model)], "busy") for _ in range(8)]
    with pytest.raises(UserError, match=r"busy: 6 requests are waiting, of at most 8"):
        scheduler.submit([request(model)], "busy")
    quiet = [scheduler.submit([request(model)], group) for group in ("quiet", "other")]
    with pytest.raises(UserError, match="busy: 8"):
        scheduler.submit([request(model)], "late")

    assert [scheduler.place(job) for job in quiet] == [2, 3]
    await quiet[1].result()
    assert not crowd[-1].done
    await scheduler.close()


async def test_a_slow_model_does_not_set_a_fast_models_pace(toy):
    slow = Altered(seconds=0.2)
    slow.info = replace(toy.info, name="slow")
    scheduler = Scheduler(EngineSettings(), [slow, toy])
    scheduler.submit([request(slow, tokens=50)])
    await scheduler.submit([request(toy, tokens=50)]).result()
    assert len(slow.batches) < 25
    await scheduler.close()


async def test_stopping_keeps_what_was_written_and_frees_the_place(model):
    scheduler = Scheduler(EngineSettings(max_batch=2), [model])
    running = scheduler.submit([request(model, tokens=300)] * 2)
    waiting, last = scheduler.submit([request(model)]), scheduler.submit([request(model)])
    await anext(running.steps())
    scheduler.stop(waiting)
    scheduler.stop(running)

    assert [(g.finish, 0 < len(g.tokens) < 300) for g in await running.result()] == [(Finish.STOPPED, True)] * 2
    assert (await waiting.result())[0].tokens == ()
    assert (await last.result())[0].finish is Finish.LENGTH


@pytest.mark.logs_an_error
async def test_a_failed_step_fails_its_batch_and_the_queue_goes_on(model):
    scheduler = Scheduler(EngineSettings(max_batch=2), [model])
    model.broken = True
    with pytest.raises(UserError, match="hit an error"):
        await scheduler.submit([request(model)]).result()
    model.broken = False
    assert len((await scheduler.submit([request(model)]).result())[0].tokens) == 5


async def test_a_closed_scheduler_takes_no_work(model):
    scheduler = Scheduler(EngineSettings(), [model])
    job = scheduler.submit([request(model, tokens=300)])
    await scheduler.close()
    assert job.generations[0].finish is Finish.SHUTDOWN
    with pytest.raises(UserError, match="restarting"):
        scheduler.submit([request(model)])


async def test_other_work_takes_turns_by_group_and_shares_the_worker_with_the_model(model):
    model.seconds = 0.01
    scheduler, done = Scheduler(EngineSettings(), [model]), []

    def work(name):
        time.sleep(0.05)
        done.append((name, len(model.batches)))

    scheduler.submit([request(model, tokens=300)])
    groups = ["greedy"] * 5 + ["other"]
    await asyncio.gather(*(scheduler.run_between_steps(partial(work, group), group) for group in groups))
    await scheduler.close()

    assert [name for name, _ in done][:3] == ["greedy", "other", "greedy"]
    assert all(earlier < later for (_, earlier), (_, later) in itertools.pairwise(done))


def mebibytes(model, scheduler, size, group=None, tokens=None):
    """Submit a job whose cache has this size, at 100 tokens to the mebibyte."""
    model.cache_bytes_per_token, tokens = 2**20 // 100, tokens or int(size * 100) - 1
    return scheduler.submit([request(model, [1] * (int(size * 100) - tokens), tokens=tokens)], group)


@pytest.mark.parametrize("size", [2.1, 1.95, 9])
async def test_a_small_job_passes_a_large_one_that_does_not_fit(model, size):
    scheduler = Scheduler(EngineSettings(cache_mb=4), [model])
    first, second = mebibytes(model, scheduler, size), mebibytes(model, scheduler, size)
    await mebibytes(model, scheduler, 0.2, "bystander").result()
    assert (first.done, scheduler.place(second)) == (False, 1)
    await scheduler.close()


@pytest.mark.parametrize("group", ["large", "other"])
async def test_a_stream_of_small_jobs_cannot_starve_a_large_one(model, group):
    scheduler = Scheduler(EngineSettings(cache_mb=4), [model])
    ahead = [mebibytes(model, scheduler, 0.4, tokens=tokens) for tokens in (3, 5, 7, 9)]
    large = mebibytes(model, scheduler, 3.4, "large")
    for tokens in range(10, 39):
        mebibytes(model, scheduler, 0.4, group, tokens)
    assert scheduler.backlog == (5, 29)
    await ahead[-1].result()
    assert scheduler.place(large) is None
    await scheduler.close()


async def test_long_prompts_share_one_pace_while_others_decode(model):
    scheduler = Scheduler(EngineSettings(), [model])
    for _ in range(3):
        scheduler.submit([request(model, [1] * 900, tokens=1)])
    await scheduler.submit([request(model, tokens=50)]).result()
    assert sum(batch.count(64) for batch in model.batches[1:49]) <= 48 // 8
    await scheduler.close()
