"""Tell what one cell holds: a number, however it is dressed up, a missing value, or a word."""

import re
from functools import lru_cache

MISSING = re.compile(r"|#?n/?a|<na>|n\.a\.|[-+]?nan|null|none|missing|\.|\?+|\*+|[-–—]+", re.I)
UNIT = re.compile(r"%|(?:US|[ACR])?\$|[€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|kr|zł|Kč")
SPACERS = " '’\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
THOUSANDS = {".": "," + SPACERS, ",": "." + SPACERS}  # what may group digits, by decimal mark
REMEMBERED_CELLS = 10_000  # finding the layout asks about the same cells again and again


@lru_cache
def number_pattern(mark: str) -> re.Pattern[str]:
    """The numbers that can be written with this decimal mark."""
    first_group = r"(?!0)\d{1,3}"
    gap = f"(?P<gap>[{THOUSANDS[mark]}])"
    grouped = first_group + gap + r"\d{3}((?P=gap)\d{3})*"  # 1,234,567: the same gap each time
    decimals = rf"[{mark}]\d+"
    forms = [rf"(\d+|{grouped})({decimals})?", decimals]
    if mark == ".":
        forms.append(r"\d+\.")  # 760.
        forms.append(r"\d\d?(,\d\d)+,\d{3}(\.\d+)?")  # India's 12,34,567
    digits = "|".join(forms)
    unsigned = rf"({digits})([eE][-+−]?\d+)?"
    # Accountants write -5 as (5). The last part asks for ")" only if there was a "(".
    return re.compile(rf"([-+−–]|(?P<open>\())?{unsigned}(?(open)\))")


@lru_cache(maxsize=REMEMBERED_CELLS)
def decimal_marks(cell: str) -> str:
    """The decimal marks under which `cell` is a number: ".", ",", both, or "" for no number."""
    if re.fullmatch(r"-?[$£]\d{1,3},\d{3}", cell):  # dollars and pounds have no third decimal
        return "."
    bare = without_unit(cell)
    return "".join(mark for mark in ".," if number_pattern(mark).fullmatch(bare))


def without_unit(cell: str) -> str:
    """`cell` without its percent or currency sign."""
    unit = UNIT.search(cell)
    if unit is None:
        return cell
    before, after = cell[: unit.start()], cell[unit.end() :]
    if re.search(r"\d", before) and re.search(r"\d", after):  # 1$2 is a typo, not 12
        return cell
    return before.strip(SPACERS) + after.strip(SPACERS)


def is_number(cell: str) -> bool:
    return decimal_marks(cell) != ""


def is_value(cell: str) -> bool:
    """Whether `cell` is a number, or says outright that one is missing."""
    if not cell:
        return False
    return is_number(cell) or MISSING.fullmatch(cell) is not None


def is_word(cell: str) -> bool:
    """Whether `cell` is text, and more than a mistyped number such as 1O.5."""
    if not cell or is_value(cell):
        return False
    starts_like_a_number = re.match(r"\W*\d", cell) is not None
    has_two_letters_together = re.search(r"[^\W\d]{2}", cell) is not None
    return has_two_letters_together or not starts_like_a_number
