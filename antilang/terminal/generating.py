"""`generate`, `compare`, `descend` and `score`."""

from argparse import Namespace
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

from antilang.analysis import analyse
from antilang.errors import UserError
from antilang.generation import Generation, Request
from antilang.generator import Generator, default_tokens
from antilang.render import analysis, export
from antilang.render.decoding import unmasked
from antilang.render.heatmap import heat_map
from antilang.samplers import BottomK, Descent, Normal, Sampler
from antilang.settings import EngineSettings, Limits
from antilang.terminal.printing import Printer


async def generate(settings: EngineSettings, limits: Limits, options: Namespace) -> None:
    if not options.normal and _normal_options(options):
        raise UserError("--temperature, --top-k and --top-p apply only to normal sampling. Add --normal.")
    if options.normal and options.depth is not None:
        raise UserError("--depth applies only to anti-language. Leave out --normal.")
    await _sample(
        settings, limits, options, [Normal(**_normal_options(options)) if options.normal else _bottom_k(options)]
    )


async def compare(settings: EngineSettings, limits: Limits, options: Namespace) -> None:
    if options.versus and _normal_options(options):
        raise UserError(
            "With --versus both texts are anti-language, so --temperature, --top-k and --top-p do not apply."
        )
    await _sample(settings, limits, options, [Normal(**_normal_options(options)), _bottom_k(options)])


async def descend(settings: EngineSettings, limits: Limits, options: Namespace) -> None:
    await _sample(settings, limits, options, [Descent(_k(options))])


async def score(settings: EngineSettings, limits: Limits, options: Namespace) -> None:
    async with _generator(settings, limits, options) as generator:
        subject = options.text if options.ids is None else options.ids
        await _show(generator, [generator.scoring(generator.models[0], subject, options.prompt)], options)


async def _sample(settings: EngineSettings, limits: Limits, options: Namespace, samplers: Sequence[Sampler]) -> None:
    length = options.max_new_tokens
    if length is None:
        length = min(limits.new_tokens, default_tokens(samplers))
    async with _generator(settings, limits, options) as generator:
        requests = generator.requests(generator.models[0], options.prompt, samplers, length, options.seed)
        if getattr(options, "versus", None):
            requests = requests[-1], generator.versus(requests[-1], generator.model(_label(options.versus)))
        await _show(generator, requests, options)


def _label(name: str) -> str:
    """Give the name under which a model or a folder is offered once it is loaded."""
    return folder.resolve().name if (folder := Path(name).expanduser()).is_dir() else name


def _normal_options(options: Namespace) -> dict[str, int]:
    return {name: value for name in ("temperature", "top_k", "top_p") if (value := getattr(options, name)) is not None}


def _bottom_k(options: Namespace) -> BottomK:
    return BottomK(_k(options), options.depth)


def _k(options: Namespace) -> int:
    return BottomK.k if options.bottom_k is None else int(options.bottom_k)


@asynccontextmanager
async def _generator(settings: EngineSettings, limits: Limits, options: Namespace) -> AsyncIterator[Generator]:
    """Load only the models that are needed, after checking that the output files can be written."""
    for path in filter(None, (options.output, options.image)):
        if path.is_dir() or not path.parent.is_dir():
            raise UserError(f"Cannot write {path}: it must be a file in a folder that exists.")
    names = options.model or settings.models[0], *filter(None, [getattr(options, "versus", None)])
    async with Generator(replace(settings, models=names, special_tokens=options.special_tokens), limits) as generator:
        await generator.load()
        yield generator


async def _show(generator: Generator, requests: Sequence[Request], options: Namespace) -> None:
    job = generator.submit(requests)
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
        _save(options.output, export.output_text(generations, unmasked))
    if options.image:
        _save(options.image, heat_map(generations, unmasked, size=max(len(g.tokens) for g in generations)).png)


def _as_json(generations: Sequence[Generation], *, analysed: bool) -> export.Json:
    records = [export.generation_record(generation, unmasked) for generation in generations]
    if analysed:
        for record, generation in zip(records, generations, strict=True):
            record["analysis"] = analysis.record(analyse(generation))
    return export.joined(generations, records)


def _save(path: Path, data: bytes) -> None:
    try:
        path.write_bytes(data)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from error
