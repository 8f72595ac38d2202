"""`generate`, `compare`, `descend` and `score`."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from antilang.analysis import analyse
from antilang.errors import UserError
from antilang.generation import Generation, Request
from antilang.language_model import LanguageModel
from antilang.render import analysis, export
from antilang.render.decoding import unmasked
from antilang.render.heatmap import whole_heat_map
from antilang.samplers import Descent, Normal, Sampler, bottom_k_with, normal_with
from antilang.settings import EngineSettings
from antilang.terminal.inputs import STANDARD_INPUT, open_model, text_of
from antilang.terminal.output import require_writable, writing_to
from antilang.terminal.printing import Printer


def generate(settings: EngineSettings, options: Namespace) -> None:
    _sample(settings, options, [normal_if_asked(options) or bottom_k_with(options.bottom_k, options.depth)])


def compare(settings: EngineSettings, options: Namespace) -> None:
    samplers = [normal_with(*_normal_options(options)), bottom_k_with(options.bottom_k, options.depth)]
    if not options.versus:
        _sample(settings, options, samplers)
        return
    if _has_normal_options(options):
        raise UserError(
            "With --versus both texts are anti-language, so --temperature, --top-k and --top-p do not apply."
        )
    prompt, first = text_of(options.prompt), _load(options.model, settings, options)
    second = _load(options.versus, settings, options)
    if first.info.label.casefold() == second.info.label.casefold():
        raise UserError(f"--versus must be a model with another name than {first.info.label}.")
    _, request = first.requests(prompt, samplers, options.max_new_tokens, options.seed)
    _, other = second.requests(prompt, samplers, options.max_new_tokens, request.seed)
    _show([(first, [request]), (second, [other])], options)


def descend(settings: EngineSettings, options: Namespace) -> None:
    _sample(settings, options, [Descent(options.bottom_k)])


def score(settings: EngineSettings, options: Namespace) -> None:
    if [options.text, options.ids, options.prompt].count(STANDARD_INPUT) > 1:
        raise UserError("Only one of the text and --prompt can come from standard input.")
    subject = text_of(options.text) if options.ids is None else _ids(text_of(options.ids))
    prompt, model = text_of(options.prompt), _load(options.model, settings, options)
    _show([(model, [model.scoring(subject, prompt)])], options)


def normal_if_asked(options: Namespace) -> Normal | None:
    """Return the sampler for `--normal`, and refuse an option that belongs to the other direction."""
    if not options.normal and _has_normal_options(options):
        raise UserError("--temperature, --top-k and --top-p apply only to normal sampling. Add --normal.")
    if options.normal and options.depth is not None:
        raise UserError("--depth applies only to anti-language. Leave out --normal.")
    return normal_with(*_normal_options(options)) if options.normal else None


def _normal_options(options: Namespace) -> tuple[float | None, int | None, float | None]:
    return options.temperature, options.top_k, options.top_p


def _has_normal_options(options: Namespace) -> bool:
    return any(value is not None for value in _normal_options(options))


def _ids(text: str) -> list[int]:
    try:
        return [int(part) for part in text.strip("[] \n").replace(",", " ").split()]
    except ValueError:
        raise UserError("--ids takes whole numbers, such as 1,2,3.") from None


def _load(name: str | None, settings: EngineSettings, options: Namespace) -> LanguageModel:
    """Load a model, once it is clear that the output files can be written."""
    require_writable(options.output, options.image)
    return open_model(name, settings, special_tokens=options.special_tokens)


def _sample(settings: EngineSettings, options: Namespace, samplers: Sequence[Sampler]) -> None:
    prompt, model = text_of(options.prompt), _load(options.model, settings, options)
    _show([(model, model.requests(prompt, samplers, options.max_new_tokens, options.seed))], options)


def _show(work: Sequence[tuple[LanguageModel, Sequence[Request]]], options: Namespace) -> None:
    """Run each model's requests, print the texts as they are written, and save the files."""
    printer = Printer([request for _, requests in work for request in requests], analysed=options.analyse)
    watch = None if options.json else printer.update
    results = [result for model, requests in work for result in model.run(requests, watch)]
    if options.json:
        print(export.to_json(_as_json(results, analysed=options.analyse)))
    if options.output:
        _save(options.output, export.output_text(results, unmasked))
    if options.image:
        _save(options.image, whole_heat_map(results))


def _as_json(generations: Sequence[Generation], *, analysed: bool) -> export.Json:
    records = [export.generation_record(generation, unmasked) for generation in generations]
    if analysed:
        for record, generation in zip(records, generations, strict=True):
            record["analysis"] = analysis.record(analyse(generation))
    return export.joined(generations, records)


def _save(path: Path, data: bytes) -> None:
    with writing_to(path):
        path.write_bytes(data)
