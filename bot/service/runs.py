"""Saving, opening and deleting runs, and making new ones from them."""

from collections.abc import Sequence
from dataclasses import replace

from bot.errors import UserError
from bot.service.access import can_see, stays_private
from bot.service.desk import Desk
from bot.service.writer import DEFAULT_TOKENS, new_seed
from bot.store import Store
from bot.types import BottomK, Generation, Normal, Order, Origin, Request, Run, Viewer

GONE = "That result is gone, or is not shared here."
"""One sentence for both, so that guessing numbers tells nothing."""


class Runs:
    def __init__(self, store: Store, desk: Desk) -> None:
        self._store = store
        self._desk = desk

    async def save(
        self, order: Order, author: Viewer, message_id: int | None, generations: Sequence[Generation]
    ) -> Run:
        return await self._store.runs.add(order, author, message_id, generations)

    async def get(self, viewer: Viewer, run_id: int) -> Run:
        if runs := await self.visible(viewer, [run_id]):
            return runs[0]
        raise UserError(GONE)

    async def visible(self, viewer: Viewer, run_ids: Sequence[int]) -> list[Run]:
        """Return those of the runs that the viewer may see. Every door to a run leads through here."""
        return [run for run in await self._store.runs.get_many(run_ids) if can_see(run, viewer)]

    async def delete(self, viewer: Viewer, run_id: int) -> None:
        run = await self.get(viewer, run_id)
        if run.author_id != viewer.user_id:
            raise UserError("Only its author can delete a result.")
        await self._store.erasure.run(run.id)

    def again(self, viewer: Viewer, run: Run) -> Order:
        """Order the same with a new seed. A text that was all picked by hand is drawn afresh."""
        requests = [
            request if request.max_new_tokens else replace(request, chosen=(), max_new_tokens=len(request.chosen))
            for request in (generation.request for generation in run.generations)
        ]
        return self._derive(viewer, run, Origin.AGAIN, requests)

    def continuation(self, viewer: Viewer, run: Run, position: int) -> Order:
        """Order more of one generation, from its ids."""
        generation = run.generations[position]
        request = generation.request
        prompt = request.prompt.extended(request.model, generation.ids)
        more = replace(request, prompt=prompt, chosen=(), max_new_tokens=request.max_new_tokens or DEFAULT_TOKENS)
        return self._derive(viewer, run, Origin.CONTINUE, [more])

    def branch(self, viewer: Viewer, run: Run, position: int, index: int, token_id: int, *, inverted: bool) -> Order:
        """Order a text that takes another token at `index`, and goes on normally or inverted."""
        generation = run.generations[position]
        request, token = generation.request, generation.tokens[index]
        if token_id not in (alternative.id for alternative in token.likeliest + token.unlikeliest):
            raise UserError("That token is not one of the alternatives here.")
        kind = BottomK if inverted else Normal
        branched = Request(
            request.model,
            request.prompt.extended(request.model, generation.ids[:index]),
            next((g.request.sampler for g in run.generations if isinstance(g.request.sampler, kind)), kind()),
            max_new_tokens=request.max_new_tokens or DEFAULT_TOKENS,
            chosen=(token_id,),
        )
        return self._derive(viewer, run, Origin.BRANCH, [branched])

    def _derive(self, viewer: Viewer, run: Run, origin: Origin, requests: Sequence[Request]) -> Order:
        seed = new_seed()
        fitted = tuple(self._desk.fitted(viewer, replace(request, seed=seed)) for request in requests)
        return Order(fitted, stays_private(run, viewer), origin, run.id, run.age_restricted)
