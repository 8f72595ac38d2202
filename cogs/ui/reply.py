"""A message to be sent. All use Components V2, which keeps their order and previews no links."""

import io
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, Self, TypeVar

import discord
from discord import InteractionResponseType, ui

from antilang.render.canvas import Picture

_T = TypeVar("_T")

_PUBLIC = "thinking in public"

_UPLOADS_REFUSED = 400001


class Reply:
    """A message that is built part by part, from the top, and then sent once."""

    def __init__(self, text: str = "") -> None:
        self._items: list[ui.Item[Any]] = []
        self._files: list[discord.File] = []
        self.text(text)

    def text(self, *lines: str) -> Self:
        if content := "\n".join(filter(None, lines)):
            self._items.append(ui.TextDisplay(content))
        return self

    def lead_with(self, line: str) -> Self:
        self._items.insert(0, ui.TextDisplay(line))
        return self

    def pictures(self, *pictures: Picture) -> Self:
        gallery: ui.MediaGallery[Any] = ui.MediaGallery()
        for picture in pictures:
            file = self._attach(f"image-{len(self._files) + 1}.png", picture.png, picture.alt)
            gallery.add_item(media=file, description=picture.alt)
        self._items.append(gallery)
        return self

    def file(self, name: str, data: bytes) -> Self:
        self._items.append(ui.File(self._attach(name, data, None)))
        return self

    def row(self, *controls: ui.Item[Any] | None) -> Self:
        """Add a row of those controls that are not None."""
        if present := [control for control in controls if control is not None]:
            self._items.append(ui.ActionRow(*present))
        return self

    def entry(self, text: str, control: ui.Button[Any]) -> Self:
        """Add text with a button beside it."""
        self._items.append(ui.Section(text, accessory=control))
        return self

    async def send_ephemeral(self, interaction: discord.Interaction) -> None:
        """Send as a new message that only the member sees."""
        send = interaction.followup.send if interaction.response.is_done() else interaction.response.send_message
        await self._send(lambda: send(view=self._view(), files=self._files, ephemeral=True))

    async def show(self, interaction: discord.Interaction) -> None:
        """Replace Discord's "thinking" notice, or else the message whose control was used."""
        edit = (
            interaction.edit_original_response if interaction.response.is_done() else interaction.response.edit_message
        )
        await self._send(lambda: edit(view=self._view(), attachments=self._files))

    async def send_instead_of_public(self, interaction: discord.Interaction) -> None:
        """Send privately, and remove the public message that was to be the reply.

        That is edited first, or Discord would treat the private message as its edit. It is then deleted, because
        anyone can tap it to read the options of its command.
        """
        await Reply("The answer to this went to its author only.").show(interaction)
        await self.send_ephemeral(interaction)
        with suppress(discord.HTTPException):
            await interaction.delete_original_response()

    async def post(self, channel: discord.abc.Messageable, nonce: str) -> discord.Message:
        """Send to a channel. Discord drops a repeat of the nonce, so a retried request posts once."""
        return await self._send(lambda: channel.send(view=self._view(), files=self._files, nonce=nonce))

    async def replace(self, message: discord.PartialMessage) -> None:
        # An edit without `content` does not inherit the client's `allowed_mentions`.
        nobody = discord.AllowedMentions.none()
        await self._send(lambda: message.edit(view=self._view(), attachments=self._files, allowed_mentions=nobody))

    async def replace_by_token(self, client: discord.Client, token: str, message_id: int) -> None:
        """Edit the reply to an interaction of which only the token is left."""
        webhook = discord.Webhook.partial(client.application_id or 0, token, client=client)
        await webhook.edit_message(message_id, view=self._view(), allowed_mentions=discord.AllowedMentions.none())

    async def _send(self, request: Callable[[], Awaitable[_T]]) -> _T:
        """Make a request. Where Discord has limited a server's uploads, make it again with the text alone."""
        try:
            return await request()
        except discord.HTTPException as error:
            if error.code != _UPLOADS_REFUSED or not self._files:
                raise
        self._items = [item for item in self._items if not isinstance(item, ui.MediaGallery | ui.File)]
        self._files = []
        self.text("-# Discord refuses uploads in this server just now, so images and files are left out.")
        return await request()

    def _attach(self, name: str, data: bytes, alt: str | None) -> discord.File:
        self._files.append(discord.File(io.BytesIO(data), name, description=alt))
        return self._files[-1]

    def _view(self) -> ui.LayoutView:
        view = ui.LayoutView(timeout=None)
        for item in self._items:
            view.add_item(item)
        view.stop()  # The router answers its controls, so discord.py need not keep it.
        return view


async def think_privately(interaction: discord.Interaction) -> None:
    await interaction.response.defer(ephemeral=True, thinking=True)


def is_thinking(interaction: discord.Interaction) -> bool:
    return interaction.response.type is InteractionResponseType.deferred_channel_message


def note_public_thinking(interaction: discord.Interaction) -> None:
    interaction.extras[_PUBLIC] = True


def is_thinking_in_public(interaction: discord.Interaction) -> bool:
    return _PUBLIC in interaction.extras
