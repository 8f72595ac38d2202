"""The look that the plots share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

from antilang.render.canvas import BACKGROUND, GREY, WHITE

_FOLDER = Path(__file__).parents[2] / "docs" / "images"
_STYLE = {
    "font.size": 12,
    "figure.facecolor": BACKGROUND,
    "axes.facecolor": BACKGROUND,
    "text.color": WHITE,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    **dict.fromkeys(["axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color"], GREY),
}


@contextmanager
def plot(name: str, title: str, height: float) -> Iterator[Any]:
    """Yield a figure to draw on, and then save it among the manual's images."""
    with rc_context(_STYLE):
        figure = Figure((8, height), dpi=125, layout="constrained")
        figure.suptitle(title, fontweight="bold")
        yield figure
        figure.savefig(_FOLDER / f"{name}.png")


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
