"""The playground as a static site, in which Pyodide runs this package in the browser."""

from __future__ import annotations

import hashlib
import io
import json
import os
import re
import zipfile
from contextlib import suppress
from pathlib import Path

from neuron.files import FilePath, write_file
from neuron.page.player import read
from neuron.page.playground.replies import page

PYODIDE_VERSION = "314.0.8"
_PYODIDE = f"https://cdn.jsdelivr.net/pyodide/v{PYODIDE_VERSION}/full/"
_RUNTIME = (
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "pyodide-lock.json",
    "python_stdlib.zip",
)
_RECORD = "neuron-export.json"  # a digest of each file that an export wrote
_PACKAGE = Path(__file__).parents[2]


def export(folder: FilePath, pyodide: str | None = None) -> Path:
    """Return its page. `pyodide` is the runtime's address, or a folder to copy it from."""
    site, runtime, files = Path(folder), pyodide or _PYODIDE, dict[str, bytes]()
    if not re.match("https?://", runtime, re.I):
        if lacking := [name for name in _RUNTIME if not Path(runtime, name).is_file()]:
            raise ValueError(
                f"{runtime} has no {lacking[0]}: give the folder of Pyodide {PYODIDE_VERSION}"
            )
        files = {f"pyodide/{name}": Path(runtime, name).read_bytes() for name in _RUNTIME}
        runtime = "pyodide"
    files["neuron.zip"], files["worker.js"] = _package(), read("playground/worker.js").encode()
    files["index.html"] = page(runtime.rstrip("/") + "/").encode()

    written = _earlier_digests(site / _RECORD)
    for name, content in files.items():
        path = site / name
        ours = written.get(name), _digest(content)
        is_ours = path.is_file() and _digest(path.read_bytes()) in ours
        if os.path.lexists(path) and not is_ours:
            raise ValueError(
                f"{path} is not from an export, or has been edited: choose another folder"
            )
    written |= {name: _digest(content) for name, content in files.items()}
    for name, content in (files | {_RECORD: json.dumps({"sha256": written}).encode()}).items():
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        write_file(site / name, content)
    return site / "index.html"


def _earlier_digests(record: Path) -> dict[str, str]:
    if not os.path.lexists(record):
        return {}
    with suppress(ValueError, KeyError, TypeError, OSError):
        return dict(json.loads(record.read_bytes())["sha256"])
    raise ValueError(f"{record} is not from an export: choose another folder")


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _package() -> bytes:
    """With no dates in it, so that the same package gives the same file."""
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for path in sorted(_PACKAGE.rglob("*")):
            if path.suffix in (".py", ".json", ".html", ".css", ".js"):
                entry = zipfile.ZipInfo(path.relative_to(_PACKAGE.parent).as_posix())
                archive.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)
    return file.getvalue()
