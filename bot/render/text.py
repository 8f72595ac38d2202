"""Make any text safe to show.

A byte that is not part of a character travels as a lone surrogate, Python's `surrogateescape`.
"""

import re
from collections.abc import Sequence

_STRAY_BYTES = re.compile("[\udc80-\udcff]+")
_PHONE_COLUMNS, _NARROWEST = 29, 6
_BLANK_LETTERS = "\u115f\u1160\u3164\uffa0"


def decode(raw: bytes) -> str:
    return raw.decode(errors="surrogateescape")


def plain(text: str) -> str:
    """Turn stray bytes into U+FFFD, as the tokenizer's own decoding does, for a UTF-8 file."""
    return text.encode(errors="surrogateescape").decode(errors="replace")


def escape(character: str) -> str:
    code = ord(character)
    return f"‹{code:02X}›" if code < 0x80 else f"‹U+{code:04X}›"


def visible(text: str) -> str:
    """Spell out stray bytes and every character that is not printable. Newlines stay."""
    text = _STRAY_BYTES.sub(lambda run: f"‹{run[0].encode(errors='surrogateescape').hex(' ').upper()}›", text)
    return "".join(c if c == "\n" or (c.isprintable() and c not in _BLANK_LETTERS) else escape(c) for c in text)


def one_line(text: str) -> str:
    return visible(text).replace("\n", "↵")


def token_label(text: str) -> str:
    """Show a token alone, where its spaces would otherwise be lost."""
    return one_line(text).replace(" ", "·") if text.isspace() else re.sub("^ ", "·", one_line(text))


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def clip_start(text: str, limit: int) -> str:
    return text if len(text) <= limit else "…" + text[1 - limit :]


def fence_safe(text: str) -> str:
    """Make text visible, and part its backticks with a zero-width space, since none can be escaped."""
    return re.sub("`(?=`)", "`\u200b", visible(text))


def code_block(text: str) -> str:
    """Fence text, which stops all markdown, links and mentions in it."""
    if not text.strip(" \n"):
        text = text.replace(" ", "·").replace("\n", "↵") or "(nothing)"
    return f"```\n{fence_safe(text)}\n```"


def code_span(text: str, limit: int) -> str:
    """Quote text within a line. A backtick would end the span, so its look-alike stands in."""
    return f"`{clip(one_line(text), limit).replace('`', 'ˋ').strip() or '·'}`"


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
