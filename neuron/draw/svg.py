"""Making Graphviz's SVG look right in any viewer.

Graphviz says where a line of text starts, so in another font it slides to one side of its box.
Patterns are enough to edit the file, since a user's text in it has no bare < or ".
"""

import re

_GROUP = re.compile(r'<g id="(?P<id>[^"]*)" class="(?P<kind>node|edge)">.*?</g>', re.DOTALL)
_LINE_START = re.compile(r'text-anchor="start" x="[^"]*"')
_SHAPE = re.compile(r"<(?:path|polygon|ellipse) [^>]*>")
_X = re.compile(r'(?<=cx=")-?[\d.]+|-?[\d.]+(?=,)')  # of an ellipse's centre, or of a point x,y
_ROUNDING = 1.0  # points: Graphviz may move a box this far


def portable(svg: str, centres: dict[str, float]) -> str:
    """With the text of each id in `centres` centred there, and with its spaces kept."""

    def centred(group: re.Match[str]) -> str:
        if group["id"] not in centres:
            return group[0]
        return _LINE_START.sub(f'text-anchor="middle" x="{centres[group["id"]]:.1f}"', group[0])

    if _boxes_are_at(centres, svg):
        svg = _GROUP.sub(centred, svg)
    # These two are what a recent Graphviz writes. SVG 1.1 has no colour "transparent".
    svg = svg.replace("<text text-anchor", '<text xml:space="preserve" text-anchor')
    return re.sub(r'(fill|stroke)="transparent"', r'\1="none"', svg)


def _boxes_are_at(centres: dict[str, float], svg: str) -> bool:
    """They are not if the user has laid the picture out anew, stretched it or added to its left."""
    for group in _GROUP.finditer(svg):
        shape = _SHAPE.search(group[0])
        if shape and group["kind"] == "node" and group["id"] in centres:
            xs = [float(x) for x in _X.findall(shape[0])]
            if abs((min(xs) + max(xs)) / 2 - centres[group["id"]]) > _ROUNDING:
                return False
    return True
