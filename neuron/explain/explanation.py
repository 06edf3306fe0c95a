"""`explain`: the chain rule step by step, as text, Markdown, HTML or LaTeX."""

from __future__ import annotations

import html
from itertools import groupby

from neuron.engine import Value
from neuron.explain.outline import Outline
from neuron.explain.steps import TITLES, Writer
from neuron.explain.typesetting import PREAMBLE, for_a_notebook, for_a_page, lines_of
from neuron.formula.latex import Latex
from neuron.formula.notation import Notation
from neuron.text import DIGITS, as_markdown, checked_digits

ROOM_ON_A_PAGE = 60  # boxes


def explain(output: Value, *, detail: str = "auto", digits: int = DIGITS) -> Explanation:
    """How `output` and its gradients are worked out, step by step. No `.grad` is changed.

    Numbers have `digits` significant digits.
    """
    digits = checked_digits(digits)
    return Explanation(Outline(output, detail, room=ROOM_ON_A_PAGE), digits)


def _notes(outline: Outline) -> list[str]:
    """What a reader must know about all that has no step."""
    notes = []
    if outline.detail == "folded":
        rows, shown = outline.row_count, outline.lanes[0] + 1
        notes.append(f"All {rows:,} rows are worked out alike. Row {shown} is shown.")
    if outline.hides_a_shift:
        notes.append("Softmax subtracts the largest logit first, which changes no result.")
    if outline.left_out:
        notes.append(f"Operations left out, far from the output: {outline.left_out:,}.")
    if outline.leaves_left_out:
        notes.append(f"Inputs left out: {outline.leaves_left_out:,}.")
    return notes


class Explanation:
    def __init__(self, outline: Outline, digits: int = DIGITS) -> None:
        self._outline, self._digits = outline, digits
        self.steps = list(Writer(outline, Notation, digits).steps())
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

        With graphicx too, which Beamer loads, a short one shrinks to fit its slide.
        """
        body = for_a_page(self.notes, self._lines())
        if not document:
            return body + "\n"
        return "\n".join([PREAMBLE, r"\begin{document}", body, r"\end{document}", ""])

    def _repr_latex_(self) -> str:
        return for_a_notebook(self.notes, self._lines())

    def _lines(self) -> list[str]:
        return lines_of(self.steps, list(Writer(self._outline, Latex, self._digits).steps()))
