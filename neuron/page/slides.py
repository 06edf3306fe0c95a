"""`slides`: a pass through a graph, as one picture for each step."""

from __future__ import annotations

from collections.abc import Sequence
from typing import overload

from neuron.data import Data
from neuron.draw.diagram import picture_of
from neuron.draw.options import Options
from neuron.draw.render import Diagram, pipe_all
from neuron.draw.sheet import Sheet
from neuron.engine import Value
from neuron.explain.outline import Leaves
from neuron.files import FilePath, write_file
from neuron.nn.losses import Loss
from neuron.nn.module import Module
from neuron.page.player import deck_of, in_a_frame, player
from neuron.page.slide import Slide
from neuron.page.slide_files import as_gif, as_pdf
from neuron.page.slide_paths import format_of, is_numbered, numbered


def slides(
    thing: Value | Module,
    path: FilePath | None = None,
    *,
    x: Data = None,
    y: Data = None,
    loss: Loss | None = None,
    gradients: bool | str = True,
    detail: str = "auto",
    wrt: Leaves = None,
    digits: int | None = None,
    theme: str = "light",
    transparent: bool = False,
    title: str = "",
    legend: bool = True,
    blanks: bool = False,
) -> Slides:
    """What `draw` shows, built up: the inputs, each forward step, then each backward step.

    With a path, write them: a .pdf or .pptx with a page a step, a .gif, an .html player, or
    numbered files such as "step{}.png". The options are those of `draw`.
    """
    if path is not None:
        format_of(path)
    options = Options(
        gradients, detail, wrt, digits, theme, transparent, title, legend, blanks, has_captions=True
    )
    sheet = Sheet(picture_of(thing, x, y, loss, options), options)
    frames = Slides([Slide(sheet, index) for index in range(len(sheet.picture.steps))])
    if path is not None:
        frames.write(path)
    return frames


class Slides(Sequence[Diagram]):
    """Pictures of one size, each with its `caption`. A notebook shows them as a player."""

    def __init__(self, slides: list[Slide]) -> None:
        self._slides = slides

    def __len__(self) -> int:
        return len(self._slides)

    @overload
    def __getitem__(self, index: int) -> Diagram: ...

    @overload
    def __getitem__(self, index: slice) -> Slides: ...

    def __getitem__(self, index: int | slice) -> Diagram | Slides:
        if isinstance(index, slice):
            return Slides(self._slides[index])
        return self._slides[index].diagram

    def __repr__(self) -> str:
        return f"<Slides: {len(self)}>"

    def _repr_html_(self) -> str | None:
        if not self._slides:
            return None
        return in_a_frame(self._page(), picture_height=self._slides[0].sheet.size[1])

    def _page(self) -> str:
        """The player, as a whole page."""
        sheet = self._slides[0].sheet
        deck = deck_of(sheet.picture, sheet.options, [slide.index for slide in self._slides])
        return player(deck, sheet.options.title, sheet.options.theme)

    def write(self, path: FilePath) -> None:
        """Write one .pdf, .pptx, .gif or .html or, if the name has {}, a file for each index."""
        format = format_of(path)
        if not self._slides:
            raise ValueError("there are no slides to write: the slice is empty")
        if is_numbered(path):
            # All are drawn before any is written, so a failure to draw touches no file.
            for file, picture in zip(numbered(path, len(self)), pipe_all(self, format)):
                write_file(file, picture)
        elif format == "pdf":
            write_file(path, as_pdf(self._slides))
        elif format == "pptx":
            from neuron.draw.deck import as_pptx  # slow to import

            write_file(path, as_pptx(slide.sheet.view(slide.index) for slide in self._slides))
        elif format == "gif":
            write_file(path, as_gif(self._slides))
        else:
            write_file(path, self._page())
