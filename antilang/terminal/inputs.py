"""What the commands take in: a model, standard input, and a file of prompts."""

import codecs
import io
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from itertools import islice, tee
from pathlib import Path
from typing import IO

from antilang.errors import UserError
from antilang.language_model import LanguageModel, load
from antilang.render.text import well_formed
from antilang.settings import EngineSettings

STANDARD_INPUT = "-"

_SAVE_AS_UTF8 = "is not UTF-8 text. Save the file with the encoding UTF-8, or from Excel as CSV UTF-8."
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*+)"')
_OPEN_CELL = re.compile(r'(?:^|[,;])"(?:[^"]|"")*+$')
_MOST_LINES_A_CELL = 1000


def open_model(name: str | None, settings: EngineSettings, *, special_tokens: bool = False) -> LanguageModel:
    """Load the named model, or else the settings' first."""
    return load(
        name or settings.models[0],
        special_tokens=special_tokens,
        device=settings.device,
        threads=settings.threads,
        max_batch=settings.max_batch,
        cache_mb=settings.cache_mb,
    )


def text_of(argument: str) -> str:
    """Return the argument, or for `-` all of standard input but its last line ending."""
    if argument != STANDARD_INPUT:
        return argument
    with _open_text(STANDARD_INPUT) as lines:
        text = lines.read()
    if text != well_formed(text):
        raise UserError(f"Standard input {_SAVE_AS_UTF8}")
    return text.removesuffix("\n")


class PromptFile:
    """One prompt a line. It can be read again and again, and is never in memory whole."""

    def __init__(self, lines: IO[str], *, is_csv: bool) -> None:
        self._lines = lines
        self._is_csv = is_csv

    @classmethod
    @contextmanager
    def open(cls, name: str) -> Iterator["PromptFile"]:
        with _open_text(name) as lines:
            prompts = cls(lines, is_csv=name.lower().endswith(".csv"))
            if prompts._is_csv and any(map(prompts._has_columns, ",;")):
                raise UserError(
                    f"{name} seems to have several columns. Save the prompts alone in one column, "
                    "or name the file .txt if each whole line is a prompt."
                )
            yield prompts

    def lines(self) -> Iterator[tuple[int, str]]:
        """Yield each line that is not empty, with its number."""
        self._lines.seek(0)
        # Files that were joined have a byte order mark each.
        numbered = enumerate((line.removesuffix("\n").removeprefix("\ufeff") for line in self._lines), 1)
        return (each for each in (_whole_cells(numbered) if self._is_csv else numbered) if each[1])

    def prompt(self, line: str) -> str:
        """Read a line. Only in a .csv file do quotes mean anything: a spreadsheet puts them round some cells."""
        if line != well_formed(line):
            raise UserError(f"It {_SAVE_AS_UTF8}")
        if not (self._is_csv and line.startswith('"')):
            return line
        if cell := _QUOTED_CELL.fullmatch(line):
            return cell[1].replace('""', '"')
        raise UserError("It is not one whole cell. Keep to one column, or name the file .txt.")

    def _has_columns(self, separator: str) -> bool:
        """Whether every line has the separator outside quotes. In just some lines, it is punctuation."""
        return {separator in _QUOTED_CELL.sub("", line) for _, line in self.lines()} == {True}


def _whole_cells(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Join the lines of a quoted cell that has line breaks. A quote that is never closed takes no other line along."""
    while first := next(lines, None):
        number, line = first
        if _OPEN_CELL.search(line) and line.count('"') % 2:
            lines, ahead = tee(lines)
            closings = (
                at for at, (_, later) in enumerate(islice(ahead, _MOST_LINES_A_CELL), 1) if later.count('"') % 2
            )
            line = "\n".join([line, *(later for _, later in islice(lines, next(closings, 0)))])
            del ahead, closings  # Or all later lines would be kept for them.
        yield number, "" if line == '""' else line


@contextmanager
def _open_text(name: str) -> Iterator[IO[str]]:
    """Open a copy, since a pipe can be read only once. A byte that is not UTF-8 becomes a lone surrogate."""
    piped = name == STANDARD_INPUT
    with tempfile.TemporaryFile() as copy:
        with nullcontext(sys.stdin.buffer) if piped else Path(name).open("rb") as source:
            # UTF-16 and a workbook are refused whole, since many of their lines would pass for UTF-8.
            head = source.read(8)
            if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in head:
                raise UserError(f"{'Standard input' if piped else name} {_SAVE_AS_UTF8}")
            copy.write(head)
            shutil.copyfileobj(source, copy)
        copy.seek(0)
        with io.TextIOWrapper(copy, "utf-8-sig", "surrogateescape") as text:
            yield text
