"""What the commands tell the user beside their results, on any console."""

import codecs
import io
import os
import sys
import unicodedata
from typing import TextIO

from neuron.files import descriptor_of
from neuron.text import printable

_STDOUT = 1
# What to print on a console that lacks a sign.
_PLAIN_SIGNS = {
    "−": "-",
    "·": "*",
    "×": "*",
    "∂": "d",
    "²": "^2",
    "³": "^3",
    "Σ": "sum ",
    "ŷ": "y_hat",
    "…": "...",
    "→": "->",
    "½": "1/2",
    "√": "sqrt",
}


def note(*lines: str) -> None:
    """Print to stderr, so that stdout holds the result alone."""
    for line in lines:
        print(printable(line), file=sys.stderr)


def say_written(path: str, more: str = "") -> None:
    if descriptor_of(path) != _STDOUT:  # or this line would become part of the file
        print(f"Wrote {path}{more}")


def set_up_streams() -> None:
    """A console gets ASCII for each sign that it lacks, and a file or a pipe gets UTF-8.

    Left alone, Python on Windows would write those in the old code page of the user's country.
    """
    codecs.register_error("neuron", _spell_out)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="neuron")
            if "PYTHONIOENCODING" not in os.environ:
                use_utf8_if_redirected(stream)


def use_utf8_if_redirected(stream: TextIO) -> None:
    if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
        stream.reconfigure(encoding="utf-8", errors="neuron")


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    """The text to print instead, and the position to carry on from."""
    assert isinstance(error, UnicodeEncodeError)
    signs = error.object[error.start : error.end]
    text = "".join(_PLAIN_SIGNS.get(sign, sign) for sign in signs)
    text = unicodedata.normalize("NFKC", text)  # w₁ becomes w1
    return text.encode("ascii", "backslashreplace").decode(), error.end
