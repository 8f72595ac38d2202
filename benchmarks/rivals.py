"""What the engine is raced against. They draw tokens and annotate nothing."""

import os
import subprocess
import sys
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

PROMPT, K, TOKENS = "This is ", 5, 50


class Rivals:
    """One model in float32, in transformers and in CTranslate2."""

    def __init__(self, name: str) -> None:
        self._model: Any = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32, local_files_only=True)
        tokenizer: Any = AutoTokenizer.from_pretrained(name, local_files_only=True)
        self._ids = tokenizer.encode(PROMPT)
        self._peer = subprocess.Popen(
            [sys.executable, "-m", "benchmarks.peer", name, PROMPT, str(TOKENS), str(torch.get_num_threads())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env={key: value for key, value in os.environ.items() if key != "GOMP_SPINCOUNT"},
        )

    def ctranslate2(self, rows: int) -> None:
        assert self._peer.stdin
        assert self._peer.stdout
        print(rows, file=self._peer.stdin, flush=True)
        assert int(self._peer.stdout.readline()) == TOKENS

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
