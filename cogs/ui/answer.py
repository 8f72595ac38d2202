"""The reply that carries a member's text, and the decision on who sees it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import ParamSpec

import discord

from antilang.generation import Generation
from bot.errors import StorageError
from bot.service import Service
from bot.service.publicity import KeptPrivate
from bot.service.screen import texts_of
from cogs.ui.context import ViewContext
from cogs.ui.markdown import small
from cogs.ui.reply import Reply

_P = ParamSpec("_P")

EXPLANATIONS = {
    KeptPrivate.MAY_NOT_POST: "you cannot send messages or use commands in this channel.",
    KeptPrivate.CHANNEL_IS_BUSY: "this channel has had all the public results that it allows in a minute.",
    KeptPrivate.SERVER_ALLOWS_NONE: "this server keeps all results private.",
    KeptPrivate.FLAGGED: "the bot's automatic filter flagged it, so it cannot be posted or shared. "
    "The filter makes mistakes, and this is not held against you.",
    KeptPrivate.UNCHECKED: "the bot's automatic filter is not working just now.",
    KeptPrivate.OWN_COPY: "it is your own copy, so try anything.",
    KeptPrivate.NOT_STORED: "the bot could not save it.",
}


@dataclass(slots=True)
class Answer:
    """An acknowledged interaction. Its reply is public until something gives a reason to keep it private."""

    service: Service
    interaction: discord.Interaction
    context: ViewContext
    public_message_id: int | None
    """The public message that the reply would replace, if there is one."""
    reason: KeptPrivate | None = None

    @classmethod
    def in_place(
        cls, service: Service, interaction: discord.Interaction, context: ViewContext, *, private: bool
    ) -> "Answer":
        """Answer in the message that was pressed."""
        message = interaction.message
        if message is None or message.flags.ephemeral:
            return cls(service, interaction, context, None)
        # Something private is in a public message only if it was flagged, and that message then outlived the move.
        return cls(service, interaction, context, message.id, KeptPrivate.FLAGGED if private else None)

    @property
    def private(self) -> bool:
        return self.public_message_id is None or self.reason is not None

    @property
    def message_id(self) -> int | None:
        """The public message that will show the reply, if it is still to be public."""
        return None if self.private else self.public_message_id

    async def screen(self, generations: Sequence[Generation], *more: str) -> None:
        if not self.private:
            self.reason = await self.service.publicity.check(self.context.viewer, [*texts_of(generations), *more])

    async def register(self, exploration_id: int | None = None) -> None:
        """Make a public reply that is not a run reportable, removable and erasable."""
        if self.message_id:
            self.reason = await self.service.publicity.register(self.context.viewer, self.message_id, exploration_id)

    async def send_view(self, view: Callable[_P, Reply], /, *args: _P.args, **kwargs: _P.kwargs) -> None:
        """Lay out a view in its server's turn, off the event loop, and send it."""
        await self.send(await self.service.worker.run(self.context.viewer.group, view, *args, **kwargs))

    async def send(self, reply: Reply) -> None:
        if self.reason:
            reply.lead_with(small(f"Only you can see this: {EXPLANATIONS[self.reason]}"))
        if self.reason and self.public_message_id:
            await reply.send_instead_of_public(self.interaction)
            with suppress(StorageError):
                await self.service.publicity.unregister(self.public_message_id)
        else:
            await reply.show(self.interaction)
