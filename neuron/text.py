"""How numbers, users' text and tables are written, the same everywhere."""

import re
import unicodedata

SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_LATEX = {c: "\\" + c for c in "&%$#_{}"} | {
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
_MATHS = {"−": "-", "·": r"\cdot", "×": r"\times", "∂": r"\partial", "∇": r"\nabla", "ℓ": r"\ell"}
_MATHS |= {"ŷ": r"\hat{y}", "≤": r"\le", "≥": r"\ge", "∞": r"\infty", "√": r"\surd", "′": "'"}
_MATHS |= {"…": r"\dots", "→": r"\to", "≈": r"\approx", "≠": r"\ne", "λ": r"\lambda"}
_MATHS |= {"Λ": r"\Lambda", "µ": r"\mu"}
_MATHS |= {c: "\\" + unicodedata.name(c).split()[-1].lower() for c in "αβγδεζηθικμνξπρστυφχψω"}
_MATHS |= {c: "\\" + unicodedata.name(c).split()[-1].title() for c in "ΓΔΘΞΠΣΦΨΩ"}
_MATHS |= {c: f"{{}}_{{{plain}}}" for c, plain in zip("₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₙ", "0123456789ijkn")}
_MATHS |= {c: f"{{}}^{{{plain}}}" for c, plain in zip("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")}


def number(value: float, exact: bool = False) -> str:
    """Six significant digits, or with `exact` as many as give back the same float."""
    if exact:
        text = repr(value + 0.0).removesuffix(".0")
    else:  # prices and counts read better in full
        text = f"{value + 0.0:.0f}" if 1e5 <= abs(value) < 1e10 else f"{value + 0.0:.6g}"
    return re.sub(r"e\+?(-?)0*", r"e\1", text).replace("-", "−")


def printable(text: object) -> str:
    """`text` with each control character spelled out, as in `\\n`."""
    unsafe = "[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]"
    return re.sub(unsafe, lambda found: ascii(found[0])[1:-1], str(text))


def as_latex(text: str) -> str:
    """LaTeX text that shows `text` letter for letter."""
    pieces = (f"${_MATHS[c]}$" if c in _MATHS else _LATEX.get(c, c) for c in printable(text))
    return re.sub(r"(?<!\\)\$\$", " ", "".join(pieces))


def as_markdown(text: str) -> str:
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
    head, *body = [[escape(cell) for cell in row] for row in (headers, *rows)]
    return tabulate(body, head, style, disable_numparse=True, stralign="right")
