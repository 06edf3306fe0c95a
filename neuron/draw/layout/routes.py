"""Laying a picture out: a place for each node, and a path for each edge."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection
from itertools import pairwise

from neuron.draw.layout.bands import PITCH, Band, bands_of, breaks_for
from neuron.draw.layout.columns import Layering, Part, Wire
from neuron.draw.picture import Edge, Node, Picture, Point, s_curve, straight

_PORT_PITCH = 14  # points between two arrows that reach one node
_PORT_SHARE = 0.7  # of its height, which they may spread over
_STRAIGHT_END = 9  # points of level wire under an arrowhead


class Layout:
    """It moves the picture's nodes, and gives its edges their paths.

    `parts` is the room for each node, in forward order, and `labels` that for an edge's label.
    The wires to a node that is `ordered`, such as a division, arrive in their own order. A row of
    nodes wraps only where at most `most_wires` have to go round.
    """

    def __init__(
        self,
        picture: Picture,
        parts: dict[str, Part],
        labels: dict[str, Part],
        ordered: Collection[str],
        stagger: int,
        most_wires: float,
    ) -> None:
        wires = [Wire(edge.tail, edge.head, labels.get(edge.id)) for edge in picture.edges]
        graph = Layering(parts, wires, stagger)
        self.bands = bands_of(graph.columns, breaks_for(graph.columns, graph.stride, most_wires))
        self._band_of = {cell: band for band in self.bands for cell in band.sides}
        self._cells, self._nodes = graph.cells, {node.id: node for node in picture.nodes}
        self._routes = {edge.id: route for edge, route in zip(picture.edges, graph.routes)}
        for id, cell in graph.cells.items():
            self._nodes[id].x, self._nodes[id].y = cell.x, cell.y

        arriving = defaultdict(list)
        for edge in picture.edges:
            arriving[edge.head].append(edge)
        for head, edges in arriving.items():
            if head not in ordered:
                edges.sort(key=lambda edge: self._routes[edge.id][-2].y)
            for edge, port in zip(edges, _ports(self._nodes[head], len(edges))):
                edge.path = self._path(edge, port)

    def band_of(self, id: str) -> Band:
        return self._band_of[self._cells[id]]

    def label_place(self, edge: Edge) -> Point:
        cell = self._routes[edge.id][-2]
        return cell.x, cell.y

    def wire_place(self, id: str) -> Point:
        """The middle of the level wire that leaves a node."""
        cell, node = self._cells[id], self._nodes[id]
        return (node.x + node.width / 2 + self._band_of[cell].sides[cell][1]) / 2, cell.y

    def _path(self, edge: Edge, port: Point) -> list[Point]:
        tail, route = self._nodes[edge.tail], self._routes[edge.id]
        path = [(tail.x + tail.width / 2, tail.y)]
        for cell, following in pairwise(route):
            band, next_band = self._band_of[cell], self._band_of[following]
            path += straight(path[-1], (band.sides[cell][1], cell.y))
            if next_band is not band:
                path += _round_corners(path[-1], next_band.corners_from(cell))
            left = next_band.sides[following][0]
            if following is route[-1]:
                path += s_curve(path[-1], (left - _STRAIGHT_END, port[1]))
            else:
                path += s_curve(path[-1], (left, following.y))
        return path + straight(path[-1], port)


def _ports(node: Node, count: int) -> list[Point]:
    """Points on its left side, from the top down."""
    pitch = min(_PORT_PITCH, _PORT_SHARE * node.height / count)
    ports = []
    for index in range(count):
        drop, radius = (index - (count - 1) / 2) * pitch, node.height / 2
        reach = math.sqrt(radius**2 - drop**2) if node.is_circle else node.width / 2
        ports.append((node.x - reach, node.y + drop))
    return ports


def _round_corners(start: Point, corners: list[Point]) -> list[Point]:
    """A path through square `corners`, which ends heading right."""
    points = [start, *corners, (corners[-1][0] + PITCH, corners[-1][1])]
    path = [start]
    for before, corner, after in zip(points, points[1:], points[2:]):
        path += straight(path[-1], _toward(corner, before))
        path += [corner, corner, _toward(corner, after)]
    return path[1:]


def _toward(start: Point, end: Point) -> Point:
    share = min(PITCH / (math.dist(start, end) or PITCH), 0.5)
    return start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])
