"""A `graphviz.Digraph` that becomes a picture with or without Graphviz installed."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import overload

import graphviz
from graphviz.backend.rendering import get_outfile

from neuron.draw.picture import Point
from neuron.draw.programs import run_graphviz
from neuron.draw.sheet import SLIDE, View
from neuron.draw.svg import portable
from neuron.files import FilePath, suffix_of, write_file

FORMATS = ("svg", "png", "pdf", "dot", "pptx")
_POINTS_PER_INCH = 72
_LEAST_DPI = 192  # a picture too large for a slide is still sharp when zoomed
_MOST_INCHES = "60,60"  # so that the pixels of a huge graph fit in memory
_WITHOUT_PIXELS = ("svg", "pdf", "dot")

_SHEET = "\tsheet ["  # the unseen node that gives a pinned picture its size


class Diagram(graphviz.Digraph):  # type: ignore[misc]
    """A `graphviz.Digraph` that needs no `dot` program to be shown or written."""

    _engine = None  # in place of "dot", so that we can tell when the user chooses one

    def __init__(self, *arguments: object, **options: object) -> None:
        super().__init__(*arguments, **options)
        self.centres: dict[str, float] = {}  # the x on which the text of each id is centred
        self.caption = ""  # a slide has one
        self.shown: View | None = None  # what it was written from

    def copy(self) -> Diagram:
        twin: Diagram = super().copy()
        twin.centres, twin.caption, twin.shown = dict(self.centres), self.caption, self.shown
        return twin

    def write(self, path: FilePath) -> None:
        """Write exactly this file, in the format of its suffix."""
        write_file(path, pipe_all([self], suffix_of(path, FORMATS))[0])

    @overload
    def pipe(self, format: str | None = None, *, engine: str | None = None) -> bytes: ...

    @overload
    def pipe(
        self, format: str | None = None, *, engine: str | None = None, encoding: str
    ) -> str: ...

    def pipe(
        self,
        format: str | None = None,
        *_: object,
        engine: str | None = None,
        encoding: str | None = None,
        **__: object,
    ) -> bytes | str:
        """The picture, as text if an encoding is given. Digraph's other options are ignored."""
        chosen = self.copy()  # its setters refuse an unknown name, and list the right ones
        if format is not None:
            chosen.format = format
        if engine is not None:
            chosen.engine = engine
        (picture,) = pipe_all([chosen], chosen.format)
        return picture.decode(encoding) if encoding else picture

    def _render(
        self,
        engine: str | None,
        format: str,
        source_file: str,
        *,
        outfile: Path | None,
        raise_if_result_exists: bool,
        overwrite_filepath: bool,
        **_: object,
    ) -> str:
        """The step of Digraph's `render` and `view` that would run `dot`."""
        path = outfile or get_outfile(source_file, format=format)
        if path.resolve() == Path(source_file).resolve() and not overwrite_filepath:
            raise ValueError(f"{path} is the source too: pass overwrite_source=True to replace it")
        if raise_if_result_exists and path.exists():
            raise graphviz.FileExistsError(f"output file exists: {os.fspath(path)!r}")
        write_file(path, self.pipe(format, engine=engine))
        return os.fspath(path)


def pipe_all(diagrams: Sequence[Diagram], format: str, dpi: float | None = None) -> list[bytes]:
    """Their pictures, from one run of Graphviz. `dpi` is for those that set none themselves."""
    if format == "pptx":
        from neuron.draw.powerpoint import as_pptx  # slow to import

        return [as_pptx([each.shown]) for each in diagrams if each.shown]
    sources = [_source_for(format, diagram, dpi) for diagram in diagrams]
    if format == "dot":
        return [source.encode() for source in sources]
    pictures = run_graphviz(sources, format)
    if format != "svg":
        return pictures
    return [portable(svg.decode(), each.centres).encode() for svg, each in zip(pictures, diagrams)]


def dpi_to_fill(screen: Point, size: Point) -> float:
    """At which a picture of this size in points just fits a screen of so many pixels."""
    return _POINTS_PER_INCH * min(screen[0] / size[0], screen[1] / size[1])


def _source_for(format: str, diagram: Diagram, dpi: float | None) -> str:
    """Our defaults stand first in the source, so that whatever the user has set wins."""
    ready = diagram.copy()
    defaults = {}
    if diagram.engine is not None:
        ready.graph_attr["layout"] = diagram.engine
        ready.body = [line for line in diagram.body if not line.startswith(_SHEET)]
        defaults["overlap"] = "false"  # most engines would take the boxes for points
    if format == "pdf":
        defaults["margin"] = "0"  # in place of half an inch of white, also around a dark picture
    if format == "svg":
        ready.attr(dpi=str(_POINTS_PER_INCH))  # at any other, Graphviz 2.43 crops the picture
    if format not in _WITHOUT_PIXELS:
        defaults |= {"dpi": f"{dpi or _sharp_dpi(diagram):.2f}", "size": _MOST_INCHES}
    ready.graph_attr = defaults | ready.graph_attr
    return str(ready.source)


def _sharp_dpi(diagram: Diagram) -> float:
    """Enough that the picture need not be enlarged to fill a slide."""
    return max(dpi_to_fill(SLIDE, diagram.shown.size) if diagram.shown else 0, _LEAST_DPI)
