"""What every page is put together from: the files beside this one, and pictures."""

import re
from importlib.resources import files

_NOT_FOR_A_PAGE = [
    r"<metadata\b.*?</metadata>",
    r"<title\b.*?</title>",  # it would show as a tooltip
    r"<style\b.*?</style>",  # it would reach the whole page
    r"<!--.*?-->",
    r' xmlns(:\w+)?="[^"]*"',
]


def read(name: str) -> str:
    return files("neuron.page").joinpath(name).read_text(encoding="utf-8")


def inline(svg: str) -> str:
    """An SVG file as an element of a page."""
    element = svg[svg.index("<svg") :]
    return re.sub("|".join(_NOT_FOR_A_PAGE), "", element, flags=re.DOTALL)
