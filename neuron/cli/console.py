"""What the commands tell the user beside their results, on any console."""

import codecs
import io
import sys
import unicodedata

from neuron.text import printable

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


def spell_out_missing_signs() -> None:
    """From now on, a sign that the console lacks is printed in ASCII instead of raising."""
    codecs.register_error("neuron", _spell_out)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="neuron")


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    """The text to print instead, and the position to carry on from."""
    assert isinstance(error, UnicodeEncodeError)
    signs = error.object[error.start : error.end]
    text = "".join(_PLAIN_SIGNS.get(sign, sign) for sign in signs)
    text = unicodedata.normalize("NFKC", text)  # w₁ becomes w1
    return text.encode("ascii", "backslashreplace").decode(), error.end
