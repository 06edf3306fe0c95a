"""Fonts for users' text, such as a column's name in Chinese, that matplotlib's own font lacks."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from matplotlib import rcParams
from matplotlib.font_manager import FontProperties, findfont, findSystemFonts, fontManager, get_font

_UNREADABLE = OSError, RuntimeError, ValueError  # a font file may be gone, damaged or a bitmap
_ALL_BOXES = "Last Resort"  # this font has a placeholder for every character
_REGULAR = 400, "normal", "normal"  # weight, style and stretch


def families_for(text: str) -> list[str]:
    """The usual families, and then installed ones for the characters that those lack."""
    families = list(rcParams["font.family"])
    for character in text:
        if not character.isascii() and not any(_has(family, character) for family in families):
            families += _fallback(character)
    return families


def _has(family: str, character: str) -> bool:
    try:
        font = get_font(findfont(FontProperties(family=[family])))
    except _UNREADABLE:
        return False
    return font.get_char_index(ord(character)) != 0


@cache
def _fallback(character: str) -> list[str]:
    """The first family that has the character, or nothing."""
    return next(([family] for family in _installed() if _has(family, character)), [])


def _installed() -> Iterator[str]:
    yield from _known_families()
    _add_new_fonts()  # slow, so only when no known font will do
    yield from _known_families()


def _known_families() -> list[str]:
    """Plain sans-serif ones come first, to match the rest of a plot."""
    names = {
        font.name
        for font in fontManager.ttflist
        if (font.weight, font.style, font.stretch) == _REGULAR
        and not font.name.startswith(_ALL_BOXES)
    }
    return sorted(names, key=lambda name: ("Sans" not in name, "Mono" in name, name))


@cache
def _add_new_fonts() -> None:
    """matplotlib lists the fonts when it is first run, and misses those installed since."""
    known = {font.fname for font in fontManager.ttflist}
    for path in sorted(set(findSystemFonts()) - known):
        with suppress(*_UNREADABLE):
            fontManager.addfont(path)
