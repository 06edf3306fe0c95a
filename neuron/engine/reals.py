"""What counts as a number, and the error for one that does not exist."""

from math import isfinite
from numbers import Number
from typing import SupportsFloat, cast

import numpy as np

_NUMBERS = (int, Number, np.bool_)  # int is first, since the test for a Number is slow


class NumericalError(ValueError):
    """A result or a derivative has no finite real value."""


def as_float(number: object) -> float:
    """`number` as a float. Unlike `float()`, it refuses text."""
    if type(number) is float:
        return number
    if isinstance(number, float):
        return float(number)
    if isinstance(number, np.ndarray) and number.ndim == 0:
        number = number.item()
    if not isinstance(number, _NUMBERS) or isinstance(number, (complex, np.complexfloating)):
        raise TypeError(f"expected a real number, not the {type(number).__name__} {number!r:.60}")
    try:
        return float(cast(SupportsFloat, number))
    except OverflowError:
        raise NumericalError("the number is too large for a float") from None


def finite(number: object) -> float:
    """`number` as a float that is neither infinite nor NaN."""
    result = as_float(number)
    if not isfinite(result):
        raise NumericalError(f"a Value must be finite, not {number}")
    return result
