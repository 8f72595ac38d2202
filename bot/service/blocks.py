"""Barring a member from the bot."""

from antilang.errors import UserError
from bot.domain.community import Page
from bot.domain.moderation import Block
from bot.domain.viewer import Viewer
from bot.service.admission import Admission
from bot.store import Store

PAGE_BLOCKS = 8


class BlockService:
    """Servers' blocks are held in memory, because every interaction is checked before it is acknowledged."""

    def __init__(self, store: Store, admission: Admission) -> None:
        self._store = store
        self._admission = admission
        self._in_servers: set[tuple[int | None, int]] = set()

    async def load(self) -> None:
        self._in_servers = await self._store.blocks.in_servers()

    async def require_unblocked(self, member: Viewer) -> None:
        """Refuse a blocked member. Whoever can lift blocks is never locked out of doing so."""
        if not member.has_bot:
            # The operator blocks from another process, so only the database knows.
            if await self._store.blocks.by_operator(member.user_id):
                raise UserError("The bot's operator has blocked you from using it here. /privacy still works.")
        elif (member.guild_id, member.user_id) in self._in_servers and not member.admin:
            raise UserError("This server's moderators have blocked you from using the bot here. /privacy still works.")

    async def block(self, guild_id: int | None, user_id: int, name: str) -> list[int]:
        """Block a member and delete what others can see of theirs. Return the posts to take down."""
        await self._store.blocks.add(guild_id, user_id, name)
        self._in_servers.add((guild_id, user_id))
        self._admission.discard(lambda member: (member.moderated_guild_id, member.user_id) == (guild_id, user_id))
        return await self._store.erasure.all_public_by(user_id, guild_id)

    async def lift(self, guild_id: int | None, user_id: int) -> None:
        if not await self._store.blocks.lift(guild_id, user_id):
            raise UserError("That member is not blocked.")
        self._in_servers.discard((guild_id, user_id))

    async def page(self, guild_id: int | None, number: int) -> Page[Block]:
        blocks = await self._store.blocks.newest_first(guild_id, PAGE_BLOCKS + 1, number * PAGE_BLOCKS)
        return Page(blocks[:PAGE_BLOCKS], len(blocks) > PAGE_BLOCKS)

    async def by_operator(self) -> list[Block]:
        return await self._store.blocks.newest_first(None)
