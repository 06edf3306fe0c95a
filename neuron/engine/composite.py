"""An operation made of others: one node, whose derivatives the engine works out."""

from __future__ import annotations

from functools import partial

from neuron.engine.core import Op, Value, walk
from neuron.engine.functions import built_in
from neuron.engine.records import Function
from neuron.engine.symbolic import differentiate
from neuron.engine.tape import ON_COLUMNS, ON_FLOATS, Tape, record
from neuron.engine.unknowns import unknowns


def composite(name: str, function: Function, arity: int, text: str = "") -> Op:
    """`function`, which is written with built-in operations, as a single operation."""
    inputs = unknowns(arity)
    result = function(*inputs)
    tape = record([result], inputs)
    slopes = [record([slope], inputs) for slope in differentiate(result, inputs)]
    op = Op(name, partial(_run, tape), *[partial(_run, slope) for slope in slopes], text=text)
    parts = [node.op for node in walk(result) if node.op]
    op.size, is_piecewise = len(parts), any(part.is_piecewise for part in parts)
    return built_in(op, lambda *x: tape.run(x, ON_COLUMNS)[0], is_piecewise=is_piecewise)


def _run(tape: Tape, *operands: Value | float) -> object:
    for each in operands:
        if isinstance(each, Value):
            return tape.run(operands)[0]
    return tape.run(operands, ON_FLOATS)[0]
