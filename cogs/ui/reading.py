"""Read the components of a message that Discord sent."""

import re
from collections.abc import Iterable, Iterator

import discord


def walk(components: Iterable[object]) -> Iterator[object]:
    """Yield every component in reading order, those inside containers, sections and rows included."""
    for component in components:
        yield component
        yield from walk(getattr(component, "children", ()))


def texts_in(components: Iterable[object]) -> list[str]:
    return [part.content for part in walk(components) if isinstance(part, discord.TextDisplay)]


def code_blocks(text: str) -> list[str]:
    """Return what stands in the code blocks that the bot wrote."""
    return re.findall("```\n(.*?)\n```", text, re.DOTALL)


def shown_text(message: discord.Message) -> str:
    """Return the member's text in one of the bot's messages. Where it was cut, add what the images say they show."""
    everything = "\n".join(texts_in(message.components))
    text = next(iter(code_blocks(everything)), everything)
    galleries = [part for part in walk(message.components) if isinstance(part, discord.MediaGalleryComponent)]
    described = [item.description or "" for gallery in galleries for item in gallery.items]
    return "\n".join([text, *described]) if text.endswith("…") else text
