"""`explain`: the chain rule step by step, as text, Markdown, HTML or LaTeX."""

from __future__ import annotations

import html
from itertools import groupby

from neuron.engine import Value
from neuron.explain.outline import Outline
from neuron.explain.steps import Writer
from neuron.formula.latex import Latex
from neuron.formula.notation import Notation
from neuron.text import as_latex, as_markdown

_TITLES = {"forward": "Forward pass", "backward": "Backward pass"}
_ROOM_ON_A_PAGE = 60  # operations
_LATEX_LINE = 80  # letters of text that fit on a line of the page
_PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath}
\usepackage[margin=2cm]{geometry}
\allowdisplaybreaks"""


def explain(output: Value, *, detail: str = "auto") -> Explanation:
    """How `output` and its gradients are worked out, step by step. No `.grad` is changed."""
    return Explanation(Outline(output, detail, room=_ROOM_ON_A_PAGE))


class Explanation:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self.steps = list(Writer(outline, Notation).steps())
        self.notes = []
        if outline.detail == "folded":
            rows, shown = outline.row_count, outline.lanes[0] + 1
            self.notes.append(f"All {rows:,} rows are worked out alike. Row {shown} is shown.")
        if outline.left_out:
            self.notes.append(f"{outline.left_out:,} operations far from the output are left out.")
        if outline.leaves_left_out:
            self.notes.append(f"{outline.leaves_left_out:,} more inputs are left out.")

    def _sections(self) -> list[tuple[str, list[str]]]:
        phases = groupby(self.steps, key=lambda step: step.phase)
        return [(_TITLES[phase], [str(step) for step in steps]) for phase, steps in phases]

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
        """A whole document, or else only its body, which needs the package amsmath."""
        body = "\n".join(
            [*map(as_latex, self.notes), r"\begin{align*}", self._maths(), r"\end{align*}"]
        )
        if not document:
            return body + "\n"
        return "\n".join([_PREAMBLE, r"\begin{document}", body, r"\end{document}", ""])

    def _repr_latex_(self) -> str:
        notes = "".join(rf"& \text{{{note}}} \\" + "\n" for note in self.notes)
        return "$$\\begin{aligned}\n" + notes + self._maths() + "\n\\end{aligned}$$"

    def _maths(self) -> str:
        lines, phase = [], ""
        for plain, step in zip(self.steps, Writer(self._outline, Latex).steps()):
            if step.phase != phase:
                phase = step.phase
                lines.append(rf"& \textbf{{{_TITLES[phase]}}}")
            joint = " \\\\\n&= " if len(str(plain)) > _LATEX_LINE else " = "
            note = rf" \quad \text{{({as_latex(step.note)})}}" if step.note else ""
            lines.append(f"{step.parts[0]} &= {joint.join(step.parts[1:])}{note}")
        return " \\\\[4pt]\n".join(lines)
