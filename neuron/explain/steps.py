"""The forward pass and then the backward pass of an outline, one step to a line."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from neuron.engine.core import Value, mul
from neuron.engine.graph import Graph
from neuron.engine.symbolic import differentiate
from neuron.explain.fusing import Box, Link
from neuron.explain.outline import Outline
from neuron.formula.notation import Notation, Piece
from neuron.text import DIGITS

_MOST_TERMS = 8  # of a sum of rows that is written out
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
        self.outline, self.symbols, self.numbers = (
            outline,
            notation(digits=digits),
            notation(" × ", digits=digits),
        )
        self._chain = notation(" · ", digits=digits)

    def steps(self) -> Iterator[Step]:
        yield from self._forward()
        yield from self._backward()

    def _forward(self) -> Iterator[Step]:
        outline = self.outline
        for name, value in outline.row_data.items():
            parts = self.symbols.name(name).text, self.numbers.number(value).text
            first = next(i for i, box in enumerate(outline.boxes) if box.lane == outline.lanes[0])
            yield Step("forward", name, parts, value, f"row {outline.lanes[0] + 1}", first)
        for box in sorted(outline.boxes, key=lambda box: box.formula is not None):
            pieces = [self.symbols.name(box.name)]
            if box.formula is not None:
                pieces += self._both_ways(box.formula, box)
            yield self._step("forward", box, pieces, box.value)

    def _backward(self) -> Iterator[Step]:
        outline = self.outline
        yield self._step("backward", outline.output, [self._slope(outline.output)], 1.0)
        waiting = Counter(link.source for box in outline.boxes for link in box.links)
        for box in outline.backward_order():
            for link in box.links:
                yield self._share(link)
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
            if 1 < len(terms[leaf]) <= _MOST_TERMS:
                return self.numbers.total(terms[leaf])
            return self.numbers.amount(leaf)

        return [self.symbols.write(graph, self.symbols.symbol), self.numbers.write(graph, amount)]

    def _share(self, link: Link) -> Step:
        source, name = link.source, self._slope(link.source)
        is_total = len(self.outline.shares(source)) == 1
        if not is_total:
            name = Piece(name.text + self.symbols.words(f" via {link.target.name}"))
        result = source.gradient if is_total else link.share
        if link.is_defined:
            step = self._step("backward", source, [name, *self._chain_rule(link)], result)
        else:
            note = "a factor of 0 cuts this path" + ("" if result == 0 else " further back")
            step = self._step("backward", source, [name], result, note)
        return step._replace(is_total=is_total, link=link)

    def _chain_rule(self, link: Link) -> list[Piece]:
        """One path's share of a gradient: in derivatives, in symbols, and in numbers."""
        target = link.target
        rule, filled = self._local_derivative(link)
        if target is self.outline.output:
            return [rule, filled]
        slope, gradient = self._slope(target), self.numbers.number(target.gradient)
        return [
            self._chain.apply(mul, [slope, self.symbols.partial(target.name, link.source.name)]),
            self._chain.apply(mul, [slope, rule._replace(fraction=None)]),
            self.numbers.apply(mul, [gradient, filled._replace(fraction=None)]),
        ]

    def _local_derivative(self, link: Link) -> list[Piece]:
        assert link.target.formula is not None
        (local,) = differentiate(link.target.formula, [link.stand_in])
        if isinstance(local, Value) and Graph(local).size > _LONGEST_RULE:
            local = link.factor
        return self._both_ways(local, link.target)

    def _total(self, box: Box) -> Step:
        outline, note = self.outline, "the paths add up"
        if box.elsewhere is not None:
            note = f"from {outline.rest}"
            if outline.uses_of(box):
                note = f"the last part comes {note}"
        pieces = [self._slope(box), self.numbers.total(outline.shares(box) or [box.gradient])]
        return self._step("backward", box, pieces, box.gradient, note)
