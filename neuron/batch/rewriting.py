"""Other forms of a loss, which its solvers need: as residuals, and with its kinks rounded off."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from neuron.batch.program import Program, is_square
from neuron.engine.core import Op, Value, add, div, mul, sub
from neuron.engine.functions import absolute, relu, sqrt
from neuron.engine.many import dot_parts, largest, smallest, weighted_sum
from neuron.engine.records import Function
from neuron.engine.tracing import Tape, Unknown, UnknownDatum, unknowns

Operand = Value | float


def residuals_of(program: Program) -> list[Operand] | None:
    """What to square and add up to get the one output, or None if it is no such sum."""
    degrees = program.degrees(program.parameters)
    residuals: list[Operand] = []
    waiting: list[tuple[Operand, Operand]] = [(1.0, program.outputs[0])]  # each with its weight
    while waiting:
        weight, term = waiting.pop()
        if not isinstance(term, Value) and term == 0:  # where sum() starts
            continue
        if not isinstance(term, Value) or (not isinstance(weight, Value) and weight <= 0):
            return None
        if roots := _roots(term):
            residuals += [sqrt(weight) * root for root in roots]
        elif term.op is add:
            waiting += [(weight, each) for each in term.inputs]
        elif scaled := _scaled(term, degrees):
            waiting.append((weight * scaled[0], scaled[1]))
        else:
            return None
    return residuals or None


def _roots(term: Value) -> list[Operand]:
    """[e] for e², e·e, and so on for dot(e, e)."""
    if is_square(term):
        return [term.inputs[0]]
    left, right, bias = dot_parts(term.inputs)
    are_the_same = all(a is b for a, b in zip(left, right)) and not bias
    return list(left) if term.op in (mul, weighted_sum) and are_the_same else []


def _scaled(term: Value, degrees: dict[Value, int]) -> tuple[Operand, Operand] | None:
    """`term` as a factor that no parameter changes, and what that multiplies."""
    if term.op not in (mul, div):
        return None
    first, second = term.inputs
    if not isinstance(second, Value) or degrees[second] == 0:
        return (second if term.op is mul else 1 / second), first
    is_fixed = not isinstance(first, Value) or degrees[first] == 0
    return (first, second) if term.op is mul and is_fixed else None


def with_rounded_kinks(tape: Tape, n_parameters: int, n_columns: int) -> Program:
    """What `tape` does, with a piece of a parabola laid into the corner of each kink.

    Each kink's radius is a new parameter. Further than that from the corner, nothing changes.
    """
    parameters = unknowns(n_parameters)
    columns: list[Value] = [UnknownDatum() for _ in range(n_columns)]
    radii: list[Value] = []

    def new_radius(*operands: Operand) -> Operand:
        """None is needed for a kink that no parameter moves."""
        if all(isinstance(each, (float, UnknownDatum)) for each in operands):
            return 0.0
        radii.append(Unknown())
        return radii[-1]

    def extreme(op: Op, join: Op, *operands: Operand) -> Operand:
        return _extreme(op, join, operands, new_radius(*operands))

    forms: dict[Op, Function] = {
        absolute: lambda u: abs(u) + 2 * _filling(u, new_radius(u)),
        relu: lambda u: largest(u, 0.0) + _filling(u, new_radius(u)),  # slope ½ at the corner
        largest: partial(extreme, largest, add),
        smallest: partial(extreme, smallest, sub),
    }
    outputs = tape.run(parameters + columns, lambda op: forms.get(op, op))
    return Program(parameters + radii, columns, outputs)


def _filling(distance: Operand, radius: Operand) -> Operand:
    """What makes max(distance, 0) smooth, when it is added."""
    if not isinstance(radius, Value):
        return 0.0
    return relu(radius - absolute(distance)) ** 2 * (1 / (4 * radius))


def _extreme(op: Op, join: Op, operands: Sequence[Operand], radius: Operand) -> Operand:
    """The rounded maximum or minimum of many, as in a knockout tournament."""
    if len(operands) == 1:
        return operands[0]
    half = len(operands) // 2
    a, b = (_extreme(op, join, some, radius) for some in (operands[:half], operands[half:]))
    return join(op(a, b), _filling(a - b, radius))
