"""For any ids and any prompt, messages keep Discord's limits, and the store and the export keep the data."""

import asyncio
import json
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from antilang.analysis.tokens import profile
from antilang.distribution import NextToken
from antilang.generation import MAX_SEED, Alternative, Backoff
from antilang.render import export
from antilang.render.decoding import unmasked
from antilang.render.heatmap import heat_map
from antilang.samplers import BottomK, Descent, Normal
from bot.domain.community import Listing, Page
from bot.domain.explorations import Exploration
from bot.domain.games import Game, Vote
from bot.domain.moderation import Report, Subject
from bot.domain.runs import Origin, Run, RunRequest, Share
from bot.domain.viewer import Viewer
from bot.safety.masking import Mask
from bot.store import Store
from bot.store.database import Database
from cogs.details import analysis_view, details_view, token_view, tokens_view
from cogs.explore.cog import explore_view
from cogs.explore.panels import Panel
from cogs.gallery import find_view, listing_view
from cogs.guess.cog import game_view
from cogs.reports import reports_view
from cogs.results import result_view
from cogs.score import score_view
from cogs.tokens import token_profile_view
from cogs.ui.context import ViewContext
from tests.support.limits import check_message, outside_code, text_of
from tests.support.models import written

BIG = 2**63 - 1
VIEWER = Viewer(BIG, BIG, BIG, message_id=BIG, has_bot=True)
# Single bytes, backticks, newlines, the longest tokens, and the end of text.
AWKWARD = [*range(256), 15506, 33153, 628, 23926, 35496, 38093, 50256]
ids = st.lists(st.sampled_from(AWKWARD) | st.integers(0, 50256), min_size=1, max_size=80)
texts = st.lists(
    st.sampled_from(["`", "```", "\n", "@everyone", "<@1>", "https://a.example", "**", "\0", "𠀀", "\U000e0001"])
    | st.text(max_size=20),
    max_size=30,
).map("".join)


def messages(model, token_ids, prompt, paired):
    generation = written(model, prompt=prompt, ids=token_ids, logprob=-3e3)
    generations = (written(model, prompt=prompt, ids=token_ids, sampler=Normal()),) * paired + (generation,)
    share = Share(prompt[:80], 10**6, 0)
    run = Run(10**9, BIG, BIG, BIG, BIG, False, False, Origin.BRANCH, 10**9, 0, generations, share, prompt[:32])
    context, last = ViewContext(VIEWER, Mask(), can_attach=True), len(token_ids) - 1
    logits = np.full(50257, -3e3, dtype=np.float32)
    logits[token_ids] = -np.arange(len(token_ids))
    prediction = NextToken(model.info, logits, -1e4, Backoff.NONE)
    request = replace(generation.request, sampler=Normal(0.001), chosen=tuple(token_ids))
    name = prompt[:32]
    subject = Subject(BIG, name, BIG, BIG, BIG, 10**9, False)
    text = generation.raw.decode(errors="replace") + " shit"
    reports = [Report(BIG - number, 1, BIG, name, prompt[:200], 0, subject, text) for number in range(3)]
    votes = tuple(Vote(1, BIG - number, name, 0, True) for number in range(40))
    game = Game(BIG, BIG, BIG, False, request, tuple(Alternative(i, -i) for i in range(300, 304)), 0, votes=votes)
    return [
        find_view(run, context),
        details_view(run, context, paired),
        result_view(run, context),
        tokens_view(run, context, paired, last - last % 25),
        token_profile_view(profile(generation, token_ids[:5]), context),
        token_view(run, context, paired, last, token_ids[0]),
        analysis_view(run, context, paired),
        score_view(generation, [heat_map([generation], context.mask)], context, public=True),
        *(explore_view(Exploration(1, 1, False, request, paired), prediction, context, panel) for panel in Panel),
        *(game_view(replace(game, revealed=revealed), context.mask) for revealed in (False, True)),
        listing_view(Page([replace(run, id=i) for i in range(5)], True), Listing.SEARCH, 9, "=:" * 20, context),
        reports_view(reports, 1, 99, "x" * 500, context),
    ]


@given(ids, texts, st.booleans())
@example([23926] * 300, "𠀀" * 2000, True)
@example([177] * 300, "\U000e0001" * 2000, True)
@example([33153] * 300, "`" * 2000, False)
@example([35496] * 300, "\n" * 2000, False)
def test_every_message_is_within_discords_limits_and_keeps_text_as_text(gpt2, token_ids, prompt, paired):
    async def components():
        return [reply._view().to_components() for reply in messages(gpt2, token_ids, prompt, paired)]

    for message in asyncio.run(components()):
        check_message(message)
        assert not any(markup in outside_code(text_of(message)) for markup in ("@everyone", "<@1>", "a.example"))


samplers = (
    st.builds(Descent, st.integers(1, 9), st.integers(1, 300), st.integers(0, 999))
    | st.builds(BottomK, st.integers(1, 50257), st.none() | st.integers(1, 50257))
    | st.builds(Normal, st.floats(0, 100), st.integers(0, 99), st.floats(0, 1))
)


@pytest.fixture(scope="module")
def path():
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder) / "antilang.db"


@given(ids, texts, samplers, st.integers(0, MAX_SEED), st.floats(max_value=0, allow_infinity=False, width=32))
def test_the_store_and_the_export_round_trip_exactly(gpt2, path, token_ids, prompt, sampler, seed, logprob):
    generation = written(gpt2, prompt=prompt, ids=token_ids, sampler=sampler, logprob=logprob)
    generation = replace(generation, request=replace(generation.request, seed=seed))

    async def round_trip():
        async with Database.open(path) as database:
            run = await Store(database).runs.add(RunRequest((generation.request,)), VIEWER, BIG, [generation])
            return run, await Store(database).runs.get(run.id)

    saved, loaded = asyncio.run(round_trip())
    assert loaded == saved

    record = json.loads(export.to_json(export.result(loaded.generations, unmasked)))
    assert (record["prompt"], record["seed"]) == (prompt, seed)
    assert tuple(record["prompt_ids"]) == generation.request.prompt.ids
    assert [(token["id"], token["logprob"]) for token in record["tokens"]] == [(i, logprob) for i in token_ids]
    assert record["text"] == gpt2._vocabulary._tokenizer.decode(token_ids, skip_special_tokens=False)
    assert export.output_text(loaded.generations, unmasked).decode() == prompt + record["text"]
