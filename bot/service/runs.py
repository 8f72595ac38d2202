"""Saving, opening and deleting runs, and making new ones from them."""

from collections.abc import Sequence
from dataclasses import replace

from antilang.errors import UserError
from antilang.generation import Generation, Request
from antilang.requesting import new_seed
from antilang.samplers import BottomK, Normal, Sampler
from bot.domain.moderation import Subject
from bot.domain.runs import Origin, Run, RunRequest
from bot.domain.viewer import Viewer
from bot.errors import GoneError
from bot.service.access import can_see, stays_private
from bot.service.models import ModelService
from bot.store import Store


class RunService:
    """The one way to a stored run."""

    def __init__(self, store: Store, models: ModelService) -> None:
        self._store = store
        self._models = models

    async def save(
        self, run_request: RunRequest, author: Viewer, message_id: int | None, generations: Sequence[Generation]
    ) -> Run:
        return await self._store.runs.add(run_request, author, message_id, generations)

    async def get(self, viewer: Viewer, run_id: int) -> Run:
        run = await self._store.runs.get(run_id)
        if run is None or not can_see(run, viewer):
            raise GoneError(deleted=run is None)
        return run

    async def public_message(self, viewer: Viewer, message_id: int) -> Subject:
        """Return the public score or exploration that a message in the viewer's channel shows."""
        subject = await self._store.messages.get(message_id)
        if subject is None or subject.channel_id != viewer.channel_id:
            raise GoneError(deleted=subject is None)
        return subject

    async def visible(self, viewer: Viewer, run_ids: Sequence[int]) -> list[Run]:
        """Return those of the runs that the viewer may see."""
        return [run for run in await self._store.runs.get_many(run_ids) if can_see(run, viewer)]

    async def delete(self, viewer: Viewer, run_id: int) -> list[int]:
        """Delete one's own run. Return the posts to take down."""
        _require_author(viewer, (await self.get(viewer, run_id)).author_id)
        return await self._store.erasure.run(run_id)

    async def delete_message(self, viewer: Viewer, message_id: int) -> list[int]:
        _require_author(viewer, (await self.public_message(viewer, message_id)).author_id)
        return await self._store.erasure.public_message(message_id)

    def again(self, viewer: Viewer, run: Run) -> RunRequest:
        """Build a request with the run's prompt and settings, and a new seed. Hand-picked tokens are drawn instead."""
        requests = [
            request if request.max_new_tokens else replace(request, chosen=(), max_new_tokens=len(request.chosen))
            for request in (generation.request for generation in run.generations)
        ]
        return self._derive(viewer, run, Origin.AGAIN, requests)

    def at_other_depth(self, viewer: Viewer, run: Run, sampler: Sampler) -> RunRequest:
        """Build a request with the run's prompt and another sampler, at that sampler's usual length."""
        first = run.generations[0].request
        request = self._models.fitted(viewer, Request(first.model, first.prompt, max_new_tokens=sampler.default_length))
        sampler = sampler.for_text(request.model, request.max_new_tokens)
        return self._derive(viewer, run, Origin.OTHER_DEPTH, [replace(request, sampler=sampler)])

    def continuation(self, viewer: Viewer, run: Run, position: int) -> RunRequest:
        """Build a request that continues one generation, from its ids."""
        generation = run.generations[position]
        request = generation.request
        prompt = request.prompt.extended(request.model, generation.ids)
        sampler = request.sampler.after(len(generation.ids))
        more = replace(
            request,
            prompt=prompt,
            sampler=sampler,
            chosen=(),
            max_new_tokens=request.max_new_tokens or Sampler.default_length,
        )
        return self._derive(viewer, run, Origin.CONTINUE, [more])

    def branch(
        self, viewer: Viewer, run: Run, position: int, index: int, token_id: int, *, inverted: bool
    ) -> RunRequest:
        """Build a request that takes another token at `index`, and goes on normally or inverted."""
        generation = run.generations[position]
        request, token = generation.request, generation.tokens[index]
        if token_id not in (alternative.id for alternative in token.likeliest + token.unlikeliest):
            raise UserError("That token is not one of the alternatives here.")
        own = (g.request.sampler for g in run.generations if g.request.sampler.inverted == inverted)
        branched = Request(
            request.model,
            request.prompt.extended(request.model, generation.ids[:index]),
            next(own, BottomK() if inverted else Normal()).after(index),
            max_new_tokens=request.max_new_tokens or Sampler.default_length,
            chosen=(token_id,),
        )
        return self._derive(viewer, run, Origin.BRANCH, [branched])

    def _derive(self, viewer: Viewer, run: Run, origin: Origin, requests: Sequence[Request]) -> RunRequest:
        seed = new_seed()
        fitted = tuple(self._models.fitted(viewer, replace(request, seed=seed)) for request in requests)
        return RunRequest(fitted, stays_private(run, viewer), origin, run.id, run.age_restricted)


def _require_author(viewer: Viewer, author_id: int) -> None:
    if author_id != viewer.user_id:
        raise UserError("Only its author can delete a result. If something is wrong with it, press Report.")
