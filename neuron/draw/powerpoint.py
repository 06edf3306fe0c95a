"""Views as a PowerPoint deck, in shapes and text that a lecturer can recolour and retype."""

from __future__ import annotations

from collections.abc import Iterable
from io import BytesIO
from typing import Any

from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_LINE
from pptx.enum.shapes import MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.oxml.xmlchemy import OxmlElement
from pptx.util import Emu

from neuron.draw.measure import LINE_HEIGHT, text
from neuron.draw.picture import CORNER, RAISED, Edge, Ink, Node, Role
from neuron.draw.sheet import View
from neuron.text import printable

_WIDTH, _HEIGHT, _POINT = 12_192_000, 6_858_000, 12_700  # in PowerPoint's unit
_LARGEST_SCALE = 2 * _POINT
_BLANK = 6  # among the layouts of the template
_FONT = "Arial"

PptxShape = Any  # python-pptx has a class for each kind


def as_pptx(views: Iterable[View]) -> bytes:
    deck, file = Presentation(), BytesIO()
    deck.slide_width, deck.slide_height = Emu(_WIDTH), Emu(_HEIGHT)
    about = deck.core_properties  # in which the template names its own maker
    about.title = about.author = about.last_modified_by = about.comments = ""
    for view in views:
        _SlideWriter(deck.slides.add_slide(deck.slide_layouts[_BLANK]), view)
    deck.save(file)
    return file.getvalue()


class _SlideWriter:
    def __init__(self, slide: PptxShape, view: View) -> None:
        self._shapes, self._view = slide.shapes, view
        self._shapes.turbo_add_enabled = True  # or each new shape looks through all the others
        self._scale = min(_WIDTH / view.size[0], _HEIGHT / view.size[1], _LARGEST_SCALE)
        if not view.is_transparent:
            _paint(slide.background.fill, view.theme.paper)
        for node in view.nodes:
            self._add_node(node)
        for edge in view.edges:
            self._add_edge(edge)
        for edge in view.edges:
            label = text(f"{edge.id} label", edge.lines, edge.font_size)
            label.x, label.y = edge.lines_at[0], edge.lines_at[1] - RAISED
            if (shape := self._add_node(label)) and edge.is_on_a_patch:
                _paint(shape.fill, view.theme.paper)

    def _at(self, x: float, y: float) -> tuple[int, int]:
        width, height = self._view.size
        across, down = (x - width / 2) * self._scale, (y - height / 2) * self._scale
        return round(_WIDTH / 2 + across), round(_HEIGHT / 2 + down)

    def _length(self, points: float) -> Emu:
        return Emu(round(points * self._scale))

    def _add_node(self, node: Node) -> PptxShape:
        corner = self._at(node.x - node.width / 2, node.y - node.height / 2)
        place = *corner, self._length(node.width), self._length(node.height)
        if node.role is not Role.TEXT:
            shape = self._shapes.add_shape(
                MSO_SHAPE.OVAL if node.is_circle else MSO_SHAPE.ROUNDED_RECTANGLE, *place
            )
            if not node.is_circle:
                shape.adjustments[0] = min(CORNER / min(node.width, node.height), 0.5)
            fill, border, thickness = self._view.paint(node)
            _paint(shape.fill, fill)
            self._stroke(shape, border, thickness, node.role is Role.FAINT)
        elif any(line.words for line in node.lines):
            shape = self._shapes.add_textbox(*place)
        else:
            return None
        frame = shape.text_frame
        frame.word_wrap, frame.vertical_anchor = False, MSO_ANCHOR.MIDDLE
        frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
        size = Emu(max(self._length(node.font_size), _POINT))
        for index, line in enumerate(node.lines):
            paragraph = frame.add_paragraph() if index else frame.paragraphs[0]
            paragraph.alignment = PP_ALIGN.CENTER
            paragraph.line_spacing = Emu(round(size * LINE_HEIGHT))
            run = paragraph.add_run()
            run.text, run.font.size, run.font.name = printable(line.words), size, _FONT
            run.font.bold = line.ink is Ink.VALUE
            _paint(run.font.fill, self._view.theme.inks[line.ink])
        return shape

    def _add_edge(self, edge: Edge) -> None:
        first, *others = (self._at(*point) for point in edge.path)
        outline = self._shapes.build_freeform(*first).add_line_segments(others, close=False)
        shape = outline.convert_to_shape()
        shape.fill.background()
        self._stroke(shape, *self._view.stroke(edge), edge.is_dashed)
        # The library has no call for a curve or an arrowhead. Each three corners make one curve.
        corners = shape.element.xpath(".//a:lnTo")
        for three in zip(*[iter(corners)] * 3):
            curve = OxmlElement("a:cubicBezTo")
            three[0].addprevious(curve)
            for corner in three:
                curve.append(corner[0])
                corner.getparent().remove(corner)
        for path in shape.element.xpath(".//a:path"):
            for side in "wh":  # a level wire has no height, and a viewer would divide by that
                path.set(side, str(int(path.get(side)) or 1))
        if edge.has_arrow:
            head = OxmlElement("a:tailEnd")
            head.set("type", "triangle")
            shape.element.xpath("p:spPr/a:ln")[0].append(head)

    def _stroke(self, shape: PptxShape, colour: str, thickness: float, is_dashed: bool) -> None:
        shape.element.remove(shape.element.xpath("p:style")[0])  # which would give it a shadow
        _paint(shape.line.fill, colour)
        shape.line.width = self._length(thickness)
        shape.line.dash_style = MSO_LINE.DASH if is_dashed else MSO_LINE.SOLID


def _paint(fill: PptxShape, colour: str) -> None:
    fill.solid()
    fill.fore_color.rgb = RGBColor.from_string(colour[1:].upper())  # type: ignore[no-untyped-call]
