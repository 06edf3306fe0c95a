"""The chain rule in words: the forward pass, then the backward pass, one step to a line."""

from __future__ import annotations

import html
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from neuron.engine.core import Value, mul, walk
from neuron.engine.symbolic import differentiate
from neuron.explain.fusing import Box, Link
from neuron.explain.outline import Outline
from neuron.formula.notation import Latex, Notation, Piece
from neuron.text import as_latex, as_markdown

_TITLES = {"forward": "Forward pass", "backward": "Backward pass"}
_LATEX_LINE = 80  # letters of text that fit on a line of the page


class Step(NamedTuple):
    """One line: `parts` are equal to each other, from the quantity to its `result`."""

    phase: str  # "forward" or "backward"
    name: str  # of the node whose value or gradient it finds
    parts: tuple[str, ...]
    result: float
    note: str = ""
    box: int = 0  # the node's place in the outline
    is_total: bool = True  # false for one path's share of a gradient

    def __str__(self) -> str:
        return " = ".join(self.parts) + (f"   ({self.note})" if self.note else "")


def explain(output: Value, *, detail: str = "auto") -> Explanation:
    """How `output` and its gradients are worked out, step by step. No `.grad` is changed."""
    return Explanation(Outline(output, detail, room=60))


class Explanation:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self.steps = list(_Writer(outline, Notation).steps())
        self.notes = []
        if outline.detail == "folded":
            rows, shown = outline.row_count, outline.lanes[0] + 1
            self.notes.append(f"All {rows:,} rows are worked out alike. Row {shown} is shown.")
        if outline.left_out:
            self.notes.append(f"{outline.left_out:,} operations far from the output are left out.")
        if outline.leaves_left_out:
            self.notes.append(f"{outline.leaves_left_out:,} more inputs are left out.")

    def _sections(self) -> list[tuple[str, list[str]]]:
        return [(_TITLES[k], list(map(str, v))) for k, v in groupby(self.steps, lambda s: s.phase)]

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
        start = r"\documentclass{article} \usepackage{amsmath} \usepackage[margin=2cm]{geometry}"
        return "\n".join(
            [*start.split(), r"\allowdisplaybreaks", r"\begin{document}", body, "\\end{document}\n"]
        )

    def _repr_latex_(self) -> str:
        notes = "".join(rf"& \text{{{note}}} \\" + "\n" for note in self.notes)
        return "$$\\begin{aligned}\n" + notes + self._maths() + "\n\\end{aligned}$$"

    def _maths(self) -> str:
        lines, phase = [], ""
        for plain, step in zip(self.steps, _Writer(self._outline, Latex).steps()):
            if step.phase != phase:
                lines.append(rf"& \textbf{{{_TITLES[(phase := step.phase)]}}}")
            joint = " \\\\\n&= " if len(str(plain)) > _LATEX_LINE else " = "
            note = rf" \quad \text{{({as_latex(step.note)})}}" if step.note else ""
            lines.append(f"{step.parts[0]} &= {joint.join(step.parts[1:])}{note}")
        return " \\\\[4pt]\n".join(lines)


class _Writer:
    def __init__(self, outline: Outline, notation: type[Notation]) -> None:
        self.outline, self.symbols, self.numbers = outline, notation(), notation(" × ")
        self._chain = notation(" · ")

    def steps(self) -> Iterator[Step]:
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

        def amount(leaf: Value) -> Piece:
            terms = [link.source.value for link in box.links if link.stand_in is leaf]
            return self.numbers.total(terms) if 1 < len(terms) <= 8 else self.numbers.amount(leaf)

        return [self.symbols.write(graph, self.symbols.symbol), self.numbers.write(graph, amount)]

    def _share(self, link: Link) -> Step:
        source, target = link.source, link.target
        assert target.formula is not None
        (local,) = differentiate(target.formula, [link.stand_in])
        rule, filled = self._both_ways(local, target)
        if isinstance(local, Value) and len(walk(local)[0]) > 12:  # too long to help
            rule = filled = self.numbers.number(link.factor)
        pieces = [rule, filled]
        if target is not self.outline.output:
            slope, gradient = self._slope(target), self.numbers.number(target.gradient)
            pieces = [
                self._chain.apply(mul, [slope, self.symbols.partial(target.name, source.name)]),
                self._chain.apply(mul, [slope, rule._replace(fraction=None)]),
                self.numbers.apply(mul, [gradient, filled._replace(fraction=None)]),
            ]
        if len(self.outline.shares(source)) == 1:
            return self._step("backward", source, [self._slope(source), *pieces], link.share)
        path = Piece(self._slope(source).text + self.symbols.words(f" via {target.name}"))
        return self._step("backward", source, [path, *pieces], link.share)._replace(is_total=False)

    def _total(self, box: Box) -> Step:
        outline, note = self.outline, "the paths add up"
        if box.elsewhere is not None:
            note = f"{'the last part comes ' * bool(outline.uses_of(box))}from {outline.rest}"
        pieces = [self._slope(box), self.numbers.total(outline.shares(box) or [box.gradient])]
        return self._step("backward", box, pieces, box.gradient, note)
