"""The columns that hold a request, which runs and explorations share, and the models that they name."""

import json

from antilang.generation import Prompt, Request
from antilang.model_info import ModelInfo
from bot.store import packing
from bot.store.base import ImpersonalStore
from bot.store.database import Database, Row

COLUMNS = "model_id, prompt, prompt_ids, chosen, sampler, seed, max_new_tokens"


class RequestStore(ImpersonalStore):
    """Packs a request into columns. Each model's vocabulary is stored once, so that old runs open without it."""

    tables = ("models",)

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._models: dict[int, ModelInfo] = {}
        self._ids: dict[ModelInfo, int] = {}

    async def pack(self, request: Request) -> tuple[object, ...]:
        """Return the values of `COLUMNS`. It may write, so call it before a transaction."""
        return (
            await self._model_id(request.model),
            request.prompt.raw,
            packing.pack_ids(request.prompt.ids),
            packing.pack_ids(request.chosen),
            packing.pack_sampler(request.sampler),
            request.seed,
            request.max_new_tokens,
        )

    async def unpack(self, row: Row) -> Request:
        return Request(
            model=await self._model(row["model_id"]),
            prompt=Prompt(row["prompt"], packing.unpack_ids(row["prompt_ids"])),
            sampler=packing.unpack_sampler(row["sampler"]),
            seed=row["seed"],
            max_new_tokens=row["max_new_tokens"],
            chosen=packing.unpack_ids(row["chosen"]),
        )

    async def _model_id(self, model: ModelInfo) -> int:
        if model not in self._ids:
            values = (
                model.name,
                model.context_length,
                model.size,
                model.start_id,
                json.dumps(model.end_ids),
                model.counts_words,
                packing.pack_pieces(model.pieces),
                packing.pack_floats(model.undertrained),
            )
            columns = "name, context_length, size, start_id, end_ids, counts_words, pieces, undertrained"
            async with self._database.transaction() as queries:
                model_id = await queries.value(
                    f"SELECT id FROM models WHERE ({columns}) IS (?, ?, ?, ?, ?, ?, ?, ?)", values
                ) or await queries.value(
                    f"INSERT INTO models ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING id", values
                )
            self._ids[model], self._models[model_id] = model_id, model
        return self._ids[model]

    async def _model(self, model_id: int) -> ModelInfo:
        if model_id not in self._models:
            (row,) = await self._database.read.run("SELECT * FROM models WHERE id = ?", (model_id,))
            self._models[model_id] = ModelInfo(
                name=row["name"],
                context_length=row["context_length"],
                size=row["size"],
                start_id=row["start_id"],
                end_ids=tuple(json.loads(row["end_ids"])),
                counts_words=bool(row["counts_words"]),
                pieces=packing.unpack_pieces(row["pieces"]),
                undertrained=packing.unpack_floats(row["undertrained"]),
            )
        return self._models[model_id]
