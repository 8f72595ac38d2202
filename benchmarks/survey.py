"""Find the tokens that bottom-5 sampling surfaces most, which are the ones worth labelling.

It uses the even lines of `prompts.txt`. The odd ones are held out for `benchmarks.findings.samplers`.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import antilang
from antilang import LanguageModel, Result
from antilang.samplers import BottomK, Sampler

PROMPTS = Path(__file__).with_name("prompts.txt").read_text(encoding="utf-8").splitlines()
SURVEYED, HELD_OUT = PROMPTS[0::2], PROMPTS[1::2]


def sample(model: LanguageModel, prompts: Sequence[str], sampler: Sampler, rounds: range) -> list[Result]:
    """Write 50 tokens for each prompt, once in each round. No two texts share a seed."""
    seeded = ((prompt, number * len(prompts) + i) for number in rounds for i, prompt in enumerate(prompts))
    return list(model.run(model.requests(prompt, [sampler], 50, seed)[0] for prompt, seed in seeded))


def token_counts(results: Iterable[Result]) -> Counter[int]:
    return Counter(token_id for result in results for token_id in result.ids)


def main(seeds: int, top: int) -> None:
    model = antilang.load("gpt2")
    for token_id, count in token_counts(sample(model, SURVEYED, BottomK(5), range(seeds))).most_common(top):
        print(token_id, json.dumps(model.info.pieces[token_id].decode(errors="backslashreplace")), count, sep="\t")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=24)
    parser.add_argument("--top", type=int, default=1500)
    main(**vars(parser.parse_args()))
