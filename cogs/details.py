"""Details, and what it leads to: Continue, Branch, Analyse, Save and Delete.

The panels are private, so their controls carry `via`: the public message that admitted the member.
"""

from functools import partial

import discord

from bot.render import export
from bot.types import Run
from cogs.publisher import PublishingCog
from cogs.ui import cards, panels
from cogs.ui.actions import Action, choice, handles
from cogs.ui.delivery import deliver
from cogs.ui.reply import Reply, compose, think_privately
from cogs.ui.scene import Scene


class Details(PublishingCog):
    @handles(Action.DETAILS)
    async def details(self, interaction: discord.Interaction, run_id: int) -> None:
        scene, run = await self.open_run(interaction, run_id)
        await think_privately(interaction)
        await (await compose(panels.details, run, scene)).show(interaction)

    @handles(Action.DETAILS_PAGE)
    async def turn_page(
        self, interaction: discord.Interaction, run_id: int, via: int, position: int, start: int
    ) -> None:
        scene, run = await self._reopen(interaction, run_id, via)
        await (await compose(panels.details, run, scene, position, start)).show(interaction)

    @handles(Action.INSPECT)
    async def inspect(self, interaction: discord.Interaction, run_id: int, via: int, position: int) -> None:
        scene, run = await self._reopen(interaction, run_id, via)
        await (await compose(panels.token, run, scene, position, choice(interaction))).show(interaction)

    @handles(Action.PICK_BRANCH)
    async def pick(self, interaction: discord.Interaction, run_id: int, via: int, position: int, index: int) -> None:
        scene, run = await self._reopen(interaction, run_id, via)
        await (await compose(panels.token, run, scene, position, index, choice(interaction))).show(interaction)

    @handles(Action.ANALYSE)
    async def analyse(self, interaction: discord.Interaction, run_id: int, via: int, position: int, start: int) -> None:
        scene, run = await self._reopen(interaction, run_id, via)
        await (await compose(panels.sources, run, scene, position, start)).show(interaction)

    @handles(Action.CONTINUE)
    async def go_on(self, interaction: discord.Interaction, run_id: int, via: int, position: int) -> None:
        scene, run = await self.open_run(interaction, run_id, via)
        await deliver(self.service, interaction, scene, self.service.runs.continuation(scene.viewer, run, position))

    @handles(Action.BRANCH)
    async def branch(
        self,
        interaction: discord.Interaction,
        run_id: int,
        via: int,
        position: int,
        index: int,
        token_id: int,
        inverted: int,
    ) -> None:
        scene, run = await self.open_run(interaction, run_id, via)
        order = self.service.runs.branch(scene.viewer, run, position, index, token_id, inverted=bool(inverted))
        await deliver(self.service, interaction, scene, order)

    @handles(Action.SAVE)
    async def save(self, interaction: discord.Interaction, run_id: int, via: int) -> None:
        scene, run = await self.open_run(interaction, run_id, via)
        scene.require_files()
        await think_privately(interaction)
        await (await compose(_files, run, scene)).show(interaction)

    @handles(Action.ASK_DELETE)
    async def ask_delete(self, interaction: discord.Interaction, run_id: int) -> None:
        await self.open_run(interaction, run_id)
        question = f"Delete #{run_id}, with its share, stars and posts? This cannot be undone."
        await cards.confirmation(question, "Delete", Action.DELETE.id(run_id)).show(interaction)

    @handles(Action.DELETE)
    async def delete(self, interaction: discord.Interaction, run_id: int) -> None:
        await interaction.response.defer()
        scene, run = await self.open_run(interaction, run_id)
        left = await self.publisher.removing(run.guild_id, partial(self.service.runs.delete, scene.viewer, run_id))
        elsewhere = run.guild_id and not interaction.client.get_guild(run.guild_id) and not run.private
        left += "\nThe bot is not in that server, so delete its message there by hand." if elsewhere else ""
        await Reply(f"#{run_id} is deleted.{left}").show(interaction)

    @handles(Action.CANCEL)
    async def cancel(self, interaction: discord.Interaction) -> None:
        await Reply("Cancelled. Nothing has changed.").show(interaction)

    async def _reopen(self, interaction: discord.Interaction, run_id: int, via: int) -> tuple[Scene, Run]:
        """Open the run for a panel that will take the place of the pressed one."""
        await interaction.response.defer()
        return await self.open_run(interaction, run_id, via)


def _files(run: Run, scene: Scene) -> Reply:
    record = export.to_json(export.result(run.generations, scene.mask))
    return (
        Reply(f"#{run.id} as text, and as JSON with every token's odds.")
        .file("output.txt", export.output_text(run.generations, scene.mask))
        .file(f"antilang-{run.id}.json", record.encode())
    )
