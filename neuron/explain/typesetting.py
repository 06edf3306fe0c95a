"""Steps as LaTeX: for a page or a slide, and for a notebook."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from neuron.explain.steps import TITLES, Step
from neuron.text import as_latex, as_maths

_LONGEST_LINE = 80  # letters of plain text that fit on a line of the page
_INPUTS_ON_A_LINE = 5
_MOST_ON_A_SLIDE = 30  # lines: any more would shrink too far
_LONGEST_FORMULA = 4000  # letters: MathJax 2 gives up at 5,120
_BREAK = " \\\\\n"

PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath}
\usepackage{graphicx}
\usepackage[margin=2cm]{geometry}
\allowdisplaybreaks"""
# Follows a \setbox2. The rest of the height is for the title of a Beamer frame, and for notes.
_SHRINK_TO_FIT = r"""\ifdefined\resizebox
\ifdim\wd2>\linewidth \setbox2=\hbox{\resizebox{\linewidth}{!}{\copy2}}\fi
\ifdim\dimexpr\ht2+\dp2>0.8\textheight \setbox2=\hbox{\resizebox*{!}{0.8\textheight}{\copy2}}\fi
\fi"""


def lines_of(plain: Sequence[Step], typeset: Sequence[Step]) -> list[str]:
    """Lines of an `aligned`, from the same steps in plain text and in LaTeX."""
    lines = []
    for phase, pairs in groupby(zip(plain, typeset), key=lambda pair: pair[0].phase):
        lines.append(rf"& \textbf{{{TITLES[phase]}}}")
        for are_given, run in groupby(pairs, key=lambda pair: _is_given(pair[0])):
            if are_given:
                lines += _side_by_side([step for _, step in run])
            else:
                lines += [_line(step, len(str(text)) > _LONGEST_LINE) for text, step in run]
    return lines


def _is_given(step: Step) -> bool:
    """Whether it is only a name and a number."""
    _, _, *working = step.parts
    return step.phase == "forward" and not working and not step.note


def _side_by_side(steps: list[Step]) -> list[str]:
    lines = []
    for start in range(0, len(steps), _INPUTS_ON_A_LINE):
        first, *others = steps[start : start + _INPUTS_ON_A_LINE]
        given = [" &= ".join(first.parts), *(" = ".join(step.parts) for step in others)]
        lines.append(r",\quad ".join(given))
    return lines


def _line(step: Step, is_long: bool) -> str:
    joint = _BREAK + "&= " if is_long else " = "
    note = r" \quad " + as_maths(f"({step.note})") if step.note else ""
    return f"{step.parts[0]} &= {joint.join(step.parts[1:])}{note}"


def for_a_page(notes: list[str], lines: list[str]) -> str:
    """A short one is a block that shrinks to fit a slide. A long one runs over the pages."""
    maths = " \\\\[4pt]\n".join(lines)
    if maths.count("&") > _MOST_ON_A_SLIDE:  # there is one in each printed line
        body = [r"\begin{align*}", maths, r"\end{align*}"]
    else:
        compact = _BREAK.join(lines).replace(r"\frac", r"\tfrac")
        body = [r"\par\begingroup\setbox2=\hbox{$\begin{aligned}", compact, r"\end{aligned}$}"]
        body += _SHRINK_TO_FIT, r"\noindent\box2\par\endgroup"
    return "\n".join([*map(as_latex, notes), *body])


def for_a_notebook(notes: list[str], lines: list[str]) -> str:
    """As few formulas as MathJax can take."""
    blocks: list[list[str]] = [[]]
    for line in [*(f"& {as_maths(note)}" for note in notes), *lines]:
        if blocks[-1] and len(_BREAK.join([*blocks[-1], line])) > _LONGEST_FORMULA:
            blocks.append([])
        blocks[-1].append(line)
    bodies = (_BREAK.join(block) for block in blocks)
    return "\n\n".join("$$\\begin{aligned}\n" + body + "\n\\end{aligned}$$" for body in bodies)
