"""Where brackets are needed, read off an operation's own text."""

import re
from functools import lru_cache
from string import Formatter

# How tightly a piece of text holds together. ANY is what the inside of brackets asks for.
ANY, SUM, PRODUCT, POWER, NAME = range(5)

# What an input must be to go without brackets, by the sign before it and by the sign after it.
_AFTER = {"": ANY, "(": ANY, ",": ANY, "+": SUM, "−": PRODUCT, "·": PRODUCT, "/": POWER, "^": POWER}
_BEFORE = {"": ANY, ")": ANY, ",": ANY, "+": SUM, "−": SUM, "·": PRODUCT, "/": PRODUCT}


@lru_cache(maxsize=256)
def binding_of(template: str) -> int:
    """How tightly the whole holds together: as loosely as its loosest sign outside brackets."""
    depth, outside = 0, ""
    for letter in template:
        if letter == "(":
            depth += 1
        elif letter == ")":
            depth -= 1
        elif depth == 0:
            outside += letter
    if re.fullmatch(r"[\w′{}]*", outside) and not re.search("[²³]|.{", outside):
        return NAME
    if re.search(r"[^^][-+−]|[^-+−·*/^\w′{}. ]", outside):  # a sign that we do not know, too
        return SUM
    if re.fullmatch(r"(\w*|{\d+})(\^[\w{}]*|[²³])", outside):
        return POWER
    return PRODUCT


@lru_cache(maxsize=256)
def places_in(template: str) -> list[tuple[str, int | None, int]]:
    """The template in parts: some text, the input after it if any, and how that must bind."""
    parts: list[tuple[str, int | None]] = [("", None)]
    for text, field, _, _ in Formatter().parse(template):
        if parts[-1][1] is None:  # a doubled brace ends a part too
            text = parts.pop()[0] + text
        parts.append((text, None if field is None else int(field)))

    places = []
    for index, (text, position) in enumerate(parts):
        # Two inputs with nothing between them are each other's neighbours.
        before = text.rstrip()[-1:] or ("}" if index else "")
        after = parts[index + 1][0].lstrip()[:1] or "{" if parts[index + 1 :] else ""
        places.append((text, position, max(_AFTER.get(before, NAME), _BEFORE.get(after, NAME))))
    return places
