"""Print texts in the heat map's colours as they are written."""

import codecs
from collections.abc import Sequence

from rich.console import Console

from antilang.analysis import analyse
from antilang.generation import Finish, Generation, Request, heading
from antilang.render import analysis, wording
from antilang.render.colours import colours
from antilang.render.decoding import unmasked
from antilang.render.odds import count, odds
from antilang.render.text import token_label, visible, visible_spaces


class Printer:
    """Prints what is new at each update. The halves of a comparison follow one another."""

    def __init__(self, requests: Sequence[Request], *, analysed: bool) -> None:
        texts = [Generation(request, (), None) for request in requests]
        self._headings = [heading(text, texts).upper() for text in texts] if len(texts) > 1 else []
        self._console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
        self._analysed = analysed
        self._decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
        self._finished = 0
        self._printed: int | None = None

    def update(self, generations: Sequence[Generation]) -> None:
        """Take the texts that were unfinished at the last update, in order."""
        for generation in generations:
            if self._printed is None:
                if self._headings:
                    self._console.print("\n" * self._finished + self._headings[self._finished], style="bold")
                self._write(generation.request.prompt.raw, "bold")
            for token, piece in list(zip(generation.tokens, generation.pieces, strict=True))[self._printed :]:
                fill, ink = colours(token.logprob)
                is_blank = piece.isspace() and not generation.request.sampler.readable
                self._write(visible_spaces(piece.decode()).encode() if is_blank else piece, f"{ink} on {fill}")
            self._printed = len(generation.tokens)
            if generation.finish is None:
                return
            self._console.print(visible(self._decoder.decode(b"", final=True)), end="\n\n")
            self._summarise(generation)
            self._finished, self._printed = self._finished + 1, None

    def _write(self, raw: bytes, style: str) -> None:
        self._console.print(visible(self._decoder.decode(raw)), style=style, end="")

    def _summarise(self, generation: Generation) -> None:
        request, show = generation.request, self._console.print
        if generation.tokens:
            show(wording.typical(generation))
        if generation.finish is Finish.END_OF_TEXT:
            show("The model ended the text.")
        if request.is_scoring:
            text, logprob = wording.most_surprising(generation, unmasked)
            show(f"Most surprising: {token_label(text).removeprefix('·') or '·'}, {odds(logprob)}")
            show(f"{count(len(generation.tokens), 'token')} · {request.model.label}", style="dim")
        else:
            show(f"{wording.method(request)} · {request.model.label} · seed {request.seed}", style="dim")
        for note in wording.notes([generation]):
            show(note, style="dim")
        if self._analysed:
            self._analyse(generation)

    def _analyse(self, generation: Generation) -> None:
        show, found = self._console.print, analyse(generation)
        if found is None:
            show(f"\n{analysis.NOTHING}")
            return
        show()
        for line in analysis.lines(generation, found, unmasked, quote="`{}`".format):
            show(f"{'█' * round(line.share * 20):<20}", style="#ffa42e", end=" ")
            show(f"{line.heading}: {line.examples}")
        show(analysis.closing_note(found), style="dim")
