"""Standard output that can fail without losing the work."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TextIO


class _Patient(io.TextIOBase):
    """Passes text on until the stream fails, and drops it from then on."""

    def __init__(self, stream: TextIO) -> None:
        self.failure: OSError | None = None
        self._stream = stream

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
        return len(text)


@contextmanager
def patient_output() -> Iterator[None]:
    """Let the block finish, and save its files, even if standard output fails. Only then raise the failure.

    A closed pipe is no failure: the reader, such as `head`, has all that it wants.
    """
    with redirect_stdout(output := _Patient(sys.stdout)):
        yield
    if output.failure and not isinstance(output.failure, BrokenPipeError):
        raise output.failure
