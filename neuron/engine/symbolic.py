"""Gradients as graphs: the engine's derivative rules, run on Values instead of floats."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from neuron.engine.core import Value, div, mul, neg, no_derivative, power, remembered, walk

# scale · factor, where no factor means 1. Keeping plain numbers apart lets them cancel, so that
# the derivative of e² / 2 comes out as e.
Term = tuple[float, Value | None]


def grad(output: Value, inputs: Iterable[Value]) -> tuple[Value, ...]:
    """∂output/∂input for each input, as a Value: print it, draw it, or differentiate it again.

    No `.grad` is changed.
    """
    wanted: list[Value] = [inputs] if isinstance(inputs, Value) else list(inputs)
    for each in output, *wanted:
        if not isinstance(each, Value):
            raise TypeError(f"grad needs Values, not the {type(each).__name__} {each!r:.60}")
    for node, number in remembered(walk(output)[0]).items():
        if node.data != number:
            raise ValueError(
                f"{node.label or 'a Value'} has changed from {number} to {node.data} since this "
                "graph was built: run the forward pass again"
            )
    # `+` makes a node of its own, which keeps its number when a leaf of the same value is updated.
    return tuple(+d if isinstance(d, Value) else Value(d) for d in differentiate(output, wanted))


def differentiate(
    output: Value, inputs: list[Value], keep_zeros: bool = False
) -> list[Value | float]:
    """The sweep of `grad`. With `keep_zeros`, 0·u stays, and so still fails where u does."""
    inner, leaves = walk(output)
    graph = {*inner, *leaves}
    on_path = set(inputs)
    for node in reversed(inner):
        if node._left in on_path or node._right in on_path:
            on_path.add(node)
    shares: dict[Value, list[Term]] = {output: [(1.0, None)]}
    for node in inner:
        if node not in shares:
            continue
        total = _sum(shares[node])
        shares[node] = [total]
        operands = node.inputs
        for position, each in enumerate(operands):
            if isinstance(each, Value) and each in on_path:
                try:
                    local = _split(node.op.derivatives[position](*operands), graph)
                    share = _product(total, local)
                except (ArithmeticError, ValueError):
                    raise no_derivative(node, position) from None
                if share[0] or keep_zeros:
                    shares.setdefault(each, []).append(share)
    return [_join(*_sum(shares.get(each, []))) for each in inputs]


def _split(local: Any, graph: set[Value]) -> Term:
    """Take the plain numbers out of what a rule built. The user's own nodes stay whole."""
    if not isinstance(local, Value):
        return local, None
    if local not in graph:
        first, last = local.inputs[0], local.inputs[-1]
        if local.op is neg:
            return _product((-1.0, None), _split(first, graph))
        if local.op is mul:
            return _product(_split(first, graph), _split(last, graph))
        if local.op is div:
            (top, above), (bottom, below) = _split(first, graph), _split(last, graph)
            if below is None:
                return top / bottom, above
            return top / bottom, div(1.0 if above is None else above, below)
        if local.op is power and not isinstance(last, Value) and last in (0, 1):
            return _split(first if last else 1.0, graph)
    return 1.0, local


def _product(first: Term, second: Term) -> Term:
    (a, u), (b, v) = first, second
    if a and b and not 1e-50 < abs(a * b) < 1e50:  # too extreme to hold back: it may underflow
        product = mul(_join(a, u), _join(b, v))
        return (1.0, product) if isinstance(product, Value) else (product, None)
    if u is None or v is None:
        return a * b, v if u is None else u
    for top, reciprocal in (u, v), (v, u):
        if _is_reciprocal(reciprocal):
            return a * b, top / reciprocal.inputs[1]
    return a * b, u * v


def _sum(terms: list[Term]) -> Term:
    if len(terms) == 1:
        return terms[0]
    scales: dict[Value | None, float] = {}
    for scale, factor in terms:
        scales[factor] = scales.get(factor, 0.0) + scale
    if len(scales) <= 1:
        return next(((scale, factor) for factor, scale in scales.items()), (0.0, None))
    sizes = set(map(abs, scales.values()))
    common = (sizes.pop() if len(sizes) == 1 else 1.0) or 1.0
    (factor, scale), *others = sorted(scales.items(), key=lambda item: item[1] < 0)
    total: Any = _join(scale / common, factor)
    for factor, scale in others:
        part = _join(abs(scale) / common, factor)
        total = total - part if scale < 0 else total + part
    return common, total


def _join(scale: float, factor: Value | None) -> Value | float:
    if factor is None:
        return scale
    if abs(scale) == 1:
        return factor if scale > 0 else -factor
    ratio = Fraction(scale).limit_denominator(10**7)
    is_fraction = abs(ratio.numerator) == 1 or len(repr(scale)) > 12  # u / 3, not 0.333…·u
    top, bottom = ratio.as_integer_ratio() if is_fraction and float(ratio) == scale else (scale, 1)
    if _is_reciprocal(factor):
        return top / (factor.inputs[1] if bottom == 1 else bottom * factor.inputs[1])
    return top * factor if bottom == 1 else _join(top, factor) / bottom


def _is_reciprocal(node: Value) -> bool:
    return node.op is div and node._left is None and node._x == 1
