"""Tell what one cell holds: a number, however it is dressed up, a missing value, or a word."""

import re
from functools import lru_cache

MISSING = re.compile(r"|#?n/?a|<na>|n\.a\.|[-+]?nan|null|none|missing|\.|\?+|\*+|[-–—]+", re.I)
DASH = re.compile(r"[-–—]")
CURRENCY = re.compile(r"(?:US|[ACR])?\$|[€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|kr|zł|Kč")
SIGN = re.compile(f"%|{CURRENCY.pattern}")  # these may stand on either side of a number
# Any other unit follows its number, and is one or two words with no digit: kg, °C, m/s², sq ft.
UNIT_WORD = r"(?:[^\W\d_²³]|[°‰′″℃℉㎡$€£])(?:[^\W\d_]|[/·.%°])*"
NUMBER_AND_UNIT = re.compile(rf"(.*\d)\s?({UNIT_WORD}(?: {UNIT_WORD})?)")
ORDINAL = re.compile(r"\d+(st|nd|rd|th|[ºª])( .*)?", re.I)
MONTH_NAME = (
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?"
    r"|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)"
)
DAYS = [
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/]\d\d?[-/]\d\d(\d\d)?",  # 2024-01-31, 1/31/24
    r"\d\d?\. ?\d\d?\. ?\d{4}|\d\d\.\d\d\.\d\d",  # 31.1.2024, but not the version 1.2.10
    r"(19|20)\d\d[-/ ]?[QW]\d\d?|Q[1-4][-/ ]?\d{4}",  # 2024-Q1
    r"(19|20)\d\d[-/]\d\d?|\d\d?[-/](19|20)\d\d",  # 2024-01
    rf"(\d\d?\w*\W+)?{MONTH_NAME}\W+\d[\w, ]*|\d\d?\w*\W+{MONTH_NAME}",  # Jan 31, 2024
    r"\d\d?[-. ]+[^\W\d]{3,}[-. ]+\d{4}|\d+年\d+月(\d+日)?",  # a month in any language
]
DAY = "|".join(DAYS)
TIME = r"(\d+(:\d\d){1,2}([.,]\d+)?( ?[ap]\.?m\.?)?|\d\d? ?[ap]\.?m\.?)( ?[A-Z]{1,4})?([-+][\d:]+)?"
WEEKDAY = r"[^\W\d]+,? "
DATE = re.compile(rf"({WEEKDAY})?({DAY})([T, ]+{TIME})?|{TIME}", re.I)
SPACERS = " '’\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
THOUSANDS = {".": "," + SPACERS, ",": "." + SPACERS}  # what may group digits, by decimal mark
QUOTED_LETTERS = 60  # a message shows this much of a cell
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
    bare, _ = split_sign(cell)
    return "".join(mark for mark in ".," if number_pattern(mark).fullmatch(bare))


def split_sign(cell: str) -> tuple[str, str]:
    """`cell` without its percent or currency sign, and that sign."""
    sign = SIGN.search(cell)
    if sign is None:
        return cell, ""
    before, after = cell[: sign.start()], cell[sign.end() :]
    if re.search(r"\d", before) and re.search(r"\d", after):  # 1$2 is a typo, not 12
        return cell, ""
    rest = before.strip(SPACERS) + after.strip(SPACERS)
    return (cell, "") if SIGN.search(rest) else (rest, sign[0])


def split_unit(cell: str) -> tuple[str, str]:
    """The number in `cell` and its unit or sign, if it has one. Any other cell comes back whole."""
    if is_number(cell):
        return split_sign(cell)
    match = NUMBER_AND_UNIT.fullmatch(with_raised_powers(cell))
    if match is None or ORDINAL.fullmatch(cell) or DATE.fullmatch(cell):
        return cell, ""
    digits, unit = match.groups()
    return (digits, unit) if is_number(digits) and not SIGN.search(digits) else (cell, "")


def with_raised_powers(text: str) -> str:
    """Write m2 as m², so that no unit has a digit in it."""
    return text.replace("m2", "m²").replace("m3", "m³").replace("/s2", "/s²")


def is_quantity(cell: str) -> bool:
    """Whether `cell` is a number, with or without a unit."""
    digits, _ = split_unit(cell)
    return is_number(digits) or is_accounting_zero(cell)


def is_accounting_zero(cell: str) -> bool:
    """Whether `cell` is a dash beside a currency sign, as spreadsheets write no money."""
    rest, sign = split_sign(cell)
    return sign not in ("", "%") and DASH.fullmatch(rest) is not None


def is_number(cell: str) -> bool:
    return decimal_marks(cell) != ""


def is_value(cell: str) -> bool:
    """Whether `cell` is a number, or says outright that one is missing."""
    if not cell:
        return False
    return is_number(cell) or is_accounting_zero(cell) or MISSING.fullmatch(cell) is not None


def is_word(cell: str) -> bool:
    """Whether `cell` is text, and more than a mistyped number such as 1O.5."""
    if not cell or is_value(cell):
        return False
    starts_like_a_number = re.match(r"\W*\d", cell) is not None
    has_two_letters_together = re.search(r"[^\W\d]{2}", cell) is not None
    return has_two_letters_together or not starts_like_a_number
