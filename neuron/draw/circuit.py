"""A graph as a circuit: round gates, with the value above each wire and the gradient below it."""

from __future__ import annotations

from neuron.draw.layout.columns import Part
from neuron.draw.measure import height_of, width_of, wrapped
from neuron.draw.options import Options
from neuron.draw.picture import Edge, Ink, Line, Look, Node, Picture, Point
from neuron.draw.scene import PADDING, Scene
from neuron.engine.core import Value, add, div, mul, power, sub
from neuron.engine.graph import sources
from neuron.explain.boxes import Box
from neuron.explain.outline import Outline
from neuron.formula.notation import Piece

DIGITS = 3
_SIGNS = {add: "+", sub: "−", mul: "×", div: "÷", power: "^"}
_THE_INPUT = "□"
_GATE = 40  # points across
_ROOM_IN_A_CIRCLE, _AROUND_A_NAME = 40, 9
_WIDEST_GATE, _MOST_LINES = 170, 3
_BESIDE_NUMBERS = 10
_BELOW_THE_WIRE = 2.5  # so that it passes between the two lines of numbers
_RESULT = "result"


def circuit_picture(outline: Outline, options: Options, room: Point, stagger: bool) -> Picture:
    scene = Scene(outline, options, DIGITS)
    picture, ids = scene.picture, scene.ids
    gates = {box: _gate_text(box, scene) for box in outline.boxes}
    named = {box for box in outline.boxes if _needs_its_name(box, scene, gates)}
    numbers = {ids.of[box]: _numbers(box, scene) for box in outline.boxes}
    for box, text in gates.items():
        node = _gate(ids.of[box], text or box.title(scene.notation), box)
        name = [Line(box.name)] if box in named else []
        height = max(node.height + 2 * height_of(name), height_of(numbers[node.id]))
        wire = width_of(numbers[node.id]) + _BESIDE_NUMBERS
        scene.add(node, Part(max(node.width, width_of(name)), height, wire))
        if text and box.node.op not in (add, mul):
            scene.ordered.add(node.id)
    result = _gate(_RESULT, outline.output.name, outline.output)
    result.look = Look.RESULT
    scene.add(result)
    picture.edges.append(Edge(f"to {_RESULT}", ids.of[outline.output], _RESULT))

    layout = scene.lay_out(room, stagger)
    for id, lines in numbers.items():
        # All the wires from a gate start as one, so the first of them can carry its numbers.
        edge = next(edge for edge in picture.edges if edge.tail == id)
        x, y = layout.wire_place(id)
        edge.lines, edge.lines_at = lines, (x, y + _BELOW_THE_WIRE)
    picture.nodes += [_name_above(picture.node(ids.of[b]), b.name) for b in gates if b in named]

    picture.legend = [Line("above a wire: its value", Ink.VALUE)]
    if options.gradients:
        gradient = f"the gradient of {outline.output.name}"
        words = "below: the .grad that is stored" if options.is_stored else f"below: {gradient}"
        picture.legend.append(Line(words, Ink.GRADIENT))
    if any(_THE_INPUT in text for text in gates.values()):
        picture.legend.append(Line(f"{_THE_INPUT}: what comes in", Ink.MUTED))
    return picture


def _gate_text(box: Box, scene: Scene) -> str:
    """A sign, a function's name or a formula in □. It is "" where only names would be clear."""
    formula = box.formula
    if formula is None:
        return box.name
    is_one_step = formula.op and all(each.op is None for each in sources(formula))
    if formula.op and is_one_step and len(box.links) == len(formula.inputs):
        if formula.op in _SIGNS:
            return _SIGNS[formula.op]
        if formula.op.template(len(box.links)).startswith(f"{formula.op.name}("):
            return formula.op.name
    inputs = {link.stand_in for link in box.links}

    def leaf(each: Value) -> Piece:
        return Piece(_THE_INPUT) if each in inputs else scene.notation.symbol(each)

    text = scene.notation.write(formula, leaf).text.replace(" ", "")
    if len(box.links) == 2 and text == f"{_THE_INPUT}+{_THE_INPUT}":  # after the 0 + of `sum`
        return _SIGNS[add]
    if len(box.links) != 1 or (box.lane != box.links[0].source.lane and scene.outline.rows):
        return ""
    return text


def _needs_its_name(box: Box, scene: Scene, gates: dict[Box, str]) -> bool:
    """A name goes above a gate if the user gave it, or if a caption or another gate uses it."""
    if box.formula is None or not gates[box] or box is scene.outline.output:
        return False  # it shows already
    is_in_a_formula = any(not gates[link.target] for link in scene.outline.uses_of(box))
    return bool(box.node.label) or scene.options.has_captions or is_in_a_formula


def _gate(id: str, text: str, box: Box) -> Node:
    words = wrapped(text, _WIDEST_GATE)
    if len(words) > _MOST_LINES:
        words[1:-1] = ["…"]
    lines, look = [*map(Line, words)], Look.INPUT if box.node.op is None else Look.STEP
    width, height = width_of(lines), height_of(lines)
    if width <= _ROOM_IN_A_CIRCLE:
        across = max(_GATE, width + _AROUND_A_NAME)
        return Node(id, lines, look, across, across, is_round=True)
    size = width + PADDING[0], max(height + PADDING[1], _GATE)
    return Node(id, lines, look, *size, is_round=True)


def _numbers(box: Box, scene: Scene) -> list[Line]:
    blank = "?" if scene.options.blanks else ""
    value = Line(scene.number(box.value), Ink.VALUE, scene.ids.value(box), blank)
    if not scene.options.gradients:
        return [value, Line("")]
    return [value, Line(scene.gradient(box), Ink.GRADIENT, scene.ids.gradient(box), blank)]


def _name_above(gate: Node, name: str) -> Node:
    lines = [Line(name, Ink.MUTED)]
    width, height = width_of(lines), height_of(lines)
    y = gate.y - (gate.height + height) / 2
    return Node(f"name of {gate.id}", lines, Look.TEXT, width, height, gate.x, y)
