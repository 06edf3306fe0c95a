"""Operations on any number of inputs: `dot`, `maximum`, `minimum` and `softmax`."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from typing import Any

from neuron.engine import stable
from neuron.engine.core import Op, Value
from neuron.engine.functions import built_in, compare, exp, from_log_probability, partners_of_zeros
from neuron.engine.records import Function, Operands

Operand = Value | float


class Variadic(Op):
    """Its one rule, `slopes`, gives all the derivatives at once, so that they can share work.

    Its text has {0} for the list of inputs: each as `item` has it, with `joint` between them.
    """

    def __init__(
        self,
        name: str,
        forward: Function,
        slopes: Function,
        text: str = "",
        item: str = "{0}",
        joint: str = ", ",
    ) -> None:
        super().__init__(name, forward, slopes, text=text)
        self.arity = None
        self._item, self._joint = item, joint

    def template(self, count: int) -> str:
        items = [self._item.format(f"{{{position}}}") for position in range(count)]
        return self.text.format(self._joint.join(items))

    def arrows(self, inputs: Operands, numbers: Operands) -> Iterator[tuple[Value, float]]:
        (slopes,) = self.derivatives
        arrows = zip(inputs, slopes(*numbers))
        if float not in map(type, inputs):
            return arrows
        return (arrow for arrow in arrows if type(arrow[0]) is not float)


def dot_parts(operands: Sequence[Any]) -> tuple[Sequence[Any], Sequence[Any], Sequence[Any]]:
    """A dot's inputs are the weights, then as many others, and then perhaps a bias."""
    count = len(operands) // 2
    return operands[:count], operands[count : 2 * count], operands[2 * count :]


def _dot(*numbers: float, lib: object = None) -> float:
    count = len(numbers) // 2
    total: float = sum(map(operator.mul, numbers, numbers[count : 2 * count]), 0.0)
    return total + numbers[-1] if len(numbers) % 2 else total


def _dot_slopes(*numbers: float) -> tuple[float, ...]:
    """Each factor's slope is its partner, and the bias has slope 1."""
    count = len(numbers) // 2
    return numbers[count : 2 * count] + numbers[:count] + (1.0,)


weighted_sum = built_in(Variadic("dot", _dot, _dot_slopes, text="Σ({0})"), cuts=partners_of_zeros)


def dot(
    weights: Iterable[Operand], inputs: Iterable[Operand], bias: Operand | None = None
) -> Value:
    """weights[0]·inputs[0] + weights[1]·inputs[1] + …, plus `bias`, as one node."""
    operands = [*weights]
    count = len(operands)
    operands.extend(inputs)
    if len(operands) != 2 * count or not count:
        sizes = f"{count} and {len(operands) - count}"
        raise ValueError(f"dot needs two lists of the same length, 1 or more, not {sizes}")
    if bias is not None:
        operands.append(bias)
    return weighted_sum(*operands)


def _shares(extreme: Op, beats: Function, numbers: Sequence[Operand]) -> list[Operand]:
    """The slope goes to the input that wins, and a tie splits it evenly."""
    if len(numbers) == 2:  # the same as below, in a form that is shorter to print
        lead = beats(*numbers)
        return [(1 + lead) / 2, (1 - lead) / 2]
    best = extreme(*numbers)
    wins = [1 + beats(each, best) for each in numbers]
    winners = reduce(operator.add, wins)
    return [win / winners for win in wins]


largest: Variadic = built_in(
    Variadic("maximum", lambda *x: max(x), lambda *x: _shares(largest, compare, x)),
    lambda *x, lib: reduce(lib.maximum, x),
    is_piecewise=True,
)
smallest: Variadic = built_in(
    Variadic(
        "minimum", lambda *x: min(x), lambda *x: _shares(smallest, lambda a, b: compare(b, a), x)
    ),
    lambda *x, lib: reduce(lib.minimum, x),
    is_piecewise=True,
)


# The same as `largest`. But it makes no kink in a softmax, whose result no shift changes.
_shift = built_in(
    Variadic("softmax_shift", largest.forward, largest.derivatives[0], text=largest.text),
    lambda *x, lib: reduce(lib.maximum, x),
)


def maximum(*values: Operand | Iterable[Operand]) -> Value:
    """The largest of several Values or numbers, or of one list of them."""
    return largest(*_listed(values))


def minimum(*values: Operand | Iterable[Operand]) -> Value:
    """The smallest of several Values or numbers, or of one list of them."""
    return smallest(*_listed(values))


def _listed(values: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(values[0]) if len(values) == 1 and isinstance(values[0], Iterable) else values


def _log_sum_exp_slopes(*numbers: Operand) -> list[Operand]:
    total = log_sum_exp(*numbers)
    return [exp(each - total) for each in numbers]


log_sum_exp: Variadic = built_in(
    Variadic(
        "log_sum_exp",
        stable.log_sum_exp,
        _log_sum_exp_slopes,
        text="log({0})",
        item="exp({0})",
        joint=" + ",
    )
)


def softmax(logits: Iterable[Operand]) -> list[Value]:
    """Probabilities in proportion to exp(logit). Their `.log()` is exact for logits of any size."""
    values = list(logits)
    if not values:
        raise ValueError("softmax needs one or more logits")
    if not any(isinstance(each, Value) for each in values):
        values = [Value(each) for each in values if not isinstance(each, Value)]
    # Shifting all the logits alike changes no probability, and keeps exp from overflowing.
    shift = _shift(*values)
    shifted = [each - shift for each in values]
    total = log_sum_exp(*shifted)
    return [from_log_probability(each - total) for each in shifted]


def logits_behind(probabilities: Sequence[Any]) -> list[Operand] | None:
    """If these are all the results of one `softmax`, what it was given."""
    if not all(isinstance(p, Value) and p.op is from_log_probability for p in probabilities):
        return None
    shifted, totals = zip(*[p.inputs[0].inputs for p in probabilities])
    if len(set(totals)) > 1 or not 1 < len(shifted) == len(totals[0].inputs):
        return None
    return [each.inputs[0] for each in shifted]
