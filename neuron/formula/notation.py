"""Printing a graph as a person would write it."""

from __future__ import annotations

import copy
import re
from collections.abc import Callable, Iterable, Sequence
from string import Formatter
from typing import NamedTuple

from neuron.engine.core import Op, Value, add, div, mul, neg, power, sub, walk
from neuron.engine.graph import fold
from neuron.engine.many import dot_parts, weighted_sum
from neuron.engine.records import ANY, NAME, POWER, PRODUCT, SUM
from neuron.text import DIGITS, number, printable

_SIGN = re.compile(r"[-−+*·×/^²³<>=,;]")
# Such as log(exp({0}))
_CALL = re.compile(r"[\w′]+\(((\w+\()?(\{\d+\}|\d)\)?(, | \+ (?=\w))?)+\)[₀-₉]*")
_ONE_WORD = re.compile(r"[\w{}|^√]+")  # such as {0}³ or |{0}|
_RAISED = {"2": "²", "3": "³"}
_LONGEST_PART = 400  # letters
_SHORTEST_ELIDED = 4  # items: the first two, the dots and the last


class Piece(NamedTuple):
    text: str
    binding: int = NAME
    negative: bool = False  # whether it starts with a minus sign
    fraction: tuple[Piece, Piece] | None = None
    terms: tuple[Piece, ...] = ()  # of a sum, so that a longer sum can take them over


class Notation:
    """Plain text. `times` is the sign for a product."""

    minus, dots = "−", "…"
    most_items: int | None = None  # of a sum or a list, before its middle is left out

    def __init__(self, times: str = "·", exact: bool = False, digits: int = DIGITS) -> None:
        self.times, self.exact, self.digits = times, exact, digits

    def brief(self, most_items: int) -> Notation:
        """The same notation, but with "…" for the middle of a longer sum or list."""
        brief = copy.copy(self)
        brief.most_items = max(most_items, _SHORTEST_ELIDED)
        return brief

    def _elided(self, items: Sequence[Piece]) -> Sequence[Piece]:
        dots = Piece(self.dots)
        if self.most_items is None or (len(items) <= self.most_items and dots not in items):
            return items
        return [items[0], items[1], dots, items[-1]]

    def name(self, label: str) -> Piece:
        """A label that is a formula, such as "a + b", gets brackets wherever it is used."""
        text = printable(label)
        if re.fullmatch(r"[^\W²³]+[²³]", text):
            return Piece(text, POWER)
        return Piece(text, ANY if _SIGN.search(text) else NAME)

    def repeats(self, label: str, root: Value) -> bool:
        """Whether `label` only spells out the formula of `root`, as "a*b" does."""
        is_formula = self.name(label).binding != NAME
        return is_formula and _bare(label) == _bare(_BRIEF.write(root, SYMBOLS.symbol).text)

    def whole(self, piece: Piece) -> Piece:
        """With brackets, unless it is one name or number."""
        return piece if piece.binding == NAME else self.bracket(piece)

    def number(self, value: float) -> Piece:
        text = number(value, self.exact, self.digits)
        return Piece(text, PRODUCT if re.search(r"^−|\de", text) else NAME, value < 0)

    def symbol(self, leaf: Value) -> Piece:
        return self.name(leaf.label) if leaf.label else self.amount(leaf)

    def amount(self, leaf: Value) -> Piece:
        return self.number(leaf.data)

    def partial(self, top: str, bottom: str) -> Piece:
        return Piece(f"∂{self.whole(self.name(top)).text}/∂{self.whole(self.name(bottom)).text}")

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
        if op is neg and first.text == "0":
            return first
        if op is add:
            return self.sum(inputs)
        if op is sub:
            return self.sum([first, self.fill(neg, [last])])
        if op is weighted_sum:
            left, right, bias = dot_parts(inputs)
            return self.sum([*(self.apply(mul, pair) for pair in zip(left, right)), *bias])
        if op is mul and (fraction := first.fraction or last.fraction):
            # a / b·c is easily misread, so write a·c / b.
            top = [fraction[0], last] if first.fraction else [first, fraction[0]]
            return self.apply(div, [self.apply(mul, top), fraction[1]])
        if op is div and first.fraction and first.fraction[1] == last:
            return self.apply(div, [first.fraction[0], self.apply(power, [last, Piece("2")])])
        if op.arity is None:
            return self.fill(op, self._elided(inputs))
        return self.fill(op, inputs)._replace(fraction=(first, last) if op is div else None)

    def fill(self, op: Op, inputs: Sequence[Piece]) -> Piece:
        """The operation's text, with each input in its place."""
        template = op.template(len(inputs))
        if op is power and inputs[1].text in _RAISED:
            template = "{0}" + _RAISED[inputs[1].text]
        binding, *needs = op.precedence or _precedence_of(template, len(inputs))
        whole = ""
        for text, field, _, _ in Formatter().parse(template):
            whole += self.signs(text)
            if field is not None:
                piece, needed = inputs[int(field)], needs[int(field)]
                if piece.binding < needed or (piece.negative and needed != ANY and whole):
                    piece = self.bracket(piece)
                whole += self.raised(piece.text) if text.endswith("^") else piece.text
        return Piece(whole, binding, whole.startswith(self.minus))

    def sum(self, terms: Iterable[Piece]) -> Piece:
        flat = self._elided([each for term in terms for each in term.terms or [term]])
        if len(flat) == 1:
            return flat[0]
        first, *others = (self.bracket(t) if t.binding < SUM else t for t in flat)
        parts = [f"{self.minus} {t.text[1:]}" if t.negative else f"+ {t.text}" for t in others]
        return Piece(" ".join([first.text, *parts]), SUM, first.negative, terms=tuple(flat))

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
        if self.most_items:  # a part that is used again and again could fill any page
            pieces = [
                each if len(each.text) <= _LONGEST_PART else Piece(self.dots) for each in pieces
            ]
        if op is add and inputs[0] == 0:  # where sum() starts
            return pieces[1]
        return self.apply(op, pieces)


def _precedence_of(template: str, count: int) -> list[int]:
    """For an operation that states none: a call needs no brackets, and any other text gets them."""
    inputs = ANY if _CALL.fullmatch(template) else NAME
    whole = NAME if inputs == ANY else POWER if _ONE_WORD.fullmatch(template) else ANY
    return [whole, *[inputs] * count]


def _bare(text: str) -> str:
    """A formula without the marks that people write in several ways."""
    return re.sub(r"[\s()*·×^]", "", text).translate(str.maketrans("−²³", "-23"))


SYMBOLS, NUMBERS = Notation(), Notation(" × ")
_BRIEF = SYMBOLS.brief(100)
