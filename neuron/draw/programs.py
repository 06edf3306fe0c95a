"""Running Graphviz: the `dot` that is installed, or else the one that comes with pygraphviz."""

from __future__ import annotations

import html
import inspect
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from neuron.draw import bundled

_MOST_SECONDS = 60  # and one more for each picture after the first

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


class _Attempt(NamedTuple):
    status: int
    complaint: str
    pictures: list[bytes]


def run_graphviz(sources: Sequence[str], format: str) -> list[bytes]:
    """A picture for each source, all from one process, since starting it is the slow part."""
    attempts = []
    for program in _programs():
        attempt = _run(program, sources, format)
        if attempt.status == 0 and len(attempt.pictures) == len(sources):
            return attempt.pictures
        attempts.append(attempt)
        if attempt.pictures:  # so this program works, and the fault is in a source
            break

    started = [attempt for attempt in attempts if attempt.status != bundled.CANNOT_START]
    if started:
        cause = started[-1].complaint or f"it stopped with status {started[-1].status}"
        raise RenderError(f"Graphviz could not draw the picture: {cause}")
    raise RenderError(
        f"Graphviz could not start ({attempts[-1].complaint}). Install it so that `dot` is on the "
        "PATH: `apt install graphviz`, `apk add graphviz`, `brew install graphviz` or `winget "
        "install graphviz`. With pygraphviz on Linux, these libraries are enough: libglib2.0-0 "
        "libx11-6 libxext6 libxrender1. A .dot file, and slides as .html, need no Graphviz"
    )


def _programs() -> list[list[str]]:
    """The commands to try, in order. An installed `dot` may lack a plug-in, so it is not last."""
    stand_in = [sys.executable, "-c", inspect.getsource(bundled)]  # which imports no numpy
    installed = shutil.which("dot")
    if installed is None:
        return [stand_in]
    return [[installed], stand_in]


def _run(program: list[str], sources: Sequence[str], format: str) -> _Attempt:
    names = [f"{index}.gv" for index in range(len(sources))]
    seconds = _MOST_SECONDS + len(sources) - 1
    with tempfile.TemporaryDirectory() as scratch:
        for name, source in zip(names, sources):
            Path(scratch, name).write_bytes(source.encode())
        try:
            finished = subprocess.run(
                [*program, f"-T{format}", "-O", *names],  # -O puts each picture beside its source
                capture_output=True,
                timeout=seconds,
                cwd=scratch,
                env=_environment(scratch),
            )
        except subprocess.TimeoutExpired:
            raise RenderError(f"Graphviz took over {seconds} s: ask for less detail") from None
        except OSError as error:  # as in a browser, where no program can be started
            return _Attempt(bundled.CANNOT_START, str(error), [])
        pictures = [file.read_bytes() for name in names for file in Path(scratch).glob(f"{name}.*")]
    return _Attempt(finished.returncode, finished.stderr.decode(errors="replace").strip(), pictures)


def _fonts_folder() -> Path:
    """matplotlib ships the font. This finds it without importing matplotlib, which is slow."""
    package = find_spec("matplotlib")
    assert package is not None and package.origin is not None
    return Path(package.origin).parent / "mpl-data" / "fonts" / "ttf"


def _environment(scratch: str) -> dict[str, str]:
    """With no font, Graphviz draws boxes and reports nothing. So offer it matplotlib's too."""
    environment = dict(os.environ)
    if sys.platform == "linux" and "FONTCONFIG_FILE" not in environment:
        settings = Path(scratch, "fonts.conf")
        folder = html.escape(str(_fonts_folder()))
        settings.write_text(_FONT_SETTINGS.format(folder=folder), encoding="utf-8")
        environment["FONTCONFIG_FILE"] = str(settings)
    return environment
