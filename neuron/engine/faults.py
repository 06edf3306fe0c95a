"""What to do when a number or a gradient is not finite: go round it, or else name the cause.

There are two ways round. A factor of plain 0 cuts the path behind it: g·0 is 0 whatever g is, so
√(g·0) has slope 0 in g, although the square root has no slope at 0. And the logarithm of a
probability can pass its gradient straight to the logit, where ∂J/∂p itself is too large to hold.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Sequence
from math import inf, isfinite
from typing import Any, Generic, TypeVar

from neuron.engine.conveniences import LAST_EDIT, NumberLike
from neuron.engine.reals import NumericalError
from neuron.engine.records import Record

AnyValue = TypeVar("AnyValue", bound=NumberLike)


def mended(gradient: dict[AnyValue, float]) -> dict[AnyValue, float]:
    """What `gradients` found, if all of it is finite. Otherwise go back again, with care."""
    bool(next(reversed(gradient)))  # which a traced function may not ask of its result
    for node in gradient:
        if node.op:
            if node.serial < LAST_EDIT[0]:  # some `.data` was set since this first operation
                remembered(gradient)
            break
    if isfinite(sum(gradient.values())):
        return gradient
    nodes = [*gradient]
    cuts, gradient = Cuts(nodes), dict.fromkeys(nodes, 0.0) | {nodes[-1]: 1.0}
    for node, source, share in careful_shares(nodes, cuts):
        gradient[source] += share
        is_skipped = source is node.inputs[0] and direct_form(node)[0] is not node.op
        if not (isfinite(share) or is_skipped or source in cuts.fixed):
            raise no_derivative(node, source)
    if not all(isfinite(gradient[node]) for node in nodes if node.op is None):
        raise NumericalError("a leaf's gradient overflows")
    return gradient


def careful_shares(
    nodes: list[AnyValue], cuts: Cuts[AnyValue]
) -> Iterator[tuple[AnyValue, AnyValue, float]]:
    """Each arrow that is not cut, from the result back, with the share of gradient on it."""
    gradient = dict.fromkeys(nodes, 0.0) | {nodes[-1]: 1.0}
    past = dict.fromkeys(nodes, 0.0)  # the shares that go past a probability to what it came from
    for node in reversed(nodes):
        if node.op is None:
            continue
        op, inputs, numbers = direct_form(node)
        direct = None if op is node.op else next(op.arrows(inputs, numbers))[1]
        for source, local in node.op.arrows(node.inputs, node.numbers):
            if cuts.block(node, source):
                continue
            share = gradient[node] * local + past[node]
            if direct is None:
                gradient[source] += share
            else:
                past[source] += gradient[node] * direct
                if not isfinite(share):  # the local derivative overflows, but the share need not
                    _, slope = next(source.op.arrows(source.inputs, source.numbers))
                    share = gradient[node] * direct
                    share = share / slope if slope else share * inf
                direct = None
            yield node, source, share


def direct_form(node: NumberLike) -> tuple[Any, tuple[Any, ...], tuple[float, ...]]:
    """The operation, inputs and numbers of `node`, going past a probability where it can."""
    assert node.op is not None
    first = node.inputs[0]
    if op := node.op.skips.get(getattr(first, "op", None)):
        return op, first.inputs + node.inputs[1:], first.numbers + node.numbers[1:]
    return node.op, node.inputs, node.numbers


def no_derivative(node: NumberLike, source: NumberLike) -> NumericalError:
    assert node.op is not None
    is_exponent = node.op.name == "pow" and source is node.inputs[-1]
    hint = ": use a plain number as the exponent" if is_exponent else ""
    return NumericalError(f"{node.op.describe(node.numbers)} has no finite derivative{hint}")


def remembered(nodes: Iterable[AnyValue]) -> dict[AnyValue, float]:
    """The number that each input of `nodes` held in the forward pass, whatever it holds now."""
    numbers: dict[AnyValue, float] = {}
    for node in nodes:
        for source, number in zip(node.inputs, node.numbers):
            if not isinstance(source, float) and numbers.setdefault(source, number) != number:
                raise ValueError(
                    f"this graph used {source.label or 'a Value'} both as {numbers[source]} and "
                    f"as {number}: run the whole forward pass again after changing .data"
                )
    return numbers


class Cuts(Generic[AnyValue]):
    """The arrows that a plain 0 cuts, and the inner nodes that it holds `fixed` at some number."""

    def __init__(self, nodes: Sequence[AnyValue], varying: Container[AnyValue] = ()) -> None:
        """`nodes` come from `walk`. Those in `varying` count as leaves."""
        self.fixed: dict[AnyValue, float] = {}
        self._cut: dict[AnyValue, set[AnyValue]] = {}  # the inputs that a node does not depend on
        if not any(node.op and node.op.cuts and 0.0 in node.numbers for node in nodes):
            return
        for node in nodes:
            if node.op:
                self._find_cuts(node, node.op, node in varying)
        reached = {nodes[-1]}
        for node in reversed(nodes):
            if node in reached:
                reached |= _values(node.inputs) - self._cut.get(node, set())
            else:  # it lies behind a cut
                self._cut[node] = _values(node.inputs)

    def block(self, node: AnyValue, source: AnyValue) -> bool:
        return source in self._cut.get(node, ())

    def _find_cuts(self, node: AnyValue, op: Record, is_varying: bool) -> None:
        fixed = [each if isinstance(each, float) else self.fixed.get(each) for each in node.inputs]
        cut = set(op.cuts(fixed, node.numbers)) if op.cuts and 0.0 in fixed else set()
        uncut = _values(each for position, each in enumerate(node.inputs) if position not in cut)
        if cut:
            self._cut[node] = _values(node.inputs) - uncut
        if not is_varying and uncut <= self.fixed.keys():
            # An input that is cut makes no difference, so any number can take its place.
            self.fixed[node] = op.or_nan([1.0 if e is None else e for e in fixed])


def _values(inputs: Iterable[Any]) -> set[Any]:
    return {each for each in inputs if not isinstance(each, float)}
