"""Results as files: text and JSON. Masking changes only the text; the ids are always exact."""

import json
import math
from collections.abc import Sequence

from antilang.generation import Alternative, Generation, Request, heading
from antilang.render.decoding import Masker, decode_masked
from antilang.render.text import decode, plain

Json = dict[str, object]


def to_json(value: Json) -> str:
    return json.dumps(value, indent=1, allow_nan=False)


def output_text(generations: Sequence[Generation], mask: Masker) -> bytes:
    """Write the prompt and its continuation, as the original experiment's `output.txt` has them."""
    texts = [plain(decode_masked(generation, mask).whole) for generation in generations]
    if len(texts) > 1:
        texts = [f"{heading(g, generations)}:\n{text}" for g, text in zip(generations, texts, strict=True)]
    return "\n\n".join(texts).encode()


def result(generations: Sequence[Generation], mask: Masker) -> Json:
    return joined(generations, [generation_record(generation, mask) for generation in generations])


def joined(generations: Sequence[Generation], records: Sequence[Json]) -> Json:
    """Give one record as it is, and a comparison's two under their names."""
    names = ("antilang", "versus") if generations[0].request.sampler.inverted else ("normal", "antilang")
    return records[0] if len(records) == 1 else dict(zip(names, records, strict=True))


def request_record(request: Request, prompt: str) -> Json:
    """Give what replays a request. `prompt` is its text as it should be shown."""
    settings = request.sampler.options() | {"max_new_tokens": request.max_new_tokens}
    return {
        "model": request.model.name,
        "prompt": prompt,
        "prompt_ids": request.prompt.ids,
        "seed": None if request.is_scoring else request.seed,
        "settings": {} if request.is_scoring else settings,
    }


def generation_record(generation: Generation, mask: Masker) -> Json:
    model, decoded = generation.model, decode_masked(generation, mask)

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
            "undertrained_distance": model.undertrained_distance(token.id),
            **({"backoff": token.backoff.name.lower()} if model.counts_words else {}),
            "likeliest": alternatives(token.likeliest),
            "unlikeliest": alternatives(token.unlikeliest),
        }
        for token, text in zip(generation.tokens, decoded.tokens, strict=True)
    ]
    return request_record(generation.request, plain(decoded.prompt)) | {
        "text": plain(decoded.continuation),
        "finish": generation.finish,
        "tokens": tokens,
    }
