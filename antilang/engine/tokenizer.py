"""A checkpoint's tokenizer, and the bytes that each of its tokens stands for."""

import json
import re
from collections.abc import Iterable
from typing import Any

from tokenizers import Tokenizer
from transformers import AutoTokenizer
from transformers.convert_slow_tokenizer import bytes_to_unicode

from antilang.errors import UserError

_BYTE_TOKEN = re.compile("<0x([0-9A-F]{2})>")
_BYTE_OF = {character: byte for byte, character in bytes_to_unicode().items()}


class Vocabulary:
    """A byte-level tokenizer, or a SentencePiece one with byte fallback: the kinds that can write any text.

    Its options are set once, because changing them is not thread-safe.
    """

    def __init__(self, source: str, rows: int, *, local: bool, special_tokens: bool) -> None:
        self._loaded: Any = AutoTokenizer.from_pretrained(source, local_files_only=local, trust_remote_code=False)
        backend: Tokenizer | None = getattr(self._loaded, "backend_tokenizer", None)
        if backend is not None and backend.get_vocab_size(with_added_tokens=False) < 100:
            raise OSError("its tokenizer files are missing.")
        decoder = json.dumps(json.loads(backend.to_str())["decoder"]) if backend else ""
        byte_level = '"ByteLevel"' in decoder
        if backend is None or not (byte_level or '"ByteFallback"' in decoder):
            raise UserError(
                f"{source}'s tokenizer is neither byte-level nor SentencePiece with byte fallback, "
                "so its tokens cannot be turned back into exact text."
            )
        backend.no_truncation()
        backend.no_padding()
        backend.encode_special_tokens = not special_tokens
        self._tokenizer = backend

        added = backend.get_added_tokens_decoder()
        self._special = {i for i, token in added.items() if token.special}
        # A special token past the embeddings, such as an unused [PAD], is harmless while it cannot be typed.
        tokens = {i: t for t, i in backend.get_vocab().items() if i < rows or special_tokens or i not in self._special}
        self.size = len(tokens)
        if max(tokens) >= rows:
            raise UserError(
                f"{source}'s tokenizer has {max(tokens) + 1:,} tokens, but the model has embeddings for {rows:,}. "
                "Use the tokenizer that it was trained with."
            )
        if max(tokens) >= self.size:
            raise UserError(f"{source}'s tokenizer leaves gaps between its token ids, which is not supported.")
        pieces = [_bytes_of(tokens[i], byte_level=byte_level, added=i in added) for i in range(self.size)]
        self.pieces = (*pieces, *(f"<|{i}|>".encode() for i in range(self.size, rows)))
        """For every row of the embeddings."""

        marked = backend.encode("a", add_special_tokens=True)
        self.prefix_ids = tuple(marked.ids[: marked.special_tokens_mask.index(0)])
        self._anchor = self._ids("\n")

    def encode(self, text: str, *, continuing: bool = False) -> list[tuple[int, bytes]]:
        ids = self._ids(text)
        starts_with_own_space = b"".join(self.pieces[i] for i in ids) == b" " + text.encode()
        if (
            starts_with_own_space
            and continuing
            and (longer := self._ids("\n" + text))[: len(self._anchor)] == self._anchor
        ):
            return [(i, self.pieces[i]) for i in longer[len(self._anchor) :]]
        tokens = [(i, self.pieces[i]) for i in ids]
        if starts_with_own_space:
            tokens[0] = ids[0], tokens[0][1][1:]
        return tokens

    def end_ids(self, declared: Iterable[object]) -> tuple[int, ...]:
        """Gather the ends that the configs declare and the tokenizer's own."""
        return self._markers([*declared, self._loaded.eos_token_id])

    def start_id(self, declared: Iterable[object], end_ids: tuple[int, ...]) -> int | None:
        """Choose the token before a new text: the model's own start token, or else the end of the text before."""
        starts = self._markers([self._loaded.bos_token_id, *declared])
        return next(iter([*self.prefix_ids, *(i for i in starts if i not in end_ids), *starts, *end_ids]), None)

    def _markers(self, declared: list[object]) -> tuple[int, ...]:
        """Keep the declared ids that exist. A config is often left at a default, so special tokens outrank others."""
        ids: list[Any] = [
            i for each in declared for i in (each if isinstance(each, list) else [each]) if i in range(self.size)
        ]
        return tuple(dict.fromkeys([i for i in ids if i in self._special] or ids))

    def _ids(self, text: str) -> list[int]:
        ids: list[int] = self._tokenizer.encode(text, add_special_tokens=False).ids
        return ids


def _bytes_of(token: str, *, byte_level: bool, added: bool) -> bytes:
    if byte_level:
        # Its own tokens are spelled in GPT-2's byte-to-character table. Added ones are plain text.
        return token.encode() if added or not set(token) <= _BYTE_OF.keys() else bytes(map(_BYTE_OF.__getitem__, token))
    return bytes.fromhex(byte[1]) if (byte := _BYTE_TOKEN.fullmatch(token)) else token.replace("▁", " ").encode()
