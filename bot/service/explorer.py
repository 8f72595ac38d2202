"""`/explore`: the member is the sampler."""

import random
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from antilang.distribution import NextToken
from antilang.errors import UserError
from antilang.generation import Request
from antilang.requesting import new_seed
from bot.domain.explorations import KEPT_DAYS, WRITE_ON_TOKENS, Exploration
from bot.domain.runs import Origin, RunRequest
from bot.domain.viewer import Viewer
from bot.service.admission import Admission
from bot.service.models import ModelService
from bot.service.turns import Worker
from bot.store import Store


class ExploreService:
    """Keeps each exploration's state, and makes its moves."""

    def __init__(self, store: Store, models: ModelService, admission: Admission, worker: Worker) -> None:
        self._store = store
        self._models = models
        self._admission = admission
        self._worker = worker
        self._moving: set[int] = set()

    async def begin(self, member: Viewer, request: Request, *, private: bool) -> Exploration:
        return await self._store.explorations.add(member, request, private=private)

    async def copy(self, member: Viewer, state: Exploration) -> Exploration:
        """Give a member a private exploration that starts where another's stands."""
        own = replace(
            await self.begin(member, state.request, private=True), flipped=state.flipped, revision=state.revision
        )
        await self._store.explorations.update(own)
        return own

    async def make_private(self, state: Exploration) -> Exploration:
        await self._store.explorations.update(state := replace(state, private=True))
        return state

    async def get(self, member: Viewer, exploration_id: int) -> Exploration:
        """Return the member's own exploration, or the public one in the message that they pressed."""
        state = await self._store.explorations.get(exploration_id)
        if state is None:
            raise UserError(
                f"This exploration was finished, deleted, or idle for {KEPT_DAYS} days. Start one with /explore."
            )
        if state.owner_id != member.user_id:
            shown = await self._store.messages.exploration_id(member.message_id or 0)
            if state.private or shown != state.id:
                raise UserError("Only the member who began this can steer it. Start your own with /explore.")
        return state

    @asynccontextmanager
    async def turn(self, member: Viewer, exploration_id: int) -> AsyncIterator[Exploration | None]:
        """Hold one's own exploration for a move. Yield None while another is under way, as in a double click."""
        if exploration_id in self._moving:
            yield None
            return
        self._moving.add(exploration_id)
        try:
            yield await self.get(member, exploration_id)
        finally:
            self._moving.remove(exploration_id)

    async def move(self, key: int, member: Viewer, old: Exploration, new: Exploration) -> tuple[Exploration, NextToken]:
        """Predict the next token in a new state, and save that state only if that worked."""
        prediction = await self._admission.predict(key, member, self._models.checked(new.lookahead))
        if new != old:
            new = replace(new, revision=old.revision + 1)
            await self._store.explorations.update(new)
        return new, prediction

    def picked(self, state: Exploration, token_id: int) -> Exploration:
        if not 0 <= token_id < state.request.model.size:
            raise UserError("That token is not in the model's vocabulary.")
        self._models.checked(replace(state.request, max_new_tokens=1))
        return state.with_picks((*state.request.chosen, token_id))

    async def draw(self, key: int, member: Viewer, state: Exploration) -> tuple[int, float]:
        """Let the sampler pick. Return the token, and the chance that it had."""
        prediction = await self._admission.predict(key, member, self._models.checked(state.lookahead))
        return await self._worker.run(member.group, prediction.draw, state.drawing_sampler, random.random())

    def final_request(self, member: Viewer, state: Exploration, *, write_on: bool) -> RunRequest:
        """Build the request that stores the picks as a run. With `write_on`, the sampler adds some tokens."""
        length = WRITE_ON_TOKENS if write_on else 0
        request = replace(state.request, sampler=state.drawing_sampler, seed=new_seed(), max_new_tokens=length)
        return RunRequest((self._models.fitted(member, request),), state.private, Origin.EXPLORE)

    async def close(self, state: Exploration) -> None:
        await self._store.explorations.delete(state.id)
