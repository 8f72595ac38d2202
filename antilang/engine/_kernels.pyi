from typing import Any

from numpy.typing import NDArray

PANEL: int
"""The best width for a panel of weights: 32 with AVX-512, and else 16, which always works."""
CHANNEL_GROUP: int
"""A head's channels must be a multiple of this."""
MOST_POSITIONS: int

def linear(
    x: NDArray[Any],
    panels: NDArray[Any],
    bias: NDArray[Any],
    centre: NDArray[Any],
    y: NDArray[Any],
    gelu: bool,
    add: bool,
    /,
) -> None:
    """Put `x @ (weight - centre).T + bias` in `y`, or add it. `centre` may be empty. bfloat16 panels come as uint16."""

def normalise(x: NDArray[Any], y: NDArray[Any], weight: NDArray[Any], bias: NDArray[Any], epsilon: float, /) -> None:
    """Fill `y` with the layer norm of each row of `x`."""

def attend(
    query: NDArray[Any],
    key: NDArray[Any],
    value: NDArray[Any],
    out: NDArray[Any],
    tokens: tuple[tuple[int, NDArray[Any], NDArray[Any], int, int], ...],
    scale: float,
    /,
) -> None:
    """Cache some rows' keys and values, and fill those rows of `out`. The four arrays are (row, head, channel).

    Each token is its row, its key and value caches as (head, position, channel), the first position that it sees, and
    its own.
    """
