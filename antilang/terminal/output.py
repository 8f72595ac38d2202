"""Output that can fail without losing the work."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TextIO

from antilang.errors import UserError


class _Patient(io.TextIOBase):
    """Passes text on until the stream fails, and drops it from then on."""

    def __init__(self, stream: TextIO, *, carry_on: bool) -> None:
        self.failure: OSError | None = None
        self._stream = stream
        self._carry_on = carry_on

    def isatty(self) -> bool:
        return self._stream.isatty()

    def fileno(self) -> int:
        return self._stream.fileno()

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError as error:
            self.failure = error
            # Python flushes the stream again when it exits, which must not fail too.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
            if not self._carry_on:
                raise
        return len(text)


@contextmanager
def patient_output(*, carry_on: bool) -> Iterator[None]:
    """With `carry_on`, let the block finish and save its files even if standard output fails, and only then raise.

    A closed pipe is no failure: the reader, such as `head`, has all that it wants.
    """
    output = _Patient(sys.stdout, carry_on=carry_on)
    try:
        with redirect_stdout(output):
            yield
    except OSError as error:
        if error is not output.failure:
            raise
    if output.failure and not isinstance(output.failure, BrokenPipeError):
        raise output.failure


def require_writable(*paths: Path | None) -> None:
    """Refuse a file that plainly cannot be written, before the work is done."""
    for path in filter(None, paths):
        if path.is_dir() or not path.parent.is_dir():
            raise UserError(f"Cannot write {path}: it must be a file in a folder that exists.")


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Name the file if writing it fails, which the error for a full disk does not."""
    try:
        yield
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from error
