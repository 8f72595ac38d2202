"""Put any text into Discord's markdown so that it stays text."""

import re
from collections.abc import Sequence

from antilang.render.decoding import MaskedText
from antilang.render.text import clip, clip_start, one_line, visible, visible_spaces

_PHONE_COLUMNS, _NARROWEST = 29, 6


def fence_safe(text: str) -> str:
    """Make text visible, and separate its backticks with a zero-width space, since none can be escaped."""
    return re.sub("`(?=`)", "`\u200b", visible(text))


def code_block(text: str) -> str:
    """Fence text, which stops all markdown, links and mentions in it."""
    if not text.strip():
        text = visible_spaces(text) or "(nothing)"
    return f"```\n{fence_safe(text)}\n```"


def clip_for_block(text: str, limit: int) -> str:
    """Shorten text so that it keeps to a limit once `code_block` has escaped it."""
    return clip(fence_safe(text), limit).replace("\u200b", "")


def code_span(text: str, limit: int) -> str:
    """Quote text within a line. A backtick would end the span, so its look-alike stands in."""
    return f"`{clip(one_line(text), limit).replace('`', 'ˋ').strip() or '·'}`"


def quoted(label: str) -> str:
    """Quote a token that is already short enough."""
    return code_span(label, len(label) + 1)


def table(rows: Sequence[Sequence[str]], alignments: str) -> str:
    """Fence rows as columns, aligned `<` or `>`. Those aligned left are clipped until a line fits a phone."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    flexible = [column for column, alignment in enumerate(alignments) if alignment == "<"]
    for _ in range(sum(widths) + len(widths) - 1 - _PHONE_COLUMNS):
        widest = max(reversed(flexible), key=widths.__getitem__)
        widths[widest] = max(_NARROWEST, widths[widest] - 1)
    lines = (
        " ".join(
            f"{clip(cell, width):{side}{width}}" for cell, side, width in zip(row, alignments, widths, strict=True)
        )
        for row in rows
    )
    return code_block("\n".join(line.rstrip() for line in lines))


def excerpt(text: MaskedText, limit: int, lines: int = 12) -> tuple[str, bool]:
    """Fit the prompt's end and the continuation's start into a limit, measured after escaping.

    Also say whether anything was cut.
    """
    if text.continuation.isspace():
        text = MaskedText(text.prompt, (visible_spaces(text.continuation),), (False,))
    prompt, continuation = fence_safe(text.prompt), fence_safe(text.continuation)
    if len(prompt + continuation) <= limit and text.whole.count("\n") < lines:
        return text.whole, False
    lead = clip_start(prompt, max(limit // 4, limit - len(continuation)))
    if lead.count("\n") > 2:
        lead = "…" + "\n".join(lead.split("\n")[-3:])
    kept = (lead + clip(continuation, limit - len(lead))).split("\n")
    shown = "\n".join(kept[:lines]) + ("…" if len(kept) > lines else "")
    # The zero-width spaces counted toward the limit. `code_block` puts them back.
    return shown.replace("\u200b", ""), True


def small(line: str) -> str:
    """Set a line in small grey type."""
    return f"-# {line}"
