"""Measure what each sampler digs up, on prompts that were not used to choose the labelled tokens.

It prints the table of `docs/findings.md` and draws its plot.
"""

import asyncio
import statistics
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from antilang.analysis import CANDIDATE_SHARE, threshold
from antilang.analysis.labels import Source, labels
from antilang.analysis.tokens import GLITCH_BELOW, repeat_probability, repeat_test
from antilang.generation import Generation
from antilang.generator import Generator
from antilang.render import canvas
from antilang.render.canvas import MARGIN, SMALL, Canvas
from antilang.render.odds import odds
from antilang.samplers import BottomK, Normal, Sampler
from antilang.settings import EngineSettings, Limits
from benchmarks.survey import HELD_OUT, sample

PLOT = Path(__file__).parents[1] / "docs" / "images" / "findings.png"
SAMPLERS: dict[str, Sampler] = {f"k = {k:,}": BottomK(k) for k in (1, 5, 50, 1000)} | {"normal": Normal()}


@dataclass(frozen=True)
class Finding:
    """One row of the table."""

    tokens: int
    typical: float
    candidates: float
    distinct: int
    coverage: float


def measure(generations: list[Generation]) -> Finding:
    model, tokens = generations[0].model, [token for generation in generations for token in generation.tokens]
    return Finding(
        tokens=len(tokens),
        typical=statistics.median(token.logprob for token in tokens),
        candidates=statistics.fmean(model.undertrained[token.id] <= threshold(model) for token in tokens),
        distinct=len({token.id for token in tokens}),
        coverage=statistics.fmean(token.id in labels() for token in tokens),
    )


def print_sources(generations: list[Generation]) -> None:
    ids = [token.id for generation in generations for token in generation.tokens]
    shares: dict[Source, float] = dict.fromkeys(Source, 0)
    for token_id, times in Counter(ids).items():
        for source in (sources := labels()[token_id].sources if token_id in labels() else ()):
            shares[source] += times / len(sources) / len(ids)
    print(", ".join(f"{s.title} {share:.1%}" for s, share in sorted(shares.items(), key=lambda item: -item[1])))


async def print_glitches(generator: Generator, generations: list[Generation]) -> None:
    """Give each distinct token the repeat test."""
    model, times = generations[0].model, Counter(i for generation in generations for i in generation.ids)
    glitches = [
        i
        for batch in (list(times)[start : start + 100] for start in range(0, len(times), 100))
        for i, job in [(i, generator.submit([repeat_test(model, i)])) for i in batch]
        if repeat_probability((await job.result())[0]) < GLITCH_BELOW
    ]
    share = sum(times[i] for i in glitches) / times.total()
    print(f"{share:.1%} of tokens fail the repeat test: {len(glitches)} of {len(times):,} distinct ones.")


def plot(findings: dict[str, Finding]) -> bytes:
    left, room, row = 210, 640, 52
    panels = {
        "Tokens that are under-trained candidates": ([f.candidates for f in findings.values()], canvas.ORANGE),
        "Tokens that are on the labelled list": ([f.coverage for f in findings.values()], canvas.BLUE),
    }
    sheet, y = Canvas(len(panels) * (len(findings) + 1) * row + 130), 44
    for title, (shares, colour) in panels.items():
        sheet.text(MARGIN, y, title, bold=True)
        scale = room / max(shares)
        for name, share in zip(findings, shares, strict=True):
            y += row
            sheet.text(left - 16, y, name, align="right")
            sheet.bar(left, y, max(2, round(share * scale)), 36, colour)
            sheet.text(left + max(round(share * scale), 44) + 14, y, f"{share:.1%}", canvas.GREY)
        if colour == canvas.ORANGE:
            x = left + round(CANDIDATE_SHARE * scale)
            sheet.bar(x, y - 2 * row + 6, 3, 5 * row + 8, canvas.WHITE)
            sheet.text(x, y + row + 4, "chance: 2%", canvas.GREY, size=SMALL, align="centre")
        y += 2 * row + 14
    return sheet.png()


async def main() -> None:
    async with Generator(EngineSettings(), Limits()) as generator:
        await generator.load()
        written = {
            name: await sample(generator, HELD_OUT, sampler, range(100, 102)) for name, sampler in SAMPLERS.items()
        }
        await print_glitches(generator, written["k = 5"])
    findings = {name: measure(generations) for name, generations in written.items()}
    for name, f in findings.items():
        print(f"| {name} | {f.tokens:,} | {odds(f.typical)} | {f.candidates:.2%} | {f.distinct:,} | {f.coverage:.1%} |")
    print_sources(written["k = 5"])
    await asyncio.to_thread(PLOT.write_bytes, plot(findings))


if __name__ == "__main__":
    asyncio.run(main())
