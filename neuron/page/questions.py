"""The quiz's question about a step of the backward pass, with every number that it takes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache, partial
from typing import Any

from neuron.check.numbers import Marker, read_off
from neuron.engine import NumericalError, Value, dot
from neuron.engine.core import walk
from neuron.engine.graph import Graph, values_among
from neuron.engine.symbolic import differentiate
from neuron.explain.outline import Box, Link, Outline
from neuron.explain.steps import Step, Writer
from neuron.text import DIGITS, MOST_DIGITS

Json = dict[str, Any]
_CLOSE = 1e-4  # as a share of the answer: well within three digits


class Questions:
    """A question is marked as `check` would mark it, on a graph of only the numbers it shows."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._writer = cache(partial(Writer, outline))  # by its digits
        self._marker, self._read_off = cache(Marker), cache(read_off)
        self._step_into = cache(_step_into)

    def about(self, line: Step) -> Json | None:
        """None where the step has nothing to work out, or its printed numbers cannot give it."""
        links, box = line.links, line.box
        if box is None or not box.uses or not math.isfinite(line.result):
            return None
        if links:
            graph, node = self._step_into(*(link.target for link in links)), links[0].stand_in
        else:
            node = Value(1.0)
            graph = Graph(dot([*map(Value, box.shares)], [node] * len(box.shares)))
        try:
            marks = self._marker(graph).marks(node)
        except NumericalError:  # another of its inputs has no derivative
            return None
        if (digits := self._enough_digits(graph, node)) is None:
            return None
        writer = self._writer(digits)
        hint = writer.gradient(box) if line.is_total else writer.share(links[0])
        known = self._known(links, writer) if links else self._paths(box, writer)
        return {
            "text": f"{line.parts[0]} = ?\n{known}",
            "hint": " = ".join([*hint.parts[:-1], "?"]) if links and hint.parts[2:] else "",
            "answer": line.result,
            "right": marks.right,
            "wrong": marks.wrong,
        }

    def _enough_digits(self, graph: Graph, node: Value) -> int | None:
        """Where numbers nearly cancel, as ŷ and y do late in training, the usual are too few."""
        for digits in range(DIGITS, MOST_DIGITS + 1):
            found = self._read_off(graph, digits).gradients[node]
            if math.isclose(found, graph.gradients[node], rel_tol=_CLOSE):
                return digits
        return None

    def _known(self, links: Sequence[Link], writer: Writer) -> str:
        """The formula that each arrow leads to, its gradient, and the numbers in its derivative."""
        notation, output, facts = writer.symbols, self._outline.output, []
        for link in links:
            target = link.target
            assert target.formula is not None and target.gradient is not None
            facts.append(target.title(notation))
            if target is not output:
                slope = notation.partial(output.name, target.name).text
                facts.append(f"{slope} = {notation.number(target.gradient).text}")
            rules = *differentiate(target.formula, [link.stand_in]), writer.rule(link)
            leaves = [e for e in walk(*values_among(rules)) if e.op is None and e.label]
            facts += [f"{notation.symbol(e).text} = {notation.amount(e).text}" for e in leaves]
        return f"Known: {', '.join(dict.fromkeys(facts))}"

    def _paths(self, box: Box, writer: Writer) -> str:
        numbers = [writer.numbers.number(share).text for share in box.shares]
        if box.elsewhere is not None:
            numbers[-1] += f" (from {self._outline.rest})"
        return f"Its paths give: {', '.join(numbers)}"


def _step_into(*targets: Box) -> Graph:
    """The sum of their formulas, each times its gradient."""
    formulas = [target.formula for target in targets if target.formula is not None]
    return Graph(dot([Value(target.gradient or 0.0) for target in targets], formulas))
