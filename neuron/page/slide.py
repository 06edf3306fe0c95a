"""One step of a sheet. It is drawn when first asked for, since a large graph has hundreds."""

from dataclasses import dataclass
from functools import cached_property

from neuron.draw.markup import diagram_of
from neuron.draw.render import Diagram
from neuron.draw.sheet import Sheet


@dataclass
class Slide:
    sheet: Sheet
    index: int

    @cached_property
    def diagram(self) -> Diagram:
        diagram = diagram_of(self.sheet.view(self.index))
        diagram.caption = self.sheet.caption(self.index)
        return diagram
