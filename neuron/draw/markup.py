"""Writing a view in Graphviz's language, with everything pinned where it was put."""

from __future__ import annotations

import html
import textwrap

from neuron.draw.measure import LINE_HEIGHT
from neuron.draw.picture import FONT_SIZE, Edge, Ink, Line, Node, Point, Role, short_of_its_end
from neuron.draw.render import Diagram
from neuron.draw.sheet import View
from neuron.text import printable

FONT = "DejaVu Sans,Verdana,Arial,sans-serif"
_POINTS_PER_INCH = 72
_ARROW_SIZE = 0.8  # as Graphviz scales one, which makes it ARROW_LENGTH long
_LONGEST_LINE = 8000  # Graphviz reads at most 16,384 letters in one go


def diagram_of(view: View) -> Diagram:
    return _DotWriter(view).diagram


class _DotWriter:
    def __init__(self, view: View) -> None:
        self._view, self._theme = view, view.theme
        paper = "transparent" if view.is_transparent else self._theme.paper
        font = {"fontname": FONT, "fontsize": str(FONT_SIZE)}
        self.diagram = Diagram(
            format="svg",
            # The layout "nop2" takes every position as given.
            graph_attr={"layout": "nop2", "rankdir": "LR", "bgcolor": paper, "pad": "0", **font},
            node_attr={"shape": "box", "fixedsize": "shape", "margin": "0", **font},
            edge_attr={"arrowsize": str(_ARROW_SIZE), **font},
        )
        self.diagram.shown = view
        width, height = view.size
        sheet = Node("sheet", [], Role.TEXT, width, height, width / 2, height / 2)
        self.diagram.node("sheet", "", style="invis", **self._place(sheet))
        for node in view.nodes:
            self._add_node(node)
        # Graphviz draws in this order, so the edges of a step come out on top.
        for edge in sorted(view.edges, key=lambda edge: (bool(edge.lines), edge.id in view.lit)):
            self._add_edge(edge)
        self.diagram.graph_attr["outputorder"] = "nodesfirst"

    def _point(self, point: Point) -> str:
        return f"{point[0]:.1f},{self._view.size[1] - point[1]:.1f}"  # its y grows upward

    def _place(self, node: Node) -> dict[str, str]:
        return {
            "pos": self._point((node.x, node.y)),
            "width": f"{node.width / _POINTS_PER_INCH:.3f}",
            "height": f"{node.height / _POINTS_PER_INCH:.3f}",
        }

    def _add_node(self, node: Node) -> None:
        attributes = {"id": node.id, "fontsize": f"{node.font_size:g}"} | self._place(node)
        if node.role is Role.TEXT:
            attributes["shape"] = "none"
        else:
            attributes |= self._box(node)
        self.diagram.node(node.id, self._label(node.lines, node.font_size), **attributes)
        self.diagram.centres[node.id] = node.x

    def _box(self, node: Node) -> dict[str, str]:
        fill, border, thickness = self._view.paint(node)
        attributes = {"fillcolor": fill, "color": border, "penwidth": str(thickness)}
        if node.is_circle:
            return attributes | {"shape": "ellipse", "style": "filled"}
        dashes = ",dashed" if node.role is Role.FAINT else ""
        return attributes | {"style": f"rounded,filled{dashes}"}

    def _add_edge(self, edge: Edge) -> None:
        colour, thickness = self._view.stroke(edge)
        attributes = {"id": edge.id, "color": colour, "penwidth": f"{thickness:.2f}"}
        if edge.is_dashed:
            attributes["style"] = "dashed"
        points = [*map(self._point, edge.path)]
        if edge.has_arrow:
            points = [f"e,{points[-1]}", *map(self._point, short_of_its_end(edge.path))]
        else:
            attributes["arrowhead"] = "none"
        attributes["pos"] = " \\\n".join(textwrap.wrap(" ".join(points), _LONGEST_LINE))
        if edge.lines:
            label = self._label(edge.lines, edge.font_size, edge.is_on_a_patch)
            attributes |= {"label": label, "lp": self._point(edge.lines_at)}
            attributes["fontsize"] = f"{edge.font_size:g}"
            self.diagram.centres[edge.id] = edge.lines_at[0]
        self.diagram.edge(edge.tail, edge.head, **attributes)

    def _label(self, lines: list[Line], font_size: float, is_on_a_patch: bool = False) -> str:
        """Graphviz's HTML-like labels let each line have its own colour."""
        if not any(line.words for line in lines):
            return ""
        cell = f'<td height="{font_size * LINE_HEIGHT:.0f}">'
        rows = "".join(f"<tr>{cell}{self._span(line)}</td></tr>" for line in lines)
        patch = f' bgcolor="{self._theme.paper}"' if is_on_a_patch else ""
        return f'<<table border="0" cellspacing="0" cellpadding="0"{patch}>{rows}</table>>'

    def _span(self, line: Line) -> str:
        """The line, letter for letter."""
        if not line.words:
            return ""
        markup = html.escape(printable(line.words))
        markup = markup.replace("\\", "\\\\")  # Graphviz would read \N as the node's name
        markup = markup.replace("]", "&#93;")  # its parser can trip over a bare ]
        if line.ink is Ink.VALUE:
            markup = f"<b>{markup}</b>"
        return f'<font color="{self._theme.inks[line.ink]}">{markup}</font>'
