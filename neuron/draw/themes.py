"""The colours of a picture, on a light slide and on a dark one."""

from typing import NamedTuple

from neuron import style
from neuron.draw.picture import Ink, Role, Stroke


class Theme(NamedTuple):
    paper: str
    inks: dict[Ink, str]
    boxes: dict[Role, tuple[str, str]]  # the fill and the border
    strokes: dict[Stroke, str]
    lit_forward: str  # the fill of the box that a step is about
    lit_backward: str


def _theme(
    paper: str,
    panel: str,
    line: str,
    inks: tuple[str, str, str, str],
    inputs: tuple[str, str],
    fills: tuple[str, str, str],
    signs: tuple[str, str],
) -> Theme:
    plain, muted, value, gradient = inks
    result, lit_forward, lit_backward = fills
    return Theme(
        paper,
        {Ink.PLAIN: plain, Ink.MUTED: muted, Ink.VALUE: value, Ink.GRADIENT: gradient},
        {
            Role.INPUT: inputs,
            Role.STEP: (paper, line),
            Role.RESULT: (result, value),
            Role.FAINT: (paper, line),
            Role.PANEL: (panel, panel),
        },
        {
            Stroke.FORWARD: line,
            Stroke.BACKWARD: gradient,
            Stroke.FAINT: line,
            Stroke.POSITIVE: signs[0],
            Stroke.NEGATIVE: signs[1],
        },
        lit_forward,
        lit_backward,
    )


THEMES = {
    "light": _theme(
        paper="#ffffff",
        panel=style.PANEL,
        line=style.LINE,
        inks=(style.INK, style.MUTED, style.VALUE, style.GRADIENT),
        inputs=(style.PARAMETER, style.PARAMETER_EDGE),
        fills=(style.OUTPUT, "#cfe6fb", "#ffe4d1"),
        signs=(style.THIRD, "#8e4b9e"),
    ),
    "dark": _theme(
        paper="#14181f",
        panel="#1f2631",
        line="#8f9aab",
        inks=("#eef1f5", "#aeb7c4", "#7cc4ff", "#ffa06b"),
        inputs=("#473a10", "#e0b63d"),
        fills=("#17344d", "#1a3c5a", "#4d2a14"),
        signs=("#4fd1a5", "#d29be0"),
    ),
}
