"""`token`."""

from argparse import Namespace
from dataclasses import replace

from antilang.analysis.tokens import find_token, profile, repeat_test
from antilang.errors import UserError
from antilang.generator import Generator, well_formed
from antilang.model_info import ModelInfo
from antilang.render import export
from antilang.render.decoding import lone_label, unmasked
from antilang.render.token_profile import facts, profile_record, verdict
from antilang.settings import EngineSettings, Limits


async def look_up(settings: EngineSettings, limits: Limits, options: Namespace) -> None:
    async with Generator(replace(settings, models=(options.model or settings.models[0],)), limits) as generator:
        await generator.load()
        model = generator.models[0]
        token_id = options.id if options.text is None else _only_token(generator, model, options.text)
        (repeated,) = await generator.submit([repeat_test(model, token_id)]).result()
        found = profile(repeated, await generator.neighbours(model, token_id))
    if options.json:
        print(export.to_json(profile_record(found)))
        return
    print(f"Token {token_id} of {model.label}: `{lone_label(model, token_id, unmasked)}`")
    print(*verdict(found), end="\n\n")
    for heading, fact in facts(found, unmasked, "`{}`".format).items():
        print(f"{heading}: {fact}")


def _only_token(generator: Generator, model: ModelInfo, text: str) -> int:
    if (token_id := find_token(model, well_formed(text))) is not None and text:
        return token_id
    parts = [f"{lone_label(model, i, unmasked)} ({i})" for i in generator.split(model, text)]
    if not parts:
        raise UserError("There is no text to look up.")
    raise UserError(f"That is not one token. It splits into {', '.join(parts[:50])}. Pick one with --id.")
