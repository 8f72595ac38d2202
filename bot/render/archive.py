"""A member's data as zip files, each under an upload limit."""

import io
from zipfile import ZIP_DEFLATED, ZipFile

from bot.render.export import account_record, run_record, to_json
from bot.render.masking import Mask
from bot.types import Account, Run

_LARGEST = 20 * 2**20
_ENTRY_BYTES = 200
"""More than a file takes in a zip's headers and directory."""


class Archive:
    def __init__(self, account: Account, mask: Mask, limit: int) -> None:
        self._mask = mask
        self._limit = min(limit, _LARGEST)
        self._part = 0
        self._begin()
        self._zip.writestr("account.json", to_json(account_record(account, mask)))

    def add(self, run: Run) -> tuple[str, bytes] | None:
        """Add a run. If it might not have fitted, return the name and bytes of the part that is now full."""
        text, full = to_json(run_record(run, self._mask)), None
        if self._buffer.tell() + len(text) + _ENTRY_BYTES * (len(self._zip.filelist) + 1) > self._limit:
            full = self.close()
            self._begin()
        self._zip.writestr(f"runs/{run.id}.json", text)
        return full

    def close(self) -> tuple[str, bytes]:
        self._zip.close()
        return f"antilang-data-{self._part}.zip", self._buffer.getvalue()

    def _begin(self) -> None:
        self._part += 1
        self._buffer = io.BytesIO()
        self._zip = ZipFile(self._buffer, "w", ZIP_DEFLATED)
