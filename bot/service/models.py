"""The offered models, and requests to them that keep to a server's settings."""

from collections.abc import Sequence
from dataclasses import replace

from antilang.engine.models.toy import story_text
from antilang.errors import UserError
from antilang.generation import Request
from antilang.generator import Generator
from antilang.model_info import ModelInfo
from antilang.requesting import default_tokens, from_start
from antilang.samplers import Normal, Sampler
from bot.domain.runs import RunRequest
from bot.domain.viewer import Viewer
from bot.service.guilds import GuildService

MAX_SCORED_CHARS = 4000
"""As much as the longest Discord message."""


class ModelService:
    """Turns a member's options into checked requests. Only `neighbours` has to wait."""

    def __init__(self, generator: Generator, guilds: GuildService) -> None:
        self._generator = generator
        self._guilds = guilds

    async def load(self) -> None:
        await self._generator.load()

    @property
    def offered(self) -> list[ModelInfo]:
        """The operator's default comes first. The list is empty until they are loaded."""
        return self._generator.models

    def choose(self, member: Viewer, name: str | None) -> ModelInfo:
        """Return the named model, or else the server's default while it is offered, or else the operator's."""
        if name is not None:
            return self._generator.model(name)
        preferred = self._guilds.settings(member.guild_id).model
        return next((model for model in self.offered if model.name == preferred), self.offered[0])

    def run_request(
        self,
        member: Viewer,
        prompt: str,
        samplers: Sequence[Sampler],
        max_new_tokens: int | None = None,
        seed: int | None = None,
        model: str | None = None,
        private: bool = False,
    ) -> RunRequest:
        """Build a request from a command's options."""
        cap = self._guilds.token_cap(member.guild_id)
        if max_new_tokens is None:
            max_new_tokens = min(cap, default_tokens(samplers))
        elif max_new_tokens > cap:
            raise UserError(f"max_new_tokens can be at most {cap:,} here.")
        requests = self._generator.requests(self.choose(member, model), prompt, samplers, max_new_tokens, seed)
        return RunRequest(requests, private)

    def versus(self, comparison: RunRequest, model: str) -> RunRequest:
        """Turn a comparison into one of two models' anti-language."""
        inverted = comparison.requests[-1]
        return replace(comparison, requests=(inverted, self._generator.versus(inverted, self._generator.model(model))))

    def lookahead(self, member: Viewer, prompt: str, sampler: Normal, model: str | None) -> Request:
        """Build the request that predicts the token after a prompt. There must be room to add one."""
        (request,) = self.run_request(member, prompt, [sampler], 1, model=model).requests
        return replace(from_start(request), max_new_tokens=0)

    @property
    def toy_story(self) -> str:
        return story_text()

    def scoring(self, member: Viewer, text: str, model: str | None) -> Request:
        if len(text) > MAX_SCORED_CHARS:
            raise UserError(f"The text has {len(text):,} characters. The limit for scoring is {MAX_SCORED_CHARS:,}.")
        return self._generator.scoring(self.choose(member, model), text)

    async def neighbours(self, member: Viewer, model: ModelInfo, token_id: int) -> list[int]:
        return await self._generator.neighbours(model, token_id, member.group)

    def checked(self, request: Request) -> Request:
        """Refuse a stored request that its model cannot run, or whose model is no longer offered."""
        return self._generator.checked(request)

    def fitted(self, member: Viewer, request: Request) -> Request:
        """Shorten a request that a button made to what the server's cap and the model's context allow."""
        room = request.model.context_length - (request.length - request.max_new_tokens)
        most = min(request.max_new_tokens, self._guilds.token_cap(member.guild_id), max(room, 1))
        return self.checked(replace(request, max_new_tokens=most))
