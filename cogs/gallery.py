"""`/gallery`. Browsing is private, so that a withdrawn or deleted result lingers in no channel."""

from collections.abc import Callable
from typing import Literal

import discord
from discord import app_commands
from discord.app_commands import Choice, Range

from bot.errors import UserError
from bot.render.captions import glimpse
from bot.render.odds import count
from bot.render.text import clip, code_span, one_line
from bot.service.gallery import PAGE_LEADERS, Page
from bot.service.writer import well_formed
from bot.types import Run, Shelf
from cogs.ui import cards
from cogs.ui.actions import Action, Button, button, handles
from cogs.ui.cog import Cog
from cogs.ui.reply import Reply, compose, think_privately
from cogs.ui.scene import Scene

_EMPTY = "Nothing here yet. Make something with /antilang, and press Share."
_HEADINGS = {
    Shelf.TOP_WEEK: "Top of the week",
    Shelf.TOP_MONTH: "Top of the month",
    Shelf.TOP_ALL: "Top of all time",
    Shelf.NEW: "Newest finds",
    Shelf.SEARCH: "Search",
    Shelf.MINE: "Your results",
}
_PERIODS = {"week": Shelf.TOP_WEEK, "month": Shelf.TOP_MONTH, "all time": Shelf.TOP_ALL}


class Gallery(Cog):
    gallery = app_commands.Group(name="gallery", description="This server's best finds, and your own results")

    @gallery.command()
    @app_commands.describe(period="Shared within this time (week)")
    async def top(
        self, interaction: discord.Interaction, period: Literal["week", "month", "all time"] = "week"
    ) -> None:
        """The finds with the most stars."""
        await self.shelf(interaction, _PERIODS[period], 0)

    @gallery.command()
    async def new(self, interaction: discord.Interaction) -> None:
        """The newest finds."""
        await self.shelf(interaction, Shelf.NEW, 0)

    @gallery.command()
    @app_commands.describe(text="Part of a title or a text")
    async def search(self, interaction: discord.Interaction, text: Range[str, 1, 40]) -> None:
        """Search this server's finds."""
        await self.shelf(interaction, Shelf.SEARCH, 0, well_formed(text))

    @gallery.command()
    async def mine(self, interaction: discord.Interaction) -> None:
        """Your own results, shared or not."""
        await self.shelf(interaction, Shelf.MINE, 0)

    @gallery.command()
    async def random(self, interaction: discord.Interaction) -> None:
        """A find picked at random."""
        await self.another(interaction)

    @gallery.command()
    async def leaders(self, interaction: discord.Interaction) -> None:
        """The members whose finds have the most stars."""
        await self.ranking(interaction, 0)

    @gallery.command()
    @app_commands.describe(number="The number after # under a result. Type words to look it up")
    async def show(self, interaction: discord.Interaction, number: Range[str, 1, 100]) -> None:
        """Open a result by its number."""
        digits = number.strip().removeprefix("#")
        if not digits.isdecimal() or len(digits) > 18:
            raise UserError("Give a result's number, such as 42, or pick one of the suggestions.")
        await self.open(interaction, int(digits))

    @show.autocomplete("number")
    async def suggest(self, interaction: discord.Interaction, typed: str) -> list[Choice[str]]:
        scene = self.scene(interaction)
        runs = await self.service.gallery.suggest(scene.viewer, typed, 10) if scene.has_gallery else []
        return [Choice(name=clip(f"#{run.id} {_name(run, scene)}", 50), value=str(run.id)) for run in runs]

    @handles(Action.OPEN)
    async def open(self, interaction: discord.Interaction, run_id: int) -> None:
        scene, run = await self.open_run(interaction, run_id)
        await think_privately(interaction)
        await (await compose(cards.find, run, scene)).show(interaction)

    @handles(Action.SHELF)
    async def shelf(self, interaction: discord.Interaction, shelf: int, number: int, query: str = "") -> None:
        scene = await self._browse(interaction, anywhere=shelf == Shelf.MINE)
        page = await self.service.gallery.page(scene.viewer, Shelf(shelf), number, query)
        await (await compose(listing, page, Shelf(shelf), number, query, scene)).show(interaction)

    @handles(Action.RANDOM)
    async def another(self, interaction: discord.Interaction) -> None:
        scene = await self._browse(interaction)
        run = await self.service.gallery.random(scene.viewer)
        reply = await compose(cards.find, run, scene, at_random=True) if run else Reply(_EMPTY)
        await reply.show(interaction)

    @handles(Action.LEADERS)
    async def ranking(self, interaction: discord.Interaction, number: int) -> None:
        scene = await self._browse(interaction)
        page = await self.service.gallery.leaders(scene.viewer, number)
        lines = [
            f"**{rank}.** <@{leader.user_id}> · ⭐ {leader.stars:,} from {count(leader.shares, 'find')}"
            for rank, leader in enumerate(page.items, number * PAGE_LEADERS + 1)
        ]
        turns = _turns(number, page.more, Action.LEADERS.id)
        await Reply().text("### Leaders", *lines or [_EMPTY]).row(*turns).show(interaction)

    async def _browse(self, interaction: discord.Interaction, *, anywhere: bool = False) -> Scene:
        """Acknowledge so that a command opens a private message, and a button turns the page in it."""
        scene = self.scene(interaction)
        if not anywhere:
            scene.require_gallery()
        await interaction.response.defer(ephemeral=True)
        return scene


def listing(page: Page[Run], shelf: Shelf, number: int, query: str, scene: Scene) -> Reply:
    sought = f" for {code_span(scene.mask(query), 60)}" if query else ""
    reply = Reply(f"### {_HEADINGS[shelf]}{sought}" + (f" · page {number + 1}" if number or page.more else ""))
    for run in page.items:
        stars = f" · ⭐ {run.share.stars:,}" if run.share else ""
        if shelf is Shelf.MINE:
            about = f"<t:{run.created_at}:R>" + " · private" * (run.private and not run.share)
        else:
            about = cards.byline(run, scene.mask)
        # A member's own list spans channels, and this one may not be the place for that text.
        hidden = run.age_restricted and not scene.viewer.age_restricted
        text = "-# From an age-restricted channel" if hidden else code_span(glimpse(run, scene.mask, 70), 70)
        reply.entry(f"**#{run.id}**{stars} · {about}\n{text}", button("Open", Action.OPEN.id(run.id)))
    if not page.items:
        reply.text("Nothing matches." if query else _EMPTY)
    return reply.row(*_turns(number, page.more, lambda to: Action.SHELF.id(shelf, to, text=query)))


def _turns(number: int, more: bool, link: Callable[[int], str]) -> tuple[Button | None, Button | None]:
    return (
        button("◀ Previous", link(number - 1)) if number else None,
        button("Next ▶", link(number + 1)) if more else None,
    )


def _name(run: Run, scene: Scene) -> str:
    return (
        one_line(scene.mask(run.share.title)) if run.share and run.share.title else glimpse(run, scene.mask, 40)
    ).strip()
