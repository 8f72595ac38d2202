"""Admission: the limits that depend on who asks and where."""

import math
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from antilang.distribution import NextToken
from antilang.engine import Job
from antilang.errors import UserError
from antilang.generation import Finish, Generation, Request
from antilang.generator import Generator
from bot.domain.viewer import Viewer
from bot.errors import ErasedError
from bot.service.guilds import GuildService
from bot.service.screen import refuse_self_harm

_BESIDE_JOBS = 2
"""How many commands and presses a member may have under way, beyond the most jobs that they may have."""

_CUT_OFF = {
    Finish.STOPPED: "Stopped before there was anything to show.",
    Finish.SHUTDOWN: "The bot is restarting, and did not get to this. Try again in a minute.",
    Finish.TIMEOUT: "The bot was too busy to do this in the time that Discord allows. Try again later.",
}


@dataclass(slots=True)
class ActiveJob:
    """A member's job, from its admission until its reply is finished."""

    key: int
    """The id of the interaction that asked for it, which its Stop button carries."""
    member: Viewer
    job: Job
    discarded: bool = False
    """Whether the member erased their data or was blocked meanwhile, so that nothing of this may be kept."""

    async def result(self, *, whole: bool = False) -> tuple[Generation, ...]:
        """Wait for the job. It is an error if it was cut off with nothing to show, or at all if `whole`."""
        generations = await self.job.result()
        self.require_wanted()
        reason = next((g.finish for g in generations if g.finish and g.finish.interrupted), None)
        if reason and (whole or not any(generation.tokens for generation in generations)):
            raise UserError(_CUT_OFF[reason])
        return generations

    def require_wanted(self) -> None:
        if self.discarded:
            raise ErasedError("This was cancelled.")


class Admission:
    """Holds each member to their allowance, which covers all that they ask for, and starts and stops their jobs."""

    def __init__(self, generator: Generator, guilds: GuildService, max_per_member: int) -> None:
        self._generator = generator
        self._guilds = guilds
        self._max_per_member = max_per_member
        self._active: dict[int, ActiveJob] = {}
        self._interactions: Counter[int] = Counter()
        self._exporting: set[int] = set()
        self._handing_back: set[int] = set()
        self._cooling: dict[tuple[int | None, int], float] = {}

    @property
    def backlog(self) -> tuple[int, int]:
        """How many jobs are running, and how many wait."""
        return self._generator.backlog

    async def close(self) -> None:
        """Refuse new jobs, and end the others with what they have."""
        await self._generator.stop_all()

    @property
    def is_idle(self) -> bool:
        return not self._interactions

    def begin_interaction(self, user_id: int) -> Callable[[], None]:
        """Count a command or press against the member's allowance, or refuse it. Call the result once answered."""
        if self._interactions[user_id] >= self._max_per_member + _BESIDE_JOBS:
            raise UserError("You have too many things under way at once. Wait for one to finish, and try again.")
        self._interactions[user_id] += 1

        def end() -> None:
            self._interactions -= Counter([user_id])

        return end

    @contextmanager
    def exporting(self, user_id: int) -> Iterator[None]:
        """Hold one of the member's places for long work."""
        if user_id in self._exporting:
            raise UserError("Your export is already on its way.")
        self._require_place(user_id)
        self._exporting.add(user_id)
        try:
            yield
        finally:
            self._exporting.remove(user_id)

    @contextmanager
    def handing_back(self, user_id: int) -> Iterator[bool]:
        """Yield whether a refusal may hand back a long text: not while another of the member's does."""
        if user_id in self._handing_back:
            yield False
            return
        self._handing_back.add(user_id)
        try:
            yield True
        finally:
            self._handing_back.remove(user_id)

    @contextmanager
    def admit(
        self,
        key: int,
        member: Viewer,
        requests: Sequence[Request],
        *,
        cooldown: bool = True,
        resume_key: Hashable = None,
    ) -> Iterator[ActiveJob]:
        """Start a job, or refuse at once. However the block is left, the job ends and the member's slot is free."""
        refuse_self_harm(requests[0])
        self._require_place(member.user_id)
        seconds = self._guilds.settings(member.guild_id).cooldown if cooldown else 0
        if seconds:
            self._check_cooldown(member, seconds)
        job = self._generator.submit(requests, member.group, resume_key)
        if seconds:
            self._cooling[member.guild_id, member.user_id] = time.monotonic() + seconds
        self._active[key] = active = ActiveJob(key, member, job)
        try:
            yield active
        finally:
            self._generator.stop(job)
            del self._active[key]

    async def predict(self, key: int, member: Viewer, request: Request) -> NextToken:
        """Run a request that draws nothing, as one step of something already begun."""
        with self.admit(key, member, [request], cooldown=False, resume_key=resume_key(member)) as active:
            await active.result(whole=True)
            return active.job.next_token()

    def place(self, active: ActiveJob) -> int | None:
        return self._generator.place(active.job)

    def stop(self, key: int, user_id: int, reason: Finish = Finish.STOPPED) -> None:
        active = self._active.get(key)
        if active is None:
            raise UserError("That is no longer running. If it has no result, a restart cut it off: please ask again.")
        if active.member.user_id != user_id:
            raise UserError("Only the member who asked for this can stop it.")
        self._generator.stop(active.job, reason)

    def discard(self, whose: Callable[[Viewer], bool]) -> None:
        """Stop some members' jobs, so that nothing of them is shown or kept."""
        for active in self._active.values():
            if whose(active.member):
                active.discarded = True
                self._generator.stop(active.job)

    def _require_place(self, user_id: int) -> None:
        jobs = sum(active.member.user_id == user_id and not active.job.done for active in self._active.values())
        if jobs + (user_id in self._exporting) >= (limit := self._max_per_member):
            raise UserError(
                f"You already have {limit} unfinished requests, which is the limit. Wait for one, or press Stop."
            )

    def _check_cooldown(self, member: Viewer, seconds: int) -> None:
        now = time.monotonic()
        self._cooling = {who: until for who, until in self._cooling.items() if until > now}
        if until := self._cooling.get((member.guild_id, member.user_id)):
            raise UserError(f"This server has a cooldown of {seconds} s. Try again in {math.ceil(until - now)} s.")


def resume_key(member: Viewer) -> Hashable:
    """Name the attention cache that a member's steps pass on. With one each, nobody can crowd out the others'."""
    return member.user_id
