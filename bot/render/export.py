"""Results as files: text and JSON. Masking changes only the text; the ids are always exact."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime

from bot.render.heatmap import sampler_name
from bot.render.masking import Mask
from bot.render.spelling import spell
from bot.render.text import decode, plain
from bot.types import Account, Alternative, BottomK, Generation, Request, Run

Json = dict[str, object]


def to_json(value: Json) -> str:
    return json.dumps(value, indent=1, allow_nan=False)


def output_text(generations: Sequence[Generation], mask: Mask) -> bytes:
    """Write the prompt and its continuation, as the original experiment's `output.txt` has them."""
    texts = [plain(spell(generation, mask).text) for generation in generations]
    if len(texts) > 1:
        texts = [f"{sampler_name(g)}:\n{text}" for g, text in zip(generations, texts, strict=True)]
    return "\n\n".join(texts).encode()


def result(generations: Sequence[Generation], mask: Mask) -> Json:
    return joined([generation_record(generation, mask) for generation in generations])


def joined(records: Sequence[Json]) -> Json:
    return records[0] if len(records) == 1 else dict(zip(("normal", "antilang"), records, strict=True))


def run_record(run: Run, mask: Mask) -> Json:
    share = run.share and {
        "title": mask(run.share.title),
        "stars": run.share.stars,
        "shared_at": _time(run.share.shared_at),
    }
    return {
        "number": run.id,
        "created_at": _time(run.created_at),
        "server_id": _snowflake(run.guild_id),
        "channel_id": _snowflake(run.channel_id),
        "message_id": _snowflake(run.message_id),
        "private": run.private,
        "age_restricted": run.age_restricted,
        "origin": run.origin,
        "parent": run.parent_id,
        "share": share,
        "result": result(run.generations, mask),
    }


def account_record(account: Account, mask: Mask) -> Json:
    return {
        "user_id": _snowflake(account.user_id),
        "runs": account.run_ids,
        "starred": account.starred,
        "reports": [
            {"run": report.run_id, "reason": mask(report.reason), "created_at": _time(report.created_at)}
            for report in account.reports
        ],
        "explorations": [
            _request(state.request, mask(decode(state.request.prompt.raw))) | {"picked_ids": state.request.chosen}
            for state in account.explorations
        ],
    }


def _request(request: Request, prompt: str) -> Json:
    sampler = request.sampler
    settings = {"bottom_k": sampler.k} if isinstance(sampler, BottomK) else asdict(sampler)
    scored = bool(request.spelling)
    return {
        "model": request.model.name,
        "prompt": plain(prompt),
        "prompt_ids": request.prompt.ids,
        "seed": None if scored else request.seed,
        "settings": {} if scored else settings | {"max_new_tokens": request.max_new_tokens},
    }


def generation_record(generation: Generation, mask: Mask) -> Json:
    model, spelled = generation.model, spell(generation, mask)

    def alternatives(others: Sequence[Alternative]) -> list[Json]:
        return [{"id": o.id, "text": plain(mask(decode(model.pieces[o.id]))), "logprob": o.logprob} for o in others]

    tokens = [
        {
            "id": token.id,
            "text": plain(text),
            "logprob": token.logprob if math.isfinite(token.logprob) else None,
            "rank": token.rank,
            "rank_from_bottom": token.rank_from_bottom,
            "chance": token.chance,
            "undertrained_distance": model.undertrained[token.id] if model.undertrained else None,
            **({"backoff": token.backoff.name.lower()} if model.counts_words else {}),
            "likeliest": alternatives(token.likeliest),
            "unlikeliest": alternatives(token.unlikeliest),
        }
        for token, text in zip(generation.tokens, spelled.tokens, strict=True)
    ]
    return _request(generation.request, spelled.prompt) | {
        "text": plain(spelled.continuation),
        "finish": generation.finish,
        "tokens": tokens,
    }


def _time(moment: int) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat()


def _snowflake(value: int | None) -> str | None:
    """Write a Discord id as text, since many JSON readers would round the number."""
    return None if value is None else str(value)
