"""A checkpoint's tokenizer, and the bytes that each of its tokens stands for."""

from tokenizers import Tokenizer
from tokenizers.decoders import ByteLevel
from transformers import AutoTokenizer
from transformers.convert_slow_tokenizer import bytes_to_unicode

from antilang.errors import UserError


def load_tokenizer(source: str, embedding_rows: int, *, local: bool) -> Tokenizer:
    """Load a byte-level tokenizer. Its options are set here once, because changing them is not thread-safe."""
    loaded = AutoTokenizer.from_pretrained(source, local_files_only=local, trust_remote_code=False)
    tokenizer: Tokenizer = loaded.backend_tokenizer
    if tokenizer.get_vocab_size() < 256:
        raise OSError("its tokenizer files are missing.")
    if not isinstance(tokenizer.decoder, ByteLevel) or tokenizer.get_vocab_size() > embedding_rows:
        raise UserError(f"{source} needs a byte-level tokenizer, like GPT-2's, that fits its embeddings.")
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True  # A typed "<|endoftext|>" stays text.
    return tokenizer


def token_pieces(tokenizer: Tokenizer, size: int) -> tuple[bytes, ...]:
    """Recover each token's bytes by inverting GPT-2's byte-to-character table."""
    byte_of = {character: byte for byte, character in bytes_to_unicode().items()}
    pieces = [f"<|{i}|>".encode() for i in range(size)]
    for token, i in tokenizer.get_vocab().items():
        pieces[i] = bytes(map(byte_of.__getitem__, token)) if set(token) <= byte_of.keys() else token.encode()
    return tuple(pieces)
