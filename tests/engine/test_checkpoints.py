"""Checkpoints as people really save them."""

import json
from dataclasses import replace

import pytest
import torch
import transformers
from safetensors.torch import load_file

import antilang
from antilang.analysis import analyse
from antilang.analysis.labels import labels, labels_for
from antilang.engine import Scheduler
from antilang.render import analysis
from antilang.render.decoding import unmasked
from antilang.samplers import Normal
from antilang.settings import EngineSettings
from tests.engine.test_any_model import load
from tests.engine.test_loading import refusal
from tests.support.models import request, written
from tests.support.oracle import assert_agreement, staggered


def edit(file, **changes):
    file.write_text(json.dumps({k: v for k, v in (json.loads(file.read_text()) | changes).items() if v is not ...}))


@pytest.mark.parametrize("tied", [True, ...], ids=["says tied", "says nothing"])
async def test_a_saved_output_layer_that_differs_from_the_embeddings_is_used(folder, caplog, tied):
    path = folder("untied")
    edit(path / "config.json", tie_word_embeddings=tied)
    weights = load_file(path / "model.safetensors")
    assert not torch.equal(weights["lm_head.weight"], weights["transformer.wte.weight"])
    assert_agreement(path, await staggered(load(path), [5, 9]))
    assert "plain path" not in caplog.text


@pytest.mark.parametrize(
    ("config", "generation", "expected"),
    [
        ([256, 257], None, {256, 257}),
        (None, [257], {256, 257}),
        (None, None, {256}),
        (50256, 50256, {256}),
        (65, 65, {256}),
    ],
)
async def test_the_end_of_text_is_found_wherever_it_is_declared(folder, config, generation, expected):
    path = folder("gpt2", special=["<|end|>"])
    edit(path / "config.json", eos_token_id=config)
    edit(path / "generation_config.json", eos_token_id=generation)
    model = load(path)
    assert set(model.info.end_ids) == expected
    job = Scheduler(EngineSettings(), [model]).submit((request(model, sampler=Normal(1, 0, 1), tokens=1000),))
    (text,) = await job.result()
    assert (text.finish, expected & set(text.ids)) == ("end_of_text", set())


def test_a_fine_tunes_start_token_begins_an_empty_prompt_and_can_be_typed_on_request(folder):
    path = str(folder("gpt2", special=["<|startoftext|>"], bos_token_id=257))
    plain, special = antilang.load(path), antilang.load(path, special_tokens=True)
    prompts = [(plain, ""), (special, "<|startoftext|>"), (plain, "<|startoftext|>")]
    ids = [model.generate(text, max_new_tokens=1).request.prompt.ids for model, text in prompts]
    assert (ids[0], ids[1], len(ids[2])) == ((257,), (257,), 15)


def test_rows_of_padding_are_never_drawn_or_listed(folder):
    result = antilang.load(str(folder("gpt2"))).generate("a", bottom_k=200, max_new_tokens=60, seed=0)
    assert max(each.id for token in result.tokens for each in (token, *token.likeliest, *token.unlikeliest)) < 257


def test_added_tokens_read_as_typed(folder):
    assert load(folder("gpt2", added=["café", "kočka"])).encode("cafékočka") == [
        (257, "café".encode()),
        (258, "kočka".encode()),
    ]


def test_gpt2s_labels_survive_an_added_token_and_other_vocabularies_get_the_rest(folder, gpt2):
    padded = replace(gpt2.info, name="padded", size=50258, pieces=(*gpt2.info.pieces, b"[PAD]"))
    assert labels_for(padded) == labels()

    text = written(load(folder("gpt2")), "aab")
    found = analyse(text)
    assert [line.name for line in analysis.lines(text, found, unmasked, str)] == [
        "Commonest tokens",
        "Under-trained candidates",
    ]
    assert "only for GPT-2's vocabulary" in analysis.closing_note(found)


def test_a_lora_folder_is_named(tmp_path):
    (tmp_path / "adapter_config.json").write_text("{}")
    assert f"{tmp_path} is a LoRA adapter" in refusal(tmp_path)


def test_a_size_mismatch_gives_both_sizes(folder):
    edit((path := folder("gpt2")) / "config.json", vocab_size=400)
    assert "is [300, 32], and the config implies [400, 32]" in refusal(path)
    assert "has 307 tokens, but the model has embeddings for 300" in refusal(
        folder("gpt2", added=[f"w{i}" for i in range(50)])
    )


def test_a_truncated_file_is_named(folder):
    file = folder("gpt2") / "model.safetensors"
    file.write_bytes(file.read_bytes()[:-100])
    assert f"{file} is damaged or cut short" in refusal(file.parent)


def test_a_model_that_cannot_fit_is_refused_before_its_weights_are_read(tmp_path):
    transformers.LlamaConfig(hidden_size=16384, num_hidden_layers=400, num_attention_heads=128).save_pretrained(
        tmp_path
    )
    assert "GB of memory in float32" in refusal(tmp_path)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}, "code of its own"),
     ({"quantization_config": {"quant_method": "gptq"}}, "is quantised")],
)  # fmt: skip
def test_a_model_that_cannot_run_exactly_is_refused(folder, changes, cause):
    edit((path := folder("gpt2")) / "config.json", **changes)
    assert cause in refusal(path)


def test_a_tokenizer_that_loses_text_is_refused(folder):
    path = folder("gpt2")
    transformers.BertTokenizer(vocab={f"w{i}": i for i in range(200)}).save_pretrained(path)
    assert "neither byte-level nor SentencePiece" in refusal(path)
