"""`explain`: the chain rule step by step, as text, Markdown, HTML or LaTeX."""

from __future__ import annotations

import html
from itertools import groupby

from neuron.engine import Value
from neuron.engine.graph import Graph
from neuron.explain.naming import NamedGraph
from neuron.explain.outline import Leaves, Outline
from neuron.explain.steps import Step, Writer
from neuron.explain.typesetting import TITLES, as_document, for_a_notebook, for_a_page
from neuron.formula.latex import Latex
from neuron.text import DIGITS, as_markdown, checked_digits


def explain(
    output: Value, *, detail: str = "auto", wrt: Leaves = None, digits: int = DIGITS
) -> Explanation:
    """How `output` and its gradients are worked out, step by step. No `.grad` is changed.

    With `wrt`, it goes back only along the paths to those leaves. Numbers have `digits`
    significant digits.
    """
    digits = checked_digits(digits)
    return Explanation(Outline(NamedGraph(Graph(output)), detail, wrt=wrt), digits)


def _notes(outline: Outline) -> list[str]:
    """What a reader must know about all that has no step."""
    notes = []
    if outline.rows and outline.detail == "folded":
        rows, shown = outline.rows.size, outline.named.example + 1
        notes.append(f"All {rows:,} rows are worked out alike. Row {shown} is shown.")
    if outline.left_out:
        notes.append(f"Operations left out, far from the output: {outline.left_out:,}.")
    if outline.leaves_left_out:
        notes.append(f"Inputs left out: {outline.leaves_left_out:,}.")
    return notes


class Explanation:
    def __init__(self, outline: Outline, digits: int = DIGITS) -> None:
        self._outline, self._digits = outline, digits
        self.steps = list(Writer(outline, digits).steps())
        self.notes = _notes(outline)

    def _sections(self) -> list[tuple[str, list[str]]]:
        phases = groupby(self.steps, key=lambda step: step.phase)
        return [(TITLES[phase], [str(step) for step in steps]) for phase, steps in phases]

    def __str__(self) -> str:
        sections = ["\n  ".join([title, *steps]) for title, steps in self._sections()]
        return "\n\n".join(self.notes + sections)

    __repr__ = __str__

    def markdown(self) -> str:
        blocks = list(self.notes)
        for title, steps in self._sections():
            items = (f"{i}. {as_markdown(step)}" for i, step in enumerate(steps, 1))
            blocks += f"### {title}", "\n".join(items)
        return "\n\n".join(blocks) + "\n"

    def html(self) -> str:
        blocks = ['<meta charset="utf-8">', *(f"<p>{note}</p>" for note in self.notes)]
        for title, steps in self._sections():
            items = "".join(f"<li>{html.escape(step)}</li>" for step in steps)
            blocks += f"<h3>{title}</h3>", f'<ol style="white-space: pre-wrap">{items}</ol>'
        return "\n".join(blocks) + "\n"

    def latex(self, document: bool = True) -> str:
        """A whole document, or else only its body, which needs the package amsmath.

        In a Beamer frame, the body runs over as many slides as it takes.
        """
        body = for_a_page(self.notes, self.steps, self._typeset())
        return as_document(body) if document else body + "\n"

    def _repr_latex_(self) -> str:
        return for_a_notebook(self.notes, self.steps, self._typeset())

    def _typeset(self) -> list[Step]:
        return list(Writer(self._outline, self._digits, Latex).steps())
