import aiohttp

from bot.playground import playground


async def test_the_playground_serves_the_bot_on_loopback_and_leaves_the_real_database_alone(config):
    async with playground(config.model_copy(update={"models": ("toy",), "screen": False})) as preview:
        assert preview.url.startswith("http://127.0.0.1:")
        async with aiohttp.ClientSession() as session, session.get(preview.url) as page:
            assert "Viewing as" in await page.text()
        refusal = await preview.viewers[0].slash(preview.channel, "antilang", prompt="The", max_new_tokens=999)
        assert refusal.response.ephemeral
        shown = str(await preview.snapshot())
    assert all(name in shown for name in ("member", "second-member", "moderator"))
    assert not config.database.parent.exists()
