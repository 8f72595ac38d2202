"""`token`."""

from argparse import Namespace

from antilang.render import export
from antilang.render.decoding import lone_label, unmasked
from antilang.render.token_profile import facts, profile_record, verdict
from antilang.settings import EngineSettings
from antilang.terminal.inputs import open_model, text_of


def look_up(settings: EngineSettings, options: Namespace) -> None:
    token = options.id if options.text is None else text_of(options.text)
    found = open_model(options.model, settings).token(token)
    if options.json:
        print(export.to_json(profile_record(found)))
        return
    print(f"Token {found.id} of {found.model.label}: `{lone_label(found.model, found.id, unmasked)}`")
    print(*verdict(found), end="\n\n")
    for heading, fact in facts(found, unmasked, "`{}`".format).items():
        print(f"{heading}: {fact}")
