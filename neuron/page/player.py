"""The one player behind slides, lessons and the playground: a page that needs no other file."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Iterable
from dataclasses import replace
from importlib.resources import files
from string import Template
from typing import NamedTuple

from neuron.draw.options import Options
from neuron.draw.picture import Look, Picture, Stroke
from neuron.draw.sheet import Sheet
from neuron.draw.themes import THEMES
from neuron.page.drawing import drawing
from neuron.page.frames import frames_of
from neuron.page.questions import Json
from neuron.text import printable

_TALLEST_IN_A_NOTEBOOK, _PANEL_HEIGHT = 540, 230  # pixels
# Words in Hebrew or Arabic. Unless their end is marked, they turn the numbers after them around.
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]+( [\u0590-\u08ff]+)*")


class Deck(NamedTuple):
    """What the player plays: one of several `runs` of frames, over `pictures` that they share."""

    pictures: list[str]
    runs: list[list[Json]]
    chosen: int = 0


def deck_of(picture: Picture, options: Options, indices: Iterable[int]) -> Deck:
    """Those steps of the picture. The player has a place of its own for the caption."""
    bare = Sheet(picture, replace(options, has_captions=False))
    return Deck([drawing(bare)], [frames_of(bare, indices)])


class Aside(NamedTuple):
    """What a page has beside the player."""

    html: str
    style: str
    script: str = ""


def player(deck: Deck, title: str, theme: str = "light", aside: Aside | None = None) -> str:
    style = read("player.css") + (read("aside.css") + aside.style if aside else "")
    page = Template(read("player.html")).substitute(
        title=html.escape(printable(title or "Step by step")),
        colours=_colours(theme),
        style=style,
        pictures="\n".join(deck.pictures),
        aside=aside.html if aside else "",
        data=as_json({"runs": deck.runs, "chosen": deck.chosen}),
        script=read("arithmetic.js") + read("player.js") + (aside.script if aside else ""),
    )
    return _RIGHT_TO_LEFT.sub("\\g<0>\N{LEFT-TO-RIGHT MARK}", page)


def in_a_frame(page: str, picture_height: float) -> str:
    """For a notebook. The frame keeps its keys and its style from those of other cells."""
    height = min(picture_height, _TALLEST_IN_A_NOTEBOOK) + _PANEL_HEIGHT
    style = f"width: 100%; height: {height:.0f}px; border: 0"
    look = f'sandbox="allow-scripts allow-forms" style="{style}"'
    return f'<iframe title="Slides" {look} srcdoc="{html.escape(page)}"></iframe>'


def read(name: str) -> str:
    """A file of this folder, such as "lesson/aside.html"."""
    return (files("neuron.page") / name).read_text(encoding="utf-8")


def as_json(content: object) -> str:
    """With no "<" in it, a user's text cannot end the script element."""
    return json.dumps(content, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def _colours(name: str) -> str:
    theme = THEMES[name]
    colours = {ink.name.lower(): colour for ink, colour in theme.inks.items()} | {
        "paper": theme.paper,
        "panel": theme.boxes[Look.PANEL][0],
        "line": theme.strokes[Stroke.FORWARD],
        "lit-forward": theme.lit_forward,
        "lit-backward": theme.lit_backward,
    }
    return "; ".join(f"--{name}: {colour}" for name, colour in colours.items())
