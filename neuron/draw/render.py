"""Turning DOT into a picture, with or without Graphviz installed."""

from __future__ import annotations

import html
import os
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import overload

import graphviz

from neuron import style
from neuron.files import FilePath, suffix_of, write_file

FORMATS = ("svg", "png", "pdf", "dot")
FONT = "Arial,Helvetica,sans-serif"
FONT_SIZE = 16  # points
_MOST_SECONDS = 60
# Sharp on a dense screen, and at most 60 inches a side so that a huge graph fits in memory.
_PNG_OPTIONS = ["-Gdpi=192", "-Gsize=60,60"]

# A stand-in for the `dot` program. In this process, pygraphviz would ignore Ctrl-C and print its
# warnings, so it gets a process of its own.
_BUNDLED = """
import sys, pygraphviz
format_option, *other_options = sys.argv[1:]
graph = pygraphviz.AGraph(string=sys.stdin.buffer.read().decode())
engine = graph.graph_attr.get("layout") or "dot"
picture = graph.draw(
    format=format_option.removeprefix("-T"), prog=engine, args=" ".join(other_options)
)
sys.stdout.buffer.write(picture)
"""

# The system's fonts, and then one more folder to fall back on.
_FONT_SETTINGS = """<fontconfig>
  <include ignore_missing="yes">/etc/fonts/fonts.conf</include>
  <dir>{folder}</dir>
  <cachedir prefix="xdg">fontconfig</cachedir>
  <alias><family>sans-serif</family><default><family>DejaVu Sans</family></default></alias>
</fontconfig>
"""


class RenderError(OSError):
    """Graphviz could not draw the picture."""


class Diagram(graphviz.Digraph):  # type: ignore[misc]
    """A `graphviz.Digraph` that needs no `dot` program to be shown or written."""

    def __init__(self, *arguments: object, **options: object) -> None:
        super().__init__(*arguments, **options)
        self.centres: dict[str, float] = {}  # the x on which the text of each id is centred

    @overload
    def pipe(self, format: str | None = None) -> bytes: ...

    @overload
    def pipe(self, format: str | None = None, *, encoding: str) -> str: ...

    def pipe(
        self, format: str | None = None, *_: object, encoding: str | None = None, **__: object
    ) -> bytes | str:
        """The picture, as text if an encoding is given. Digraph's other options are ignored."""
        picture = render(self.source, format or self.format)
        return picture.decode(encoding) if encoding else picture

    def write(self, path: FilePath) -> None:
        """Write exactly this file, in the format of its suffix."""
        write_file(path, self.pipe(suffix_of(path, FORMATS)))


def new_diagram(**attributes: str) -> Diagram:
    font = {"fontname": FONT, "fontsize": str(FONT_SIZE), "fontcolor": style.INK}
    return Diagram(
        format="svg",
        graph_attr={"pad": "0.2", "bgcolor": "white", **font, **attributes},
        node_attr={"shape": "box", "style": "rounded,filled", "color": style.LINE, **font},
        edge_attr={"color": style.LINE, "penwidth": "1.3", "arrowsize": "0.8", **font},
    )


def render(source: str, format: str) -> bytes:
    if format == "dot":
        return source.encode()
    options = [f"-T{format}"]
    if format == "png":
        options += _PNG_OPTIONS

    for program in _programs():
        finished = _run(program + options, source)
        if finished.returncode == 0 and finished.stdout:
            return finished.stdout

    complaints = finished.stderr.decode(errors="replace").strip()
    last_line = complaints.split("\n")[-1]
    raise RenderError(
        f"Graphviz could not run ({last_line}). Install the package graphviz, as with `apt install "
        "graphviz`, or just the libraries: libglib2.0-0 libx11-6 libxext6 libxrender1"
    )


def _programs() -> list[list[str]]:
    """The commands to try, in order. An installed `dot` may lack a plug-in, so it is not last."""
    bundled = [sys.executable, "-c", _BUNDLED]
    installed = shutil.which("dot")
    if installed is None:
        return [bundled]
    return [[installed], bundled]


def _run(command: list[str], source: str) -> subprocess.CompletedProcess[bytes]:
    with tempfile.TemporaryDirectory() as scratch:
        try:
            return subprocess.run(
                command,
                input=source.encode(),
                capture_output=True,
                timeout=_MOST_SECONDS,
                cwd=scratch,
                env=_environment(scratch),
            )
        except subprocess.TimeoutExpired:
            message = f"Graphviz took over {_MOST_SECONDS} s: ask for less detail"
            raise RenderError(message) from None


def _environment(scratch: str) -> dict[str, str]:
    """With no font, Graphviz draws boxes and reports nothing. So offer it matplotlib's too."""
    environment = dict(os.environ)
    fonts = _matplotlib_fonts()
    if sys.platform == "linux" and fonts is not None and "FONTCONFIG_FILE" not in environment:
        settings = Path(scratch, "fonts.conf")
        settings.write_text(_FONT_SETTINGS.format(folder=html.escape(str(fonts))), encoding="utf-8")
        environment["FONTCONFIG_FILE"] = str(settings)
    return environment


def _matplotlib_fonts() -> Path | None:
    """Their folder, found without importing matplotlib, which is slow."""
    package = find_spec("matplotlib")
    if package is None or package.origin is None:
        return None
    return Path(package.origin).parent / "mpl-data" / "fonts" / "ttf"
