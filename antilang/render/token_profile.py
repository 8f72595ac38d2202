"""A token's profile as words and as JSON."""

from collections.abc import Callable, Sequence

from antilang.analysis.tokens import Kind, TokenProfile
from antilang.render.decoding import Masker, lone_label
from antilang.render.export import Json
from antilang.render.odds import percent
from antilang.render.text import clip, decode


def verdict(profile: TokenProfile) -> tuple[str, str]:
    """Give the verdict, and the sentence that explains it."""
    return {
        Kind.GLITCH: ("A glitch.", f"{profile.model.title} cannot even repeat it, a sign that training neglected it."),
        Kind.FRAGMENT: ("A fragment.", "It is a piece of a longer word or character, and makes sense only there."),
        Kind.ORDINARY: ("An ordinary token.", "It can be unlikely in a text, but the model can use it."),
    }[profile.kind]


def facts(profile: TokenProfile, mask: Masker, quote: Callable[[str], str]) -> dict[str, str]:
    """Give each fact under its heading. For a masked token, leave out all that would spell it."""
    model, text, label = profile.model, decode(profile.piece), profile.label

    def listed(ids: Sequence[int]) -> str:
        return ", ".join(quote(clip(lone_label(model, i, mask), 30)) for i in ids)

    found = {
        "Repeat test": f"after seeing it up to 16 times in a row, the model's best chance of writing it next was "
        f"{percent(profile.repeat_probability)}. Under 1% is a glitch"
    }
    if mask(text) == text:
        if label:
            found["Part of"] = mask(label.whole)
            found["Likely source"] = ", ".join(source.title for source in label.sources) + " (a model's guess)"
        found["Longer tokens that contain it"] = listed(profile.contained_in)
        found["Most like it, to the model"] = listed(profile.neighbours)
    if profile.undertrained_rank is not None:
        found["How little it was trained"] = (
            f"number {profile.undertrained_rank:,} of {model.size:,}, where 1 looks least trained "
            f"(distance {profile.undertrained_distance:.3f})"
        )
    if mask(text) == text:
        found["Bytes"] = quote(clip(profile.piece.hex(" ").upper(), 96))
    return {heading: fact for heading, fact in found.items() if fact}


def profile_record(profile: TokenProfile) -> Json:
    model, label = profile.model, profile.label

    def listed(ids: Sequence[int]) -> list[Json]:
        return [{"id": i, "text": model.pieces[i].decode(errors="replace")} for i in ids]

    return {
        "model": model.name,
        "id": profile.id,
        "text": profile.text,
        "bytes": profile.piece.hex(),
        "verdict": profile.kind,
        "repeat_probability": profile.repeat_probability,
        "glitch": profile.glitch,
        "undertrained_distance": profile.undertrained_distance,
        "undertrained_rank": profile.undertrained_rank,
        "sources": [source.value for source in label.sources] if label else [],
        "whole_word": (label and label.whole) or None,
        "contained_in": listed(profile.contained_in),
        "neighbours": listed(profile.neighbours),
    }
