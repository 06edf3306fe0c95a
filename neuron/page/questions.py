"""The quiz's question about a step of the backward pass, with every number that it takes."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

from neuron.check.tolerance import right_numbers
from neuron.engine import NumericalError
from neuron.engine.core import walk
from neuron.engine.graph import Graph, values_among
from neuron.engine.symbolic import differentiate
from neuron.explain.outline import Box, Link, Outline
from neuron.explain.steps import Step, Writer
from neuron.formula.notation import Notation
from neuron.text import DIGITS, MOST_DIGITS, significant

Json = dict[str, Any]
_CLOSE = 1e-4  # as a share of the answer: well within three digits


class Questions:
    def __init__(self, outline: Outline) -> None:
        self._outline, self._writer = outline, Writer(outline)

    def about(self, line: Step) -> Json | None:
        """None where the step has nothing to work out."""
        outline, links, box = self._outline, line.links, line.box
        if box is None or not box.uses:
            return None
        known = self._along(links) if links else self._paths(box)
        if line.is_total:
            node = outline.named.in_exact(box.node)
            spans = outline.named.exact.derived(right_numbers).get(node)
        else:
            target = links[0].target
            assert target.formula is not None and target.gradient is not None
            spans = right_numbers(Graph(target.formula * target.gradient)).get(links[0].stand_in)
        if not spans:
            return None
        name, *working, _ = line.parts
        return {
            "text": f"{name} = ?\n{known}",
            "hint": " = ".join([name, *working, "?"]) if links and working else "",
            "answer": line.result,
            "right": spans,
        }

    def _along(self, links: Sequence[Link]) -> str:
        facts = [fact for link in links for fact in self._facts(link)]
        return f"Known: {', '.join(dict.fromkeys(facts))}"

    def _facts(self, link: Link) -> list[str]:
        """The formula that the arrow leads to, its gradient, and the numbers in its derivative."""
        target, formula = link.target, link.target.formula
        assert formula is not None
        notation = Notation(digits=_enough_digits(link.factor, lambda n: _factor_at(link, n)))
        facts = [target.title(notation)]
        if target is not self._outline.output:
            slope = notation.partial(self._outline.output.name, target.name).text
            facts.append(f"{slope} = {notation.number(target.gradient or 0.0).text}")
        rules = *differentiate(formula, [link.stand_in]), self._writer.rule(link)
        for leaf in walk(*values_among(rules)):
            if leaf.op is None and leaf.label:
                facts.append(f"{notation.symbol(leaf).text} = {notation.amount(leaf).text}")
        return facts

    def _paths(self, box: Box) -> str:
        shares = box.shares
        digits = _enough_digits(
            box.gradient or 0.0, lambda n: sum(significant(s, n) for s in shares)
        )
        numbers = [Notation(digits=digits).number(share).text for share in shares]
        if box.elsewhere is not None:
            numbers[-1] += f" (from {self._outline.rest})"
        return f"Its paths give: {', '.join(numbers)}"


def _enough_digits(answer: float, worked_with: Callable[[int], float]) -> int:
    """Where numbers nearly cancel, as ŷ and y do late in training, the usual digits are too few."""
    counts = range(DIGITS, MOST_DIGITS + 1)
    return next((n for n in counts if math.isclose(worked_with(n), answer, rel_tol=_CLOSE)), DIGITS)


def _factor_at(link: Link, digits: int) -> float:
    """The local derivative, as worked out from numbers that have only these digits."""
    assert link.target.formula is not None
    graph = Graph(link.target.formula)
    try:
        copies = graph.rebuild({leaf: significant(leaf.data, digits) for leaf in graph.leaves})
        return Graph(copies[graph.root]).gradients[copies[link.stand_in]]
    except NumericalError:  # rounded, they lie outside the domain
        return math.nan
