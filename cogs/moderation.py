"""Report, `/reports` and Remove."""

import logging
from functools import partial

import discord
from discord import app_commands

from bot.render.odds import count
from cogs.publisher import PublishingCog
from cogs.ui import cards
from cogs.ui.actions import Action, answers, field, handles, show_form
from cogs.ui.reply import Reply, compose, think_privately
from cogs.ui.scene import Scene

log = logging.getLogger(__name__)

_LISTED = 3


class Moderation(PublishingCog):
    @app_commands.command()
    @app_commands.guild_only()
    @app_commands.guild_install()
    @app_commands.default_permissions(manage_messages=True)
    async def reports(self, interaction: discord.Interaction) -> None:
        """The reports that are waiting for a moderator."""
        await think_privately(interaction)
        await (await self._list(self.scene(interaction))).show(interaction)

    @handles(Action.ASK_REPORT)
    async def ask_reason(self, interaction: discord.Interaction, run_id: int, via: int) -> None:
        scene, run = await self.open_run(interaction, run_id, via)
        readers = "This server's moderators" if scene.is_home_of(run) else "The bot's operator"
        reason = field(
            "reason", "What is wrong?", f"{readers} will see the result and who reported it.", 200, required=True
        )
        await show_form(interaction, f"Report #{run_id}", Action.REPORT.id(run_id, via), reason)

    @handles(Action.REPORT)
    async def report(self, interaction: discord.Interaction, run_id: int, via: int) -> None:
        await think_privately(interaction)
        scene, run = await self.open_run(interaction, run_id, via)
        at_home = scene.is_home_of(run)
        await self.service.moderation.report(
            scene.viewer, run_id, answers(interaction)["reason"], to_moderators=at_home
        )
        if at_home:
            await self.publisher.sync(run.guild_id)
        else:
            log.warning("Result #%d was reported to you. See: antilang reports", run_id)
        await Reply(f"Thank you. Your report is with {'the moderators' if at_home else 'the operator'}.").show(
            interaction
        )

    @handles(Action.ASK_REMOVE)
    async def ask_remove(self, interaction: discord.Interaction, run_id: int, via: int) -> None:
        question = f"Remove #{run_id} and its posts for everyone? This cannot be undone."
        await cards.confirmation(question, "Remove", Action.REMOVE.id(run_id, via)).show(interaction)

    @handles(Action.REMOVE)
    async def remove(self, interaction: discord.Interaction, run_id: int, via: int) -> None:
        await interaction.response.defer()
        removal = partial(self.service.moderation.remove, self.scene(interaction, via).viewer, run_id)
        left = await self.publisher.removing(interaction.guild_id, removal)
        await Reply(f"#{run_id} is removed.{left}").show(interaction)

    @handles(Action.UPHOLD)
    async def uphold(self, interaction: discord.Interaction, report_id: int, post_id: int) -> None:
        await self._close(interaction, report_id, post_id, remove=True)

    @handles(Action.DISMISS)
    async def dismiss(self, interaction: discord.Interaction, report_id: int, post_id: int) -> None:
        await self._close(interaction, report_id, post_id, remove=False)

    async def _close(self, interaction: discord.Interaction, report_id: int, post_id: int, *, remove: bool) -> None:
        """Deal with a report. Its post is about to go, so that is answered anew; the list is redrawn."""
        scene = self.scene(interaction)
        await interaction.response.defer(ephemeral=True, thinking=bool(post_id))
        closing = partial(self.service.moderation.close, scene.viewer, report_id, remove=remove)
        left = await self.publisher.removing(interaction.guild_id, closing)
        done = ("The result is removed." if remove else "The report is dismissed.") + left
        await (Reply(done) if post_id else await self._list(scene, done)).show(interaction)

    async def _list(self, scene: Scene, news: str = "") -> Reply:
        reports, total = await self.service.moderation.queue(scene.viewer, _LISTED)
        reply = Reply().text(news, f"### {count(total, 'open report')}")
        for report, run in reports:
            rules = {"age_restricted": scene.viewer.age_restricted, "can_attach": scene.can_attach}
            await compose(cards.add_report, reply, report, run, scene.mask, **rules)
        return reply.text("-# The oldest come first. More appear as you deal with these." if total > _LISTED else "")
