"""Share and Withdraw."""

import discord
from discord import ButtonStyle

from bot.domain.community import Post
from bot.domain.runs import MAX_TITLE_CHARS, Run
from cogs.ui.channels import is_open_to_all, missing_permissions
from cogs.ui.cog import Cog
from cogs.ui.confirmation import confirmation
from cogs.ui.controls import control
from cogs.ui.reply import Reply, think_privately
from cogs.ui.widgets import answers, button, field, show_form


class SharingCog(Cog):
    """An author puts a run into the gallery, or takes it out."""

    @control("ask_share")
    async def ask(self, interaction: discord.Interaction, run_id: int) -> None:
        context = self.context(interaction)
        context.require_bot_in_server()
        run = await self.service.gallery.shareable(context.viewer, run_id)
        if run.share:
            await _withdrawable(f"#{run.id} is already in the gallery.", run.id).send_ephemeral(interaction)
        elif doubt := _reason_to_ask(run, interaction.guild):
            question = f"{doubt} Sharing shows it, prompt included, to the whole server."
            await confirmation(
                question, "Share it", SharingCog.ask_title.id(run.id), ButtonStyle.primary
            ).send_ephemeral(interaction)
        else:
            await _show_title_form(interaction, run.id)

    @control("ask_title")
    async def ask_title(self, interaction: discord.Interaction, run_id: int) -> None:
        await self.service.gallery.shareable(self.context(interaction).viewer, run_id)
        await _show_title_form(interaction, run_id)

    @control("share")
    async def share(self, interaction: discord.Interaction, run_id: int) -> None:
        await think_privately(interaction)
        context, run = await self.open_run(interaction, run_id)
        context.require_bot_in_server()
        if not await self.service.gallery.share(context.viewer, run_id, answers(interaction)["title"]):
            await _withdrawable(f"#{run_id} is already in the gallery.", run_id).show(interaction)
            return
        unsent = next((post for post in await self.publisher.send_new(run.guild_id) if post.run_id == run_id), None)
        channel = interaction.client.get_channel(self.service.guilds.settings(run.guild_id).gallery_channel_id or 0)
        await _withdrawable(f"#{run_id} is in the gallery. {_whereabouts(run, channel, unsent)}", run_id).show(
            interaction
        )

    @control("withdraw")
    async def withdraw(self, interaction: discord.Interaction, run_id: int) -> None:
        await interaction.response.defer()
        post_ids = await self.service.gallery.withdraw(self.context(interaction).viewer, run_id)
        left = await self.publisher.take_down(post_ids)
        done = f"#{run_id} is out of /gallery, and its stars are gone. It is still in /gallery mine."
        await Reply(done + left).show(interaction)


async def _show_title_form(interaction: discord.Interaction, run_id: int) -> None:
    title = field("title", "Title", "Optional. The gallery shows it with your name.", MAX_TITLE_CHARS)
    await show_form(interaction, f"Share #{run_id} with this server", SharingCog.share.id(run_id), title)


def _withdrawable(text: str, run_id: int) -> Reply:
    return Reply(text).row(button("Withdraw", SharingCog.withdraw.id(run_id)))


def _reason_to_ask(run: Run, guild: discord.Guild | None) -> str | None:
    if run.private:
        return "So far only you can see this result."
    channel = guild.get_channel_or_thread(run.channel_id) if guild else None
    return None if channel and is_open_to_all(channel) else "Not everyone can read the channel where this was made."


def _whereabouts(run: Run, channel: object, unsent: Post | None) -> str:
    if not isinstance(channel, discord.TextChannel):
        return "Members find it with /gallery" + (", in age-restricted channels only." if run.age_restricted else ".")
    if run.age_restricted and not channel.nsfw:
        return f"It shows in age-restricted channels only, so it is not posted in {channel.mention}."
    if unsent is None:
        return f"It is posted in {channel.mention}."
    if unsent.abandoned:
        return f"AutoMod or Discord's link filter blocked its post in {channel.mention}."
    if missing := missing_permissions(channel):
        return f"To post it in {channel.mention}, the bot needs an admin to give it: {', '.join(missing)}."
    return f"Discord did not take the post in {channel.mention}, so the bot will try again."
