"""Gradients as graphs: the engine's derivative rules, run on Values instead of floats."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence, Sized
from contextlib import suppress
from functools import lru_cache, partial
from math import isfinite
from operator import attrgetter, is_
from typing import TYPE_CHECKING, Any, NoReturn, overload

from neuron.engine import products
from neuron.engine.core import Op, Value, add, mul, walk
from neuron.engine.faults import Cuts, direct_form, no_derivative, remembered
from neuron.engine.functions import built_in
from neuron.engine.graph import fold, values_among
from neuron.engine.many import Operand
from neuron.engine.products import ONE, Product
from neuron.engine.records import Function
from neuron.engine.tracing import Tape, Unknown, record, unknowns

if TYPE_CHECKING:
    from numpy.typing import NDArray

MOST_NODES = 1_000_000
_SHORT = 30  # new nodes


@overload
def grad(output: Value, inputs: NDArray[Any] | Sequence[Sequence[Any]]) -> NDArray[Any]: ...
@overload
def grad(output: Value, inputs: Value | Iterable[Value]) -> tuple[Value, ...]: ...
def grad(output: Value, inputs: Value | Iterable[Any]) -> object:
    """∂output/∂input for each input, as a Value: print it, draw it, or differentiate it again.

    A flat list of inputs gives a tuple. An array or nested lists give an array of that shape.
    No `.grad` is changed.
    """
    wanted = [inputs] if isinstance(inputs, Value) else list(inputs)
    if hasattr(inputs, "reshape") or any(isinstance(each, Sized) for each in wanted):
        import numpy as np  # here, so that the engine itself needs only the standard library

        grid = np.array(wanted, dtype=object)
        return np.array(_derivatives(output, [*grid.flat]), dtype=object).reshape(grid.shape)
    return _derivatives(output, wanted)


def _derivatives(output: Value, wanted: list[Value]) -> tuple[Value, ...]:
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
    for node, number in remembered(nodes).items():
        if node.data != number:
            raise ValueError(
                f"{node.label or 'a Value'} has changed from {number} to {node.data} since this "
                "graph was built: run the forward pass again"
            )
    slopes = differentiate(output, wanted)
    new = [node for node in walk(*values_among(slopes)) if node.serial > output.serial]
    # Without sharing, each order would be four times the last. A short one reads better as it is.
    same = shared(new, nodes, lambda op, inputs: op(*inputs)) if len(new) > _SHORT else {}
    # `+` makes a node of its own, which keeps its number when a leaf of the same value is updated.
    return tuple(+same.get(d, d) if isinstance(d, Value) else Value(d) for d in slopes)


def shared(
    new: Iterable[Value], old: Iterable[Value], make: Callable[[Op, list[Operand]], Value]
) -> dict[Value, Value]:
    """For each of the `new` nodes, the one node that does the same: an `old` one, if there is."""

    def key(op: Op, inputs: Sequence[Operand]) -> object:
        parts = [(id(e),) if isinstance(e, Value) else e for e in inputs]  # == compares numbers
        return op, frozenset(parts) if op in (add, mul) else tuple(parts)

    known = {key(node.op, node.inputs): node for node in old if node.op}
    same: dict[Value, Value] = {}
    for node in new:
        if node.op:
            inputs = [
                same.get(each, each) if isinstance(each, Value) else each for each in node.inputs
            ]
            if (found := key(node.op, inputs)) not in known:
                known[found] = node if all(map(is_, inputs, node.inputs)) else make(node.op, inputs)
            same[node] = known[found]
    return same


def differentiate(
    output: Value, inputs: Sequence[Value], keep_zeros: bool = False
) -> list[Operand]:
    """The backward pass of `grad`. With `keep_zeros`, 0·u stays, and still fails where u does."""
    nodes, wanted = walk(output), set(inputs)
    cuts = Cuts(nodes, varying=wanted)
    depends = {node: False for node in nodes if node.op is None or node in cuts.fixed}
    depends |= dict.fromkeys(inputs, True)
    fold(nodes, depends, lambda node, op, sources: any(each is True for each in sources))

    shares: dict[Value, list[Product]] = {output: [ONE]}
    skipped: dict[Value, list[Product]] = {}  # shares that a probability must not pass on
    for node in reversed(nodes):
        if node.op is None or node not in shares:
            continue
        total = products.add_up(shares[node])
        shares[node] = [total]
        op, operands, _ = direct_form(node)
        arrows = [(shares, *arrow) for arrow in _arrows(node, op, operands)]
        if op is not node.op and node.inputs[0] in wanted:
            arrows.append((skipped, *_arrows(node, node.op, node.inputs)[0]))
        for into, source, local in arrows:
            if not depends[source] or cuts.block(node, source):
                continue
            try:
                share = products.multiply(total, products.split(local, keep=depends))
            except (ArithmeticError, ValueError):
                raise no_derivative(node, source) from None
            if not isfinite(share.scale):
                raise no_derivative(node, source)
            if share.scale or keep_zeros:
                into.setdefault(source, []).append(share)
    totals = [products.add_up(shares.get(each, []) + skipped.get(each, [])) for each in inputs]
    return [*map(products.join, totals)]


def _arrows(node: Value, op: Op, inputs: Sequence[Operand]) -> list[tuple[Value, Operand]]:
    """Each input that is a Value, with its local derivative as a graph.

    A user's rule may need real floats. It is then one step, which calls the rule on those.
    """
    if op.array is None:
        if not isinstance(node, Unknown):
            with suppress(TypeError, AttributeError):
                return [*op.arrows(inputs, inputs)]
        op = _with_rules_as_steps(op)
    return [*op.arrows(inputs, inputs)]


@lru_cache(maxsize=256)
def _with_rules_as_steps(op: Op) -> Op:
    def no_rule(*_: object) -> NoReturn:
        raise TypeError(
            f"a higher derivative of {op} needs a rule that runs on Values: write its derivative "
            "with their operations, such as x.exp() or np.exp(x) in place of math.exp(x)"
        )

    steps = [
        Op(f"{op}′{place if op.arity != 1 else ''}", rule, *[no_rule for _ in op.derivatives])
        for place, rule in enumerate(op.derivatives, 1)
    ]
    return Op(op.name, op.forward, *steps)


def composite(name: str, function: Function, arity: int, text: str = "", slope: str = "") -> Op:
    """`function`, which is made of built-in operations, as one. We work out its derivatives.

    `slope` is how the first of those prints, if it is to be one step too.
    """
    inputs = unknowns(arity)
    result = function(*inputs)
    tapes = [record([each], inputs) for each in [result, *differentiate(result, inputs)]]
    forward, *rules = [partial(_run, tape) for tape in tapes]
    op = Op(name, forward, *rules, text=text)
    if slope:
        op.derivatives = composite(f"{name}_slope", rules[0], arity, slope), *rules[1:]
    parts = [node.op for node in walk(result) if node.op]
    op.size = len(parts)
    return built_in(op, is_piecewise=any(part.is_piecewise for part in parts))


def _run(tape: Tape, *operands: Operand, lib: object = None) -> object:
    if lib:
        return tape.run(operands, lambda op: partial(op.array, lib=lib))[0]  # type: ignore[arg-type, misc]
    return tape.run(operands, None if values_among(operands) else attrgetter("forward"))[0]
