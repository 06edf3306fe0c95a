"""What counts as a number, and the error for one that does not exist."""

from math import isfinite
from numbers import Complex, Number, Real
from typing import SupportsFloat, cast


class NumericalError(ValueError):
    """A result or a derivative has no finite real value."""


class Probability(float):
    """A float that remembers what it was made from: its logit, or else its logarithm.

    Far out it has rounded to 0 or 1, but log(p) and 1 − p can still be had exactly.
    """

    __slots__ = ("is_logit", "source")
    source: float
    is_logit: bool


def as_float(number: object) -> float:
    """`number` as a float. Unlike `float()`, it refuses text."""
    if type(number) is float or type(number) is Probability:
        return number
    if not (isinstance(number, (int, float)) or _is_real(number)):
        raise TypeError(f"expected a real number, not the {type(number).__name__} {number!r:.60}")
    try:
        return float(cast(SupportsFloat, number))
    except OverflowError:
        raise NumericalError("the number is too large for a float") from None


def plain(number: object) -> float:
    """`number` as a float and nothing more."""
    return float(number if type(number) is float or type(number) is int else as_float(number))


def _is_real(number: object) -> bool:
    if kind := getattr(getattr(number, "dtype", None), "kind", ""):  # it is NumPy's
        return kind in "biuf" and not getattr(number, "ndim", 1)
    # A Decimal is a Number, but is neither Real nor Complex.
    return isinstance(number, Real if isinstance(number, Complex) else Number)


def finite(number: object) -> float:
    """`number` as a float that is neither infinite nor NaN."""
    result = as_float(number)
    if not isfinite(result):
        raise NumericalError(f"a Value must be finite, not {number}")
    return result
