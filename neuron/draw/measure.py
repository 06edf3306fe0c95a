"""How much room text takes in DejaVu Sans. That is a wide font, so any other fits too."""

from __future__ import annotations

import json
import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import repeat

from neuron.draw.picture import FONT_SIZE, Ink, Line, Node, Picture, Point, Role
from neuron.text import printable

LINE_HEIGHT = 1.25  # times the font's size
_ANY_OTHER = 0.75  # the width of a letter that the font lacks
_PADDING = 17, 11  # around a box's text, in points: across and down
_BAD_BREAK, _LEAST_FILLED = 5, 0.5  # for each open bracket; as a share of a line
_LEEWAY = 1.03  # a renderer rounds each letter to its own pixels


@cache
def _widths(is_bold: bool) -> dict[str, float]:
    """The file lists the letters of each width, in thousandths of the font's size."""
    table = json.loads((files("neuron.draw") / "widths.json").read_text(encoding="utf-8"))
    groups = table["bold" if is_bold else "regular"].items()
    return {letter: int(width) / 1000 for width, letters in groups for letter in letters}


@cache
def _letter_width(letter: str, is_bold: bool) -> float:
    """As a share of the font's size. Chinese and the like are square, and from another font."""
    if unicodedata.east_asian_width(letter) in ("W", "F"):
        return 1.0
    return _widths(is_bold).get(letter, _ANY_OTHER)


def _text_width(words: str, is_bold: bool) -> float:
    return sum(map(_letter_width, printable(words), repeat(is_bold)))


def width_of(lines: Sequence[Line], font_size: float = FONT_SIZE) -> float:
    """Of the longest line, whether it shows its words or its blank."""
    widths = [
        _text_width(words, line.ink is Ink.VALUE)
        for line in lines
        for words in (line.words, line.blank)
    ]
    return max(widths, default=0.0) * font_size * _LEEWAY


def height_of(lines: Sequence[Line], font_size: float = FONT_SIZE) -> float:
    return len(lines) * font_size * LINE_HEIGHT


def wrapped(whole: str, width: float, font_size: float = FONT_SIZE, most: int = 0) -> list[str]:
    """Broken at spaces, so that each line fits `width` if its words allow.

    Past the `most` lines, the middle is left out, since the start and the end say the most.
    """
    if width_of([Line(whole)], font_size) <= width:
        return [whole]
    lines, line, depth = list[str](), "", 0
    breaks: list[tuple[int, int]] = []  # in this line: how bad each is, and where
    for word in whole.split(" "):
        if line:
            breaks.append((_BAD_BREAK * depth + _badness(line, word), len(line)))
        line = f"{line} {word}" if line or lines else word
        depth += word.count("(") - word.count(")")
        while breaks and width_of([Line(line)], font_size) > width:
            late = [each for each in breaks if each[1] >= breaks[-1][1] * _LEAST_FILLED]
            _, at = min(reversed(late), key=lambda each: each[0])
            lines.append(line[:at])
            line = line[at + 1 :]
            breaks = [(bad, place - at - 1) for bad, place in breaks if place > at]
    lines.append(line)
    if len(lines) > most > 0:
        lines[most - 1 :] = [f"… {lines[-1]}"]
    return lines


def _badness(before: str, word: str) -> int:
    """A formula breaks best after a comma, then before an =, and then before another sign."""
    signs = {"=": 1, "+": 2, "−": 2, "/": 3, "×": 3, "·": 3}
    return 0 if before.endswith(",") else signs.get(word, 4)


def box(id: str, lines: list[Line], role: Role) -> Node:
    return Node(id, lines, role, width_of(lines) + _PADDING[0], height_of(lines) + _PADDING[1])


def text(id: str, lines: list[Line], font_size: float = FONT_SIZE) -> Node:
    width, height = width_of(lines, font_size), height_of(lines, font_size)
    return Node(id, lines, Role.TEXT, width, height, font_size=font_size)


def corners_of(picture: Picture) -> tuple[Point, Point]:
    """The top left and the bottom right of its nodes and edges."""
    boxes = [(node.x, node.y, node.width, node.height) for node in picture.nodes]
    for edge in picture.edges:
        boxes += [(x, y, 0.0, 0.0) for x, y in edge.path]
        if edge.lines:
            size = width_of(edge.lines, edge.font_size), height_of(edge.lines, edge.font_size)
            boxes.append((*edge.lines_at, *size))
    left = min(x - width / 2 for x, _, width, _ in boxes)
    top = min(y - height / 2 for _, y, _, height in boxes)
    right = max(x + width / 2 for x, _, width, _ in boxes)
    bottom = max(y + height / 2 for _, y, _, height in boxes)
    return (left, top), (right, bottom)
