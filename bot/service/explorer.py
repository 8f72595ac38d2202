"""`/explore`: the member is the sampler."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from bot.errors import UserError
from bot.service.desk import Desk, Ticket
from bot.service.writer import Writer, new_seed
from bot.store import Store
from bot.types import Distribution, Exploration, Normal, Order, Origin, Request, Viewer

KEPT_DAYS = 7

_WRITE_ON_TOKENS = 25


class Explorer:
    def __init__(self, store: Store, writer: Writer, desk: Desk) -> None:
        self._store = store
        self._writer = writer
        self._desk = desk
        self._moving: set[int] = set()

    def opening(self, member: Viewer, prompt: str, sampler: Normal, model: str | None) -> Request:
        """Make the request that looks at the first next token. There must be room to pick one."""
        (request,) = self._desk.order(member, prompt, [sampler], 1, model=model).requests
        return replace(request, max_new_tokens=0)

    async def begin(self, ticket: Ticket, *, private: bool) -> tuple[Exploration, Distribution]:
        (generation,) = await ticket.result(whole=True)
        state = await self._store.explorations.add(ticket.member, generation.request, private=private)
        return state, _outlook(ticket)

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
        """Look at the distribution in a new state, and keep that state only if that worked."""
        with self._desk.admit(key, member, [_looking(self._writer.checked(new.request))], cooldown=False) as ticket:
            await ticket.result(whole=True)
            if new != old:
                new = replace(new, revision=old.revision + 1)
                await self._store.explorations.update(new)
            return new, _outlook(ticket)

    def picked(self, state: Exploration, token_id: int) -> Exploration:
        if not 0 <= token_id < state.request.model.size:
            raise UserError("That token is not in the model's vocabulary.")
        self._writer.checked(replace(state.request, max_new_tokens=1))
        return _with_picks(state, (*state.request.chosen, token_id))

    async def drawn(self, key: int, member: Viewer, state: Exploration) -> Exploration:
        """Let the sampler pick. Where it ends the text, the end-of-text token is the pick."""
        request = self._writer.checked(replace(_looking(state.request), seed=new_seed(), max_new_tokens=1))
        with self._desk.admit(key, member, [request], cooldown=False) as ticket:
            (generation,) = await ticket.result(whole=True)
        return self.picked(state, generation.ids[0] if generation.tokens else request.model.end_id or 0)

    def undone(self, state: Exploration) -> Exploration:
        return _with_picks(state, state.request.chosen[:-1])

    def ending(self, member: Viewer, state: Exploration, *, write_on: bool) -> Order:
        """Order the picks as an ordinary run, with some more tokens from the sampler if `write_on`."""
        request = replace(state.request, seed=new_seed(), max_new_tokens=_WRITE_ON_TOKENS if write_on else 0)
        return Order((self._desk.fitted(member, request),), state.private, Origin.EXPLORE)

    async def close(self, state: Exploration) -> None:
        await self._store.explorations.delete(state.id)


def _with_picks(state: Exploration, picks: tuple[int, ...]) -> Exploration:
    return replace(state, request=replace(state.request, chosen=picks))


def _looking(request: Request) -> Request:
    """Fold the picks into the prompt: only what comes after them needs logits."""
    return replace(request, prompt=request.prompt.extended(request.model, request.chosen), chosen=())


def _outlook(ticket: Ticket) -> Distribution:
    outlook = ticket.job.rows[0].outlook
    assert outlook is not None
    return outlook
