"""A member's data as zip files, each under an upload limit."""

import io
import json
from collections.abc import Iterable
from zipfile import ZIP_DEFLATED, ZipFile

from antilang.render import export
from antilang.render.decoding import Masker
from antilang.render.export import Json, to_json
from bot.domain.exports import TypedText, iso_time, snowflake
from bot.domain.runs import Run

_LARGEST = 20 * 2**20
_ENTRY_BYTES = 200
"""More than a file takes in a zip's headers and directory."""


class Archive:
    """Writes `account.json` and a file for each run, and starts a new zip when one is nearly full."""

    def __init__(self, account: Json, mask: Masker, limit: int) -> None:
        self._mask = mask
        self._limit = min(limit, _LARGEST)
        self._part = 0
        self._begin()
        self._zip.writestr("account.json", to_json({key: _masked(value, mask) for key, value in account.items()}))

    def add_all(self, runs: Iterable[Run]) -> list[tuple[str, bytes]]:
        """Add runs, and return the name and bytes of each part that this filled."""
        full = []
        for run in runs:
            # Not indented: that takes Python's JSON encoder five times as long.
            text = json.dumps(_run_record(run, self._mask), allow_nan=False)
            if self._buffer.tell() + len(text) + _ENTRY_BYTES * (len(self._zip.filelist) + 1) > self._limit:
                full.append(self.close())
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


def _masked(value: object, mask: Masker) -> object:
    if isinstance(value, TypedText):
        return mask(value)
    if isinstance(value, dict):
        return {key: _masked(item, mask) for key, item in value.items()}
    return [_masked(item, mask) for item in value] if isinstance(value, list) else value


def _run_record(run: Run, mask: Masker) -> Json:
    share = run.share and {
        "title": mask(run.share.title),
        "stars": run.share.stars,
        "shared_at": iso_time(run.share.shared_at),
    }
    return {
        "number": run.id,
        "created_at": iso_time(run.created_at),
        "server_id": snowflake(run.guild_id),
        "channel_id": snowflake(run.channel_id),
        "message_id": snowflake(run.message_id),
        "your_name": mask(run.author_name),
        "private": run.private,
        "flagged": run.flagged,
        "age_restricted": run.age_restricted,
        "origin": run.origin,
        "parent": run.parent_id,
        "share": share,
        "result": export.result(run.generations, mask),
    }
