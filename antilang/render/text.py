"""Make any text safe to show.

A byte that is not part of a character travels as a lone surrogate, Python's `surrogateescape`.
"""

import re

import regex

_STRAY_BYTES = re.compile("[\udc80-\udcff]+")
_SHOWN_AS_TYPED = r"(?<=[^\s\p{C}])[\u200c\u200d](?=[^\s\p{C}])|(?<=\U0001f3f4)[\U000e0061-\U000e007a]{4,6}\U000e007f"
"""A joiner between two characters, as in Persian and in emoji, and the letters of a flag such as Scotland's."""

_UNPRINTABLE = regex.compile(
    rf"(?:{_SHOWN_AS_TYPED})(*SKIP)(*FAIL)|(?!\n)[\p{{C}}\p{{Zl}}\p{{Zp}}\u115f\u1160\u3164\uffa0]"
)
"""`regex` knows a newer Unicode than Python may, so it does not take a recent emoji for unassigned."""


def decode(raw: bytes) -> str:
    return raw.decode(errors="surrogateescape")


def plain(text: str) -> str:
    """Turn stray bytes into U+FFFD, as the tokenizer's own decoding does, for a UTF-8 file."""
    return text.encode(errors="surrogateescape").decode(errors="replace")


def well_formed(text: str) -> str:
    """Replace lone surrogates, which cannot be encoded as UTF-8."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


def escape(character: str) -> str:
    code = ord(character)
    return f"‹{code:02X}›" if code < 0x80 else f"‹U+{code:04X}›"


def visible(text: str) -> str:
    """Spell out stray bytes and every character that is not printable. Newlines stay."""
    text = _STRAY_BYTES.sub(lambda run: f"‹{run[0].encode(errors='surrogateescape').hex(' ').upper()}›", text)
    return str(_UNPRINTABLE.sub(lambda found: escape(found[0]), text))


def one_line(text: str) -> str:
    return visible(text).replace("\n", "↵")


def token_label(text: str) -> str:
    """Show a token alone, where its spaces would otherwise be lost."""
    return visible_spaces(text) if text.isspace() else re.sub("^ ", "·", one_line(text))


def visible_spaces(text: str) -> str:
    """Show a text that is nothing but white space."""
    return re.sub(r"\s", lambda found: escape(found[0]), one_line(text).replace(" ", "·"))


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def clip_start(text: str, limit: int) -> str:
    return text if len(text) <= limit else "…" + text[1 - limit :]
