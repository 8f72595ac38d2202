"""Asking "are you sure?"."""

import discord
from discord import ButtonStyle

from cogs.ui.controls import Access, control
from cogs.ui.reply import Reply
from cogs.ui.widgets import Button, button


class Confirmations:
    """Owns the Cancel button that every confirmation has."""

    @control("cancel", access=Access.FREE)
    async def cancel(self, interaction: discord.Interaction) -> None:
        await Reply("Cancelled. Nothing has changed.").show(interaction)


def confirmation(question: str, label: str, custom_id: str, style: ButtonStyle = ButtonStyle.danger) -> Reply:
    return Reply(question).row(button(label, custom_id, style), cancel_button())


def cancel_button() -> Button:
    return button("Cancel", Confirmations.cancel.id())
