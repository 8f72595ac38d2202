"""`/antilang`, `/descend`, `/compare` and `/generate`."""

import discord
from discord import app_commands
from discord.app_commands import Choice

from antilang.samplers import BottomK, Descent, Normal, Sampler
from cogs.ui import options
from cogs.ui.cog import Cog
from cogs.ui.options import (
    ALL_THE_WAY,
    DEPTHS,
    Count,
    ModelName,
    Seed,
    Temperature,
    Text,
    TopK,
    TopP,
    depth_name,
    offers_models,
)

_NORMAL = Normal()
_SUGGESTED_K = {5: "the original experiment", 1000: "more variety", 25000: "real words appear"}

_RUN = {
    "prompt": options.PROMPT,
    "max_new_tokens": "How many tokens to write",
    "seed": "Replay a result: its seed is in Details",
    "model": options.MODEL,
    "private": options.PRIVATE,
}
_NORMAL_OPTIONS = {"temperature": options.TEMPERATURE, "top_k": options.TOP_K, "top_p": options.TOP_P}
_BOTTOM_K = "Draw from this many of the least likely tokens (5)"
_VERSUS = "Show this other model's anti-language in place of the normal text"
_DEPTH = "Keep to this many of the model's likeliest tokens. Small is readable (all)"


class GenerateCog(Cog):
    """The commands that make a result."""

    async def suggest_k(self, _: discord.Interaction, typed: str) -> list[Choice[int]]:
        return _suggestions(typed, {k: f"{k:,}: {meaning}" for k, meaning in _SUGGESTED_K.items()})

    async def suggest_depth(self, _: discord.Interaction, typed: str) -> list[Choice[int]]:
        return _suggestions(typed, {depth: f"{depth_name(depth)}: {meaning}" for depth, meaning in DEPTHS.items()})

    @app_commands.command()
    @app_commands.describe(**_RUN, depth=_DEPTH, bottom_k=_BOTTOM_K)
    @offers_models
    @app_commands.autocomplete(bottom_k=suggest_k, depth=suggest_depth)
    async def antilang(
        self,
        interaction: discord.Interaction,
        prompt: Text,
        depth: Count | None = None,
        bottom_k: Count = 5,
        max_new_tokens: Count | None = None,
        seed: Seed | None = None,
        model: ModelName | None = None,
        private: bool = False,
    ) -> None:
        """Continue a text with the tokens that the model finds least likely."""
        await self._run(interaction, prompt, [BottomK(bottom_k, depth)], max_new_tokens, seed, model, private)

    @app_commands.command()
    @app_commands.describe(**_RUN, **_NORMAL_OPTIONS, depth=_DEPTH, bottom_k=_BOTTOM_K, versus=_VERSUS)
    @app_commands.autocomplete(versus=Cog.suggest_models)
    @offers_models
    @app_commands.autocomplete(bottom_k=suggest_k, depth=suggest_depth)
    async def compare(
        self,
        interaction: discord.Interaction,
        prompt: Text,
        depth: Count | None = None,
        bottom_k: Count = 5,
        temperature: Temperature = _NORMAL.temperature,
        top_k: TopK = _NORMAL.top_k,
        top_p: TopP = _NORMAL.top_p,
        max_new_tokens: Count | None = None,
        seed: Seed | None = None,
        model: ModelName | None = None,
        versus: ModelName | None = None,
        private: bool = False,
    ) -> None:
        """See normal text beside anti-language, from the same prompt."""
        samplers: list[Sampler] = [Normal(temperature, top_k, top_p), BottomK(bottom_k, depth)]
        await self._run(interaction, prompt, samplers, max_new_tokens, seed, model, private, versus)

    @app_commands.command()
    @app_commands.describe(**_RUN, **_NORMAL_OPTIONS)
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

    @app_commands.command()
    @app_commands.describe(**_RUN, bottom_k=_BOTTOM_K)
    @offers_models
    @app_commands.autocomplete(bottom_k=suggest_k)
    async def descend(
        self,
        interaction: discord.Interaction,
        prompt: Text,
        bottom_k: Count = 5,
        max_new_tokens: Count | None = None,
        seed: Seed | None = None,
        model: ModelName | None = None,
        private: bool = False,
    ) -> None:
        """Watch a text sink, token by token, from ordinary language to anti-language."""
        await self._run(interaction, prompt, [Descent(bottom_k)], max_new_tokens, seed, model, private)

    async def _run(
        self,
        interaction: discord.Interaction,
        prompt: str,
        samplers: list[Sampler],
        max_new_tokens: int | None,
        seed: int | None,
        model: str | None,
        private: bool,
        versus: str | None = None,
    ) -> None:
        context = self.context(interaction)
        run_request = self.service.models.run_request(
            context.viewer, prompt, samplers, max_new_tokens, seed, model, private
        )
        if versus is not None:
            run_request = self.service.models.versus(run_request, versus)
        await self.delivery.deliver(interaction, context, run_request)


def _suggestions(typed: str, usual: dict[int, str]) -> list[Choice[int]]:
    """Offer the number that is being typed, and then the usual ones."""
    own = [int(typed)] if str(typed).isdecimal() and 0 < int(typed) <= ALL_THE_WAY else []
    return [Choice(name=usual.get(number, f"{number:,}"), value=number) for number in dict.fromkeys([*own, *usual])]
