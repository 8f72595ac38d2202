"""A message to be sent. All use Components V2, which keeps their order and previews no links."""

import asyncio
import io
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, ParamSpec, Self

import discord
from discord import InteractionResponseType, ui

from antilang.render.canvas import Picture

_P = ParamSpec("_P")

_PUBLIC = "thinking in public"

# One thread: with more, drawing for a crowd would starve the event loop of the GIL.
_drawing = ThreadPoolExecutor(1, thread_name_prefix="drawing")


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
        await send(view=self._view(), files=self._files, ephemeral=True)

    async def show(self, interaction: discord.Interaction) -> None:
        """Replace Discord's "thinking" notice, or else the message whose control was used."""
        if interaction.response.is_done():
            await interaction.edit_original_response(view=self._view(), attachments=self._files)
        else:
            await interaction.response.edit_message(view=self._view(), attachments=self._files)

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
        return await channel.send(view=self._view(), files=self._files, nonce=nonce)

    async def replace(self, message: discord.PartialMessage) -> None:
        # An edit without `content` does not inherit the client's `allowed_mentions`.
        await message.edit(view=self._view(), attachments=self._files, allowed_mentions=discord.AllowedMentions.none())

    def _attach(self, name: str, data: bytes, alt: str | None) -> discord.File:
        self._files.append(discord.File(io.BytesIO(data), name, description=alt))
        return self._files[-1]

    def _view(self) -> ui.LayoutView:
        view = ui.LayoutView(timeout=None)
        for item in self._items:
            view.add_item(item)
        view.stop()  # The router answers its controls, so discord.py need not keep it.
        return view


async def compose(build: Callable[_P, Reply], *args: _P.args, **kwargs: _P.kwargs) -> Reply:
    """Build a reply off the event loop, where drawing and masking delay nobody's acknowledgement."""
    return await asyncio.get_running_loop().run_in_executor(_drawing, partial(build, *args, **kwargs))


async def think_privately(interaction: discord.Interaction) -> None:
    await interaction.response.defer(ephemeral=True, thinking=True)


def is_thinking(interaction: discord.Interaction) -> bool:
    return interaction.response.type is InteractionResponseType.deferred_channel_message


def note_public_thinking(interaction: discord.Interaction) -> None:
    interaction.extras[_PUBLIC] = True


def is_thinking_in_public(interaction: discord.Interaction) -> bool:
    return _PUBLIC in interaction.extras
