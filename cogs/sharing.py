"""Share, Withdraw and stars."""

import discord
from discord import ButtonStyle

from bot.render.odds import count
from bot.types import Run
from cogs.publisher import PublishingCog, missing_permissions
from cogs.ui import cards
from cogs.ui.actions import Action, answers, button, field, handles, show_form
from cogs.ui.reply import Reply, compose, think_privately
from cogs.ui.scene import is_open_to_all


class Sharing(PublishingCog):
    @handles(Action.ASK_SHARE)
    async def ask(self, interaction: discord.Interaction, run_id: int) -> None:
        scene = self.scene(interaction)
        scene.require_gallery()
        run = await self.service.gallery.shareable(scene.viewer, run_id)
        if run.share:
            await _withdrawable(f"#{run.id} is already in the gallery.", run.id).whisper(interaction)
        elif doubt := _reason_to_ask(run, interaction.guild):
            question = f"{doubt} Sharing shows it, prompt included, to the whole server."
            await cards.confirmation(question, "Share it", Action.ASK_TITLE.id(run.id), ButtonStyle.primary).whisper(
                interaction
            )
        else:
            await self.ask_title(interaction, run.id)

    @handles(Action.ASK_TITLE)
    async def ask_title(self, interaction: discord.Interaction, run_id: int) -> None:
        title = field("title", "Title", "Optional. The gallery shows it with your name.", cards.TITLE_LIMIT)
        await show_form(interaction, f"Share #{run_id} with this server", Action.SHARE.id(run_id), title)

    @handles(Action.SHARE)
    async def share(self, interaction: discord.Interaction, run_id: int) -> None:
        await think_privately(interaction)
        scene, run = await self.open_run(interaction, run_id)
        scene.require_gallery()
        if not await self.service.gallery.share(scene.viewer, run_id, answers(interaction)["title"]):
            await _withdrawable(f"#{run_id} is already in the gallery.", run_id).show(interaction)
            return
        delayed = any(post.run_id == run_id for post in await self.publisher.sync(run.guild_id))
        channel = interaction.client.get_channel(self.service.servers.settings(run.guild_id).gallery_channel_id or 0)
        await _withdrawable(f"#{run_id} is in the gallery. {_whereabouts(run, channel, delayed)}", run_id).show(
            interaction
        )

    @handles(Action.WITHDRAW)
    async def withdraw(self, interaction: discord.Interaction, run_id: int) -> None:
        await interaction.response.defer()
        await self.service.gallery.withdraw(self.scene(interaction).viewer, run_id)
        await self.publisher.sync(interaction.guild_id)
        await Reply(f"#{run_id} is out of the gallery, and its stars are gone. It is still in /gallery mine.").show(
            interaction
        )

    @handles(Action.STAR)
    async def star_in_gallery(self, interaction: discord.Interaction, run_id: int, at_random: int) -> None:
        await interaction.response.defer()
        run, _ = await self._toggle(interaction, run_id)
        await (await compose(cards.find, run, self.scene(interaction), at_random=bool(at_random))).show(interaction)

    @handles(Action.POST_STAR)
    async def star_post(self, interaction: discord.Interaction, run_id: int, _post_id: int) -> None:
        await think_privately(interaction)
        run, starred = await self._toggle(interaction, run_id)
        total = f"It has {count(run.share.stars if run.share else 0, 'star')}."
        text = (
            f"You starred #{run_id}. {total} Press again to take it back."
            if starred
            else f"You took your star back. {total}"
        )
        await Reply(text).show(interaction)

    async def _toggle(self, interaction: discord.Interaction, run_id: int) -> tuple[Run, bool]:
        run, starred = await self.service.gallery.star(self.scene(interaction).viewer, run_id)
        self.publisher.nudge(run.guild_id or 0)
        return run, starred


def _withdrawable(text: str, run_id: int) -> Reply:
    return Reply(text).row(button("Withdraw", Action.WITHDRAW.id(run_id)))


def _reason_to_ask(run: Run, guild: discord.Guild | None) -> str | None:
    if run.private:
        return "So far only you can see this result."
    channel = guild.get_channel_or_thread(run.channel_id) if guild else None
    return None if channel and is_open_to_all(channel) else "Not everyone can read the channel where this was made."


def _whereabouts(run: Run, channel: object, delayed: bool) -> str:
    if not isinstance(channel, discord.TextChannel):
        return "Members find it with /gallery" + (", in age-restricted channels only." if run.age_restricted else ".")
    if run.age_restricted and not channel.nsfw:
        return f"It shows in age-restricted channels only, so it is not posted in {channel.mention}."
    if not delayed:
        return f"It is posted in {channel.mention}."
    if missing := missing_permissions(channel):
        return f"To post it in {channel.mention}, the bot needs an admin to give it: {', '.join(missing)}."
    return f"Discord did not take the post in {channel.mention}, so the bot will try again."
