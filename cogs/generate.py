"""`/antilang`, `/compare` and `/generate`, with Stop and Again."""

import discord
from discord import app_commands
from discord.app_commands import Choice

from bot.types import BottomK, Normal, Sampler
from cogs.ui import cog
from cogs.ui.actions import Action, handles
from cogs.ui.cog import Cog, Count, ModelName, Seed, Temperature, Text, TopK, TopP, offers_models, unquote
from cogs.ui.delivery import deliver

_NORMAL = Normal()
_SUGGESTED_K = {5: "the original experiment", 1000: "more variety", 25000: "real words appear"}

_describe_run = app_commands.describe(
    prompt=cog.PROMPT,
    max_new_tokens="How many tokens to write",
    seed="Replay a result: its seed is in Details",
    model=cog.MODEL,
    private=cog.PRIVATE,
)
_describe_normal = app_commands.describe(temperature=cog.TEMPERATURE, top_k=cog.TOP_K, top_p=cog.TOP_P)
_describe_inverted = app_commands.describe(bottom_k="Draw from this many of the least likely tokens (5)")


class Generate(Cog):
    async def suggest_k(self, _: discord.Interaction, typed: str) -> list[Choice[int]]:
        own = [int(typed)] if str(typed).isdecimal() and 0 < int(typed) <= 1_000_000 else []
        return [
            Choice(name=f"{k:,}: {_SUGGESTED_K[k]}" if k in _SUGGESTED_K else f"{k:,}", value=k)
            for k in dict.fromkeys([*own, *_SUGGESTED_K])
        ]

    @app_commands.command()
    @_describe_run
    @_describe_inverted
    @offers_models
    @app_commands.autocomplete(bottom_k=suggest_k)
    async def antilang(
        self,
        interaction: discord.Interaction,
        prompt: Text,
        bottom_k: Count = 5,
        max_new_tokens: Count | None = None,
        seed: Seed | None = None,
        model: ModelName | None = None,
        private: bool = False,
    ) -> None:
        """Continue a text with the tokens that the model finds least likely."""
        await self._run(interaction, prompt, [BottomK(bottom_k)], max_new_tokens, seed, model, private)

    @app_commands.command()
    @_describe_run
    @_describe_normal
    @_describe_inverted
    @offers_models
    @app_commands.autocomplete(bottom_k=suggest_k)
    async def compare(
        self,
        interaction: discord.Interaction,
        prompt: Text,
        bottom_k: Count = 5,
        temperature: Temperature = _NORMAL.temperature,
        top_k: TopK = _NORMAL.top_k,
        top_p: TopP = _NORMAL.top_p,
        max_new_tokens: Count | None = None,
        seed: Seed | None = None,
        model: ModelName | None = None,
        private: bool = False,
    ) -> None:
        """See normal text beside anti-language, from the same prompt."""
        samplers: list[Sampler] = [Normal(temperature, top_k, top_p), BottomK(bottom_k)]
        await self._run(interaction, prompt, samplers, max_new_tokens, seed, model, private)

    @app_commands.command()
    @_describe_run
    @_describe_normal
    @offers_models
    async def generate(
        self,
        interaction: discord.Interaction,
        prompt: Text,
        temperature: Temperature = _NORMAL.temperature,
        top_k: TopK = _NORMAL.top_k,
        top_p: TopP = _NORMAL.top_p,
        max_new_tokens: Count | None = None,
        seed: Seed | None = None,
        model: ModelName | None = None,
        private: bool = False,
    ) -> None:
        """Continue a text the normal way."""
        await self._run(interaction, prompt, [Normal(temperature, top_k, top_p)], max_new_tokens, seed, model, private)

    @handles(Action.AGAIN)
    async def again(self, interaction: discord.Interaction, run_id: int) -> None:
        scene, run = await self.open_run(interaction, run_id)
        await deliver(self.service, interaction, scene, self.service.runs.again(scene.viewer, run))

    @handles(Action.STOP)
    async def stop(self, interaction: discord.Interaction, key: int) -> None:
        self.service.desk.stop(key, interaction.user.id)
        await interaction.response.defer()

    async def _run(
        self,
        interaction: discord.Interaction,
        prompt: str,
        samplers: list[Sampler],
        max_new_tokens: int | None,
        seed: int | None,
        model: str | None,
        private: bool,
    ) -> None:
        scene = self.scene(interaction)
        order = self.service.desk.order(scene.viewer, unquote(prompt), samplers, max_new_tokens, seed, model, private)
        await deliver(self.service, interaction, scene, order)
