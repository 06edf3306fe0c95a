"""Cutting a typed formula into numbers, names and signs."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

_RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
FRACTIONS = "½⅓⅔¼¾⅛"
_NO_LETTER = rf"\W{_RAISED_DIGITS}{FRACTIONS}"  # Python counts those two kinds as letters
NAME = rf"[^\d{_NO_LETTER}](?:[^{_NO_LETTER}]|['′])*"
_TOKEN = re.compile(
    rf"(?P<number>(\d+\.?\d*|\.\d+)([eE][-+−]?\d+)?|[{FRACTIONS}])"
    rf"|(?P<raised>⁻?[{_RAISED_DIGITS}]+)"
    r"|(?P<root>√\s*(?=[\w.]))"
    rf"|(?P<name>{NAME}|√)"
    r"|(?P<sign>\*\*|\S)"
)
_SPELLINGS = {
    "+": "+",
    "-": "-−–",
    "*": "*×·⋅∙∗",
    "/": "/÷",
    "**": ["**", "^"],
    ",": ",",
    "(": "([{",
    ")": ")]}",
}
_IN_PYTHON = {typed: sign for sign, spellings in _SPELLINGS.items() for typed in spellings}


class Token(NamedTuple):
    kind: str
    text: str
    place: int

    @property
    def sign(self) -> str | None:
        """As Python writes it, or None if this is no sign that we know."""
        return _IN_PYTHON.get(self.text)

    @property
    def starts_operand(self) -> bool:
        return self.kind in ("number", "name") or self.sign == "("

    @property
    def ends_operand(self) -> bool:
        return self.kind in ("number", "name") or self.sign == ")"


def plain_letters(text: str) -> str:
    """Text pasted from an equation editor has 𝑤 for w."""
    italic = "[\U0001d400-\U0001d7ffℎ]"
    text = re.sub(italic, lambda letter: unicodedata.normalize("NFKC", letter[0]), text)
    return unicodedata.normalize("NFC", text)


def tokens_of(text: str, start: int, end: int) -> Iterator[Token]:
    """The tokens of one step, with x² spelled x^2, and √x spelled √(x)."""
    is_under_root = False
    for match in _TOKEN.finditer(text, start, end):
        token = Token(str(match.lastgroup), match[0], match.start())
        if token.kind == "raised":
            yield Token("sign", "^", token.place)
            yield Token("number", unicodedata.normalize("NFKC", token.text), token.place)
        elif token.kind == "root":
            yield Token("name", "√", token.place)
            yield Token("sign", "(", token.place)
        else:
            yield token
        if is_under_root:
            yield Token("sign", ")", match.end())
        is_under_root = token.kind == "root"
