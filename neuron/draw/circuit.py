"""A graph as a circuit: round gates, with the value above each wire and the gradient below it."""

from __future__ import annotations

from neuron.draw.captions import box_key, gradient_key
from neuron.draw.layout.columns import Part
from neuron.draw.measure import box, text, width_of, wrapped
from neuron.draw.options import Options
from neuron.draw.picture import Edge, Ink, Line, Node, Picture, Role
from neuron.draw.scene import Scene, Style
from neuron.engine.core import Value, add, div, mul, power, sub
from neuron.explain.outline import Box, Outline
from neuron.formula.notation import Piece

_SIGNS = {add: "+", sub: "−", mul: "×", div: "÷", power: "^"}
_THE_INPUT = "\0"
_GATE, _AROUND_A_NAME = 40, 9  # points across
_WIDEST_GATE, _MOST_LINES = 170, 3
_BESIDE_NUMBERS = 10
_BELOW_THE_WIRE = 2.5  # so that it passes between the two lines of numbers
_RESULT = "result"


def circuit_picture(outline: Outline, options: Options, style: Style) -> Picture:
    scene = Scene(outline, options, style, is_crowded=True)
    picture, output = scene.picture, outline.output
    gates = {each: _gate_text(each, scene) for each in outline.boxes}
    numbers = {each.id: _numbers(each, scene) for each in outline.boxes}
    in_formulas = {link.source for each in gates if not gates[each] for link in each.links}
    for each, words in gates.items():
        # A name goes above a gate if the user gave it, or if a caption or another gate uses it.
        is_used = each.node.label or options.has_captions or each in in_formulas
        is_unseen = each.formula is not None and words and each is not output
        name = [text(f"name of {each.id}", [Line(each.name, Ink.MUTED)])]
        role = Role.STEP if each.node.op else scene.role(each)
        gate = _gate(each.id, words or each.title(scene.notation), role)
        wire = width_of(numbers[each.id]) + _BESIDE_NUMBERS
        scene.add(each, gate, name if is_used and is_unseen else [], wire)
        if words and each.node.op not in (add, mul):
            scene.ordered.add(each.id)
    result = picture.add(_gate(_RESULT, output.name, Role.RESULT))
    scene.parts[_RESULT] = Part(result.width, result.height)
    picture.edges.append(Edge(f"to {_RESULT}", output.id, _RESULT))

    layout = scene.lay_out(labels={})
    for id, lines in numbers.items():
        # All the wires from a gate start as one, so the first of them can carry its numbers.
        edge = next(edge for edge in picture.edges if edge.tail == id)
        x, y = layout.wire_place(id)
        edge.lines, edge.lines_at = lines, (x, y + _BELOW_THE_WIRE)

    picture.legend = [Line("above a wire: its value", Ink.VALUE)]
    if options.gradients:
        words = (
            "the .grad that is stored" if options.is_stored else f"the gradient of {output.name}"
        )
        picture.legend.append(Line(f"below: {words}", Ink.GRADIENT))
    return picture


def _gate_text(of: Box, scene: Scene) -> str:
    """A sign, a function's name, or such as ×3 or ( )². It is "" where only names are clear."""
    formula, inputs = of.formula, [link.stand_in for link in of.links]
    if formula is None or formula.op is None:
        return of.name
    op, operands = formula.op, [*map(id, formula.inputs)]
    if operands == [*map(id, inputs)]:
        if op in _SIGNS:
            return _SIGNS[op]
        places = ", ".join(f"{{{position}}}" for position in range(len(inputs)))
        if op.template(len(inputs)) == f"{op.name}({places})":
            return op.name
    if len(inputs) != 1 or of.lane != of.links[0].source.lane:
        return ""

    def leaf(each: Value) -> Piece:
        return Piece(_THE_INPUT) if each is inputs[0] else scene.notation.symbol(each)

    notation, (first, *others) = scene.notation, formula.inputs
    if op in (add, mul) and isinstance(first, float):
        first, others = others[0], [first]
    if op in (add, sub, mul, div) and first is inputs[0] and isinstance(others[0], float):
        return _SIGNS[op] + notation.whole(notation.number(others[0])).text
    words = notation.brief(4).write(formula, leaf).text.replace(" ", "")
    return words.replace(f"({_THE_INPUT})", _THE_INPUT).replace(_THE_INPUT, "(\xa0)")


def _gate(id: str, words: str, role: Role) -> Node:
    gate = box(id, [*map(Line, wrapped(words, _WIDEST_GATE, most=_MOST_LINES))], role)
    gate.is_round, gate.height = True, max(gate.height, _GATE)
    if width_of(gate.lines) <= _GATE:
        gate.width = gate.height = max(_GATE, width_of(gate.lines) + _AROUND_A_NAME)
    return gate


def _numbers(of: Box, scene: Scene) -> list[Line]:
    blank = "?" if scene.options.blanks else ""
    value = Line(scene.number(of.value), Ink.VALUE, box_key(of), blank)
    gradient = Line(scene.gradient(of), Ink.GRADIENT, gradient_key(of.name), blank)
    return [value, gradient if scene.slope(of) else Line("")]
