"""Naming what is wrong with a backward pass."""

from __future__ import annotations

from collections.abc import Iterable
from math import isfinite
from typing import TYPE_CHECKING

from neuron.engine.conveniences import OPS
from neuron.engine.reals import NumericalError
from neuron.engine.zeros import Cuts

if TYPE_CHECKING:
    from neuron.engine.core import Op, Value


def all_finite(gradient: dict[Value, float]) -> dict[Value, float]:
    """Return what `gradients` found, unless a leaf's is not finite: then raise, naming the cause.

    A NaN or an infinity anywhere flows down to a leaf, unless a 0 cuts it off on the way.
    """
    if all(isfinite(number) for node, number in gradient.items() if node.op is None):
        return gradient
    cuts = Cuts(list(gradient))
    for node in reversed(gradient):
        if node.op is None or node in cuts.fixed:
            continue
        if not isfinite(gradient[node]):
            raise NumericalError(f"the gradient of {node.op.describe(node.numbers)} overflows")
        for source, local in node.op.arrows(node.inputs, node.numbers):
            is_harmless = source in cuts.fixed or cuts.block(node, source)
            if not is_harmless and not isfinite(gradient[node] * local):
                raise no_derivative(node, node.op, source)
    raise NumericalError("a leaf's gradient overflows")


def no_derivative(node: Value, op: Op, source: Value) -> NumericalError:
    is_exponent = op is OPS["pow"] and source is node.inputs[1]
    hint = ": use a plain number as the exponent" if is_exponent else ""
    return NumericalError(f"{op.describe(node.numbers)} has no finite derivative{hint}")


def remembered(nodes: Iterable[Value]) -> dict[Value, float]:
    """The number that each input of `nodes` held in the forward pass, whatever it holds now."""
    numbers: dict[Value, float] = {}
    for node in nodes:
        for source, number in zip(node.inputs, node.numbers):
            if not isinstance(source, float) and numbers.setdefault(source, number) != number:
                raise ValueError(
                    f"this graph used {source.label or 'a Value'} both as {numbers[source]} and "
                    f"as {number}: run the whole forward pass again after changing .data"
                )
    return numbers
