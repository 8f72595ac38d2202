import copy

import pytest
import torch
import transformers
from transformers import AutoConfig, AutoModelForCausalLM, GPT2Config, GPTNeoConfig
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

_LAYERS = _SMALL | {
    "pad_token_id": None,
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
}
_GROUPED = _LAYERS | {"num_key_value_heads": 2, "head_dim": 8}
_WINDOWED = _GROUPED | {"sliding_window": 20}
_MIXED = _WINDOWED | {"layer_types": ["sliding_attention", "full_attention"]}
FAST_FAMILIES = {
    "llama": _GROUPED | {"max_position_embeddings": 131072},
    "mistral": _WINDOWED,
    "qwen2": _MIXED | {"use_sliding_window": True},
    "qwen3": _GROUPED,
    "gemma2": _MIXED | {"attn_logit_softcapping": 0.1, "final_logit_softcapping": 1.0, "query_pre_attn_scalar": 4},
    "gemma3_text": _MIXED,
    "phi": _LAYERS,
    "phi3": _WINDOWED,
    "olmo2": _GROUPED,
    "gpt_neox": _LAYERS,
    "granite": _GROUPED | {"logits_scaling": 0.5},
    "opt": _LAYERS | {"ffn_dim": 64, "word_embed_proj_dim": 32},
}
PLAIN_FAMILIES = {
    "bloom": _SMALL | {"hidden_size": 32, "n_layer": 2, "n_head": 4},
    "gpt_oss": _MIXED | {"num_local_experts": 2, "num_experts_per_tok": 1},
    "mamba": _SMALL | {"hidden_size": 32, "num_hidden_layers": 2},
}
SHAPES |= {name: AutoConfig.for_model(name, **shape) for name, shape in (FAST_FAMILIES | PLAIN_FAMILIES).items()}


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """Save a small random model of a given shape, with a tokenizer of bytes. Its last 43 rows are padding."""

    def save(shape, added=(), special=(), **changes):
        path, config = tmp_path_factory.mktemp("models") / shape, copy.deepcopy(SHAPES[shape])
        config.update(changes)
        torch.manual_seed(0)
        model = AutoModelForCausalLM.from_config(config)
        for name, parameter in model.named_parameters():
            if name.endswith("bias") or ".ln_" in name:
                parameter.data += 0.1 * torch.randn_like(parameter)
        model.save_pretrained(path)
        vocabulary = {token: i for i, token in enumerate([*bytes_to_unicode().values(), "<|endoftext|>"])}
        tokenizer = transformers.GPT2Tokenizer(vocab=vocabulary, merges=[])
        tokenizer.add_tokens(list(added))
        tokenizer.add_tokens(list(special), special_tokens=True)
        tokenizer.save_pretrained(path)
        return path

    return save
