"""What a graph's picture has in either style: its arrows, its notes, and what is left out."""

from __future__ import annotations

from neuron.draw.captions import Ids, steps_of
from neuron.draw.layout.columns import Part
from neuron.draw.layout.routes import Layout
from neuron.draw.measure import height_of, width_of
from neuron.draw.options import Options
from neuron.draw.picture import Edge, Ink, Line, Look, Node, Picture, Point, Step, Stroke
from neuron.engine.reals import as_float
from neuron.explain.boxes import Box
from neuron.explain.outline import Outline
from neuron.explain.rows import SHARED
from neuron.formula.notation import Notation

PADDING = 16, 10  # around a box's text, in points: across and down
_PANEL_MARGIN = 4
_MOST_SUMS, _MOST_TERMS, _MOST_ROW_DATA = 3, 8, 3
_REST = "rest"


class Scene:
    """A style fills in a node and its room for each box, and then calls `lay_out`."""

    def __init__(self, outline: Outline, options: Options, digits: int) -> None:
        self.outline, self.options = outline, options
        self.notation, self.ids = Notation(digits=options.digits or digits), Ids(outline)
        self.picture = Picture(write_steps=self._steps, notes=self._notes(), outline=outline)
        self.parts: dict[str, Part] = {}
        self.labels: dict[str, Part] = {}
        self.ordered: set[str] = set()
        for box in outline.boxes:
            for link in box.links:
                ends = self.ids.of[link.source], self.ids.of[box]
                self.picture.edges.append(Edge(self.ids.of[link], *ends))

    def _steps(self) -> list[Step]:
        stored = self.outline.boxes if self.options.is_stored else []
        lines = {box: f"{self.slope_name(box)} = {self.gradient(box)}" for box in stored}
        return steps_of(self.outline, self.notation, lines)

    def number(self, value: float) -> str:
        return self.notation.number(value).text

    def gradient(self, box: Box) -> str:
        return self.number(
            as_float(box.node.grad or 0.0) if self.options.is_stored else box.gradient
        )

    def slope_name(self, box: Box) -> str:
        if self.options.is_stored:  # which may well not be the derivative
            return f"{box.name}.grad"
        return self.notation.partial(self.outline.output.name, box.name).text

    def add(self, node: Node, part: Part | None = None) -> None:
        self.picture.nodes.append(node)
        self.parts[node.id] = part or Part(node.width, node.height)

    def lay_out(self, room: Point, stagger: bool) -> Layout:
        if self.outline.left_out:
            self._add_the_rest()
        layout = Layout(self.picture, self.parts, self.labels, self.ordered, room, stagger)
        if self.outline.detail == "folded":
            self._add_panels(layout)
        return layout

    def _add_the_rest(self) -> None:
        """One faint box stands between the far inputs and the steps that are shown."""
        outline, ids = self.outline, self.ids
        lines = [Line(f"{outline.left_out:,} more", Ink.MUTED), Line("operations", Ink.MUTED)]
        self.add(Node(_REST, lines, Look.FAINT, *box_size(lines)))
        leaves = [box for box in outline.boxes if box.node.op is None]
        feeding = [box for box in leaves if box.elsewhere is not None or not outline.uses_of(box)]
        ends = [(ids.of[box], _REST) for box in feeding]
        ends += [(_REST, ids.of[box]) for box in outline.boxes if box.is_cut or box.hidden_inputs]
        self.picture.edges += [Edge(f"{a} to {b}", a, b, stroke=Stroke.FAINT) for a, b in ends]
        in_order = [*(ids.of[box] for box in leaves), _REST]
        self.parts = {id: self.parts[id] for id in [*in_order, *self.parts]}

    def _add_panels(self, layout: Layout) -> None:
        """Behind the row that stands for all: one for each band, or else one for each box."""
        row = {self.ids.of[box] for box in self.outline.boxes if box.lane != SHARED}
        nodes = [node for node in self.picture.nodes if node.id in self.parts]
        for band in range(len(layout.bands)):
            members = [node for node in nodes if node.id in row and layout.band_of(node.id) == band]
            if not members:
                continue
            panel = self._panel(members)
            is_clear = not any(_overlap(panel, node) for node in nodes if node.id not in row)
            self.picture.nodes += [panel] if is_clear else [self._panel([each]) for each in members]

    def _panel(self, nodes: list[Node]) -> Node:
        left = min(node.x - node.width / 2 for node in nodes) - _PANEL_MARGIN
        right = max(node.x + node.width / 2 for node in nodes) + _PANEL_MARGIN
        top = min(node.y - self.parts[node.id].height / 2 for node in nodes) - _PANEL_MARGIN
        bottom = max(node.y + self.parts[node.id].height / 2 for node in nodes) + _PANEL_MARGIN
        size, middle = (right - left, bottom - top), ((left + right) / 2, (top + bottom) / 2)
        return Node(f"panel of {nodes[0].id}", [], Look.PANEL, *size, *middle)

    def _notes(self) -> list[Line]:
        outline = self.outline
        leaves = [box for box in outline.boxes if box.node.op is None and outline.backward]
        summed = [leaf for leaf in leaves if 1 < len(outline.shares(leaf)) <= _MOST_TERMS]
        if len(summed) > _MOST_SUMS or self.options.has_captions:  # a caption gives each sum
            summed = []
        notes = [self._sum_of_paths(leaf) for leaf in summed]
        if outline.detail == "folded":
            data = [f"{name} = {self.number(value)}" for name, value in outline.row_data.items()]
            data[_MOST_ROW_DATA:] = ["…"] if len(data) > _MOST_ROW_DATA else []
            shown = ", ".join([f"shown on grey: row {outline.lanes[0] + 1}", *data])
            notes += Line(f"× {outline.row_count:,} rows like this one"), Line(shown, Ink.MUTED)
        if outline.leaves_left_out:
            notes.append(Line(f"{outline.leaves_left_out:,} more inputs are not shown", Ink.MUTED))
        return notes

    def _sum_of_paths(self, leaf: Box) -> Line:
        terms = self.notation.total(self.outline.shares(leaf)).text
        if leaf.elsewhere is not None:  # then the last term is for all that is not drawn
            terms += f" ({self.outline.rest})"
        words = f"{self.slope_name(leaf)} = {terms} = {self.gradient(leaf)}"
        return Line(words, Ink.GRADIENT, self.ids.gradient(leaf))


def box_size(lines: list[Line]) -> Point:
    return width_of(lines) + PADDING[0], height_of(lines) + PADDING[1]


def look_of(box: Box, outline: Outline) -> Look:
    if box.node.op is None:
        return Look.INPUT
    return Look.RESULT if box is outline.output else Look.STEP


def _overlap(a: Node, b: Node) -> bool:
    return 2 * abs(a.x - b.x) < a.width + b.width and 2 * abs(a.y - b.y) < a.height + b.height
