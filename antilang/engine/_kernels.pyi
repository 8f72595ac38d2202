from typing import Any

from numpy.typing import NDArray

PANEL: int
LANES: int
MOST_POSITIONS: int

def linear(
    x: NDArray[Any], panels: NDArray[Any], bias: NDArray[Any], centre: NDArray[Any], y: NDArray[Any], gelu: bool, /
) -> None:
    """Fill `y` with `x @ (weight - centre).T + bias`. `centre` may be empty. bfloat16 panels come as uint16."""

def attend(
    query: NDArray[Any],
    keys: NDArray[Any],
    values: NDArray[Any],
    out: NDArray[Any],
    first: int,
    end: int,
    scale: float,
    /,
) -> None:
    """Fill `out` with one token's attention, (head, channel), over a span of caches of (head, position, channel)."""
