"""Telling a row's data from the other plain numbers in its graph, and naming it."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from neuron.engine.core import Value, mul, sub
from neuron.engine.many import dot_parts, weighted_sum
from neuron.explain.rows import Rows

_ROWS_COMPARED = 100  # enough that even a target of 0 or 1 is seen to vary


class Place(NamedTuple):
    node: Value
    position: int  # of one of its inputs


def name_data(rows: Rows, example: int) -> dict[Place, str]:
    """Names for the plain numbers of one row that are its data: y for a target, x for a feature."""
    own = _numbers_in(rows.terms[example])
    stride = 1 + 2 * (len(rows.terms) // _ROWS_COMPARED)  # odd, since labels often alternate
    sample = [_numbers_in(term) for term in rows.terms[::stride]]
    alike = [row.values() for row in sample if _kinds(row) == _kinds(own)]

    columns: dict[Place, object] = {}  # one may be read in several places
    letters: dict[object, str] = {}
    for place, numbers in zip(own, zip(own.values(), *alike)):
        varies = len(set(numbers)) > 1
        if varies or _is_weighted(place):
            columns[place] = numbers if varies else place
            letters.setdefault(columns[place], "y" if _is_compared(place) else "x")

    totals, seen = Counter(letters.values()), Counter[str]()
    names = {}
    for column, letter in letters.items():
        seen[letter] += 1
        names[column] = f"{letter}{seen[letter]}" if totals[letter] > 1 else letter
    return {place: names[column] for place, column in columns.items()}


def _is_weighted(place: Place) -> bool:
    """Whether the number multiplies a leaf, as a feature does its weight."""
    node, position = place
    if node.op not in (mul, weighted_sum):
        return False
    left, right, _ = dot_parts(node.inputs)
    partners = [*right, *left]
    if position >= len(partners):
        return False
    partner = partners[position]
    return isinstance(partner, Value) and partner.op is None


def _is_compared(place: Place) -> bool:
    """Whether the number stands where a target does: in ŷ − y, or in a loss of (ŷ, y)."""
    op = place.node.op
    return op is sub or (op is not None and op.text.endswith(", {1})") and place.position == 1)


def _kinds(numbers: dict[Place, float]) -> list[str]:
    return [node.op.text for node, _ in numbers if node.op]


def _numbers_in(term: Value) -> dict[Place, float]:
    """The plain numbers of a row, from left to right."""
    numbers, seen = {}, set()
    stack = _places(term)
    while stack:
        place = stack.pop()
        operand = place.node.inputs[place.position]
        if not isinstance(operand, Value):
            numbers[place] = operand
        elif operand not in seen:
            seen.add(operand)
            stack += _places(operand)
    return numbers


def _places(node: Value) -> list[Place]:
    """From the right, so that a stack gives them back from the left."""
    return [Place(node, position) for position in reversed(range(len(node.inputs)))]
