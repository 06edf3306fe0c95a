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
from typing import Any

import graphviz

from neuron import style
from neuron.files import FilePath, suffix_of, write_file
from neuron.text import printable

FORMATS = ("svg", "png", "pdf", "dot")
FONT, FONT_SIZE = "Arial,Helvetica,sans-serif", 16
_SECONDS = 60
# In this process, pygraphviz would ignore Ctrl-C and print its warnings, so it gets its own.
_BUNDLED = """import sys, pygraphviz
graph = pygraphviz.AGraph(string=sys.stdin.buffer.read().decode())
engine = graph.graph_attr.get("layout") or "dot"
picture = graph.draw(format=sys.argv[1][2:], prog=engine, args=" ".join(sys.argv[2:]))
sys.stdout.buffer.write(picture)
"""


class RenderError(OSError):
    """Graphviz could not draw the picture."""


class Diagram(graphviz.Digraph):  # type: ignore[misc]
    """A `graphviz.Digraph` that needs no `dot` program to be shown or written."""

    def pipe(
        self, format: str | None = None, *_: Any, encoding: str | None = None, **__: Any
    ) -> Any:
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


def span(text: str, colour: str = style.INK, bold: bool = False) -> str:
    """`text`, letter for letter, as part of an HTML label."""
    text = html.escape(printable(text)).replace("\\", "\\\\").replace("]", "&#93;")
    return f'<font color="{colour}">{f"<b>{text}</b>" if bold else text}</font>'


def lines(*spans: str) -> str:
    """A label with one span on each line."""
    rows = "".join(f"<tr><td>{each}</td></tr>" for each in spans if each)
    return f'<<table border="0" cellspacing="0" cellpadding="1">{rows}</table>>'


def render(source: str, format: str) -> bytes:
    if format == "dot":
        return source.encode()
    options = [f"-T{format}", *(["-Gdpi=192", "-Gsize=60,60"] if format == "png" else [])]
    installed = shutil.which("dot")
    programs = ([[installed]] if installed else []) + [[sys.executable, "-c", _BUNDLED]]
    with tempfile.TemporaryDirectory() as folder:
        for program in programs:  # an installed dot may lack a plug-in
            try:
                done = subprocess.run(
                    [*program, *options],
                    input=source.encode(),
                    capture_output=True,
                    timeout=_SECONDS,
                    cwd=folder,
                    env=_environment(folder),
                )
            except subprocess.TimeoutExpired:
                raise RenderError(f"Graphviz took over {_SECONDS} s: ask for less detail") from None
            if done.returncode == 0 and done.stdout:
                return done.stdout
    cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    raise RenderError(
        f"Graphviz could not run ({cause}). Install the package graphviz, as with `apt install "
        "graphviz`, or just the libraries: libglib2.0-0 libx11-6 libxext6 libxrender1"
    )


def _environment(folder: str) -> dict[str, str]:
    """With no font, Graphviz draws boxes and reports nothing. So offer it matplotlib's too."""
    spec = find_spec("matplotlib")
    if sys.platform != "linux" or "FONTCONFIG_FILE" in os.environ or not (spec and spec.origin):
        return dict(os.environ)
    fonts = html.escape(str(Path(spec.origin).with_name("mpl-data") / "fonts" / "ttf"))
    settings = Path(folder, "fonts.conf")
    settings.write_text(
        '<fontconfig><include ignore_missing="yes">/etc/fonts/fonts.conf</include>'
        f'<dir>{fonts}</dir><cachedir prefix="xdg">fontconfig</cachedir><alias><family>sans-serif'
        "</family><default><family>DejaVu Sans</family></default></alias></fontconfig>",
        encoding="utf-8",
    )
    return os.environ | {"FONTCONFIG_FILE": str(settings)}
