"""A lecturer's controls, checked once for `draw` and `slides` alike."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from neuron.draw.themes import THEMES
from neuron.explain.fusing import DETAILS
from neuron.explain.outline import Leaves
from neuron.text import checked_digits


@dataclass
class Options:
    gradients: bool | str = True
    detail: str = "auto"
    wrt: Leaves = None
    digits: int | None = None  # None leaves it to the kind of picture
    theme: str = "light"
    transparent: bool = False
    title: str = ""
    legend: bool = True
    blanks: bool = False
    has_captions: bool = False  # for slides, which keep room for one

    def __post_init__(self) -> None:
        if isinstance(self.wrt, Iterator):  # it is read once for each picture that is tried
            self.wrt = [*self.wrt]
        _require_one_of("gradients", self.gradients, (True, False, "stored"))
        _require_one_of("detail", self.detail, (*DETAILS, "circuit"))
        _require_one_of("theme", self.theme, tuple(THEMES))
        for name in "transparent", "legend", "blanks":
            _require_one_of(name, getattr(self, name), (True, False))
        if self.digits is not None:
            checked_digits(self.digits)
        if not isinstance(self.title, str):
            raise TypeError(f"title must be text, not {self.title!r}")

    @property
    def is_stored(self) -> bool:
        """Whether to show the `.grad` fields as they are, right or wrong."""
        return self.gradients == "stored"

    @property
    def is_computed(self) -> bool:
        """Whether to work the gradients out."""
        return bool(self.gradients) and not self.is_stored


def _require_one_of(name: str, given: object, allowed: Collection[object]) -> None:
    if given not in allowed:
        raise ValueError(f"{name} must be one of {', '.join(map(str, allowed))}, not {given!r}")
