"""Cutting a typed formula into numbers, names and signs."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹ᵃᵇᶜᵈᵉᵏᵐⁿᵖᵗᵘᵛʷˣʸᶻ"
FRACTIONS = "½⅓⅔¼¾⅛"
_NO_LETTER = rf"\W{_RAISED}{FRACTIONS}"  # Python counts those two kinds as letters
NAME = rf"[^\d{_NO_LETTER}](?:[^{_NO_LETTER}]|['′\u0300-\u036f])*"
_TOKEN = re.compile(
    rf"(?P<number>(\d+\.?\d*|\.\d+)([eE][-+−]?\d+)?|[{FRACTIONS}])"
    rf"|(?P<raised>[⁻⁺{_RAISED}]*[{_RAISED}])|(?P<name>{NAME}|√)|\*\*|\S"
)
_SIGNS = str.maketrans("−–×·⋅∙∗÷[{]}", "--*****/(())")


class Token(NamedTuple):
    kind: str  # "number", "raised", "name" or "end", or else the sign in its plainest spelling
    text: str
    place: int

    @property
    def end(self) -> int:
        return self.place + len(self.text)


def plain_letters(text: str) -> str:
    """Text pasted from an equation editor has 𝑤 for w."""
    italic = "[\U0001d400-\U0001d7ffℎ]"
    text = re.sub(italic, lambda letter: unicodedata.normalize("NFKC", letter[0]), text)
    return unicodedata.normalize("NFC", text)


def tokens_of(text: str, start: int, end: int) -> Iterator[Token]:
    for match in _TOKEN.finditer(text, start, end):
        sign = match[0].translate(_SIGNS).replace("**", "^")
        lowered = unicodedata.normalize("NFKC", match[0])
        if match.lastgroup == "raised" and not re.fullmatch(r"[−+]?\d+", lowered):  # as in e²ˣ
            inside = [*tokens_of(f"^({lowered})", 0, len(lowered) + 3)][:-1]
            yield from (token._replace(place=match.end() - len(token.text)) for token in inside)
        else:
            yield Token(match.lastgroup or sign, match[0], match.start())
    yield Token("end", "", end)


def number_in(token: Token) -> float:
    if token.text in FRACTIONS:
        return unicodedata.numeric(token.text)
    return float(unicodedata.normalize("NFKC", token.text).translate(_SIGNS))
