"""Forms of the functions that stay finite and exact far out.

With `lib=numpy` they work on whole columns, so each is written only once.
"""

import math
from types import SimpleNamespace
from typing import Any

from neuron.engine.reals import Probability

Library = Any  # NumPy, or what stands in for it on floats
Number = Any  # a float, or a column of them
FLOATS = SimpleNamespace(exp=math.exp, log1p=math.log1p, minimum=min, maximum=max)
_SATURATED = 40.0  # from here on, sigmoid(x) is 1 and softplus(x) is x, to the last digit


def sigmoid(x: Number, lib: Library = FLOATS) -> Number:
    odds = lib.exp(lib.minimum(x, _SATURATED))
    return odds / (1 + odds)


def softplus(x: Number, lib: Library = FLOATS) -> Number:
    return lib.maximum(lib.log1p(lib.exp(lib.minimum(x, _SATURATED))), x)


def sigmoid_slope(x: Number, lib: Library = FLOATS) -> Number:
    odds = lib.exp(-abs(x))
    return odds / (1 + odds) ** 2


def tanh_slope(x: Number, lib: Library = FLOATS) -> Number:
    odds = lib.exp(-2 * abs(x))
    return odds / (0.5 + 0.5 * odds) ** 2


def atan_slope(x: Number, lib: Library = FLOATS) -> Number:
    return 1 / (1 + x * x)  # where x·x is infinite this is 0, but x**2 would raise


def ratio(top: Number, bottom: Number, lib: Library = FLOATS) -> Number:
    """top / bottom, and 0 where both are 0."""
    return top / _unless_both_are_zero(top, bottom)


def times_log(factor: Number, base: Number, lib: Library = FLOATS) -> Number:
    """factor·log(base), and 0 where both are 0."""
    if type(base) is Probability:
        return factor * log(base)
    return factor * (math if lib is FLOATS else lib).log(_unless_both_are_zero(factor, base))


def _unless_both_are_zero(first: Number, second: Number) -> Number:
    """`second`, or 1 where both are 0."""
    return second + (first == 0) * (second == 0)


def probability(source: float, is_logit: bool = True) -> Probability:
    result = Probability(sigmoid(source) if is_logit else math.exp(source))
    result.source, result.is_logit = source, is_logit
    return result


def log(x: float) -> float:
    if type(x) is Probability:
        return -softplus(-x.source) if x.is_logit else x.source
    return math.log(x)


def complement(p: Number, lib: Library = FLOATS) -> Number:
    """1 − p."""
    if type(p) is Probability:
        return probability(-p.source) if p.is_logit else -math.expm1(p.source)
    return 1 - p


def compare(x: float, y: float = 0.0) -> float:
    """The sign of x − y, which itself could overflow."""
    return float(x > y) - float(x < y)


def log_sum_exp(*numbers: Number, lib: Library = FLOATS) -> Number:
    """For numbers whose largest is 0. Its term is 1, which would swamp the digits of the rest."""
    ones = [(each == 0) * 1.0 for each in numbers]
    others = sum(lib.exp(each) - one for each, one in zip(numbers, ones))
    return lib.log1p(others + (sum(ones) - 1))
