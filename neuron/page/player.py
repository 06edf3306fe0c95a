"""The one player behind slides, lessons and the playground: a page that needs no other file.

It plays frames, each of which holds only what changes at one step. A frame has a `caption`, a
`phase`, the ids that are `lit`, and the `texts` that change, by their place among the sheet's
lines. It may have a `question`, and `parts` of the page around the picture, by id. The first frame
of a pass names its `picture`, and sets all the texts.
"""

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
from neuron.draw.picture import Picture, Role, Stroke
from neuron.draw.sheet import Sheet
from neuron.draw.themes import THEMES
from neuron.page.drawing import drawing
from neuron.page.questions import Json, Questions
from neuron.text import printable

_TALLEST_IN_A_NOTEBOOK, _PANEL_HEIGHT = 540, 230  # pixels
# Words in Hebrew or Arabic. Unless their end is marked, they turn the numbers after them around.
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]+( [\u0590-\u08ff]+)*")


def frames_of(sheet: Sheet, indices: Iterable[int], picture: int = 0) -> list[Json]:
    outline, lines = sheet.picture.outline, sheet.lines
    questions = Questions(outline) if outline and not sheet.options.blanks else None
    frames, before = [], dict[int, str]()
    for index in indices:
        step, now = sheet.picture.steps[index], dict(enumerate(map(sheet.reader(index), lines)))
        frame: Json = {
            "caption": printable(sheet.caption(index)),
            "phase": "backward" if step.is_backward else "forward",
            "lit": sorted(step.lit),
            "texts": {n: printable(words) for n, words in now.items() if words != before.get(n)},
        }
        if questions and step.working and (question := questions.about(step.working)):
            frame["question"] = question
        frames.append(frame)
        before = now
    frames[0]["picture"] = picture
    return frames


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
    attributes = f'sandbox="allow-scripts allow-forms" style="{style}"'
    return f'<iframe title="Slides" {attributes} srcdoc="{html.escape(page)}"></iframe>'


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
        "panel": theme.boxes[Role.PANEL][0],
        "line": theme.strokes[Stroke.FORWARD],
        "lit-forward": theme.lit_forward,
        "lit-backward": theme.lit_backward,
    }
    return "; ".join(f"--{name}: {colour}" for name, colour in colours.items())
