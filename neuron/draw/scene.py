"""What a graph's picture has in either style: its arrows, its notes, and what is left out."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

from neuron.draw.captions import gradient_key, steps_of, stored_step
from neuron.draw.layout.columns import Part
from neuron.draw.layout.routes import Layout
from neuron.draw.measure import box, text, wrapped
from neuron.draw.options import Options
from neuron.draw.picture import Edge, Ink, Line, Node, Picture, Role, SlideStep, Stroke, straight
from neuron.engine.reals import as_float
from neuron.explain.outline import Box, Outline
from neuron.explain.rows import SHARED
from neuron.explain.steps import fewest_digits
from neuron.formula.notation import Notation
from neuron.text import DIGITS

_PANEL_MARGIN = 4
_MOST_SUMS, _MOST_TERMS = 3, 8
_NARROWEST_DATA, _MOST_DATA_LINES = 130, 5
_BESIDE, _ARROW, _TEXT_GAP = 8, 22, 2  # points between the nodes around a box, and from them to it
_REST = "rest"


class Style(NamedTuple):
    """One way to fit an outline on a slide."""

    factors: bool = True  # whether an arrow has its local derivative
    is_terse: bool = False  # whether a gradient is a bare number, and a formula wraps early
    copies: bool = True  # whether a weight with many uses stands beside each
    is_snug: bool = False  # whether one with a single use does too
    most_above: int = 3  # of those: with more, half of them stand below
    has_data: bool = True  # whether data stands below the box that reads it, or else in a note
    stagger: int = 1  # how many columns the inputs of one column are spread over
    wires: float = 0  # how many may go round from the end of one row to the start of the next


class Scene:
    """A style adds a node for each box, and then calls `lay_out`."""

    def __init__(self, outline: Outline, options: Options, style: Style, is_crowded: bool) -> None:
        self.outline, self.options, self.style = outline, options, style
        digits = fewest_digits(outline) if is_crowded else DIGITS
        self.notation = Notation(digits=options.digits or digits)
        self.picture = Picture(write_steps=self._steps, outline=outline)
        self.parts: dict[str, Part] = {}
        self.ordered: set[str] = set()
        self.copied: Collection[Box] = ()
        self._attached: list[tuple[Node, Node, float]] = []  # and how far its arrow bends inward

    def _steps(self) -> list[SlideStep]:
        stored = [
            e for e in reversed(self.outline.boxes) if self.options.is_stored and self.slope(e)
        ]
        extra = [stored_step(e.name, self.gradient(e), {e.id}) for e in stored]
        return steps_of(self.outline, self.notation) + extra

    def number(self, value: float) -> str:
        return self.notation.number(value).text

    def gradient(self, box: Box) -> str:
        stored = self.outline.named.in_source(box.node).grad
        return self.number(as_float((stored if self.options.is_stored else box.gradient) or 0.0))

    def slope(self, box: Box) -> str:
        """What the gradient of a box is called, or "" if it shows none."""
        if self.options.is_stored:  # which may well not be the derivative
            return f"{box.name}.grad" if self.outline.on_a_path[box.node] else ""
        name = self.notation.partial(self.outline.output.name, box.name).text
        return "" if box.gradient is None else name

    def role(self, box: Box) -> Role:
        if box.node.op is None:
            return Role.INPUT if self.outline.on_a_path[box.node] else Role.STEP
        return Role.RESULT if box is self.outline.output else Role.STEP

    def add(self, of: Box, node: Node, beside: Sequence[Node] = (), wire: float = 0.0) -> None:
        """With its arrows, the nodes `beside` it, and below it the data that it reads."""
        pairs = self._listed(of.data) if self.style.has_data else ""
        most = 0 if self.options.blanks else _MOST_DATA_LINES  # a worksheet needs it all
        lines = wrapped(pairs, max(node.width, _NARROWEST_DATA), most=most)
        data = [text(f"data of {node.id}", [Line(each, Ink.MUTED) for each in lines])]
        half = len(beside) if len(beside) <= self.style.most_above else math.ceil(len(beside) / 2)
        rows = (-1, beside[:half]), (1, beside[half:]), (1, data if pairs else [])
        reach = {-1: node.height / 2, 1: node.height / 2}
        for side, row in rows:  # each place is from the middle of the node, for now
            left, start = -_width_of(row) / 2, reach[side]
            for each in row:
                gap = _ARROW if each.role is Role.INPUT else _TEXT_GAP
                each.x, each.y = left + each.width / 2, side * (start + gap + each.height / 2)
                left += each.width + _BESIDE
                reach[side] = max(reach[side], start + gap + each.height)
                self._attached.append((node, each, min(node.width / _width_of(row), 1)))
        width = max(node.width, *(_width_of(row) for _, row in rows))
        self.parts[node.id] = Part(width, reach[-1] + reach[1], wire, (reach[1] - reach[-1]) / 2)
        self.picture.nodes.append(node)
        links = [link for link in of.links if link.source not in self.copied]
        self.picture.edges += [Edge(link.id, link.source.id, node.id) for link in links]

    def _listed(self, data: dict[str, float]) -> str:
        return ", ".join(f"{name} = {self.number(each)}" for name, each in data.items())

    def lay_out(self, labels: dict[str, Part]) -> Layout:
        style = self.style
        if self.outline.left_out:
            self._add_the_rest()
        layout = Layout(self.picture, self.parts, labels, self.ordered, style.stagger, style.wires)
        if self.outline.detail == "folded":
            self._add_panels(layout)
        for node, other, squeeze in self._attached:
            side = math.copysign(0.5, other.y)
            end = node.x + other.x * squeeze, node.y + side * node.height
            self.picture.add(other, node.x + other.x, node.y + other.y)
            if other.role is Role.INPUT:
                start = other.x, other.y - side * other.height
                id, path = other.id.removesuffix(" start"), [start, *straight(start, end)]
                self.picture.edges.append(Edge(id, other.id, node.id, path))
        self.picture.notes = self._notes()
        return layout

    def _add_the_rest(self) -> None:
        """One faint box stands between the far inputs and the steps that are shown."""
        boxes = [each for each in self.outline.boxes if each not in self.copied]
        words = f"{self.outline.left_out:,} more", "operations"
        rest = self.picture.add(box(_REST, [Line(each, Ink.MUTED) for each in words], Role.FAINT))
        leaves = [each for each in boxes if each.node.op is None]
        used = {edge.tail for edge in self.picture.edges}
        ends = [
            (e.id, _REST)
            for e in leaves
            if e.node in self.outline.used_by_the_rest or e.id not in used
        ]
        ends += [(_REST, each.id) for each in boxes if each.is_cut or each.reads_the_rest]
        self.picture.edges += [Edge(f"{a} to {b}", a, b, stroke=Stroke.FAINT) for a, b in ends]
        self.parts[_REST] = Part(rest.width, rest.height)
        in_order = [*(each.id for each in leaves), _REST, *self.parts]
        self.parts = {id: self.parts[id] for id in in_order}

    def _add_panels(self, layout: Layout) -> None:
        """Behind the row that stands for all: one for each band, or else one for each box."""
        row = {each.id for each in self.outline.boxes if each.lane != SHARED}
        nodes = [node for node in self.picture.nodes if node.id in self.parts]
        for band in layout.bands:
            if members := [e for e in nodes if e.id in row and layout.band_of(e.id) is band]:
                panel = self._panel(members)
                is_clear = not any(_overlap(panel, node) for node in nodes if node.id not in row)
                self.picture.nodes += [panel] if is_clear else [self._panel([e]) for e in members]

    def _panel(self, nodes: list[Node]) -> Node:
        spots = [(node.x, node.y + self.parts[node.id].drop, self.parts[node.id]) for node in nodes]
        left = min(x - part.width / 2 for x, _, part in spots) - _PANEL_MARGIN
        right = max(x + part.width / 2 for x, _, part in spots) + _PANEL_MARGIN
        top = min(y - part.height / 2 for _, y, part in spots) - _PANEL_MARGIN
        bottom = max(y + part.height / 2 for _, y, part in spots) + _PANEL_MARGIN
        size, middle = (right - left, bottom - top), ((left + right) / 2, (top + bottom) / 2)
        return Node(f"panel of {nodes[0].id}", [], Role.PANEL, *size, *middle)

    def _notes(self) -> list[Line]:
        outline = self.outline
        leaves = [each for each in outline.boxes if each.node.op is None]
        summed = [leaf for leaf in leaves if 1 < len(leaf.shares) <= _MOST_TERMS]
        if len(summed) > _MOST_SUMS or self.options.has_captions:  # a caption gives each sum
            summed = []
        summed = [leaf for leaf in leaves if leaf in summed or leaf in self.split]
        notes = [self._sum_of_paths(leaf) for leaf in summed if leaf.gradient is not None]
        if outline.rows and outline.detail == "folded":
            shown = f"shown on grey: row {outline.named.example + 1}"
            if outline.backward and not summed:
                shown += ", but a weight's gradient is that of all rows"
            notes += Line(f"× {outline.rows.size:,} rows like this one"), Line(shown, Ink.MUTED)
        if not self.style.has_data and (data := outline.data):
            notes.append(Line(f"Data: {self._listed(data)}", Ink.MUTED))
        if outline.leaves_left_out:
            notes.append(Line(f"{outline.leaves_left_out:,} more inputs are not shown", Ink.MUTED))
        return notes

    @property
    def split(self) -> list[Box]:
        """The leaves whose whole gradient stands in no box."""
        return [e for e in self.copied if len(e.uses) != 1 or e.elsewhere is not None]

    def _sum_of_paths(self, leaf: Box) -> Line:
        terms = self.notation.brief(_MOST_TERMS).total(leaf.shares).text
        if leaf.elsewhere is not None:  # then the last term is for all that is not drawn
            terms += f" ({self.outline.rest})"
        words = f"{self.slope(leaf)} = {terms} = {self.gradient(leaf)}"
        blank = f"{self.slope(leaf)} = ?" if leaf in self.copied else ""
        return Line(words, Ink.GRADIENT, gradient_key(leaf.name), blank)


def _width_of(row: Sequence[Node]) -> float:
    return sum(node.width + _BESIDE for node in row) - _BESIDE


def _overlap(a: Node, b: Node) -> bool:
    return 2 * abs(a.x - b.x) < a.width + b.width and 2 * abs(a.y - b.y) < a.height + b.height
