"""A server's shared finds: sharing, starring and browsing."""

from antilang.errors import UserError
from antilang.generator import well_formed
from bot.domain.community import Leader, Listing, Page
from bot.domain.runs import Run
from bot.domain.viewer import Viewer
from bot.service.access import in_gallery
from bot.service.guilds import GuildService
from bot.service.runs import GONE, RunService
from bot.store import Store

PAGE_RUNS = 5
PAGE_LEADERS = 10


class GalleryService:
    """Every run that it returns has passed the access rule."""

    def __init__(self, store: Store, runs: RunService, guilds: GuildService) -> None:
        self._store = store
        self._runs = runs
        self._guilds = guilds

    async def shareable(self, viewer: Viewer, run_id: int) -> Run:
        run = await self._runs.get(viewer, run_id)
        if run.author_id != viewer.user_id:
            raise UserError("Only its author can share or withdraw a result. Press Again to make one of your own.")
        if run.guild_id is None or run.guild_id != viewer.guild_id:
            raise UserError("A result can be shared only in the server where it was made.")
        return run

    async def share(self, viewer: Viewer, run_id: int, title: str) -> bool:
        """Put a run in the gallery. Return False if it was there already."""
        run = await self.shareable(viewer, run_id)
        channel_id = self._guilds.settings(run.guild_id).gallery_channel_id
        return await self._store.gallery.share(run, " ".join(well_formed(title).split()), channel_id)

    async def withdraw(self, viewer: Viewer, run_id: int) -> None:
        run = await self.shareable(viewer, run_id)
        await self._store.gallery.withdraw(run.id)

    async def star(self, viewer: Viewer, run_id: int) -> tuple[Run, bool]:
        """Give a star or take it back. Return the run with its new count, and whether the star is on."""
        run = await self._runs.get(viewer, run_id)
        if not in_gallery(run, viewer):
            raise UserError(GONE)
        if run.author_id == viewer.user_id:
            raise UserError("You cannot star your own find.")
        starred = await self._store.gallery.toggle_star(run.id, viewer.user_id)
        return await self._runs.get(viewer, run_id), starred

    async def page(self, viewer: Viewer, listing: Listing, number: int, query: str = "") -> Page[Run]:
        window = PAGE_RUNS + 1, number * PAGE_RUNS
        if listing is Listing.MINE:
            ids = await self._store.runs.ids_by(viewer.user_id, *window)
        else:
            ids = await self._store.gallery.listed(viewer, listing, well_formed(query), *window)
        return Page(await self._runs.visible(viewer, ids[:PAGE_RUNS]), len(ids) > PAGE_RUNS)

    async def random(self, viewer: Viewer) -> Run | None:
        return next(iter(await self._runs.visible(viewer, await self._store.gallery.random(viewer))), None)

    async def suggest(self, viewer: Viewer, typed: str, limit: int) -> list[Run]:
        """Find shares by the start of their number, or else by their words."""
        typed = well_formed(typed).strip().removeprefix("#")
        if typed.isdecimal():
            ids = await self._store.gallery.numbered(viewer, typed, limit)
        else:
            ids = await self._store.gallery.listed(viewer, Listing.SEARCH if typed else Listing.NEW, typed, limit, 0)
        return await self._runs.visible(viewer, ids)

    async def leaders(self, viewer: Viewer, number: int) -> Page[Leader]:
        leaders = await self._store.gallery.leaders(viewer, PAGE_LEADERS + 1, number * PAGE_LEADERS)
        return Page(leaders[:PAGE_LEADERS], len(leaders) > PAGE_LEADERS)
