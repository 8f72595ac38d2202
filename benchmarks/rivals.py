"""What the engine is raced against. They draw tokens and annotate nothing."""

import tempfile
from typing import Any

import ctranslate2
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

PROMPT, K, TOKENS = "This is ", 5, 50


class Rivals:
    """One model in float32, in transformers and in CTranslate2."""

    def __init__(self, name: str) -> None:
        self._model: Any = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32, local_files_only=True)
        tokenizer: Any = AutoTokenizer.from_pretrained(name, local_files_only=True)
        self._ids, self._pieces = tokenizer.encode(PROMPT), tokenizer.tokenize(PROMPT)
        with tempfile.TemporaryDirectory() as folder:
            ctranslate2.converters.TransformersConverter(name).convert(folder, quantization="float32", force=True)
            self._peer = ctranslate2.Generator(folder, compute_type="float32", intra_threads=torch.get_num_threads())

    def ctranslate2(self, rows: int) -> None:
        """Greedy, which is its fastest."""
        options = {"max_length": TOKENS, "min_length": TOKENS, "include_prompt_in_result": False}
        for written in self._peer.generate_batch([self._pieces] * rows, **options):
            assert len(written.sequences_ids[0]) == TOKENS

    @torch.inference_mode()
    def reference(self) -> None:
        """Run the whole text through the model again at each step, as the original experiment did."""
        ids = torch.tensor([self._ids])
        for _ in range(TOKENS):
            probabilities, bottom = self._model(ids, use_cache=False).logits[0, -1].softmax(0).topk(K, largest=False)
            ids = torch.cat([ids, bottom[torch.multinomial(probabilities, 1)][None]], dim=1)

    @torch.inference_mode()
    def generate(self, rows: int) -> None:
        def bottom_k(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            values, bottom = scores.topk(K, largest=False)
            return torch.full_like(scores, -torch.inf).scatter(1, bottom, values)

        ids = torch.tensor([self._ids] * rows)
        options = {"do_sample": True, "top_k": 0, "max_new_tokens": TOKENS, "eos_token_id": None, "pad_token_id": 0}
        written = self._model.generate(ids, attention_mask=torch.ones_like(ids), logits_processor=[bottom_k], **options)
        assert written.shape == (rows, len(self._ids) + TOKENS)

    @torch.inference_mode()
    def floor(self) -> None:
        """Read every weight matrix once for each token, and do nothing else."""
        matrices = [weight for weight in self._model.parameters() if weight.dim() == 2]
        for _ in range(TOKENS):
            for matrix in matrices:
                matrix.sum()
