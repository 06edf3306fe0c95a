"""The forward pass and then the backward pass of an outline, one step to a line."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby, islice
from typing import NamedTuple

from neuron.engine.core import Op, Value, mul, walk
from neuron.engine.graph import Graph, fold
from neuron.engine.symbolic import differentiate
from neuron.explain.boxes import Box, Link
from neuron.explain.outline import Outline
from neuron.formula.notation import Notation, Piece
from neuron.text import DIGITS

TITLES = {"forward": "Forward pass", "backward": "Backward pass"}
_MOST_TERMS, _MOST_NUMBERS = 6, 8  # written out in a formula, and in a list of plain numbers
_LONGEST_RULE = 12  # operations: a longer local derivative helps less than its number


class Step(NamedTuple):
    """One line: `parts` are equal to each other, from the quantity to its `result`."""

    phase: str  # "forward" or "backward"
    name: str  # of the node whose value or gradient it finds
    parts: tuple[str, ...]
    result: float
    note: str = ""
    box: int = 0  # the node's place in the outline
    is_total: bool = True  # false for one path's share of a gradient
    link: Link | None = None  # the arrow that a share comes along

    def __str__(self) -> str:
        return " = ".join(self.parts) + (f"   ({self.note})" if self.note else "")


class Writer:
    def __init__(self, outline: Outline, notation: type[Notation], digits: int = DIGITS) -> None:
        self.outline = outline
        self.symbols = notation(digits=digits).brief(_MOST_TERMS)
        self.numbers = notation(" × ", digits=digits).brief(_MOST_TERMS)
        self._chain = notation(" · ", digits=digits)

    def steps(self) -> Iterator[Step]:
        yield from self._forward()
        yield from self._backward()

    def _forward(self) -> Iterator[Step]:
        outline = self.outline
        for name, value in islice(outline.row_data.items(), _MOST_NUMBERS):
            parts = self.symbols.name(name).text, self.numbers.number(value).text
            first = next(i for i, box in enumerate(outline.boxes) if box.lane == outline.lanes[0])
            yield Step("forward", name, parts, value, f"row {outline.lanes[0] + 1}", first)
        for box in sorted(outline.boxes, key=lambda box: box.formula is not None):
            pieces = [self.symbols.name(box.name)]
            if box.formula is not None:
                in_symbols, in_numbers = self._both_ways(box.formula, box)
                if not self.symbols.repeats(box.name, box.formula):
                    pieces.append(in_symbols)
                pieces.append(in_numbers)
            yield self._step("forward", box, pieces, box.value)

    def _backward(self) -> Iterator[Step]:
        outline = self.outline
        yield self._step("backward", outline.output, [self._slope(outline.output)], 1.0)
        waiting = Counter(link.source for box in outline.boxes for link in box.links)
        for box in outline.backward_order():
            rules = _rules(box)
            for link in box.links:
                yield self._share(link, rules)
                waiting[link.source] -= 1
                if not waiting[link.source] and len(outline.shares(link.source)) > 1:
                    yield self._total(link.source)
        for box in outline.boxes:
            if box not in waiting and box is not outline.output:
                yield self._total(box)

    def _step(
        self, phase: str, box: Box, pieces: list[Piece], result: float, note: str = ""
    ) -> Step:
        texts = [piece.text for piece in (*pieces, self.numbers.number(result))]
        parts = (texts[0], *(text for text, _ in groupby(texts[1:])))  # say nothing twice
        return Step(phase, box.name, parts, result, note, self.outline.boxes.index(box))

    def _slope(self, box: Box) -> Piece:
        return self.symbols.partial(self.outline.output.name, box.name)

    def _both_ways(self, graph: Value | float, box: Box) -> list[Piece]:
        """A graph over the stand-ins of `box`, in symbols and then in numbers."""
        if not isinstance(graph, Value):
            return [self.symbols.number(graph)] * 2

        terms = defaultdict(list)  # the stand-in for a sum of rows has one for each
        for link in box.links:
            terms[link.stand_in].append(link.source.value)

        def amount(leaf: Value) -> Piece:
            if len(terms[leaf]) > 1:
                return self.numbers.total(terms[leaf])
            return self.numbers.amount(leaf)

        return [self.symbols.write(graph, self.symbols.symbol), self.numbers.write(graph, amount)]

    def _share(self, link: Link, rules: dict[Link, Value | float]) -> Step:
        source, name = link.source, self._slope(link.source)
        is_total = len(self.outline.shares(source)) == 1
        if not is_total:
            user = self.symbols.whole(self.symbols.name(link.target.name))
            name = Piece(name.text + self.symbols.words(" via ") + user.text)
        result = source.gradient if is_total else link.share
        if link.is_defined:
            working = self._chain_rule(link, rules[link])
            step = self._step("backward", source, [name, *working], result)
        else:
            note = "a factor of 0 cuts this path" + ("" if result == 0 else " further back")
            if math.isinf(result) or math.isinf(link.target.gradient):
                note = "too large to hold" if math.isinf(result) else "straight from the loss"
            step = self._step("backward", source, [name], result, note)
        return step._replace(is_total=is_total, link=link)

    def _chain_rule(self, link: Link, local: Value | float) -> list[Piece]:
        """One path's share of a gradient: in derivatives, in symbols, and in numbers."""
        target = link.target
        rule, filled = self._both_ways(local, target)
        if target is self.outline.output:
            return [rule, filled]
        slope, gradient = self._slope(target), self.numbers.number(target.gradient)
        return [
            self._chain.apply(mul, [slope, self.symbols.partial(target.name, link.source.name)]),
            self._chain.apply(mul, [slope, rule._replace(fraction=None)]),
            self.numbers.apply(mul, [gradient, filled._replace(fraction=None)]),
        ]

    def _total(self, box: Box) -> Step:
        outline, note = self.outline, "the paths add up"
        if box.elsewhere is not None:
            note = f"from {outline.rest}"
            if outline.uses_of(box):
                note = f"the last part comes {note}"
        total = self.numbers.brief(_MOST_NUMBERS).total(outline.shares(box) or [box.gradient])
        return self._step("backward", box, [self._slope(box), total], box.gradient, note)


def _rules(box: Box) -> dict[Link, Value | float]:
    """The local derivative of each link, as a formula if that is short."""
    links = [link for link in box.links if link.is_defined]
    if box.formula is None or not links:
        return {}
    rules: dict[Link, Value | float] = {}
    for link, rule in zip(links, differentiate(box.formula, [link.stand_in for link in links])):
        short = _with_result_named(rule, box) if isinstance(rule, Value) else rule
        is_long = isinstance(short, Value) and Graph(short).size > _LONGEST_RULE
        rules[link] = link.factor if is_long else short
    return rules


def _with_result_named(rule: Value, box: Box) -> Value:
    """The rule of an operation on a whole list may work out its result again: use its name."""
    whole = box.formula
    if whole is None or whole.op is None or whole.op.arity is not None:
        return rule

    def rebuilt(node: Value, op: Op, inputs: list[Value | float]) -> Value:
        is_result = op is whole.op and [*map(id, node.inputs)] == [*map(id, whole.inputs)]
        return Value(box.value, box.name) if is_result else op(*inputs)

    nodes = walk(rule)
    return fold(nodes, {node: node for node in nodes if node.op is None}, rebuilt)[rule]
