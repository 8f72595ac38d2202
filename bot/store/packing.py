"""The stored form of tokens, ids, samplers and vocabularies. All numbers are little-endian."""

import json
import math
import struct
import zlib
from collections.abc import Sequence

from antilang.generation import Alternative, Backoff, Token
from antilang.samplers import Sampler

# id, logprob, rank, rank from the bottom, chance (NaN if chosen), backoff, alternatives at each end
_TOKEN = struct.Struct("<IfIIfBB")
_ALTERNATIVE = struct.Struct("<If")


def pack_tokens(tokens: Sequence[Token]) -> bytes:
    parts = []
    for t in tokens:
        chance = math.nan if t.chance is None else t.chance
        parts.append(_TOKEN.pack(t.id, t.logprob, t.rank, t.rank_from_bottom, chance, t.backoff, len(t.likeliest)))
        parts += [_ALTERNATIVE.pack(other.id, other.logprob) for other in t.likeliest + t.unlikeliest]
    return b"".join(parts)


def unpack_tokens(data: bytes) -> tuple[Token, ...]:
    tokens, end = [], 0
    while end < len(data):
        token_id, logprob, rank, from_bottom, chance, backoff, count = _TOKEN.unpack_from(data, end)
        start = end + _TOKEN.size
        end = start + 2 * count * _ALTERNATIVE.size
        others = tuple(Alternative(*fields) for fields in _ALTERNATIVE.iter_unpack(data[start:end]))
        chance = None if math.isnan(chance) else chance
        tokens.append(
            Token(token_id, logprob, rank, from_bottom, chance, others[:count], others[count:], Backoff(backoff))
        )
    return tuple(tokens)


def pack_ids(ids: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(ids)}I", *ids)


def unpack_ids(data: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(data) // 4}I", data)


def pack_floats(values: Sequence[float]) -> bytes:
    return struct.pack(f"<{len(values)}f", *values)


def unpack_floats(data: bytes) -> tuple[float, ...]:
    return struct.unpack(f"<{len(data) // 4}f", data)


def pack_pieces(pieces: Sequence[bytes]) -> bytes:
    return zlib.compress(b" ".join(piece.hex().encode() for piece in pieces), level=1)


def unpack_pieces(data: bytes) -> tuple[bytes, ...]:
    return tuple(map(bytes.fromhex, zlib.decompress(data).decode().split(" ")))


def pack_sampler(sampler: Sampler) -> str:
    return json.dumps(sampler.stored())


def unpack_sampler(text: str) -> Sampler:
    return Sampler.from_stored(json.loads(text))
