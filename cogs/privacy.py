"""`/privacy`."""

import discord
from discord import app_commands

from antilang.render.odds import count
from bot.domain.explorations import KEPT_DAYS
from bot.domain.guilds import KEPT_DAYS_AFTER_REMOVAL
from bot.domain.moderation import REPORT_KEPT_DAYS
from cogs.ui.cog import OPEN_TO_BLOCKED, Cog
from cogs.ui.confirmation import confirmation
from cogs.ui.controls import Access, control
from cogs.ui.reply import Reply, think_privately

_ABOUT = f"""\
### What the bot keeps, and why
**Your results:** the prompt, the text and its odds, with your name and Discord id, the server, the channel and the \
time. They make the buttons and /gallery mine work, and stay until you delete them.
**Your shares, stars and reports**, for the gallery and its moderators.
**An unfinished /explore, a /guess and your answers to one**, for {KEPT_DAYS} days after the last step.
**Where your other public messages are**, so that they can be taken down. Scored text is not stored.
**A copy of anything that is reported**, until a moderator deals with it, for {REPORT_KEPT_DAYS} days at most.
**A block**, until it is lifted.

It reads no messages, trains nothing on your words and sells nothing. \
A server's data is erased {KEPT_DAYS_AFTER_REMOVAL} days after the bot is removed from it.

**/privacy export** sends you your data, and **/privacy delete** erases it. \
The last traces of anything deleted leave the database within a day. The operator's backups can be older."""

_WARNING = (
    "Erase all your results, shares, stars, answers and reports, in every server, take down the bot's public replies "
    "to you, and stop your running requests? This cannot be undone.\n"
    "-# These stay: a result that another member made from one of yours, the copy in an open report about you, "
    "any block, and public scores or explorations that have no Delete button."
)


class PrivacyCog(Cog):
    """A member reads, exports and erases their data."""

    privacy = app_commands.Group(
        name="privacy", description="What the bot keeps about you", extras={OPEN_TO_BLOCKED: True}
    )

    @privacy.command()
    async def about(self, interaction: discord.Interaction) -> None:
        """What is kept, and why."""
        contact = self.service.config.contact
        await Reply().text(_ABOUT, contact and f"**Operator and policy:** {contact}").send_ephemeral(interaction)

    @privacy.command()
    async def export(self, interaction: discord.Interaction) -> None:
        """Get all of your data as a file."""
        context = self.context(interaction)
        context.require_files()
        with self.service.admission.exporting(interaction.user.id):
            await think_privately(interaction)
            runs = await self.service.privacy.count_runs(interaction.user.id)
            await Reply(f"Your data, with {count(runs, 'result')}, follows as JSON in a zip file.").show(interaction)
            async for name, data in self.service.privacy.export(
                context.viewer, context.mask, interaction.filesize_limit
            ):
                await Reply().file(name, data).send_ephemeral(interaction)

    @privacy.command()
    async def delete(self, interaction: discord.Interaction) -> None:
        """Erase all of your data."""
        await confirmation(_WARNING, "Erase everything", PrivacyCog.erase.id()).send_ephemeral(interaction)

    @control("erase", access=Access.OPEN_TO_BLOCKED)
    async def erase(self, interaction: discord.Interaction) -> None:
        await Reply("Erasing…").show(interaction)
        left = await self.publisher.take_down(await self.service.privacy.erase(interaction.user.id))
        await self.publisher.sync_all_soon()  # Finds have lost this member's stars.
        await Reply(f"Your data is erased.{left}").show(interaction)
