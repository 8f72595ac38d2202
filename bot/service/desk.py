"""Admission: the limits that depend on who asks and where."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from bot.config import Config
from bot.engine import Job
from bot.errors import ErasedError, UserError
from bot.service.servers import Servers
from bot.service.writer import Writer, default_tokens
from bot.types import Finish, Generation, ModelInfo, Order, Request, Sampler, Viewer

_CUT_OFF = {
    Finish.STOPPED: "Stopped before there was anything to show.",
    Finish.SHUTDOWN: "The bot is restarting, and did not get to this. Try again in a minute.",
    Finish.TIMEOUT: "The bot was too busy to do this in the time that Discord allows. Try again later.",
}


@dataclass(slots=True)
class Ticket:
    """A member's job, from its admission until its reply is finished."""

    key: int
    member: Viewer
    job: Job
    erased: bool = False
    """Whether the member deleted their data meanwhile, so that nothing of this may be kept."""

    async def result(self, *, whole: bool = False) -> tuple[Generation, ...]:
        """Wait for the job. It is an error if it was cut off with nothing to show, or at all if `whole`."""
        generations = await self.job.result()
        if self.erased:
            raise ErasedError("This was cancelled.")
        reason = next((g.finish for g in generations if g.finish and g.finish.interrupted), None)
        if reason and (whole or not any(generation.tokens for generation in generations)):
            raise UserError(_CUT_OFF[reason])
        return generations


class Desk:
    def __init__(self, config: Config, writer: Writer, servers: Servers) -> None:
        self._config = config
        self._writer = writer
        self._servers = servers
        self._tickets: dict[int, Ticket] = {}
        self._cooling: dict[tuple[int | None, int], float] = {}

    def model(self, member: Viewer, name: str | None) -> ModelInfo:
        """Return the named model, or else the server's default while it is offered, or else the operator's."""
        if name is not None:
            return self._writer.model(name)
        preferred, models = self._servers.settings(member.guild_id).model, self._writer.models
        return next((model for model in models if model.name == preferred), models[0])

    def token_cap(self, member: Viewer) -> int:
        limit = self._config.max_new_tokens
        return min(limit, self._servers.settings(member.guild_id).max_new_tokens or limit)

    def order(
        self,
        member: Viewer,
        prompt: str,
        samplers: Sequence[Sampler],
        max_new_tokens: int | None = None,
        seed: int | None = None,
        model: str | None = None,
        private: bool = False,
    ) -> Order:
        """Turn a command's options into an order."""
        cap = self.token_cap(member)
        if max_new_tokens is None:
            max_new_tokens = min(cap, default_tokens(samplers))
        elif max_new_tokens > cap:
            raise UserError(f"max_new_tokens can be at most {cap:,} here.")
        return Order(self._writer.requests(self.model(member, model), prompt, samplers, max_new_tokens, seed), private)

    def fitted(self, member: Viewer, request: Request) -> Request:
        """Shorten a request that a button made to what the server's cap and the model's context allow."""
        room = request.model.context_length - (request.length - request.max_new_tokens)
        most = min(request.max_new_tokens, self.token_cap(member), max(room, 1))
        return self._writer.checked(replace(request, max_new_tokens=most))

    @contextmanager
    def admit(
        self, key: int, member: Viewer, requests: Sequence[Request], *, cooldown: bool = True
    ) -> Iterator[Ticket]:
        """Start a job, or refuse at once. However the block is left, the job ends and the member's slot is free."""
        limit = self._config.max_per_member
        if sum(not ticket.job.done for ticket in self._held_by(member.user_id)) >= limit:
            raise UserError(f"You already have {limit} unfinished, which is the limit. Wait for one, or press Stop.")
        seconds = self._servers.settings(member.guild_id).cooldown if cooldown else 0
        if seconds:
            self._check_cooldown(member, seconds)
        job = self._writer.engine.submit(requests, group=member.guild_id or member.user_id)
        if seconds:
            self._cooling[member.guild_id, member.user_id] = time.monotonic() + seconds
        self._tickets[key] = ticket = Ticket(key, member, job)
        try:
            yield ticket
        finally:
            self._writer.engine.stop(job)
            del self._tickets[key]

    def place(self, ticket: Ticket) -> int | None:
        return self._writer.engine.place(ticket.job)

    def stop(self, key: int, user_id: int, reason: Finish = Finish.STOPPED) -> None:
        ticket = self._tickets.get(key)
        if ticket is None:
            raise UserError("That is no longer running. If it has no result, a restart cut it off: please ask again.")
        if ticket.member.user_id != user_id:
            raise UserError("Only the member who asked for this can stop it.")
        self._writer.engine.stop(ticket.job, reason)

    def erase(self, user_id: int) -> None:
        for ticket in self._held_by(user_id):
            ticket.erased = True
            self._writer.engine.stop(ticket.job)

    def _held_by(self, user_id: int) -> list[Ticket]:
        return [ticket for ticket in self._tickets.values() if ticket.member.user_id == user_id]

    def _check_cooldown(self, member: Viewer, seconds: int) -> None:
        now = time.monotonic()
        self._cooling = {who: until for who, until in self._cooling.items() if until > now}
        if until := self._cooling.get((member.guild_id, member.user_id)):
            raise UserError(f"This server has a cooldown of {seconds} s. Try again in {math.ceil(until - now)} s.")
