"""`/antilang`, `/compare` and `/generate`."""

import discord
from discord import app_commands
from discord.app_commands import Choice

from antilang.samplers import BottomK, Normal, Sampler
from cogs.ui import options
from cogs.ui.cog import Cog
from cogs.ui.options import Count, ModelName, Seed, Temperature, Text, TopK, TopP, offers_models, unquote

_NORMAL = Normal()
_SUGGESTED_K = {5: "the original experiment", 1000: "more variety", 25000: "real words appear"}

_describe_run = app_commands.describe(
    prompt=options.PROMPT,
    max_new_tokens="How many tokens to write",
    seed="Replay a result: its seed is in Details",
    model=options.MODEL,
    private=options.PRIVATE,
)
_describe_normal = app_commands.describe(temperature=options.TEMPERATURE, top_k=options.TOP_K, top_p=options.TOP_P)
_describe_inverted = app_commands.describe(bottom_k="Draw from this many of the least likely tokens (5)")


class GenerateCog(Cog):
    """The commands that make a result."""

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
        context = self.context(interaction)
        run_request = self.service.models.run_request(
            context.viewer, unquote(prompt), samplers, max_new_tokens, seed, model, private
        )
        await self.delivery.deliver(interaction, context, run_request)
