"""Make any text safe to show.

A byte that is not part of a character travels as a lone surrogate, Python's `surrogateescape`.
"""

import re

_STRAY_BYTES = re.compile("[\udc80-\udcff]+")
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
