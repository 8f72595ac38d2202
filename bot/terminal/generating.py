"""`generate`, `compare` and `score`."""

from argparse import Namespace
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from bot.analysis import analyse
from bot.config import Config
from bot.errors import UserError
from bot.render import analysis, export
from bot.render.heatmap import heat_map
from bot.render.masking import UNMASKED
from bot.service import Writer
from bot.service.writer import default_tokens
from bot.terminal.printing import Printer
from bot.types import BottomK, Generation, Normal, Request, Sampler


async def generate(config: Config, options: Namespace) -> None:
    if not options.normal and _knobs(options):
        raise UserError("--temperature, --top-k and --top-p apply only to normal sampling. Add --normal.")
    await _sample(config, options, [Normal(**_knobs(options)) if options.normal else _bottom_k(options)])


async def compare(config: Config, options: Namespace) -> None:
    await _sample(config, options, [Normal(**_knobs(options)), _bottom_k(options)])


async def score(config: Config, options: Namespace) -> None:
    async with _writer(config, options) as writer:
        subject = options.text if options.ids is None else options.ids
        await _show(writer, [writer.scoring(writer.models[0], subject, options.prompt)], options)


async def _sample(config: Config, options: Namespace, samplers: Sequence[Sampler]) -> None:
    length = options.max_new_tokens
    if length is None:
        length = min(config.max_new_tokens, default_tokens(samplers))
    async with _writer(config, options) as writer:
        await _show(writer, writer.requests(writer.models[0], options.prompt, samplers, length, options.seed), options)


def _knobs(options: Namespace) -> dict[str, int]:
    return {name: value for name in ("temperature", "top_k", "top_p") if (value := getattr(options, name)) is not None}


def _bottom_k(options: Namespace) -> BottomK:
    return BottomK() if options.bottom_k is None else BottomK(options.bottom_k)


@asynccontextmanager
async def _writer(config: Config, options: Namespace) -> AsyncIterator[Writer]:
    """Load the one model that is needed, once it is clear that the results have somewhere to go."""
    for path in filter(None, (options.output, options.image)):
        if path.is_dir() or not path.parent.is_dir():
            raise UserError(f"Cannot write {path}: it must be a file in a folder that exists.")
    async with Writer(config.model_copy(update={"models": (options.model or config.models[0],)})) as writer:
        await writer.load()
        yield writer


async def _show(writer: Writer, requests: Sequence[Request], options: Namespace) -> None:
    job = writer.engine.submit(requests)
    if options.json:
        generations = await job.result()
        print(export.to_json(_as_json(generations, analysed=options.analyse)))
    else:
        printer = Printer(analysed=options.analyse)
        async for _ in job.steps():
            printer.update(job.generations)
        generations = await job.result()
        printer.update(generations)
    if options.output:
        _save(options.output, export.output_text(generations, UNMASKED))
    if options.image:
        _save(options.image, heat_map(generations, UNMASKED, size=max(len(g.tokens) for g in generations)).png)


def _as_json(generations: Sequence[Generation], *, analysed: bool) -> export.Json:
    records = [export.generation_record(generation, UNMASKED) for generation in generations]
    if analysed:
        for record, generation in zip(records, generations, strict=True):
            record["analysis"] = analysis.record(analyse(generation))
    return export.joined(records)


def _save(path: Path, data: bytes) -> None:
    try:
        path.write_bytes(data)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from error
