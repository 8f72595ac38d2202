"""`/privacy`."""

import asyncio

import discord
from discord import app_commands

from bot.render.archive import Archive
from bot.render.odds import count
from bot.service.explorer import KEPT_DAYS
from bot.service.privacy import SERVER_KEPT_DAYS
from cogs.publisher import PublishingCog
from cogs.ui import cards
from cogs.ui.actions import Action, handles
from cogs.ui.reply import Reply, think_privately

_BATCH = 10

_ABOUT = f"""\
### What the bot keeps, and why
**Your results:** the prompt, the text and its odds, with your Discord id, the server, the channel and the time. \
They make the buttons and /gallery mine work, and stay until you delete them.
**Your shares, stars and reports**, for the gallery and its moderators.
**An unfinished /explore**, for {KEPT_DAYS} days after its last step.

It reads no messages, never stores scored text, trains nothing on your words and sells nothing. \
A server's data is erased {SERVER_KEPT_DAYS} days after the bot is removed from it.

**/privacy export** sends you all of it, and **/privacy delete** erases it."""

_WARNING = (
    "Erase all your results, shares, stars, reports and gallery posts, in every server, and stop your running "
    "requests? This cannot be undone.\n"
    "-# The bot's past replies stay in their channels. To take one down, use Delete in its Details first. "
    "A result that another member made from one of yours stays too."
)


class Privacy(PublishingCog):
    privacy = app_commands.Group(name="privacy", description="What the bot keeps about you")

    @privacy.command()
    async def about(self, interaction: discord.Interaction) -> None:
        """What is kept, and why."""
        contact = self.service.config.contact
        await Reply().text(_ABOUT, contact and f"**Operator and policy:** {contact}").whisper(interaction)

    @privacy.command()
    async def export(self, interaction: discord.Interaction) -> None:
        """Get all of your data as a file."""
        scene = self.scene(interaction)
        scene.require_files()
        await think_privately(interaction)
        account = await self.service.privacy.account(interaction.user.id)
        archive = await asyncio.to_thread(Archive, account, scene.mask, interaction.filesize_limit)
        await Reply(f"Your data, with {count(len(account.run_ids), 'result')}, follows as JSON in a zip file.").show(
            interaction
        )
        for start in range(0, len(account.run_ids), _BATCH):
            for run in await self.service.runs.visible(scene.viewer, account.run_ids[start : start + _BATCH]):
                if full := await asyncio.to_thread(archive.add, run):
                    await Reply().file(*full).whisper(interaction)
        await Reply().file(*archive.close()).whisper(interaction)

    @privacy.command()
    async def delete(self, interaction: discord.Interaction) -> None:
        """Erase all of your data."""
        await cards.confirmation(_WARNING, "Erase everything", Action.ERASE.id()).whisper(interaction)

    @handles(Action.ERASE)
    async def erase(self, interaction: discord.Interaction) -> None:
        await Reply("Erasing…").show(interaction)
        scrubbed = await self.service.privacy.erase(interaction.user.id)
        await self.publisher.sync_all()
        later = "" if scrubbed else " The database is busy, so its last traces in the file go within the hour."
        await Reply(f"Your data is erased.{later}").show(interaction)
