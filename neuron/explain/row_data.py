"""Telling a row's data from the other numbers in its graph, and naming it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container
from itertools import count
from typing import NamedTuple

from neuron.engine.core import Value, sub
from neuron.explain.plumbing import telling_inputs
from neuron.explain.rows import Rows
from neuron.formula.names import spelling

_ROWS_COMPARED = 100  # enough that even a target of 0 or 1 is seen to vary


class Place(NamedTuple):
    node: Value
    position: int  # of one of its inputs


def name_data(rows: Rows, example: int, taken: Container[str]) -> dict[Place, str]:
    """Names for the numbers of one row that differ in others: y for a target, and otherwise x."""
    own = _numbers_in(rows.terms[example])
    stride = 1 + 2 * (len(rows.terms) // _ROWS_COMPARED)  # odd, since labels often alternate
    sample = [_numbers_in(term) for term in rows.terms[::stride]]
    alike = [row.values() for row in sample if _kinds(row) == _kinds(own)]

    columns = {}  # one may be read in several places
    for place, numbers in zip(own, zip(own.values(), *alike)):
        if len(set(numbers)) > 1:
            columns[place] = ("y" if _is_compared(place) else "x"), numbers

    distinct = dict.fromkeys(columns.values())
    totals = Counter(letter for letter, _ in distinct)
    indices = {letter: count(1) for letter in totals}
    names = {}
    for letter, numbers in distinct:
        name = letter if totals[letter] == 1 else f"{letter}{next(indices[letter])}"
        while spelling(name) in taken:
            name += "′"
        names[letter, numbers] = name
    return {place: names[column] for place, column in columns.items()}


def _is_compared(place: Place) -> bool:
    """Whether the number stands where a target does: in ŷ − y, or in a loss of (ŷ, y)."""
    op = place.node.op
    return op is sub or (op is not None and op.text.endswith(", {1})") and place.position == 1)


def _kinds(numbers: dict[Place, float]) -> list[str]:
    return [node.op.text for node, _ in numbers if node.op]


def _numbers_in(term: Value) -> dict[Place, float]:
    """The plain numbers and the unlabelled leaves of a row, from left to right."""
    numbers, seen = {}, set()
    stack = _places(term)
    while stack:
        place = stack.pop()
        operand = place.node.inputs[place.position]
        if not isinstance(operand, Value) or not (operand.op or operand.label):
            numbers[place] = place.node.numbers[place.position]
        elif operand.op and operand not in seen:
            seen.add(operand)
            stack += _places(operand)
    return numbers


def _places(node: Value) -> list[Place]:
    """From the right, so that a stack gives them back from the left."""
    return [Place(node, position) for position in reversed(telling_inputs(node))]
