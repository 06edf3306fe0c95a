"""Printing a graph as a person would write it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from neuron.engine.core import Op, Value, add, div, mul, power, walk
from neuron.engine.folding import fold
from neuron.engine.many import dot_parts, weighted_sum
from neuron.formula.binding import ANY, NAME, PRODUCT, SUM, binding_of, places_in
from neuron.text import DIGITS, number, printable

_RAISED = {"2": "²", "3": "³"}


class Piece(NamedTuple):
    text: str
    binding: int = NAME
    negative: bool = False  # whether it starts with a minus sign
    fraction: tuple[Piece, Piece] | None = None


class Notation:
    """Plain text. `times` is the sign for a product."""

    minus = "−"

    def __init__(self, times: str = "·", exact: bool = False, digits: int = DIGITS) -> None:
        self.times, self.exact, self.digits = times, exact, digits

    def name(self, label: str) -> Piece:
        return Piece(printable(label), SUM if re.search(r".[-−+*·/^]", str(label)) else NAME)

    def number(self, value: float) -> Piece:
        text = number(value, self.exact, self.digits)
        return Piece(text, PRODUCT if re.search(r"^−|\de", text) else NAME, value < 0)

    def symbol(self, leaf: Value) -> Piece:
        return self.name(leaf.label) if leaf.label else self.amount(leaf)

    def amount(self, leaf: Value) -> Piece:
        return self.number(leaf.data)

    def partial(self, top: str, bottom: str) -> Piece:
        return Piece(f"∂{printable(top)}/∂{printable(bottom)}")

    def words(self, text: str) -> str:
        return printable(text)

    def bracket(self, piece: Piece) -> Piece:
        return Piece(f"({piece.text})")

    def signs(self, text: str) -> str:
        """A stretch of an operation's own text."""
        return printable(text).replace("·", self.times)

    def raised(self, text: str) -> str:
        """What follows a ^."""
        return text

    def apply(self, op: Op, inputs: Sequence[Piece]) -> Piece:
        first, last = inputs[0], inputs[-1]
        if op.template(len(inputs)) == "{0}":
            return first
        if op is add:
            return self.sum(inputs)
        if op is weighted_sum:
            left, right, bias = dot_parts(inputs)
            return self.sum([*(self.apply(mul, pair) for pair in zip(left, right)), *bias])
        if op is mul and (fraction := first.fraction or last.fraction):
            # a / b·c is easily misread, so write a·c / b.
            top = [fraction[0], last] if first.fraction else [first, fraction[0]]
            return self.apply(div, [self.apply(mul, top), fraction[1]])
        if op is div and first.fraction and first.fraction[1] == last:
            return self.apply(div, [first.fraction[0], self.apply(power, [last, Piece("2")])])
        return self.fill(op, inputs)._replace(fraction=(first, last) if op is div else None)

    def fill(self, op: Op, inputs: Sequence[Piece]) -> Piece:
        """The operation's text, with each input in its place."""
        template = op.template(len(inputs))
        if op is power and inputs[1].text in _RAISED:
            template = "{0}" + _RAISED[inputs[1].text]
        parts = []
        for index, (text, position, needed) in enumerate(places_in(template)):
            parts.append(self.signs(text))
            if position is not None:
                piece, is_first = inputs[position], index == 0 and not text
                follows_a_sign = piece.negative and needed != ANY and not is_first
                is_loose = piece.binding < needed
                piece = self.bracket(piece) if is_loose or follows_a_sign else piece
                parts.append(self.raised(piece.text) if text.endswith("^") else piece.text)
        whole = "".join(parts)
        return Piece(whole, binding_of(template), whole.startswith(self.minus))

    def sum(self, terms: Iterable[Piece]) -> Piece:
        first, *others = terms
        if not others:
            return first
        parts = [f"{self.minus} {t.text[1:]}" if t.negative else f"+ {t.text}" for t in others]
        return Piece(" ".join([first.text, *parts]), SUM, first.negative)

    def total(self, numbers: Sequence[float]) -> Piece:
        return self.sum(map(self.number, numbers))

    def write(self, root: Value, leaf: Callable[[Value], Piece]) -> Piece:
        """A small graph in one piece, with each leaf as `leaf` gives it."""
        nodes = walk(root)
        pieces = {node: leaf(node) for node in nodes if node.op is None}
        if root.op is add and len(nodes) == 2:  # without its 0, "0 + u" would seem to do nothing
            return self.sum(
                leaf(e) if isinstance(e, Value) else self.number(e) for e in root.inputs
            )
        return fold(nodes, pieces, self.step)[root]

    def step(self, node: Value, op: Op, inputs: Sequence[Piece | float]) -> Piece:
        pieces = [each if isinstance(each, Piece) else self.number(each) for each in inputs]
        if op is add and inputs[0] == 0:  # where sum() starts
            return pieces[1]
        return self.apply(op, pieces)


SYMBOLS, NUMBERS = Notation(), Notation(" × ")
