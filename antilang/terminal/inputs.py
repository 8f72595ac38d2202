"""What the commands take in: a model, standard input, and a file of prompts."""

import codecs
import io
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO

from antilang.errors import UserError
from antilang.language_model import LanguageModel, load
from antilang.render.text import well_formed
from antilang.settings import EngineSettings

STANDARD_INPUT = "-"

_SAVE_AS_UTF8 = "is not UTF-8 text. Save the file with the encoding UTF-8, or from Excel as CSV UTF-8."
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*+)"')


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
        for number, ended in enumerate(self._lines, 1):
            line = ended.removesuffix("\n")
            if line and not (self._is_csv and line == '""'):
                yield number, line

    def prompt(self, line: str) -> str:
        """Read a line. Only in a .csv file do quotes mean anything: a spreadsheet puts them round some cells."""
        if line != well_formed(line):
            raise UserError(f"It {_SAVE_AS_UTF8}")
        if not (self._is_csv and line.startswith('"')):
            return line
        if cell := _QUOTED_CELL.fullmatch(line):
            return cell[1].replace('""', '"')
        raise UserError("It is not one whole cell. Keep to one column with no line breaks, or name the file .txt.")

    def _has_columns(self, separator: str) -> bool:
        """Whether every line has the separator outside quotes. In just some lines, it is punctuation."""
        return {separator in _QUOTED_CELL.sub("", line) for _, line in self.lines()} == {True}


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
