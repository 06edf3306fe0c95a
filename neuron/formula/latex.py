"""The same notation, in LaTeX."""

import math
import re
from collections.abc import Sequence

from neuron.engine.core import Op, div, power
from neuron.engine.functions import sqrt
from neuron.engine.records import NAME, POWER
from neuron.formula.names import spelling
from neuron.formula.notation import Notation, Piece
from neuron.text import as_maths

_SYMBOL = re.compile(r"(Σ?)([A-Za-zŷℓα-ω])([0-9]+(?:_[0-9]+)*)?")  # as in w2_1
_SAME_IN_MATHS = re.compile(r"[A-Za-z0-9 ()+,./=|-]")


class Latex(Notation):
    minus, dots = "-", r"\dots"

    def name(self, label: str) -> Piece:
        piece = super().name(label)
        symbol = _SYMBOL.fullmatch(spelling(label))
        if symbol is None:
            return piece._replace(text=self.words(label))
        total, letter, indices = symbol.groups()
        text = letter if letter.isascii() else as_maths(letter)[1:-1]  # without its braces
        if indices:
            text += "_{" + indices.replace("_", ",") + "}"
        return Piece(rf"\sum {text}" if total else text)

    def number(self, value: float) -> Piece:
        piece = super().number(value)
        if not math.isfinite(value):
            return Piece(self.words(piece.text))
        text = re.sub("e(.*)", r" \\times 10^{\1}", piece.text.replace("−", "-"))
        return piece._replace(text=text)

    def partial(self, top: str, bottom: str) -> Piece:
        top, bottom = self.whole(self.name(top)).text, self.whole(self.name(bottom)).text
        return Piece(rf"\frac{{\partial {top}}}{{\partial {bottom}}}")

    def words(self, text: str) -> str:
        return as_maths(text)

    def bracket(self, piece: Piece) -> Piece:
        is_tall = r"\frac" in piece.text
        return Piece(rf"\left({piece.text}\right)" if is_tall else f"({piece.text})")

    def signs(self, text: str) -> str:
        return re.sub(
            r"(?s)[A-Za-z][A-Za-z0-9_]+|\^[0-9]*|.", lambda found: self._sign(found[0]), text
        )

    def _sign(self, text: str) -> str:
        """One word or one sign of an operation's text, which may be a user's."""
        times = r" \cdot " if "·" in self.times else r" \times "
        known = {"·": times, "−": "-", "²": "^2", "³": "^3"}
        if text in known:
            return known[text]
        if text.startswith("^"):
            return "{}^" + (self.raised(text[1:]) if text[1:] else "")
        if len(text) > 1:
            return r"\operatorname{" + text.replace("_", r"\_") + "}"
        return text if _SAME_IN_MATHS.fullmatch(text) else self.words(text)

    def raised(self, text: str) -> str:
        return f"{{{text}}}"

    def fill(self, op: Op, inputs: Sequence[Piece]) -> Piece:
        first, last = inputs[0], inputs[-1]
        if op is div:
            return Piece(rf"\frac{{{first.text}}}{{{last.text}}}", POWER)
        if op is sqrt:
            return Piece(rf"\sqrt{{{first.text}}}", POWER)
        if op is power:
            base = first if first.binding == NAME else self.bracket(first)
            return Piece(f"{base.text}^{{{last.text}}}", POWER)
        return super().fill(op, inputs)
