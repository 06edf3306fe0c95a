"""How numbers, users' text and tables are written, the same everywhere."""

import math
import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby
from numbers import Integral

DIGITS, FEW_DIGITS = 6, 3  # the latter for a crowded picture, and for working by hand
MOST_DIGITS = 17  # these tell any two floats apart
_DIGITS_BEYOND = 4  # that a whole number may have, before it gets an exponent
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
# Control characters, line and paragraph breaks, and code points that are no character at all.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_LATEX_ESCAPES = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "-": "-{}",  # or two would join into a dash
    "[": "{[}",  # or it would be an option of the line break before it
}
_LATEX_MATHS = {
    "−": "-",
    "′": "'",
    "·": r"\cdot",
    "×": r"\times",
    "∂": r"\partial",
    "∇": r"\nabla",
    "ℓ": r"\ell",
    "ŷ": r"\hat{y}",
    "≤": r"\le",
    "≥": r"\ge",
    "≈": r"\approx",
    "≠": r"\ne",
    "∞": r"\infty",
    "√": r"\surd",
    "…": r"\dots",
    "→": r"\to",
    "λ": r"\lambda",  # Unicode spells it "lamda"
    "Λ": r"\Lambda",
    "ς": r"\varsigma",
    "ϵ": r"\epsilon",
    "ϑ": r"\vartheta",
    "ϕ": r"\phi",
    "µ": r"\mu",  # the micro sign, which is not the Greek letter
}
for _letter in "αβγδεζηθικμνξπρστυφχψωΓΔΘΞΠΣΦΨΩ":
    _name = unicodedata.name(_letter).split()[-1]  # the end of "GREEK SMALL LETTER ALPHA"
    _LATEX_MATHS[_letter] = "\\" + (_name.title() if _letter.isupper() else _name.lower())
for _letter, _plain in zip("οΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "oABEZHIKMNOPTYX"):  # LaTeX has no names for these
    _LATEX_MATHS[_letter] = _plain
for _letter in "άέήίόύώΆΈΉΊΌΎΏϊϋ":
    _plain = _LATEX_MATHS[unicodedata.normalize("NFD", _letter)[0]]
    _LATEX_MATHS[_letter] = (r"\ddot{" if _letter in "ϊϋ" else r"\acute{") + _plain + "}"
for _lowered, _plain in zip("₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₙ", "0123456789ijkn"):
    _LATEX_MATHS[_lowered] = "{}_{" + _plain + "}"
for _raised, _plain in zip("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789"):
    _LATEX_MATHS[_raised] = "{}^{" + _plain + "}"
_IN_MATHS = {
    **_LATEX_MATHS,
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    **{sign: sign for sign in "<>|-*[]"},
    "\\": r"\backslash",
    "^": r"\hat{\ }",
    "~": r"\sim",
    '"': "''",
}


def checked_digits(digits: object) -> int:
    """A user's `digits=`, as a count of significant digits."""
    problem = f"digits must be a whole number from 1 to {MOST_DIGITS}, not {digits!r}"
    if isinstance(digits, bool) or not isinstance(digits, Integral):
        raise ValueError(problem)
    if not 1 <= int(digits) <= MOST_DIGITS:
        raise ValueError(problem)
    return int(digits)


def natural_order(label: object) -> list[tuple[str, int]]:
    """A key for sorting that puts w2 before w10."""
    runs = re.findall(r"(\D*)(\d*)", unicodedata.normalize("NFKC", str(label)))
    return [(letters, int(digits or 0)) for letters, digits in runs]


def number(value: float, exact: bool = False, digits: int = DIGITS) -> str:
    """That many significant digits, or with `exact` as many as give back the same float."""
    value = value + 0.0  # makes an int a float, and -0.0 plain 0.0
    if math.isnan(value):
        return "undefined"
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if exact:
        text = repr(value).removesuffix(".0")
    elif 10 ** (digits - 1) <= abs(value) < 10 ** (digits + _DIGITS_BEYOND):
        text = f"{value:.0f}"  # prices and counts read better in full
    else:
        text = f"{value:.{digits}g}"
    text = re.sub(r"e\+?(-?)0*", r"e\1", text)  # 1e+20 becomes 1e20, and 1e-07 becomes 1e-7
    return text.replace("-", "−")


def as_printed(value: float, digits: int) -> float:
    """The number that a reader of `number` sees."""
    return float(number(value, digits=digits).replace("−", "-")) if math.isfinite(value) else value


def significant(value: float, digits: int) -> float:
    """`value` rounded to that many significant digits."""
    return float(f"{value:.{digits}g}")


def printable(text: object) -> str:
    """`text` with each control character spelled out, as in `\\n`."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0]).strip("'"), str(text))


def listed(things: Sequence[object], most: int = 10) -> str:
    """The first few, for a message."""
    return ", ".join(map(repr, things[:most])) + (", …" if len(things) > most else "")


def as_latex(text: str) -> str:
    """LaTeX text that shows `text` letter for letter."""
    pieces = []
    for character in printable(text):
        if character in _LATEX_MATHS:
            pieces.append(f"${_LATEX_MATHS[character]}$")
        else:
            pieces.append(_LATEX_ESCAPES.get(character, character))
    # Join $a$$b$ into $a b$, since $$ means something else to LaTeX.
    return re.sub(r"(?<!\\)\$\$", " ", "".join(pieces))


def as_maths(text: str) -> str:
    """The same for use inside a formula.

    MathJax runs no command inside \\text, so each special sign is written as mathematics.
    """
    pieces = []
    for is_sign, run in groupby(printable(text), key=lambda character: character in _IN_MATHS):
        if is_sign:
            pieces += ["{" + _IN_MATHS[sign] + "}" for sign in run]
        else:
            pieces.append(r"\text{" + "".join(run) + "}")
    return "".join(pieces)


def as_markdown(text: str) -> str:
    """Markdown that shows `text` letter for letter: a backslash goes before each special sign."""
    return re.sub(r"([\\`*_\[\]<>&|$~#])", r"\\\1", printable(text))


def table(headers: list[str], rows: list[list[str]], format: str = "text") -> str:
    from tabulate import tabulate  # slow to import

    styles = {
        "text": ("simple", printable),
        "markdown": ("pipe", as_markdown),
        "latex": ("latex_raw", as_latex),
        "html": ("html", printable),
    }
    if format not in styles:
        raise ValueError(f"format must be one of {', '.join(styles)}, not {format!r}")
    style, escape = styles[format]
    head = [escape(cell) for cell in headers]
    body = [[escape(cell) for cell in row] for row in rows]
    return tabulate(body, head, style, disable_numparse=True, stralign="right")
