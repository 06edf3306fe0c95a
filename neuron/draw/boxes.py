"""A graph as boxes: each has a formula, value and gradient, and each arrow a local derivative."""

from __future__ import annotations

from neuron.draw.layout.columns import Part
from neuron.draw.measure import height_of, width_of, wrapped
from neuron.draw.options import Options
from neuron.draw.picture import Ink, Line, Node, Picture, Point
from neuron.draw.scene import Scene, box_size, look_of
from neuron.explain.boxes import Box, Link
from neuron.explain.outline import Outline
from neuron.text import DIGITS

Texts = dict[str, list[Line]]  # of each box and arrow, by its id

_TITLE_WIDTH = 250  # points
_MOST_TITLE_LINES = 4
_LONGEST_NAME = 18  # letters of ∂J/∂w: past that, a box just says "gradient"
_BACK = "← ×"  # the arrows point forward, but this factor is met on the way back


def texts_of(outline: Outline, options: Options) -> Texts:
    scene, texts = Scene(outline, options, DIGITS), {}
    for box in outline.boxes:
        texts[scene.ids.of[box]] = _lines(box, scene)
        for link in box.links if outline.backward else []:
            texts[scene.ids.of[link]] = [_factor(link, scene)]
    return texts


def box_picture(
    outline: Outline, options: Options, room: Point, stagger: bool, texts: Texts | None = None
) -> Picture:
    """With `texts`, it has those in place of the outline's own."""
    scene, texts = Scene(outline, options, DIGITS), texts or texts_of(outline, options)
    picture = scene.picture
    for box in outline.boxes:
        lines = texts[scene.ids.of[box]]
        scene.add(Node(scene.ids.of[box], lines, look_of(box, outline), *box_size(lines)))
    labelled = [edge for edge in picture.edges if edge.id in texts]
    for edge in labelled:
        edge.lines = texts[edge.id]
        scene.labels[edge.id] = Part(width_of(edge.lines), height_of(edge.lines))
    layout = scene.lay_out(room, stagger)
    for edge in labelled:
        edge.lines_at, edge.is_on_a_patch = layout.label_place(edge), True

    picture.legend = [Line("value", Ink.VALUE)]
    if options.is_stored:
        picture.legend.append(Line(".grad: as stored, right or wrong", Ink.GRADIENT))
    elif outline.backward:
        picture.legend.append(Line("∂: gradient", Ink.GRADIENT))
        picture.legend.append(Line(f"{_BACK}: going back, multiply it by this", Ink.GRADIENT))
    return picture


def _lines(box: Box, scene: Scene) -> list[Line]:
    title = wrapped(box.title(scene.notation), _TITLE_WIDTH)
    if len(title) > _MOST_TITLE_LINES:
        title[_MOST_TITLE_LINES - 2 : -1] = ["…"]
    lines = [*map(Line, title), Line(scene.number(box.value), Ink.VALUE, scene.ids.value(box), "?")]
    if scene.options.gradients:
        name = scene.slope_name(box) if len(scene.slope_name(box)) <= _LONGEST_NAME else "gradient"
        words = f"{name} = {scene.gradient(box)}"
        lines.append(Line(words, Ink.GRADIENT, scene.ids.gradient(box), f"{name} = ?"))
    return lines


def _factor(link: Link, scene: Scene) -> Line:
    factor = scene.number(link.factor)
    words = f"{_BACK}({factor})" if link.factor < 0 else _BACK + factor
    return Line(
        words, Ink.GRADIENT, scene.ids.factor(link), f"{_BACK} ?" if scene.options.blanks else ""
    )
