"""CTranslate2 in a process of its own, with its default thread settings. Each line of input is a number of rows."""

import sys
import tempfile

import ctranslate2
from transformers import AutoTokenizer


def main(name: str, prompt: str, tokens: int, threads: int) -> None:
    pieces = AutoTokenizer.from_pretrained(name, local_files_only=True).tokenize(prompt)
    with tempfile.TemporaryDirectory() as folder:
        ctranslate2.converters.TransformersConverter(name).convert(folder, quantization="float32", force=True)
        generator = ctranslate2.Generator(folder, compute_type="float32", intra_threads=threads)
    for line in sys.stdin:
        # Greedy, which is its fastest.
        results = generator.generate_batch(
            [pieces] * int(line), max_length=tokens, min_length=tokens, include_prompt_in_result=False
        )
        print(min(len(result.sequences_ids[0]) for result in results), flush=True)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))
