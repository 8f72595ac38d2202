"""`/guess`: which word does the model expect?"""

import asyncio
import math
from dataclasses import replace
from weakref import WeakValueDictionary

from antilang.distribution import NextToken
from antilang.errors import UserError
from antilang.generation import Request
from bot.domain.explorations import KEPT_DAYS
from bot.domain.games import OPTIONS, PATIENCE_SECONDS, Game, Vote
from bot.domain.viewer import Viewer
from bot.safety.masking import Mask
from bot.service.admission import Admission
from bot.service.models import ModelService
from bot.service.questions import choose_options
from bot.service.turns import Worker
from bot.store import Store


class GameService:
    """Asks questions, takes votes and moves games on. `now` is always in seconds since 1970."""

    def __init__(self, store: Store, models: ModelService, admission: Admission, worker: Worker) -> None:
        self._store = store
        self._models = models
        self._admission = admission
        self._worker = worker
        self._locks: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()

    def lock(self, game_id: int) -> asyncio.Lock:
        """Hold this to change a game's question or draw its message, so that an older drawing never lands last."""
        return self._locks.setdefault(game_id, asyncio.Lock())

    async def first_question(
        self, member: Viewer, request: Request, prediction: NextToken, mask: Mask, now: int, *, least_likely: bool
    ) -> Game:
        """Make a game that is not stored yet, since it has to pass the screen."""
        game = Game(0, member.user_id, None, least_likely, request, (), now)
        return await self._with_options(member, game, prediction, mask)

    async def next_question(self, key: int, member: Viewer, game: Game, mask: Mask, now: int) -> Game:
        """Go on from the likeliest option. The result is not stored yet."""
        prompt = game.request.prompt.extended(game.request.model, (game.likeliest.id,))
        request = self._models.checked(replace(game.request, prompt=prompt))
        following = replace(game, request=request, question=game.question + 1, revealed=False, moved_at=now)
        return await self._with_options(member, following, await self._admission.predict(key, member, request), mask)

    async def begin(self, member: Viewer, game: Game, message_id: int | None) -> Game:
        return await self._store.games.add(replace(game, message_id=message_id), member.guild_id)

    async def save(self, game: Game) -> None:
        await self._store.games.update(game)

    async def get(self, member: Viewer, game_id: int) -> Game:
        """Return one's own game, or the public one in the message that was pressed."""
        game = await self._store.games.get(game_id)
        is_here = game and game.message_id is not None and game.message_id == member.message_id
        if game is None or not (is_here or game.owner_id == member.user_id):
            raise UserError(f"This game was deleted, or was idle for {KEPT_DAYS} days. Start one with /guess.")
        return game

    async def vote(self, member: Viewer, game_id: int, question: int, option: int) -> Game:
        game = await self.get(member, game_id)
        if game.question != question or game.revealed or option not in range(OPTIONS):
            raise UserError("That question is closed.")
        if not await self._store.games.add_vote(
            game.id, Vote(question, member.user_id, member.name, option, option == game.answer)
        ):
            raise UserError("You have already answered this question.")
        return game

    def require_control(self, member: Viewer, game: Game, now: int) -> None:
        """Refuse a member who may not reveal this question or ask the next one yet."""
        wait = game.moved_at + PATIENCE_SECONDS - now
        if member.user_id != game.owner_id and wait > 0:
            raise UserError(f"That is up to the member who began this game. Anyone can in {math.ceil(wait / 60)} min.")

    async def _with_options(self, member: Viewer, game: Game, prediction: NextToken, mask: Mask) -> Game:
        text = game.request.prompt.raw.decode(errors="replace")
        options = await self._worker.run(
            member.group, choose_options, prediction, text, mask, least_likely=game.least_likely
        )
        return replace(game, options=options)
