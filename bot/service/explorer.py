"""`/explore`: the member is the sampler."""

from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager
from dataclasses import replace

from antilang.distribution import Distribution
from antilang.errors import UserError
from antilang.generation import Request
from antilang.generator import new_seed
from antilang.samplers import Normal
from bot.domain.explorations import KEPT_DAYS, Exploration
from bot.domain.runs import Origin, RunRequest
from bot.domain.viewer import Viewer
from bot.service.admission import ActiveJob, Admission
from bot.service.models import ModelService
from bot.service.turns import Worker
from bot.store import Store

_WRITE_ON_TOKENS = 25


class ExploreService:
    """Keeps each exploration's state, and makes its moves."""

    def __init__(self, store: Store, models: ModelService, admission: Admission, worker: Worker) -> None:
        self._store = store
        self._models = models
        self._admission = admission
        self._worker = worker
        self._moving: set[int] = set()

    def first_request(self, member: Viewer, prompt: str, sampler: Normal, model: str | None) -> Request:
        """Build the request that gives the distribution after the prompt. There must be room to pick one."""
        (request,) = self._models.run_request(member, prompt, [sampler], 1, model=model).requests
        return replace(request, max_new_tokens=0)

    async def begin(self, active: ActiveJob, *, private: bool) -> tuple[Exploration, Distribution]:
        (generation,) = await active.result(whole=True)
        state = await self._store.explorations.add(active.member, generation.request, private=private)
        return state, await self._distribution(active, state)

    async def make_private(self, state: Exploration) -> Exploration:
        await self._store.explorations.update(state := replace(state, private=True))
        return state

    async def get(self, member: Viewer, exploration_id: int) -> Exploration:
        state = await self._store.explorations.get(exploration_id)
        if state is None:
            raise UserError(
                f"This exploration was finished, deleted, or idle for {KEPT_DAYS} days. Start one with /explore."
            )
        if state.owner_id != member.user_id:
            raise UserError("Only the member who began this can steer it. Start your own with /explore.")
        return state

    @asynccontextmanager
    async def turn(self, member: Viewer, exploration_id: int) -> AsyncIterator[Exploration | None]:
        """Hold an exploration for one move. Yield None while another is under way, as in a double click."""
        if exploration_id in self._moving:
            await self.get(member, exploration_id)
            yield None
            return
        self._moving.add(exploration_id)
        try:
            yield await self.get(member, exploration_id)
        finally:
            self._moving.remove(exploration_id)

    async def move(
        self, key: int, member: Viewer, old: Exploration, new: Exploration
    ) -> tuple[Exploration, Distribution]:
        """Work out the distribution in a new state, and save that state only if that worked."""
        request = self._models.checked(new.lookahead)
        with self._admission.admit(key, member, [request], cooldown=False, resume_key=resume_key(member)) as active:
            await active.result(whole=True)
            if new != old:
                new = replace(new, revision=old.revision + 1)
                await self._store.explorations.update(new)
            return new, await self._distribution(active, new)

    def picked(self, state: Exploration, token_id: int) -> Exploration:
        if not 0 <= token_id < state.request.model.size:
            raise UserError("That token is not in the model's vocabulary.")
        self._models.checked(replace(state.request, max_new_tokens=1))
        return _with_picks(state, (*state.request.chosen, token_id))

    async def drawn(self, key: int, member: Viewer, state: Exploration) -> Exploration:
        """Let the sampler pick. Where it ends the text, the end-of-text token is the pick."""
        request = self._models.checked(replace(state.lookahead, seed=new_seed(), max_new_tokens=1))
        with self._admission.admit(key, member, [request], cooldown=False, resume_key=resume_key(member)) as active:
            (generation,) = await active.result(whole=True)
        return self.picked(state, generation.ids[0] if generation.tokens else request.model.end_id or 0)

    def undone(self, state: Exploration) -> Exploration:
        return _with_picks(state, state.request.chosen[:-1])

    def final_request(self, member: Viewer, state: Exploration, *, write_on: bool) -> RunRequest:
        """Build the request that stores the picks as a run. With `write_on`, the sampler adds some tokens."""
        request = replace(state.request, seed=new_seed(), max_new_tokens=_WRITE_ON_TOKENS if write_on else 0)
        return RunRequest((self._models.fitted(member, request),), state.private, Origin.EXPLORE)

    async def close(self, state: Exploration) -> None:
        await self._store.explorations.delete(state.id)

    async def _distribution(self, active: ActiveJob, state: Exploration) -> Distribution:
        return await self._worker.run(active.member.group, active.job.next_distribution, state.sampler)


def resume_key(member: Viewer) -> Hashable:
    """Name the attention cache that a member's steps pass on. With one each, nobody can crowd out the others'."""
    return "explore", member.user_id


def _with_picks(state: Exploration, picks: tuple[int, ...]) -> Exploration:
    return replace(state, request=replace(state.request, chosen=picks))
