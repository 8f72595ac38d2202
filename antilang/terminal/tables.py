"""A batch's results, as CSV or as JSON Lines."""

import csv
import json
import re
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TextIO

from antilang.errors import UserError
from antilang.render.text import escape
from antilang.result import Result, Row
from antilang.terminal.output import require_writable, writing_to

_FORMULA = re.compile(r"'*\s*[=+\-@]")
"""How a formula starts. Apostrophes before it count, so that taking one off again always gives the text back."""

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
"""Anti-language is full of these. pandas cuts a cell at a NUL, and a terminal obeys an escape."""


class Table(ExitStack):
    """Writes each result at once, to a file or else to standard output. An old file stays until the first result."""

    def __init__(self, path: Path | None, *, as_json: bool) -> None:
        super().__init__()
        require_writable(path)
        endings = (".jsonl",) if as_json else (".csv", ".jsonl")
        if path and path.suffix.lower() not in endings:
            raise UserError(f"The name of the --output file must end in {' or '.join(endings)}.")
        self.written = 0
        self._path = path
        self._as_json = path.suffix.lower() == ".jsonl" if path else as_json
        self._file: TextIO = sys.stdout

    def write(self, line: int, model: str, result: Result) -> None:
        """Add the result for a line of the prompt file."""
        if self._path and not self.written:
            # Excel reads a CSV file as UTF-8 only if it starts with a byte order mark.
            encoding = "utf-8" if self._as_json else "utf-8-sig"
            self.enter_context(writing_to(self._path))
            self._file = self.enter_context(self._path.open("w", encoding=encoding, newline=""))
        if self._as_json:
            self._file.write(json.dumps({"line": line, **result.to_dict(), "model": model}, allow_nan=False) + "\n")
        else:
            self._write_csv({"line": line, **result.summary(), "model": model})
        self.written += 1
        self._file.flush()

    def _write_csv(self, row: Row) -> None:
        writer = csv.writer(self._file, quoting=csv.QUOTE_NONNUMERIC)
        if not self.written:
            writer.writerow(row)
        writer.writerow(_inert(cell) if isinstance(cell, str) else cell for cell in row.values())


def _inert(text: str) -> str:
    """Keep a cell from being run as a formula, or from steering a terminal."""
    text = _CONTROL.sub(lambda found: escape(found[0]), text)
    return f"'{text}" if _FORMULA.match(text) else text
