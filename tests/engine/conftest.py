import pytest
import torch
import transformers
from transformers import AutoModelForCausalLM, GPT2Config, GPTNeoConfig
from transformers.convert_slow_tokenizer import bytes_to_unicode

_SMALL = {"vocab_size": 300, "bos_token_id": 256, "eos_token_id": 256, "initializer_range": 0.08}
SHAPES = {
    "gpt2": GPT2Config(n_embd=32, n_layer=2, n_head=4, **_SMALL),
    "xl": GPT2Config(n_embd=25 * 8, n_layer=48, n_head=25, **_SMALL),
    "neo": GPTNeoConfig(
        hidden_size=64, num_layers=4, num_heads=16, attention_types=[[["global", "local"], 2]], **_SMALL
    ),
    "untied": GPT2Config(
        n_embd=32, n_layer=3, n_head=2, tie_word_embeddings=False, scale_attn_by_inverse_layer_idx=True, **_SMALL
    ),
}


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """Save a small random model of a given shape, with a tokenizer of bytes."""

    def save(shape):
        path = tmp_path_factory.mktemp("models") / shape
        torch.manual_seed(0)
        model = AutoModelForCausalLM.from_config(SHAPES[shape])
        for name, parameter in model.named_parameters():
            if name.endswith("bias") or ".ln_" in name:
                parameter.data += 0.1 * torch.randn_like(parameter)
        model.save_pretrained(path)
        vocabulary = {token: i for i, token in enumerate([*bytes_to_unicode().values(), "<|endoftext|>"])}
        transformers.GPT2Tokenizer(vocab=vocabulary, merges=[]).save_pretrained(path)
        return path

    return save
