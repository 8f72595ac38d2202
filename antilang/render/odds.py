"""Probabilities as people read them."""

import math

_NAMES = (("", ""), ("", "k"), (" million", "M"), (" billion", "B"), (" trillion", "T"))
_SUPERSCRIPT = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def odds(logprob: float) -> str:
    """Write `1 in 84 million`, to two significant digits."""
    if logprob == -math.inf:
        return "never"
    digits, exponent = _rounded(logprob)
    if exponent < 6:
        return f"1 in {digits * 10**exponent:,g}"
    if exponent < 15:
        return f"1 in {digits * 10 ** (exponent % 3):g}{_NAMES[exponent // 3][0]}"
    return f"1 in {digits:g}×10{str(exponent).translate(_SUPERSCRIPT)}"


def short_odds(logprob: float) -> str:
    """Write `84M`, for a column headed "1 in"."""
    if logprob == -math.inf:
        return "never"
    digits, exponent = _rounded(logprob)
    if exponent < 15:
        return f"{digits * 10 ** (exponent % 3):g}{_NAMES[exponent // 3][1]}"
    return f"{int(digits)}e{exponent}"


def fraction(logprob: float) -> str:
    """Write `1/84M`, for a narrow column."""
    return "never" if logprob == -math.inf else f"1/{short_odds(logprob)}"


def percent(share: float) -> str:
    """Write a share, without rounding a small one to none or a large one to all."""
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.995 <= share < 1 - 1e-9:
        return ">99%"
    return f"{share:.1%}".replace(".0%", "%") if 0 < share < 0.0995 else f"{share:.0%}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _rounded(logprob: float) -> tuple[float, int]:
    """Return the odds as digits and a power of ten. They can be too large for a float."""
    exponent, fraction = divmod(max(0.0, -logprob / math.log(10)), 1)
    digits = round(10**fraction, 1)
    return (1.0, int(exponent) + 1) if digits == 10 else (digits, int(exponent))
