"""What "Score this" reads from each kind of message."""

import discord
import pytest
from simcord.backend import serializers

from cogs.score import text_to_score


def text(content):
    return {"type": 10, "content": content}


@pytest.fixture
async def message(world):
    """Parse a message with discord.py, from the payload of a real result with these fields in place of its own."""
    payload = serializers.message_payload(world.env.backend, (await world.make()).stored) | {"components": []}

    def parse(*, forwarded=False, **fields):
        data = payload | ({"message_snapshots": [{"message": payload | fields}]} if forwarded else fields)
        return discord.Message(state=world.bot._connection, channel=world.bot.get_channel(world.channel.id), data=data)

    return parse


SECTION = {"type": 9, "components": [text("Inside")], "accessory": {"type": 2, "style": 2, "custom_id": "x"}}


@pytest.mark.parametrize("forwarded", [False, True])
@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"content": "Plain ```\ncode\n```"}, "Plain ```\ncode\n```"),
        ({"components": [{"type": 17, "components": [text("Boxed"), SECTION]}]}, "Boxed\nInside"),
        ({"components": [text("## Timetable"), text("The bus leaves.")]}, "## Timetable\nThe bus leaves."),
        ({"embeds": [{"title": "Menu", "fields": [{"name": "Soup", "value": "Leek"}]}]}, "Menu\nSoup\nLeek"),
        ({"content": "Look", "embeds": [{"description": "Here"}]}, "Look\nHere"),
    ],
)
async def test_all_of_a_messages_visible_text_is_scored(message, fields, expected, forwarded):
    assert text_to_score(message(forwarded=forwarded, **fields), own=False) == expected


@pytest.mark.parametrize("forwarded", [False, True])
async def test_a_gallery_post_gives_its_results_text_even_when_forwarded(world, finds, message, forwarded):
    result = await world.make()
    await result.share("A title")
    post = message(forwarded=forwarded, components=world.posts(finds)[0].stored.components)
    assert text_to_score(post, own=not forwarded) == "The robot" + (await result.record())["text"]
