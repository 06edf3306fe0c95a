"""The player: one page that steps through slides, and needs no other file."""

import html
import re
from statistics import mean
from string import Template

from neuron.draw.picture import Ink, Stroke
from neuron.draw.render import pipe_all
from neuron.draw.themes import THEMES
from neuron.page.parts import inline, read
from neuron.page.slide import Slide
from neuron.text import printable

_LEAST_SCALE = 0.7  # pixels to a point. Below it text is too small, so the picture scrolls.
_PIXELS_PER_POINT = 4 / 3
_TALLEST_IN_A_NOTEBOOK, _CONTROLS_HEIGHT = 540, 80  # pixels

_GROUP_ID = re.compile(r'(?<=<g) id="[^"]*"')  # every slide has the same ones


def player(slides: list[Slide]) -> str:
    sheet = slides[0].sheet
    theme = THEMES[sheet.options.theme]
    svgs = pipe_all([slide.diagram for slide in slides], "svg")
    variables = {
        "paper": theme.paper,
        "ink": theme.inks[Ink.PLAIN],
        "accent": theme.inks[Ink.VALUE],
        "line": theme.strokes[Stroke.FORWARD],
        "least-width": f"{sheet.size[0] * _LEAST_SCALE:.0f}px",
        "least-height": f"{sheet.size[1] * _LEAST_SCALE:.0f}px",
    }
    return Template(read("player.html")).substitute(
        title=html.escape(printable(sheet.options.title or "Step by step")),
        variables="; ".join(f"--{name}: {value}" for name, value in variables.items()),
        style=read("player.css"),
        script=read("player.js"),
        slides="\n".join(_figure(slide, svg.decode()) for slide, svg in zip(slides, svgs)),
    )


def player_in_a_frame(slides: list[Slide]) -> str:
    """For a notebook. The frame keeps its keys and its style from those of other cells."""
    picture_height = min(slides[0].sheet.size[1] * _PIXELS_PER_POINT, _TALLEST_IN_A_NOTEBOOK)
    style = f"width: 100%; height: {picture_height + _CONTROLS_HEIGHT:.0f}px; border: 0"
    page = html.escape(player(slides))
    return (
        f'<iframe title="Slides" sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'
    )


def _figure(slide: Slide, svg: str) -> str:
    """Its focus is the middle of what its step is about, in shares of its width and height."""
    view = slide.view
    lit = [node for node in view.nodes if node.id in view.lit]
    x = mean(node.x for node in lit) / view.size[0] if lit else 0
    y = mean(node.y for node in lit) / view.size[1] if lit else 0
    caption = html.escape(printable(slide.diagram.caption))
    element = _GROUP_ID.sub("", inline(svg))
    focus = f'data-focus-x="{x:.3f}" data-focus-y="{y:.3f}"'
    return f'<figure hidden data-caption="{caption}" {focus}>{element}</figure>'
