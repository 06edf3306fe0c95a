"""A neuron as the equation that it stands for, such as price = 0.2·area + 15."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from neuron.engine.core import Value, mul
from neuron.formula.notation import SYMBOLS, Piece
from neuron.nn.models import Neuron, name_of
from neuron.text import printable


def equation(
    neuron: Neuron, features: Sequence[str], target: str, numbers: Mapping[Value, float]
) -> str:
    """`numbers` has one for each parameter."""
    pairs = zip(neuron.w, features)
    terms = [SYMBOLS.apply(mul, [SYMBOLS.number(numbers[w]), Piece(name)]) for w, name in pairs]
    if neuron.b is not None:
        terms.append(SYMBOLS.number(numbers[neuron.b]))
    line = SYMBOLS.sum(terms).text
    if neuron.activation == "sigmoid":
        target = f"P({target} = 1)"
    if neuron.activation != "linear":
        line = f"{name_of(neuron.activation, otherwise='g')}({line})"
    return printable(f"{target} = {line}")
