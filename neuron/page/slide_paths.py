"""What a path asks of `slides`: one file for all of them, or a numbered file for each."""

import errno
import os
import re
from pathlib import Path

from neuron.draw.render import FORMATS
from neuron.files import FilePath, suffix_of

_FOR_ALL = ("pdf", "gif", "html", "pptx")
_NUMBERED = re.compile(r"[^{}]*\{(:d|:0\d+d?)?\}[^{}]*")  # step{}.svg or step{:02d}.svg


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
