"""Other families than GPT-2's, against transformers."""

import math

import pytest
import torch
import transformers
from transformers import AutoModelForCausalLM

from antilang.engine import Scheduler
from antilang.engine.kernels import Kernels, available
from antilang.engine.loading import load_models
from antilang.generator import Generator
from antilang.language_model import LanguageModel
from antilang.render.decoding import unmasked
from antilang.samplers import BottomK
from antilang.settings import EngineSettings, Limits
from cogs.ui.captions import body
from tests.engine.conftest import FAST_FAMILIES, PLAIN_FAMILIES
from tests.support.models import request
from tests.support.oracle import assert_agreement, staggered


def load(name):
    return load_models(EngineSettings(models=[str(name)], device="cpu"))[0]


@pytest.mark.parametrize("family", FAST_FAMILIES)
async def test_a_family_runs_batched_and_agrees_past_its_window(folder, caplog, family):
    model = load(path := folder(family))
    assert (caplog.text, model.info.context_length <= 4096) == ("", True)
    assert_agreement(path, await staggered(model, [2, 150, 17, 70]))


@pytest.mark.parametrize("family", PLAIN_FAMILIES)
async def test_a_family_with_features_that_we_lack_runs_on_the_plain_path_and_the_log_says_so(folder, caplog, family):
    model = load(path := folder(family))
    assert f"{family} runs on the slower plain path" in caplog.text
    assert ("cannot keep a cache" in caplog.text) == (family == "mamba")
    assert_agreement(path, await staggered(model, [2, 70, 17]))


@pytest.mark.parametrize("family", ["llama", "gpt2"])
async def test_a_fast_path_that_is_wrong_is_found_out_at_load(folder, monkeypatch, caplog, family):
    monkeypatch.setattr("antilang.engine.models.attention.Attention._mask", lambda *_: None)
    model = load(path := folder(family))
    assert "differed from transformers'" in caplog.text
    assert_agreement(path, await staggered(model, [9, 3]))


async def test_a_window_that_attention_is_not_told_of_is_found_although_the_check_is_shorter(folder, caplog):
    load(folder("llama", sliding_window=100))
    assert "only through a mask" in caplog.text


@pytest.mark.parametrize("family", ["mistral", "bloom"])
async def test_an_exploration_can_go_back_on_either_path(folder, family):
    model, ids = load(path := folder(family)), list(range(90))
    scheduler = Scheduler(EngineSettings(), [model])
    prompts = [ids[:60], ids[:61], ids[:61], ids[:50], ids, [9]]
    assert_agreement(
        path, [(await scheduler.submit((request(model, p, tokens=1),), None, 1).result())[0] for p in prompts]
    )


@pytest.mark.parametrize("name", ["smollm2", "EleutherAI/gpt-neo-125m"])
async def test_real_weights_agree_alone_and_in_a_changing_batch(caplog, name):
    model = load(name)
    assert "plain path" not in caplog.text
    assert_agreement(model.info.name, [*await staggered(model, [4]), *await staggered(model, [3, 270, 20])])


async def test_pythia_is_as_near_to_float64_as_transformers_float32_is_and_its_dead_bottom_is_explained(caplog):
    model = load("pythia-160m")
    generations = await staggered(model, [3, 70, 20])
    with torch.inference_mode():
        oracles = [
            AutoModelForCausalLM.from_pretrained(model.info.name, dtype=d) for d in (torch.float32, torch.float64)
        ]
        texts = [torch.tensor([g.request.prompt.ids + g.ids]) for g in generations]
        own_error = max(
            torch.sub(*(o(ids).logits.log_softmax(-1) for o in oracles)).abs().max().item() for ids in texts
        )
    assert "plain path" not in caplog.text
    assert_agreement(model.info.name, generations, torch.float64, max(1e-3, 2 * own_error))

    bottom = LanguageModel(model).generate("This is", max_new_tokens=12, seed=1)
    assert (model.info.size, max(bottom.ids) < 50277, bottom.typical_logprob < -300 * math.log(10)) == (
        50277,
        True,
        True,
    )
    shown, _ = body([bottom], unmasked)
    assert all(part in shown for part in ("×10³", "···", "Try a depth"))


AWKWARD = ["Hello world", " two  spaces ", "tab\there\n\nkočka 🤗 日本", "<s> and <0x41>", "a\0b"]


@pytest.fixture
def sentencepiece(folder):
    path = folder("llama", bos_token_id=1, eos_token_id=2)
    merges = [("▁", "w"), ("l", "l"), ("▁w", "o")]
    tokens = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256)), *"▁Helowrda", *map("".join, merges)]
    for old in path.glob("tokenizer*"):
        old.unlink()
    vocabulary = {token: i for i, token in enumerate(tokens)}
    transformers.LlamaTokenizer(vocab=vocabulary, merges=merges, add_bos_token=True).save_pretrained(path)
    return path


async def test_sentencepiece_round_trips_awkward_text_after_its_start_token(sentencepiece):
    model, oracle = load(sentencepiece), transformers.AutoTokenizer.from_pretrained(sentencepiece)
    async with Generator(EngineSettings(), Limits(), [model]) as generator:
        for text in AWKWARD:
            for prompt in ("", "Hello"):
                (scored,) = await generator.submit([generator.scoring(model.info, text, prompt)]).result()
                assert (scored.text, scored.request.prompt.ids[0]) == (text, 1)
            assert b"".join(model.info.pieces[i] for i in scored.ids) == text.encode()
        prompts = [
            generator.requests(model.info, text, [BottomK()], 1, 0)[0].prompt.ids for text in ("Hello world", "")
        ]
    assert prompts == [tuple(oracle("Hello world").input_ids), (1,)]
    assert (model.info.end_ids, len(model.info.undertrained)) == ((2,), model.info.size)


@pytest.mark.skipif(Kernels.NATIVE not in available(torch.device("cpu")), reason="the C kernels were not compiled")
@pytest.mark.parametrize("tied", [True, False])
async def test_transformers_keeps_no_copy_of_a_matrix_that_the_kernels_hold(folder, tied):
    path = folder("llama", tie_word_embeddings=tied)
    model = load_models(EngineSettings(models=[str(path)], device="cpu"))[0]
    network = model._network
    assert [name for name, each in network._model.named_parameters() if each.dim() == 2 and each.numel()] == []
    assert (network.embeddings is network._head.embeddings) == tied
    assert_agreement(path, await staggered(model, [5, 70]))


@pytest.mark.skipif(Kernels.NATIVE not in available(torch.device("cpu")), reason="the C kernels were not compiled")
@pytest.mark.parametrize("width", [1536, 1001])
def test_another_family_gives_the_same_bits_in_any_batch_on_many_threads(folder, width):
    model, before = LanguageModel(load(folder("llama", intermediate_size=width))), torch.get_num_threads()
    prompts = ["ab" * (1 + 7 * i % 40) for i in range(12)]
    torch.set_num_threads(7)
    try:
        assert model.generate(prompts, max_new_tokens=3, seed=1) == [
            model.generate(prompt, max_new_tokens=3, seed=1) for prompt in prompts
        ]
    finally:
        torch.set_num_threads(before)
