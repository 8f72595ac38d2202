"""`/gallery` and stars. Browsing is private. A list that is posted is drawn again when one of its finds goes."""

import asyncio
from typing import Any, Literal

import discord
from discord import app_commands
from discord.app_commands import Choice, Range

from antilang.errors import UserError
from antilang.render.odds import count
from antilang.render.text import clip, one_line, well_formed
from bot.domain.community import MAX_QUERY_CHARS, Leader, Listing, Page, PostedList
from bot.domain.runs import Run
from bot.safety.masking import Mask
from bot.service.gallery import PAGE_LEADERS
from cogs.moderation import add_public_footer
from cogs.results import result_view, run_buttons
from cogs.sharing import SharingCog
from cogs.ui import captions
from cogs.ui.captions import glimpse
from cogs.ui.cards import add_run
from cogs.ui.cog import Cog
from cogs.ui.context import ViewContext
from cogs.ui.controls import control
from cogs.ui.markdown import code_span
from cogs.ui.reply import Reply, think_privately
from cogs.ui.widgets import Button, button, page_buttons

_EMPTY = "Nothing here yet. Make something with /antilang, and press Share."
_HEADINGS = {
    Listing.TOP_WEEK: "Top of the week",
    Listing.TOP_MONTH: "Top of the month",
    Listing.TOP_ALL: "Top of all time",
    Listing.NEW: "Newest finds",
    Listing.SEARCH: "Search",
    Listing.MINE: "Your results",
}
_Period = Literal["week", "month", "all time"]
_LEADERS = {
    Listing.TOP_WEEK: "Leaders of the week",
    Listing.TOP_MONTH: "Leaders of the month",
    Listing.TOP_ALL: "Leaders of all time",
}
_PERIODS = {"week": Listing.TOP_WEEK, "month": Listing.TOP_MONTH, "all time": Listing.TOP_ALL}


class GalleryCog(Cog):
    """Browsing a server's finds, and starring them."""

    gallery = app_commands.Group(name="gallery", description="This server's best finds, and your own results")

    @gallery.command()
    @app_commands.describe(period="Shared within this time (week)")
    async def top(self, interaction: discord.Interaction, period: _Period = "week") -> None:
        """The finds with the most stars."""
        await self._show_listing(interaction, _PERIODS[period], 0)

    @gallery.command()
    async def new(self, interaction: discord.Interaction) -> None:
        """The newest finds."""
        await self._show_listing(interaction, Listing.NEW, 0)

    @gallery.command()
    @app_commands.describe(text="Part of a title or a text")
    async def search(self, interaction: discord.Interaction, text: Range[str, 1, MAX_QUERY_CHARS]) -> None:
        """Search this server's finds."""
        await self._show_listing(interaction, Listing.SEARCH, 0, well_formed(text))

    @gallery.command()
    async def mine(self, interaction: discord.Interaction) -> None:
        """Your own results, shared or not."""
        await self._show_listing(interaction, Listing.MINE, 0)

    @gallery.command()
    async def random(self, interaction: discord.Interaction) -> None:
        """A find picked at random."""
        await self._show_random(interaction)

    @gallery.command()
    @app_commands.describe(period="Count the finds shared within this time (all time)")
    async def leaders(self, interaction: discord.Interaction, period: _Period = "all time") -> None:
        """The members whose finds have the most stars."""
        await self._show_leaders(interaction, _PERIODS[period], 0)

    @gallery.command()
    @app_commands.describe(number="The number after # under a result. Type words to look it up")
    async def show(self, interaction: discord.Interaction, number: Range[str, 1, 100]) -> None:
        """Open a result by its number."""
        digits = number.strip().removeprefix("#")
        if not digits.isdecimal() or len(digits) > 18:
            raise UserError("Give a result's number, such as 42, or pick one of the suggestions.")
        await self._show_run(interaction, int(digits))

    @show.autocomplete("number")
    async def suggest(self, interaction: discord.Interaction, typed: str) -> list[Choice[str]]:
        context = self.context(interaction)
        runs = await self.service.gallery.suggest(context.viewer, typed, 10) if context.viewer.has_bot else []
        # Not on the worker: suggestions cannot be deferred, so they cannot wait for a turn.
        names = await asyncio.to_thread(lambda: [clip(f"#{run.id} {_name(run, context)}", 50) for run in runs])
        return [Choice(name=name, value=str(run.id)) for name, run in zip(names, runs, strict=True)]

    @control("open")
    async def open(self, interaction: discord.Interaction, run_id: int) -> None:
        await self._show_run(interaction, run_id)

    @control("shelf")
    async def turn_page(self, interaction: discord.Interaction, listing: Listing, number: int, query: str = "") -> None:
        await self._show_listing(interaction, listing, number, query)

    @control("random")
    async def another(self, interaction: discord.Interaction) -> None:
        await self._show_random(interaction)

    @control("leaders")
    async def turn_leaders(
        self, interaction: discord.Interaction, number: int, period: Listing = Listing.TOP_ALL
    ) -> None:
        await self._show_leaders(interaction, period, number)

    @control("post_list")
    async def post_list(self, interaction: discord.Interaction, period: Listing, of_leaders: bool) -> None:
        context, gallery = self.context(interaction), self.service.gallery
        context.require_bot_in_server()
        if not interaction.app_permissions.view_channel:
            raise UserError(
                "The bot cannot view this channel, so it could not update a list here when a find is removed."
            )
        answer = await self.delivery.begin_public_post(interaction, context)
        posted = await gallery.to_post(context.viewer, period, of_leaders=of_leaders)
        runs = posted.runs or []
        await answer.screen([run.generations[-1] for run in runs], *(run.share.title for run in runs if run.share))
        await answer.register()
        if answer.message_id is None:
            await answer.send_view(posted_list_view, posted, context.mask)
            return
        posted = await gallery.record_posted(context.viewer, answer.message_id, posted)
        await answer.send_view(
            lambda: add_public_footer(posted_list_view(posted, context.mask), context.viewer, context.mask)
        )

    @control("star")
    async def star_in_gallery(self, interaction: discord.Interaction, run_id: int, at_random: bool) -> None:
        await interaction.response.defer()
        run, _ = await self._toggle_star(interaction, run_id)
        await self.show_view(interaction, find_view, run, self.context(interaction), at_random=at_random)

    @control("post_star")
    async def star_post(self, interaction: discord.Interaction, run_id: int, _post_id: int) -> None:
        await think_privately(interaction)
        run, starred = await self._toggle_star(interaction, run_id)
        total = f"It has {count(run.share.stars if run.share else 0, 'star')}."
        text = (
            f"You starred #{run_id}. {total} Press again to take it back."
            if starred
            else f"You took your star back. {total}"
        )
        await Reply(text).show(interaction)

    async def _toggle_star(self, interaction: discord.Interaction, run_id: int) -> tuple[Run, bool]:
        run, starred = await self.service.gallery.star(self.context(interaction).viewer, run_id)
        self.publisher.sync_soon(run.guild_id or 0)
        return run, starred

    async def _show_run(self, interaction: discord.Interaction, run_id: int) -> None:
        context, run = await self.open_run(interaction, run_id)
        await think_privately(interaction)
        await self.show_view(interaction, find_view, run, context)

    async def _show_listing(
        self, interaction: discord.Interaction, listing: Listing, number: int, query: str = ""
    ) -> None:
        context = await self._browse(interaction, anywhere=listing is Listing.MINE)
        page = await self.service.gallery.page(context.viewer, listing, number, query)
        await self.show_view(interaction, listing_view, page, listing, number, query, context)

    async def _show_random(self, interaction: discord.Interaction) -> None:
        context = await self._browse(interaction)
        run = await self.service.gallery.random(context.viewer)
        await (
            self.show_view(interaction, find_view, run, context, at_random=True)
            if run
            else Reply(_EMPTY).show(interaction)
        )

    async def _show_leaders(self, interaction: discord.Interaction, period: Listing, number: int) -> None:
        context = await self._browse(interaction)
        page = await self.service.gallery.leaders(context.viewer, period, number)
        await self.show_view(interaction, _leaders_view, page, period, number, context)

    async def _browse(self, interaction: discord.Interaction, *, anywhere: bool = False) -> ViewContext:
        """Acknowledge so that a command opens a private message, and a button turns the page in it."""
        context = self.context(interaction)
        if not anywhere:
            context.require_bot_in_server()
        await interaction.response.defer(ephemeral=True)
        return context


def find_view(run: Run, context: ViewContext, *, at_random: bool = False) -> Reply:
    """Show a run as the gallery does, whether or not it is shared."""
    if run.share is None or not context.is_home_of(run):
        return result_view(run, context)
    own = run.author_id == context.viewer.user_id
    return (
        add_run(Reply(_byline(run, context.mask)), run, context.mask, can_attach=context.can_attach)
        .row(
            button(f"⭐ {run.share.stars:,}", GalleryCog.star_in_gallery.id(run.id, at_random), enabled=not own),
            *run_buttons(run),
            button("Withdraw", SharingCog.withdraw.id(run.id)) if own else None,
        )
        .row(button("Another", GalleryCog.another.id()) if at_random else None)
    )


def gallery_post_view(run: Run, post_id: int, mask: Mask) -> Reply:
    stars = run.share.stars if run.share else 0
    star = button(f"⭐ {stars:,}", GalleryCog.star_post.id(run.id, post_id))
    return add_run(Reply(_byline(run, mask)), run, mask, can_attach=True).row(star, *run_buttons(run))


def _byline(run: Run, mask: Mask) -> str:
    return " · ".join(
        filter(None, [captions.title(run, mask), f"found by {captions.member(run.author_id, run.author_name, mask)}"])
    )


def listing_view(page: Page[Run], listing: Listing, number: int, query: str, context: ViewContext) -> Reply:
    sought = f" for {code_span(context.mask(query), 60)}" if query else ""
    reply = Reply(f"### {_HEADINGS[listing]}{sought}" + (f" · page {number + 1}" if number or page.more else ""))
    for run in page.items:
        if listing is Listing.MINE:
            about = f"<t:{run.created_at}:R>" + (" · private" if run.private and not run.share else "")
        else:
            about = _byline(run, context.mask)
        # A member's own list spans channels, and this one may not be the place for that text.
        hidden = run.age_restricted and not context.viewer.age_restricted
        text = "-# From an age-restricted channel" if hidden else code_span(glimpse(run, context.mask, 70), 70)
        _add_entry(reply, run, about, text)
    if not page.items:
        reply.text("Nothing matches." if query else _EMPTY)
    turns = page_buttons(number, page.more, lambda to: GalleryCog.turn_page.id(listing, to, query))
    return reply.row(*turns, _post_button(page, listing, number, of_leaders=False))


def _leaders_view(page: Page[Leader], period: Listing, number: int, context: ViewContext) -> Reply:
    lines = _leader_lines(page.items, number * PAGE_LEADERS + 1, context.mask)
    turns = page_buttons(number, page.more, lambda to: GalleryCog.turn_leaders.id(to, period))
    reply = Reply().text(f"### {_LEADERS[period]}", *lines or [_EMPTY])
    return reply.row(*turns, _post_button(page, period, number, of_leaders=True))


def posted_list_view(posted: PostedList, mask: Mask) -> Reply:
    if posted.leaders is not None:
        return Reply().text(f"### {_LEADERS[posted.listing]}", *_leader_lines(posted.leaders, 1, mask) or [_EMPTY])
    reply = Reply().text(f"### {_HEADINGS[posted.listing]}", "" if posted.runs else _EMPTY)
    for run in posted.runs or ():
        _add_entry(reply, run, _byline(run, mask), code_span(glimpse(run, mask, 70), 70))
    return reply


def _add_entry(reply: Reply, run: Run, about: str, text: str) -> None:
    stars = f" · ⭐ {run.share.stars:,}" if run.share else ""
    reply.entry(f"**#{run.id}**{stars} · {about}\n{text}", button("Open", GalleryCog.open.id(run.id)))


def _leader_lines(leaders: list[Leader], first: int, mask: Mask) -> list[str]:
    return [
        f"**{rank}.** {captions.member(leader.user_id, leader.name, mask)} · "
        f"⭐ {leader.stars:,} from {count(leader.shares, 'find')}"
        for rank, leader in enumerate(leaders, first)
    ]


def _post_button(page: Page[Any], listing: Listing, number: int, *, of_leaders: bool) -> Button | None:
    can_be_posted = page.items and not number and listing in _PERIODS.values()
    return button("Post here", GalleryCog.post_list.id(listing, of_leaders)) if can_be_posted else None


def _name(run: Run, context: ViewContext) -> str:
    return (
        one_line(context.mask(run.share.title)) if run.share and run.share.title else glimpse(run, context.mask, 40)
    ).strip()
