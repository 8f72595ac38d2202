"""Removing what members posted."""

from antilang.errors import UserError
from bot.domain.moderation import Subject
from bot.domain.viewer import Viewer
from bot.service.access import can_remove, require_moderator
from bot.service.blocks import BlockService
from bot.store import Store


class ModerationService:
    """Removes a result, a score or an exploration, blocks its author if asked, and returns the posts to take down."""

    def __init__(self, store: Store, blocks: BlockService) -> None:
        self._store = store
        self._blocks = blocks

    async def remove(self, viewer: Viewer, subject: Subject, *, block: bool) -> list[int]:
        if not can_remove(subject, viewer):
            raise UserError("That needs the Manage Messages permission where the result was made.")
        if block:
            require_moderator(viewer)
            if subject.author_id == viewer.user_id:
                raise UserError("You cannot block yourself.")
        return await self._remove(subject, viewer.guild_id, block=block)

    async def remove_as_operator(self, subject: Subject, *, block: bool) -> list[int]:
        return await self._remove(subject, None, block=block)

    async def _remove(self, subject: Subject, guild_id: int | None, *, block: bool) -> list[int]:
        post_ids = await self._blocks.block(guild_id, subject.author_id, subject.author_name) if block else []
        return post_ids + await self._store.erasure.subject(subject)
