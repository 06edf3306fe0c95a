"""The steps of a graph's picture: an outline's lines of working, and what each brings to light."""

from __future__ import annotations

from neuron.draw.picture import Step
from neuron.explain import steps
from neuron.explain.boxes import Box, Link
from neuron.explain.outline import Outline
from neuron.formula.notation import Notation


class Ids:
    """What the picture calls each box and each arrow, and the keys of their numbers."""

    def __init__(self, outline: Outline) -> None:
        self.of: dict[Box | Link, str] = {}
        for index, box in enumerate(outline.boxes):
            self.of[box] = f"n{index}"
            self.of |= {link: f"n{index}e{place}" for place, link in enumerate(box.links)}

    def of_all(self, *parts: Box | Link) -> frozenset[str]:
        return frozenset(self.of[part] for part in parts)

    def value(self, box: Box) -> str:
        """A box with no formula is given, and so has no key."""
        return "" if box.formula is None else f"value of {self.of[box]}"

    def gradient(self, box: Box) -> str:
        return f"gradient of {self.of[box]}"

    def factor(self, link: Link) -> str:
        return f"factor of {self.of[link]}"


def steps_of(outline: Outline, notation: Notation, stored: dict[Box, str]) -> list[Step]:
    """`stored` has a line for each box's `.grad`, which then takes the place of the chain rule."""
    ids, lines = Ids(outline), list(steps.Writer(outline, Notation, notation.digits).steps())
    given = [box for box in outline.boxes if box.formula is None]
    inputs = ", ".join(f"{box.name} = {notation.number(box.value).text}" for box in given)
    found = [Step(f"Inputs: {inputs}", f"Inputs: {inputs}", lit=ids.of_all(*given))]
    for line in lines:
        box = outline.boxes[line.box]
        if line.phase == "backward":
            found.append(_backward(line, box, outline, ids))
        elif line.name == box.name and box.formula is not None:
            reveals, lit = frozenset({ids.value(box)}), ids.of_all(box, *box.links)
            found.append(Step(str(line), f"{box.title(notation)} = ?", reveals, lit))
    for box, text in reversed(stored.items()):
        reveals, lit = frozenset({ids.gradient(box)}), ids.of_all(box)
        found.append(Step(text, f"{box.name}.grad = ?", reveals, lit, is_backward=True))
    return found


def _backward(line: steps.Step, box: Box, outline: Outline, ids: Ids) -> Step:
    """A share comes along one arrow, and a total along all that leave the box."""
    links = [line.link] if line.link else outline.uses_of(box)
    reveals, lit = {ids.factor(link) for link in links}, ids.of_all(box, *links)
    if line.is_total:
        reveals.add(ids.gradient(box))
    question = f"{line.parts[0]} = ?"
    return Step(str(line), question, frozenset(reveals), lit, is_backward=True, working=line)
