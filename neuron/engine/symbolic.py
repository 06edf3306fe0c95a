"""Gradients as graphs: the engine's derivative rules, run on Values instead of floats."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from math import isfinite
from typing import NoReturn

from neuron.engine import products
from neuron.engine.core import Op, Value, walk
from neuron.engine.faults import no_derivative, remembered
from neuron.engine.folding import fold
from neuron.engine.graph import walk_all
from neuron.engine.products import ONE, Product
from neuron.engine.records import or_nan
from neuron.engine.sharing import SharedNodes
from neuron.engine.unknowns import Unknown
from neuron.engine.zeros import Cuts

MOST_NODES = 1_000_000
_SHORT = 30  # new nodes


def grad(output: Value, inputs: Iterable[Value]) -> tuple[Value, ...]:
    """∂output/∂input for each input, as a Value: print it, draw it, or differentiate it again.

    No `.grad` is changed.
    """
    wanted: list[Value] = [inputs] if isinstance(inputs, Value) else list(inputs)
    for each in output, *wanted:
        if not isinstance(each, Value):
            raise TypeError(f"grad needs Values, not the {type(each).__name__} {each!r:.60}")
    bool(output)  # which is refused inside a traced function
    nodes = walk(output)
    if len(nodes) > MOST_NODES:
        raise ValueError(
            f"grad takes at most {MOST_NODES:,} nodes, and this graph has {len(nodes):,}. Each "
            "order of derivative about doubles them. For a first derivative, use backward()"
        )
    _require_unchanged(nodes)
    slopes = _without_repeats(differentiate(output, wanted), nodes)
    # `+` makes a node of its own, which keeps its number when a leaf of the same value is updated.
    return tuple(+d if isinstance(d, Value) else Value(d) for d in slopes)


def _require_unchanged(nodes: list[Value]) -> None:
    for node, number in remembered(nodes).items():
        if node.data != number:
            raise ValueError(
                f"{node.label or 'a Value'} has changed from {number} to {node.data} since this "
                "graph was built: run the forward pass again"
            )


def _without_repeats(slopes: list[Value | float], old: list[Value]) -> list[Value | float]:
    """Or each order would be four times the last. A short one reads better as it is."""
    nodes = walk_all(slopes)
    known = {node: node for node in old} | {node: node for node in nodes if node.op is None}
    if sum(node not in known for node in nodes) <= _SHORT:
        return slopes
    sharing = SharedNodes(old, make=lambda op, inputs: op(*inputs))
    fold(nodes, known, sharing.in_place_of)
    return [known[each] if isinstance(each, Value) else each for each in slopes]


def differentiate(
    output: Value, inputs: Sequence[Value], keep_zeros: bool = False
) -> list[Value | float]:
    """The backward pass of `grad`. With `keep_zeros`, 0·u stays, and still fails where u does."""
    nodes = walk(output)
    cuts = Cuts(nodes, varying=inputs)
    depends = {node: False for node in nodes if node.op is None or node in cuts.fixed}
    depends |= dict.fromkeys(inputs, True)
    fold(nodes, depends, lambda node, op, sources: any(each is True for each in sources))

    shares: dict[Value, list[Product]] = {output: [ONE]}
    for node in reversed(nodes):
        if node.op is None or node not in shares:
            continue
        total = products.add_up(shares[node])
        shares[node] = [total]
        for source, local in _arrows(node, node.op):
            if not depends[source] or cuts.block(node, source):
                continue
            try:
                share = products.multiply(total, products.split(local, keep=depends))
            except (ArithmeticError, ValueError):
                raise no_derivative(node, node.op, source) from None
            if not isfinite(share.scale):
                raise no_derivative(node, node.op, source)
            if share.scale or keep_zeros:
                shares.setdefault(source, []).append(share)
    return [products.join(products.add_up(shares.get(each, []))) for each in inputs]


def _arrows(node: Value, op: Op) -> Iterator[tuple[Value, Value | float]]:
    """Each input that is a Value, with its local derivative as a graph."""
    if op.array is not None:
        yield from op.arrows(node.inputs, node.inputs)
        return
    for position, source in enumerate(node.inputs):
        if isinstance(source, Value):
            yield source, _users_rule(node, op, position)


def _users_rule(node: Value, op: Op, position: int) -> Value | float:
    """A rule in plain Python may need real floats. It is then one step, which calls it on those."""
    if not isinstance(node, Unknown):
        try:
            return or_nan(op.derivatives[position], node.inputs)
        except (TypeError, AttributeError):
            pass
    return or_nan(_as_operation(op, position), node.inputs)


@lru_cache(maxsize=256)
def _as_operation(op: Op, position: int) -> Op:
    def no_rule(*_: object) -> NoReturn:
        raise TypeError(
            f"a higher derivative of {op} needs a rule that runs on Values: write its derivative "
            "with their operations, such as x.exp() or np.exp(x) in place of math.exp(x)"
        )

    name = f"{op}′" if op.arity == 1 else f"{op}′{position + 1}"
    return Op(name, op.derivatives[position], *[no_rule for _ in op.derivatives])
