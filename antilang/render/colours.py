"""One continuous colour scale for odds."""

import math
from bisect import bisect_right

from PIL import ImageColor

# By the power of ten of the odds. Each stop is lighter than the last, also to the colour-blind, and three of them
# lie from 6.5 to 9, where most bottom-5 tokens do.
_STOPS = {
    0: "#262b3b",
    1: "#1b3f7d",
    2: "#3547b5",
    3: "#7348bd",
    4.5: "#b5479b",
    6.5: "#e8615f",
    8: "#fb9435",
    9: "#ffd04f",
    12: "#ffffff",
}
_POWERS = [*_STOPS]
_RGB = [ImageColor.getrgb(colour) for colour in _STOPS.values()]

LAST_POWER = 12

_EQUAL_CONTRAST = 0.179
"""The luminance on which black and white ink read equally well: 4.58 to 1."""


def colours(logprob: float) -> tuple[str, str]:
    """Return the fill for a log-probability, and the ink that reads best on it."""
    power = min(max(-logprob / math.log(10), 0), LAST_POWER)
    upper = min(bisect_right(_POWERS, power), len(_POWERS) - 1)
    share = (power - _POWERS[upper - 1]) / (_POWERS[upper] - _POWERS[upper - 1])
    red, green, blue = (round(a + share * (b - a)) for a, b in zip(_RGB[upper - 1], _RGB[upper], strict=True))
    luminance = 0.2126 * _linear(red) + 0.7152 * _linear(green) + 0.0722 * _linear(blue)
    return f"#{red:02x}{green:02x}{blue:02x}", "#000000" if luminance > _EQUAL_CONTRAST else "#ffffff"


def _linear(channel: int) -> float:
    value = channel / 255
    return value / 12.92 if value <= 0.04045 else float(((value + 0.055) / 1.055) ** 2.4)
