"""The plain sentences that explain a result, wherever it is shown."""

from collections.abc import Iterable, Sequence

from antilang.generation import Backoff, Finish, Generation, Request
from antilang.render.decoding import Masker, chips, decode_masked
from antilang.render.odds import odds

_TRY_A_DEPTH = "Try a depth, such as 5,000."
_NO_CHOICE = (
    "This reads normally because in the toy model's story most pairs of words have only one follower, "
    "which is then both the likeliest and the rarest."
)
_BACKOFFS = {
    Backoff.LAST_WORD: "Where its story never has the last two words together, the toy model went by the last word.",
    Backoff.ALL_WORDS: "Where the last word is not in its story, the toy model went by how common all words are.",
}


def typical(generation: Generation, emphasis: str = "") -> str:
    """Say how likely the model found the text. `emphasis` goes on both sides of the odds."""
    if not generation.tokens:
        return (
            "The model ended the text at once." if generation.finish is Finish.END_OF_TEXT else "Nothing written yet."
        )
    chance = odds(generation.typical_logprob)
    given = f"{emphasis}no{emphasis}" if chance == "never" else f"a {emphasis}{chance}{emphasis}"
    return f"{generation.model.title} gave a typical token here {given} chance."


def method(request: Request) -> str:
    """Say how the tokens were picked."""
    return request.sampler.describe(request.model) if request.max_new_tokens else "Picked one by one"


def backoff_notes(backoffs: Iterable[Backoff]) -> list[str]:
    return [_BACKOFFS[backoff] for backoff in sorted(set(backoffs) - {Backoff.NONE})]


def notes(generations: Sequence[Generation]) -> list[str]:
    """Explain a text that is duller or more ordinary than a reader would expect."""
    backoffs = backoff_notes(token.backoff for generation in generations for token in generation.tokens)
    no_choice = any(
        g.model.counts_words and g.request.sampler.inverted and any(token.logprob == 0 for token in g.tokens)
        for g in generations
    )
    stuck = [
        f"The very bottom of {g.model.label} is only a few tokens. {_TRY_A_DEPTH}" for g in generations if _is_stuck(g)
    ]
    return [*([_NO_CHOICE] if no_choice else []), *backoffs, *stuck]


def _is_stuck(generation: Generation) -> bool:
    """Whether anti-language is mostly blank, or goes round among a few tokens."""
    if generation.request.sampler.readable or generation.model.counts_words or len(generation.ids) < 10:
        return False
    blank = sum(not piece.strip() for piece in generation.pieces)
    return 2 * blank > len(generation.ids) or 3 * len(set(generation.ids)) <= len(generation.ids)


def most_surprising(generation: Generation, mask: Masker) -> tuple[str, float]:
    """Return the text and log-probability of the least likely token, or of the character that it is part of."""
    worst = min(range(len(generation.tokens)), key=lambda index: generation.tokens[index].logprob)
    _, text, logprob = max(chip for chip in chips(generation, decode_masked(generation, mask)) if chip[0] <= worst)
    return text, logprob
