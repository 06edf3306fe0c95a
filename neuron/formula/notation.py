"""Printing a graph as a person would write it, in text or in LaTeX."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import count
from typing import Any, NamedTuple

from neuron.engine.core import Op, Value, add, div, mul, neg, power, sqrt, walk
from neuron.engine.graph import Graph
from neuron.nn.losses import Call
from neuron.text import as_latex, number, printable

SUM, PRODUCT, POWER, NAME = 1, 2, 3, 4
_LONGEST_PART = 160  # letters: a longer part is easier to read under a name


class Piece(NamedTuple):
    text: str
    binding: int = NAME  # see `Op`
    negative: bool = False  # whether it starts with a minus sign
    fraction: tuple[Piece, Piece] | None = None


class Notation:
    """Plain text. `times` is the sign for a product."""

    minus = "−"

    def __init__(self, times: str = "·", exact: bool = False) -> None:
        self.times, self.exact = times, exact

    def name(self, label: str) -> Piece:
        return Piece(printable(label), SUM if re.search(r".[-−+*·/^]", str(label)) else NAME)

    def number(self, value: float) -> Piece:
        text = number(value, self.exact)
        return Piece(text, PRODUCT if value < 0 or "e" in text else NAME, value < 0)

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

    def template(self, op: Op | Call) -> str:
        return op.text.replace("·", self.times)

    def apply(self, op: Op, inputs: Sequence[Piece]) -> Piece:
        first, last = inputs[0], inputs[-1]
        if op.text == "{0}":
            return first
        if op is add and last.negative:
            text = f"{first.text} {self.minus} {last.text[1:]}"
            return Piece(text, SUM, first.negative)
        if op is mul and (fraction := first.fraction or last.fraction):
            # a / b·c is easily misread, so write a·c / b.
            top = [fraction[0], last] if first.fraction else [first, fraction[0]]
            return self.apply(div, [self.apply(mul, top), fraction[1]])
        if op is div and first.fraction and first.fraction[1] == last:
            return self.apply(div, [first.fraction[0], self.apply(power, [last, Piece("2")])])
        return self._fill(op, inputs)._replace(fraction=(first, last) if op is div else None)

    def _fill(self, op: Op | Call, inputs: Sequence[Piece]) -> Piece:
        template, leads = self.template(op), op.text.startswith("{0}")
        if op is power and inputs[1].text in ("2", "3"):
            template = "{0}" + "²³"[int(inputs[1].text) - 2]
        parts = []
        for position, (piece, needed) in enumerate(zip(inputs, op.binding[1:])):
            after_a_sign = needed and piece.negative and not (leads and position == 0)
            parts.append(self.bracket(piece) if piece.binding < needed or after_a_sign else piece)
        text = template.format(*[part.text for part in parts])
        return Piece(text, op.binding[0], op is neg or (leads and parts[0].negative))

    def sum(self, terms: Iterable[Piece]) -> Piece:
        return reduce(lambda total, term: self.apply(add, [total, term]), terms)

    def total(self, numbers: Sequence[float]) -> Piece:
        return self.sum(map(self.number, numbers))

    def write(self, root: Value, leaf: Callable[[Value], Piece]) -> Piece:
        """A small graph in one piece, with each leaf as `leaf` gives it."""
        inner, leaves = walk(root)
        pieces = {each: leaf(each) for each in leaves}
        for node in reversed(inner):
            pieces[node] = self.node(node, pieces)
            if isinstance(node, Call):
                pieces[node] = self._fill(node, self._pieces(node.arguments, pieces))
        return pieces[root]

    def _pieces(self, inputs: Sequence[Any], pieces: dict[Value, Piece]) -> list[Piece]:
        return [pieces[each] if isinstance(each, Value) else self.number(each) for each in inputs]

    def node(self, node: Value, pieces: dict[Value, Piece]) -> Piece:
        assert node.op is not None
        inputs = self._pieces(node.inputs, pieces)
        is_whole_box = not self.exact and len(pieces) == 1
        if node.op is add and node._left is None and node._x == 0 and not is_whole_box:
            return inputs[1]  # where sum() starts
        return self.apply(node.op, inputs)


class Latex(Notation):
    minus = "-"

    def name(self, label: str) -> Piece:
        piece = super().name(label)
        if re.fullmatch(r"Σ?([A-Za-zŷℓα-ω])[₀-₉]*", piece.text):
            text = re.sub(r"\} *\{\}_\{", "", as_latex(piece.text).replace("$", " "))
            text = re.sub(r" *\{\}_", "_", text).replace(r"\Sigma", r"\sum").strip()
            return Piece(text)
        if re.fullmatch(r"[A-Za-z]\d+", piece.text):
            return Piece(rf"\mathit{{{piece.text}}}")
        return piece._replace(text=self.words(label))

    def number(self, value: float) -> Piece:
        piece = super().number(value)
        return piece._replace(
            text=re.sub("e(.*)", r" \\times 10^{\1}", piece.text.replace("−", "-"))
        )

    def partial(self, top: str, bottom: str) -> Piece:
        top, bottom = self.name(top).text, self.name(bottom).text
        return Piece(rf"\frac{{\partial {top}}}{{\partial {bottom}}}")

    def words(self, text: str) -> str:
        return rf"\text{{{as_latex(text)}}}"

    def bracket(self, piece: Piece) -> Piece:
        tall = r"\frac" in piece.text
        return Piece(rf"\left({piece.text}\right)" if tall else f"({piece.text})")

    def template(self, op: Op | Call) -> str:
        text = re.sub(r"[a-z_]{2,}", r"\\operatorname{{\g<0>}}", op.text).replace("_", r"\_")
        times = r" \cdot " if "·" in self.times else r" \times "
        return text.replace("·", times).replace("−", "-").replace("²", "^2")

    def _fill(self, op: Op | Call, inputs: Sequence[Piece]) -> Piece:
        first, last = inputs[0], inputs[-1]
        if op is div:
            return Piece(rf"\frac{{{first.text}}}{{{last.text}}}", POWER)
        if op is sqrt:
            return Piece(rf"\sqrt{{{first.text}}}", POWER)
        if op is power:
            base = first if first.binding == NAME else self.bracket(first)
            return Piece(f"{base.text}^{{{last.text}}}", POWER)
        return super()._fill(op, inputs)


SYMBOLS, NUMBERS = Notation(), Notation(" × ")


def formula(value: Value, format: str = "text") -> str:
    """`value` as a formula in its leaves' labels, as "text" or "latex".

    A leaf with no label is its number. A part that is used twice comes first, under a name, as
    in "t1 = w·x + b; t1·tanh(t1)".
    """
    graph = Graph(value)
    if format not in ("text", "latex"):
        raise ValueError(f"format must be 'text' or 'latex', not {format!r}")
    notation = (Latex if format == "latex" else Notation)(exact=True)
    labels = Counter(node.label for node in graph.numbers)
    unused = (name for index in count(1) if (name := f"t{index}") not in labels)
    pieces = {
        leaf: notation.name(leaf.label) if leaf.label else notation.number(graph.numbers[leaf])
        for leaf in graph.leaves
    }
    statements = []
    for node in reversed(graph.inner):
        piece = pieces[node] = notation.node(node, pieces)
        if node is not value and (graph.uses[node] > 1 or len(piece.text) > _LONGEST_PART):
            named = node.label and labels[node.label] == 1
            pieces[node] = notation.name(node.label if named else next(unused))
            statements.append(f"{pieces[node].text} = {piece.text}")
    return (r";\quad " if format == "latex" else "; ").join([*statements, pieces[value].text])
