"""A neuron as the equation that it stands for, such as price = 0.2·area + 15."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from neuron.data import Array
from neuron.engine.core import Value, mul
from neuron.formula.notation import Notation, Piece
from neuron.nn.models import Neuron, name_of
from neuron.text import DIGITS, MOST_DIGITS, as_printed, printable

_ALLOWED = 1e-5  # of the range of the sum over the data: how far the printed one may be off
_NOISE = 1e-13  # as a share of the largest term


def equation(
    left: str, neuron: Neuron, features: Sequence[str], X: Array, numbers: Mapping[Value, float]
) -> str:
    right = sum_as_text(neuron, features, X, numbers)
    if neuron.activation != "linear":
        right = f"{name_of(neuron.activation, otherwise='g')}({right})"
    return printable(f"{left} = {right}")


def sum_as_text(
    neuron: Neuron, features: Sequence[str], X: Array, numbers: Mapping[Value, float]
) -> str:
    """With the digits that it takes to give the same on `X`. `numbers` are the parameters'."""
    theta = np.array(
        [*(numbers[w] for w in neuron.w), numbers[neuron.b] if neuron.b is not None else 0.0]
    )
    sizes = abs(theta) * np.append(np.maximum(X.max(axis=0), -X.min(axis=0)), 1.0)
    theta[sizes < _NOISE * sizes.max()] = 0.0
    notation = Notation(digits=_enough_digits(theta, X))
    *weights, bias = map(notation.number, theta.tolist())
    terms = [notation.apply(mul, [w, Piece(name)]) for w, name in zip(weights, features)]
    return notation.sum(terms if neuron.b is None else [*terms, bias]).text


def _enough_digits(theta: Array, X: Array) -> int:
    """Large terms that cancel, as with a time in seconds since 1970, need more than usual."""
    sums = X @ theta[:-1] + theta[-1]
    allowed = _ALLOWED * (np.ptp(sums) or abs(sums).max())
    for digits in range(DIGITS, MOST_DIGITS):
        printed = [as_printed(each, digits) for each in theta.tolist()]
        error = printed - theta
        if abs(X @ error[:-1] + error[-1]).max() <= allowed:
            return digits
    return MOST_DIGITS
