"""Forms of the functions that stay finite and exact far out, each on a float and on a column."""

import math
from functools import reduce

import numpy as np
from numpy.typing import NDArray

Column = NDArray[np.float64]
_SATURATED = 40.0  # from here on, sigmoid(x) is 1 and softplus(x) is x, to the last digit
_BELOW_OVERFLOW = 700.0  # cosh is finite here, and 1 / cosh² is already 0


def sigmoid(x: float) -> float:
    odds = math.exp(min(x, _SATURATED))
    return odds / (1 + odds)


def sigmoid_column(x: Column) -> Column:
    odds: Column = np.exp(np.minimum(x, _SATURATED))
    return odds / (1 + odds)


def softplus(x: float) -> float:
    return max(math.log1p(math.exp(min(x, _SATURATED))), x)


def softplus_column(x: Column) -> Column:
    odds: Column = np.exp(np.minimum(x, _SATURATED))
    return np.maximum(np.log1p(odds), x)


def sigmoid_slope(x: float) -> float:
    odds = math.exp(-abs(x))
    return odds / (1 + odds) ** 2


def sigmoid_slope_column(x: Column) -> Column:
    odds: Column = np.exp(-abs(x))
    return odds / (1 + odds) ** 2


def tanh_slope(x: float) -> float:
    return math.cosh(min(abs(x), _BELOW_OVERFLOW)) ** -2


def tanh_slope_column(x: Column) -> Column:
    cosh: Column = np.cosh(np.minimum(abs(x), _BELOW_OVERFLOW))
    return (1 / cosh) ** 2


def atan_slope(x: float) -> float:
    return 1 / (1 + x * x)  # where x·x is infinite this is 0, but x**2 would raise


def times_log(factor: float, base: float) -> float:
    if factor == 0 and base == 0:
        return 0.0
    return factor * math.log(base)


def times_log_column(factor: Column, base: Column) -> Column:
    both_zero = (factor == 0) * (base == 0)  # 1 there and 0 elsewhere, which makes it log(1)
    logarithm: Column = np.log(base + both_zero)
    return factor * logarithm


def step_column(x: Column) -> Column:
    steps: Column = np.multiply(x > 0, 1.0)
    return steps


def compare(x: float, y: float) -> float:
    """The sign of x − y, which itself could overflow."""
    if x == y:
        return 0.0
    return 1.0 if x > y else -1.0


def log_sum_exp(*numbers: float) -> float:
    largest = max(numbers)
    terms = [math.exp(each - largest) for each in numbers]
    # The largest term is 1. Taking it out keeps the digits of the others, however small.
    return largest + math.log1p(math.fsum([*terms, -1.0]))


def log_sum_exp_of_shifted_columns(*columns: Column) -> Column:
    """For columns whose largest number in each row is 0, as `softmax` leaves them."""
    ones = [(column == 0) * 1.0 for column in columns]  # where a term is exactly 1
    others = reduce(np.add, [np.exp(column) - one for column, one in zip(columns, ones)])
    logarithm: Column = np.log1p(others + (reduce(np.add, ones) - 1))
    return logarithm
