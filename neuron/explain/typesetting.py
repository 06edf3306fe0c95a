"""Steps as LaTeX: for a page or a slide, and for a notebook."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from neuron.explain.steps import Step
from neuron.text import as_latex, as_maths

TITLES = {"forward": "Forward pass", "backward": "Backward pass"}
_LONGEST_LINE = 80  # letters of plain text, in a notebook
_INPUTS_ON_A_LINE = 4
_LONGEST_FORMULA = 4000  # letters: MathJax 2 gives up at 5,120
_LETTERS_ACROSS = 60  # a Beamer frame
_BREAK = " \\\\\n"

_START = r"""\par\begingroup\allowdisplaybreaks
\ifdefined\only\small\fi
\setbox2=\vbox{\hsize=\linewidth\noindent"""
# In a Beamer frame that does not break by itself, cut the box into pieces, and show one a slide.
_END = r"""}
\ifdefined\only\ifnum\csname beamer@autobreakcount\endcsname=0
  \vbadness=10000 \count2=0
  \loop\advance\count2 by 1 \setbox4=\vsplit2 to 0.78\textheight
    \ifnum\count2=\csname beamer@slideinframe\endcsname\setbox6=\box4\fi
  \unless\ifvoid2\repeat
  \edef\next{\noexpand\only<\the\count2|handout:\the\count2>{}}\next\setbox2=\box6
\fi\fi
\unvbox2\endgroup"""


def _lines(plain: Sequence[Step], typeset: Sequence[Step], joint: str) -> Iterator[tuple[str, str]]:
    """The two sides of each line, from the same steps in plain text and in LaTeX.

    `joint` stands between the parts of a long step.
    """
    for phase, pairs in groupby(zip(plain, typeset), key=lambda pair: pair[0].phase):
        yield "", rf"\textbf{{{TITLES[phase]}}}"
        for are_given, run in groupby(pairs, key=lambda pair: _is_given(pair[0])):
            texts, steps = zip(*run)
            for at in range(0, len(steps), _INPUTS_ON_A_LINE if are_given else 1):
                name, *parts = steps[at].parts
                right = (joint if len(str(texts[at])) > _LONGEST_LINE else " = ").join(parts)
                for other in steps[at + 1 : at + _INPUTS_ON_A_LINE] if are_given else ():
                    right += r",\quad " + " = ".join(other.parts)
                if note := steps[at].note:
                    words = map(as_maths, f"({note})".split())
                    right += r"\allowbreak\ ".join([r" \quad", *words])
                yield name, right


def _is_given(step: Step) -> bool:
    """Whether it is only a name and a number."""
    return step.phase == "forward" and len(step.parts) == 2 and not step.note


def for_a_page(notes: list[str], plain: Sequence[Step], typeset: Sequence[Step]) -> str:
    """TeX breaks each right side into lines, and the whole into pages."""
    share = max(0.9 - max(len(step.parts[0]) for step in plain) / _LETTERS_ACROSS, 0.4)
    box = rf"\parbox[t]{{{share:.2f}\linewidth}}{{\raggedright\lineskiplimit=3pt\lineskip=3pt"
    lines = [
        rf"{left} &= {box}$\displaystyle {right}$}}" if left else f"& {right}"
        for left, right in _lines(plain, typeset, " = ")
    ]
    maths = r"\begin{align*}", " \\\\[2pt]\n".join(lines), r"\end{align*}"
    return "\n".join([_START, *map(as_latex, notes), *maths]) + _END


def as_document(body: str) -> str:
    lines = [
        r"\documentclass{article}",
        r"\usepackage{amsmath}",
        r"\usepackage[margin=2cm]{geometry}",
    ]
    if not body.isascii():  # LaTeX's first fonts lack letters such as ę
        lines.append(r"\usepackage[T1]{fontenc}")
    return "\n".join([*lines, r"\begin{document}", body, r"\end{document}", ""])


def for_a_notebook(notes: list[str], plain: Sequence[Step], typeset: Sequence[Step]) -> str:
    """As few formulas as MathJax can take."""
    blocks: list[list[str]] = [[f"& {as_maths(note)}" for note in notes]]
    for left, right in _lines(plain, typeset, _BREAK + "&= "):
        line = (f"{left} &= {right}" if left else f"& {right}").replace(r"\allowbreak", "")
        if blocks[-1] and len(_BREAK.join([*blocks[-1], line])) > _LONGEST_FORMULA:
            blocks.append([])
        blocks[-1].append(line)
    bodies = (_BREAK.join(block) for block in blocks)
    return "\n\n".join("$$\\begin{aligned}\n" + body + "\n\\end{aligned}$$" for body in bodies)
