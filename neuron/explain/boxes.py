"""What an outline is made of: boxes, and the links between them."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from neuron.engine.core import Value
from neuron.formula.notation import Notation

_MOST_IN_A_TITLE = 5  # terms


@dataclass(eq=False)
class Box:
    node: Value
    value: float
    lane: int  # the row that it belongs to, or SHARED
    name: str = ""
    formula: Value | None = None  # a graph of its own, over stand-ins for its inputs
    links: list[Link] = field(default_factory=list)
    hidden_inputs: int = 0  # how many inputs of its formula have no box, and so no link
    gradient: float = 0.0
    elsewhere: float | None = None  # the part of its gradient that comes from what is not shown

    @property
    def is_cut(self) -> bool:
        """Whether there was no room for its inputs."""
        return self.node.op is not None and self.formula is None

    def title(self, notation: Notation) -> str:
        """Its name and its formula, or the name alone where the formula would add nothing."""
        name = notation.name(self.name).text
        if self.formula is None or notation.repeats(self.name, self.formula):
            return name
        formula = notation.brief(_MOST_IN_A_TITLE).write(self.formula, notation.symbol).text
        return f"{name} = {formula}"


@dataclass(eq=False)
class Link:
    source: Box
    target: Box
    stand_in: Value  # the leaf of the target's formula that stands for the source
    factor: float = 0.0  # the local derivative
    given: float = 0.0  # the share that the engine sends along it

    @property
    def is_defined(self) -> bool:
        return math.isfinite(self.target.gradient * self.factor)

    @property
    def share(self) -> float:
        """The engine says what it is where the product has no value."""
        return (self.target.gradient * self.factor if self.is_defined else self.given) + 0.0
