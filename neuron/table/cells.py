"""Tell what one cell holds: a number, however it is dressed up, a date, or a missing value."""

import re
from functools import lru_cache
from typing import NamedTuple

MISSING = re.compile(r"|#?n/?a|<na>|n\.a\.|[-+]?nan|null|none|missing|\.|\?+|\*+|[-–—]+", re.I)
CURRENCY = r"(?:US|[ACR])?\$|[€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|kr|zł|Kč"
SPACERS = " '’\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
THOUSANDS = {".": "," + SPACERS, ",": "." + SPACERS}  # what may group digits, by decimal mark

# A unit is one or two words with no digit, such as kg, °C, m/s² or sq ft. An ordinal is none.
_WORD = r"(?:m[23]|[^\W\d_²³]|[%°‰′″℃℉㎡$€£])(?:/s2|[^\W\d_]|[/·.%°$])*"
_QUANTITY = re.compile(
    rf"(?P<sign>[-+−–(]?)(?P<before>{CURRENCY}|%)?\s*(?P<digits>[-+−–(]?[.,]?\d[\d.,{SPACERS}]*?"
    rf"(?:[eE][-+−]?\d+)?|[-–—])\s?"
    rf"(?P<after>{CURRENCY}|(?!(?:st|nd|rd|th|[ºª])\b){_WORD}(?: {_WORD})?)?\)?"
)
_MONTH = (
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?"
    r"|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)"
)
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/]\d\d?[-/]\d\d(\d\d)?"  # 2024-01-31, 1/31/24
    r"|\d\d?\. ?\d\d?\. ?\d{4}|\d\d\.\d\d\.\d\d"  # 31.1.2024, but not the version 1.2.10
    r"|(19|20)\d\d[-/ ]?[QW]\d\d?|Q[1-4][-/ ]?\d{4}"  # 2024-Q1
    r"|(19|20)\d\d[-/]\d\d?|\d\d?[-/](19|20)\d\d"  # 2024-01
    rf"|(\d\d?\w*\W+)?{_MONTH}\W+\d[\w, ]*|\d\d?\w*\W+{_MONTH}"  # Jan 31, 2024
    r"|\d\d?[-. ]+[^\W\d]{3,}[-. ]+\d{4}|\d+年\d+月(\d+日)?"  # a month in any language
)
_TIME = (
    r"(\d+(:\d\d){1,2}([.,]\d+)?( ?[ap]\.?m\.?)?|\d\d? ?[ap]\.?m\.?)( ?[A-Z]{1,4})?([-+][\d:]+)?"
)
DATE = re.compile(rf"([^\W\d]+,? )?({_DAY})([T, ]+{_TIME})?|{_TIME}", re.I)
# 20240131 and 01.2024
DATE_LIKE_A_NUMBER = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d|(0?[1-9]|1[0-2])\.(19|20)\d\d")
_LONGEST_NUMBER = 400  # letters


def _digits(mark: str) -> re.Pattern[str]:
    """The unsigned numbers that can be written with this decimal mark."""
    grouped = rf"(?!0)\d{{1,3}}([{THOUSANDS[mark]}])\d{{3}}(\2\d{{3}})*"  # the same gap each time
    more = r"|\d+\.|\d\d?(,\d\d)+,\d{3}(\.\d+)?" if mark == "." else ""  # 760. and 12,34,567
    return re.compile(rf"(?:(\d+|{grouped})([{mark}]\d+)?|[{mark}]\d+{more})([eE][-+−]?\d+)?")


_DIGITS = {mark: _digits(mark) for mark in ".,"}


class Quantity(NamedTuple):
    digits: str  # with no sign. A dash beside a currency is how spreadsheets write no money.
    unit: str
    marks: str  # the decimal marks under which it is a number: one of them, or both


@lru_cache(maxsize=10_000)
def quantity(cell: str) -> Quantity | None:
    """`cell` as a number with its unit, if it is one."""
    found = _QUANTITY.fullmatch(cell) if len(cell) < _LONGEST_NUMBER else None
    if not found or DATE.fullmatch(cell) or cell.count("(") != cell.endswith(")"):
        return None
    sign, before, signed, after = found.groups("")
    digits, unit = signed.lstrip("-+−–—("), before or after
    if (before and after) or (sign and digits != signed and digits):
        return None
    if not digits:
        return Quantity("", unit, ".,") if re.fullmatch(CURRENCY, unit) else None
    marks = "".join(mark for mark in ".," if _DIGITS[mark].fullmatch(digits))
    if before in ("$", "£") and re.fullmatch(r"\d+,\d{3}", digits):  # which have no third decimal
        marks = marks.replace(",", "")
    return Quantity(digits, unit, marks) if marks else None


def is_word(cell: str) -> bool:
    """Whether `cell` is text, and more than a mistyped number such as 1O.5."""
    is_typo = re.match(r"\W*\d", cell) and not re.search(r"[^\W\d]{2}", cell)
    return not (quantity(cell) or MISSING.fullmatch(cell) or is_typo)
