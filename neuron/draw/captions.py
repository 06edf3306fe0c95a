"""The steps of a picture: an outline's lines of working, and what each brings to light."""

from __future__ import annotations

from neuron.draw.picture import SlideStep
from neuron.explain import steps
from neuron.explain.outline import Box, Outline
from neuron.formula.notation import Notation

_MOST_INPUTS = 24


def value_key(name: str) -> str:
    return f"value of {name}"


def box_key(box: Box) -> str:
    """A box with no formula is given, and so has no key."""
    return "" if box.formula is None else value_key(box.name)


def gradient_key(name: str) -> str:
    return f"gradient of {name}"


def step_of(line: steps.Step, notation: Notation) -> SlideStep:
    """A share comes along one arrow, and a total along all that leave the box."""
    box = line.box
    assert box is not None
    if line.phase == "forward":
        lit = {box.id, *(link.id for link in box.links)}
        return SlideStep(str(line), f"{box.title(notation)} = ?", {box_key(box)}, lit)
    arrows = {link.id for link in line.links or box.uses}
    reveals = arrows | {gradient_key(box.name)} if line.is_total else arrows
    lit = {box.id, *arrows, *(f"{id} start" for id in arrows)}
    return SlideStep(
        str(line), f"{line.parts[0]} = ?", reveals, lit, is_backward=True, working=line
    )


def stored_step(name: str, number: str, lit: set[str]) -> SlideStep:
    """A `.grad` field has no working."""
    return SlideStep(f"{name}.grad = {number}", f"{name}.grad = ?", {gradient_key(name)}, lit, True)


def steps_of(outline: Outline, notation: Notation) -> list[SlideStep]:
    given, found = [], []
    for line in steps.Writer(outline, notation.digits).steps():
        if line.box is None or (line.phase == "forward" and line.box.formula is None):
            given.append(" = ".join(line.parts))
        elif line.phase == "forward" or not is_taken_for_granted(line.box, outline):
            found.append(step_of(line, notation))
    if len(given) > _MOST_INPUTS:
        given[_MOST_INPUTS:] = ["…"]
    inputs = [box for box in outline.boxes if box.formula is None]
    lit = {box.id for box in inputs} | {f"{e.id} start" for box in outline.boxes for e in box.links}
    caption = f"Inputs: {', '.join(given)}"
    return [SlideStep(caption, caption, set(), lit), *found]


def is_taken_for_granted(box: Box, outline: Outline) -> bool:
    """A picture of the named steps does without ∂J/∂J = 1."""
    return box is outline.output and outline.detail == "named" and box.formula is not None
