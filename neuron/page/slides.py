"""`slides`: a pass through a graph, as one picture for each step."""

from __future__ import annotations

import errno
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import overload

from neuron.data import Data
from neuron.draw.diagram import picture_of
from neuron.draw.markup import diagram_of
from neuron.draw.options import Options
from neuron.draw.render import FORMATS, Diagram, pipe_all
from neuron.draw.sheet import Sheet
from neuron.engine import Value
from neuron.explain.outline import Leaves
from neuron.files import FilePath, suffix_of, write_file
from neuron.nn.losses import Loss
from neuron.nn.module import Module
from neuron.page.gif import as_gif
from neuron.page.player import deck_of, in_a_frame, player

_FOR_ALL = ("pdf", "gif", "html", "pptx")
_NUMBERED = re.compile(r"[^{}]*\{(:d|:0\d+d?)?\}[^{}]*")  # step{}.svg or step{:02d}.svg


@dataclass
class Slide:
    """It is drawn when first asked for, since a large graph has hundreds."""

    sheet: Sheet
    index: int

    @cached_property
    def diagram(self) -> Diagram:
        diagram = diagram_of(self.sheet.view(self.index))
        diagram.caption = self.sheet.caption(self.index)
        return diagram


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
            write_file(path, _as_pdf(self))
        elif format == "pptx":
            from neuron.draw.powerpoint import as_pptx  # slow to import

            write_file(path, as_pptx(slide.sheet.view(slide.index) for slide in self._slides))
        elif format == "gif":
            write_file(path, as_gif(self, self._slides[0].sheet))
        else:
            write_file(path, self._page())


def _as_pdf(slides: Slides) -> bytes:
    from pypdf import PdfWriter  # slow to import, and the other formats do without it

    writer, file = PdfWriter(), BytesIO()
    for page in pipe_all(slides, "pdf"):
        writer.append(BytesIO(page))
    writer.write(file)
    return file.getvalue()


def is_numbered(path: FilePath) -> bool:
    return _NUMBERED.fullmatch(Path(path).name) is not None


def format_of(path: FilePath) -> str:
    """It refuses a path that cannot work, so call it before any drawing."""
    file = Path(path)
    format = suffix_of(path, dict.fromkeys(("pdf", "gif", "html", *FORMATS)))
    if is_numbered(path):
        if format not in FORMATS:
            raise ValueError(f"one .{format} holds all the steps: take the braces out of {file}")
    elif "{" in file.name or "}" in file.name:
        raise ValueError(
            f"{file} may have one {{}} or {{:02d}} for the number, and no other braces"
        )
    elif format not in _FOR_ALL:
        raise ValueError(
            f"one .{format} holds one step: number the files, as in {file.stem}{{}}{file.suffix}, "
            "or write a .pdf, .pptx, .gif or .html"
        )
    if not file.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, "No such folder", os.fspath(file.parent))
    _refuse_a_folder(file)
    return format


def numbered(path: FilePath, count: int) -> list[Path]:
    pattern = Path(path)
    files = [pattern.with_name(pattern.name.format(index)) for index in range(count)]
    for file in files:
        _refuse_a_folder(file)  # now, and not when half of the old files are replaced
    return files


def _refuse_a_folder(file: Path) -> None:
    if file.is_dir():
        raise IsADirectoryError(errno.EISDIR, "Is a folder", os.fspath(file))
