"""A server's shared finds: sharing, starring and browsing."""

from dataclasses import replace

from antilang.errors import UserError
from antilang.render.text import well_formed
from bot.domain.community import Leader, Listing, Page, PostedList
from bot.domain.runs import Run
from bot.domain.viewer import Viewer
from bot.errors import GoneError, SelfHarmError
from bot.safety.self_harm import mentions_self_harm
from bot.service.access import in_gallery
from bot.service.blocks import BlockService
from bot.service.guilds import GuildService
from bot.service.rates import Rate
from bot.service.runs import RunService
from bot.service.screen import Screen, Verdict, texts_of
from bot.service.turns import Turns
from bot.store import Store

PAGE_RUNS = 5
PAGE_LEADERS = 10
SHARES_AN_HOUR = 10
SHARES_OF_ONE_RUN_A_DAY = 2

_REFUSALS = {
    Verdict.FLAGGED: "The bot's automatic filter flagged this result or its title, so it cannot be shared. "
    "The filter makes mistakes, and this is not held against you.",
    Verdict.UNCHECKED: "The bot's automatic filter is not working, so nothing can be shared just now.",
}


class GalleryService:
    """Every run that it returns has passed the access rule."""

    def __init__(
        self, store: Store, runs: RunService, guilds: GuildService, screen: Screen, blocks: BlockService
    ) -> None:
        self._store = store
        self._runs = runs
        self._guilds = guilds
        self._screen = screen
        self._blocks = blocks
        self._searching = Turns()
        self._member_rate = Rate(60 * 60)
        self._run_rate = Rate(24 * 60 * 60)

    async def own(self, viewer: Viewer, run_id: int) -> Run:
        run = await self._runs.get(viewer, run_id)
        if run.author_id != viewer.user_id:
            raise UserError("Only its author can share or withdraw a result. Press Again to make one of your own.")
        if run.guild_id is None or run.guild_id != viewer.guild_id:
            raise UserError("A result can be shared only in the server where it was made.")
        return run

    async def shareable(self, viewer: Viewer, run_id: int) -> Run:
        """Return a run that is shared already, or that the viewer may share if it passes the screen."""
        run = await self.own(viewer, run_id)
        if not run.share:
            self._require_allowance(viewer, run)
        return run

    async def share(self, viewer: Viewer, run_id: int, title: str) -> bool:
        """Screen a run and its title, and put it in the gallery. Return False if it was there already."""
        run, title = await self.shareable(viewer, run_id), " ".join(well_formed(title).split())
        if run.share:
            return False
        if mentions_self_harm(title):
            raise SelfHarmError(typed=True)
        await self._screen.withhold_self_harm(viewer, run.generations)
        texts = [title, *texts_of(run.generations)]
        if refusal := _REFUSALS.get(await self._screen.check(viewer, texts, age_restricted=run.age_restricted)):
            raise UserError(refusal)
        # Again, since a block or other presses may have come while this one waited for the screen.
        await self._blocks.require_unblocked(viewer)
        self._require_allowance(viewer, run)
        self._member_rate.record((viewer.guild_id, viewer.user_id))
        self._run_rate.record(run.id)
        return await self._store.gallery.share(run, title, self._guilds.settings(run.guild_id).gallery_channel_id)

    async def withdraw(self, viewer: Viewer, run_id: int) -> list[int]:
        """Take one's own run out of the gallery. Return the posts to take down."""
        return await self._store.erasure.share((await self.own(viewer, run_id)).id)

    async def unnamed_authors(self, limit: int) -> list[int]:
        return await self._store.gallery.unnamed_authors(limit)

    async def name_author(self, user_id: int, name: str) -> None:
        await self._store.gallery.name_author(user_id, well_formed(name))

    async def star(self, viewer: Viewer, run_id: int) -> tuple[Run, bool]:
        """Give a star or take it back. Return the run with its new count, and whether the star is on."""
        run = await self._runs.get(viewer, run_id)
        if not in_gallery(run, viewer):
            raise GoneError(deleted=False)
        if run.author_id == viewer.user_id:
            raise UserError("You cannot star your own find.")
        starred = await self._store.gallery.toggle_star(run.id, viewer.user_id)
        return await self._runs.get(viewer, run_id), starred

    async def page(self, viewer: Viewer, listing: Listing, number: int, query: str = "") -> Page[Run]:
        window = PAGE_RUNS + 1, number * PAGE_RUNS
        async with self._searching.take(viewer.group):
            if listing is Listing.MINE:
                ids = await self._store.runs.ids_by(viewer.user_id, *window)
            else:
                ids = await self._store.gallery.listed(viewer, listing, well_formed(query), *window)
            return Page(await self._runs.visible(viewer, ids[:PAGE_RUNS]), len(ids) > PAGE_RUNS)

    async def random(self, viewer: Viewer) -> Run | None:
        async with self._searching.take(viewer.group):
            return next(iter(await self._runs.visible(viewer, await self._store.gallery.random(viewer))), None)

    async def suggest(self, viewer: Viewer, typed: str, limit: int) -> list[Run]:
        """Find shares by the start of their number, or else by their words."""
        typed, gallery = well_formed(typed).strip().removeprefix("#"), self._store.gallery
        async with self._searching.take(viewer.group):
            if typed.isdecimal():
                ids = await gallery.numbered(viewer, typed, limit)
            else:
                ids = await gallery.listed(viewer, Listing.SEARCH if typed else Listing.NEW, typed, limit, 0)
            return await self._runs.visible(viewer, ids)

    async def leaders(self, viewer: Viewer, period: Listing, number: int) -> Page[Leader]:
        async with self._searching.take(viewer.group):
            leaders = await self._store.gallery.leaders(viewer, period, PAGE_LEADERS + 1, number * PAGE_LEADERS)
        return Page(leaders[:PAGE_LEADERS], len(leaders) > PAGE_LEADERS)

    async def to_post(self, viewer: Viewer, period: Listing, *, of_leaders: bool) -> PostedList:
        """Return the first page of the top finds or of the leaders."""
        if of_leaders:
            return PostedList(period, None, (await self.leaders(viewer, period, 0)).items)
        return PostedList(period, (await self.page(viewer, period, 0)).items, None)

    async def record_posted(self, viewer: Viewer, message_id: int, posted: PostedList) -> PostedList:
        """Return the list as it is now recorded: a find may have gone while it was screened."""
        await self._store.gallery.record_posted(viewer, message_id, posted)
        return await self.posted_in(message_id) or replace(posted, runs=[], leaders=None)

    async def posted_in(self, message_id: int) -> PostedList | None:
        gallery = self._store.gallery
        if (kind := await gallery.posted(message_id)) is None:
            return None
        period, of_leaders = kind
        if of_leaders:
            return PostedList(period, None, await gallery.posted_leaders(message_id))
        stars = await gallery.posted_stars(message_id)
        runs = await self._store.runs.get_many(list(stars))
        return PostedList(
            period, [replace(r, share=replace(r.share, stars=stars[r.id])) for r in runs if r.share], None
        )

    def _require_allowance(self, viewer: Viewer, run: Run) -> None:
        if run.flagged:
            raise UserError(_REFUSALS[Verdict.FLAGGED])
        if not viewer.can_post:
            raise UserError("To share, you need permission to send messages and use commands in this channel.")
        if not self._member_rate.allows((viewer.guild_id, viewer.user_id), SHARES_AN_HOUR):
            raise UserError(f"You have shared {SHARES_AN_HOUR} results in the last hour, which is the limit.")
        if not self._run_rate.allows(run.id, SHARES_OF_ONE_RUN_A_DAY):
            raise UserError(
                f"This result was shared {SHARES_OF_ONE_RUN_A_DAY} times in the last day, which is the limit."
            )
