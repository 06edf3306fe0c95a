"""Straight arrows from the rim of one node to the rim of another."""

from __future__ import annotations

import math

from neuron.draw.picture import Node, Point, straight


def arrow_path(tail: Node, head: Node, aside: float = 0.0) -> list[Point]:
    """`aside` moves it that far to its own left, so that an arrow back can run beside it."""
    start, end = _aim(tail, head), _aim(head, tail)
    length = math.dist(start, end)
    along = (end[0] - start[0]) / length, (end[1] - start[1]) / length
    start, end = _rim(tail, start, along, aside), _rim(head, end, (-along[0], -along[1]), -aside)
    return [start, *straight(start, end)]


def _aim(node: Node, other: Node) -> Point:
    """A circle's centre, or the middle of the side of a box that faces the other node."""
    if node.is_round:
        return node.x, node.y
    if node.x == other.x:
        return node.x, node.y + math.copysign(node.height / 2, other.y - node.y)
    return node.x + math.copysign(node.width / 2, other.x - node.x), node.y


def _rim(node: Node, aim: Point, along: Point, aside: float) -> Point:
    (x, y), (dx, dy) = aim, along
    if node.is_round:
        out = math.sqrt((node.width / 2) ** 2 - aside**2)
        return x + out * dx + aside * dy, y + out * dy - aside * dx
    if y == node.y:  # on its left or right side, along which the arrow slides
        return x, y - aside / dx
    return x + aside / dy, y
