"""`batch`: a file of prompts, under every combination of some settings."""

import sys
from argparse import Namespace
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from itertools import product
from pathlib import Path

from tqdm import tqdm

from antilang.errors import UserError
from antilang.generation import MAX_SEED, Request
from antilang.language_model import LanguageModel
from antilang.render.odds import count
from antilang.render.text import visible
from antilang.samplers import Sampler, bottom_k_with
from antilang.settings import EngineSettings
from antilang.terminal.generating import normal_if_asked
from antilang.terminal.inputs import STANDARD_INPUT, PromptFile, open_model
from antilang.terminal.tables import Table


def run(settings: EngineSettings, options: Namespace) -> None:
    normal, grid = normal_if_asked(options), product(options.bottom_k or [None], options.depth or [None])
    samplers = [normal] if normal else [bottom_k_with(k, depth) for k, depth in grid]
    if options.seed is not None and not 0 <= options.seed <= MAX_SEED + 1 - options.repeats:
        raise UserError(f"The seeds must be between 0 and {MAX_SEED}.")
    source, output = Path("/dev/stdin" if options.file == STANDARD_INPUT else options.file), options.output
    if output and output.exists() and source.exists() and output.samefile(source):
        raise UserError("--output names the file of prompts, and would replace it. Choose another.")
    with Table(output, as_json=options.json) as table, PromptFile.open(options.file) as prompts:
        batch = _Batch(prompts, samplers, table, options)
        try:
            for name in options.model or settings.models[:1]:
                batch.run_model(name, settings)
        except KeyboardInterrupt:
            print(f"Stopped. {batch.outcome}", file=sys.stderr)
            raise
    if table.written < batch.texts_per_model * len(options.model or [None]):
        raise UserError(f"{batch.outcome} The others could not run, for the reasons above.")
    print(batch.outcome, file=sys.stderr)


class _Batch:
    """Runs the prompts on one model after another. What cannot run is reported, and the rest goes on."""

    def __init__(self, prompts: PromptFile, samplers: Sequence[Sampler], table: Table, options: Namespace) -> None:
        self._prompts = prompts
        self._samplers = samplers
        self._table = table
        self._options = options
        self.texts_per_model = sum(1 for _ in prompts.lines()) * len(samplers) * options.repeats
        if not self.texts_per_model:
            raise UserError("There are no prompts. Give one on each line.")

    @property
    def outcome(self) -> str:
        output, written = self._options.output, self._table.written
        return visible(f"Wrote {count(written, 'text')}{f' to {output}' if output and written else ''}.")

    def run_model(self, name: str, settings: EngineSettings) -> None:
        try:
            model = open_model(name, settings, special_tokens=self._options.special_tokens)
        except UserError as error:
            _report(str(error))
            return
        # A folder goes by its path, since two checkpoints often have one name.
        shown = name if Path(name).expanduser().is_dir() else model.info.name
        lines: deque[int] = deque()
        with tqdm(
            desc=visible(model.info.label),
            total=self.texts_per_model,
            unit=" texts",
            smoothing=0,  # Texts finish a batch at a time, so only the average speed means anything.
            mininterval=0.1 if sys.stderr.isatty() else 10,
        ) as progress:
            for result in model.run(self._requests(model, lines)):
                with nullcontext() if self._options.output or not sys.stdout.isatty() else tqdm.external_write_mode():
                    self._table.write(lines.popleft(), shown, result)
                progress.update()

    def _requests(self, model: LanguageModel, lines: deque[int]) -> Iterator[Request]:
        """Yield the requests, and add the line number of each to `lines`."""
        options, samplers = self._options, self._suitable(model)
        for number, line in self._prompts.lines() if samplers else ():
            try:
                for repeat in range(options.repeats):
                    seed = None if options.seed is None else options.seed + repeat
                    for request in model.requests(self._prompts.prompt(line), samplers, options.max_new_tokens, seed):
                        lines.append(number)
                        yield request
            except UserError as error:
                _report(f"Line {number}: {error}")

    def _suitable(self, model: LanguageModel) -> list[Sampler]:
        """Report settings that no prompt could run with once, and not for every line."""
        suitable = []
        for sampler in self._samplers:
            try:
                model.requests("", [sampler], self._options.max_new_tokens)
                suitable.append(sampler)
            except UserError as error:
                _report(str(error))
        return suitable


def _report(problem: str) -> None:
    tqdm.write(visible(problem), file=sys.stderr)
