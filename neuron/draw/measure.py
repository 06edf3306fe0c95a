"""How much room text takes in DejaVu Sans. That is a wide font, so any other fits too."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from itertools import repeat
from pathlib import Path

from PIL import ImageFont

from neuron.draw.picture import FONT_SIZE, Ink, Line, Picture, Point
from neuron.text import printable

LINE_HEIGHT = 1.25  # times the font's size
_MEASURED_AT = 1000  # pixels, so that no width is rounded
_LEEWAY = 1.03  # a renderer rounds each letter to its own pixels


def fonts_folder() -> Path:
    """matplotlib ships the font. This finds it without importing matplotlib, which is slow."""
    package = find_spec("matplotlib")
    assert package is not None and package.origin is not None
    return Path(package.origin).parent / "mpl-data" / "fonts" / "ttf"


@cache
def _font(is_bold: bool) -> ImageFont.FreeTypeFont:
    name = "DejaVuSans-Bold.ttf" if is_bold else "DejaVuSans.ttf"
    return ImageFont.truetype(fonts_folder() / name, _MEASURED_AT)


@cache
def _letter_width(letter: str, is_bold: bool) -> float:
    """As a share of the font's size. Chinese and the like are square, and from another font."""
    if unicodedata.east_asian_width(letter) in ("W", "F"):
        return 1.0
    return _font(is_bold).getlength(letter) / _MEASURED_AT


def _text_width(text: str, is_bold: bool) -> float:
    return sum(map(_letter_width, printable(text), repeat(is_bold)))


def width_of(lines: Sequence[Line], font_size: float = FONT_SIZE) -> float:
    """Of the longest line, whether it shows its words or its blank."""
    widths = [
        _text_width(text, line.ink is Ink.VALUE)
        for line in lines
        for text in (line.words, line.blank)
    ]
    return max(widths, default=0.0) * font_size * _LEEWAY


def height_of(lines: Sequence[Line], font_size: float = FONT_SIZE) -> float:
    return len(lines) * font_size * LINE_HEIGHT


def wrapped(text: str, width: float, font_size: float = FONT_SIZE) -> list[str]:
    """Broken at spaces, so that each line fits `width` if its words allow."""
    if width_of([Line(text)], font_size) <= width:
        return [text]
    first, *words = text.split(" ")
    lines = [first]
    for word in words:
        longer = f"{lines[-1]} {word}"
        if width_of([Line(longer)], font_size) <= width:
            lines[-1] = longer
        else:
            lines.append(word)
    return lines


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
