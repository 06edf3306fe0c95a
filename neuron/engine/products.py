"""Keeping the graphs that `grad` builds short, so that the derivative of e² / 2 comes out as e.

A graph is held as a plain number times a factor. The plain numbers can then cancel.
"""

from __future__ import annotations

from collections.abc import Container
from fractions import Fraction
from typing import NamedTuple

from neuron.engine.core import Value, div, mul, neg, power

_SMALLEST_SCALE, _LARGEST_SCALE = 1e-50, 1e50  # any further out, and a product could underflow
_LARGEST_DENOMINATOR = 10**7
_LONGEST_DECIMAL = 12  # letters: a longer number is shown as a fraction if it is one


class Product(NamedTuple):
    scale: float
    factor: Value | None = None  # None stands for 1


ONE = Product(1.0)


def split(local: Value | float, keep: Container[Value]) -> Product:
    """Take the plain numbers out of what a rule built. The user's nodes, in `keep`, stay whole."""
    if not isinstance(local, Value):
        return Product(local)
    if local in keep or local.op is None:
        return Product(1.0, local)
    first, last = local.inputs[0], local.inputs[-1]
    if local.op is neg:
        return multiply(Product(-1.0), split(first, keep))
    if local.op is mul:
        return multiply(split(first, keep), split(last, keep))
    if local.op is div:
        return _divide(split(first, keep), split(last, keep))
    if local.op is power and not isinstance(last, Value) and last in (0, 1):
        return split(first, keep) if last == 1 else ONE
    return Product(1.0, local)


def _divide(top: Product, bottom: Product) -> Product:
    scale = top.scale / bottom.scale
    if bottom.factor is None:
        return Product(scale, top.factor)
    return Product(scale, div(1.0 if top.factor is None else top.factor, bottom.factor))


def multiply(first: Product, second: Product) -> Product:
    scale = first.scale * second.scale
    if first.scale and second.scale and not _SMALLEST_SCALE < abs(scale) < _LARGEST_SCALE:
        whole = mul(join(first), join(second))
        return Product(1.0, whole) if isinstance(whole, Value) else Product(whole)
    if first.factor is None:
        return Product(scale, second.factor)
    if second.factor is None:
        return Product(scale, first.factor)
    if _is_reciprocal(second.factor):
        return Product(scale, first.factor / second.factor.inputs[1])
    if _is_reciprocal(first.factor):
        return Product(scale, second.factor / first.factor.inputs[1])
    return Product(scale, first.factor * second.factor)


def add_up(terms: list[Product]) -> Product:
    if len(terms) == 1:
        return terms[0]
    scales: dict[Value | None, float] = {}
    for scale, factor in terms:
        scales[factor] = scales.get(factor, 0.0) + scale
    merged = [Product(scale, factor) for factor, scale in scales.items()]
    if len(merged) <= 1:
        return merged[0] if merged else Product(0.0)

    sizes = {abs(term.scale) for term in merged}
    common = sizes.pop() if len(sizes) == 1 and 0 not in sizes else 1.0
    first, *others = sorted(merged, key=lambda term: term.scale < 0)  # b − a, not −a + b
    total = join(Product(first.scale / common, first.factor))
    for scale, factor in others:
        part = join(Product(abs(scale) / common, factor))
        total = total - part if scale < 0 else total + part
    assert isinstance(total, Value)  # of two different factors, one at least is a Value
    return Product(common, total)


def join(product: Product) -> Value | float:
    """The product as one graph, written as a person would."""
    scale, factor = product
    if factor is None:
        return scale
    if abs(scale) == 1:
        return factor if scale > 0 else -factor
    top, bottom = _as_fraction(scale)
    if _is_reciprocal(factor):
        below = factor.inputs[1]
        return top / (below if bottom == 1 else bottom * below)
    return top * factor if bottom == 1 else join(Product(top, factor)) / bottom


def _as_fraction(scale: float) -> tuple[float, float]:
    """u / 3 reads better than 0.333…·u, but 1.5·u better than 3·u / 2."""
    ratio = Fraction(scale).limit_denominator(_LARGEST_DENOMINATOR)
    reads_better = abs(ratio.numerator) == 1 or len(repr(scale)) > _LONGEST_DECIMAL
    if reads_better and float(ratio) == scale:
        return ratio.numerator, ratio.denominator
    return scale, 1


def _is_reciprocal(node: Value) -> bool:
    return node.op is div and not isinstance(node.inputs[0], Value) and node.inputs[0] == 1
