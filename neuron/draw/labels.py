"""Graphviz's HTML-like labels, which let each line of a box have its own colour."""

import html

from neuron import style
from neuron.text import printable


def span(text: str, colour: str = style.INK, bold: bool = False) -> str:
    """`text`, letter for letter, as part of a label."""
    markup = html.escape(printable(text))
    markup = markup.replace("\\", "\\\\")  # Graphviz would read \N as the node's name
    markup = markup.replace("]", "&#93;")  # its parser can trip over a bare ]
    if bold:
        markup = f"<b>{markup}</b>"
    return f'<font color="{colour}">{markup}</font>'


def stack(spans: list[str]) -> str:
    """A table with one span on each line."""
    rows = "".join(f"<tr><td>{each}</td></tr>" for each in spans)
    return f'<table border="0" cellspacing="0" cellpadding="1">{rows}</table>'


def html_label(markup: str) -> str:
    """Graphviz reads a label as markup only if it is inside < and >."""
    return f"<{markup}>"


def lines(spans: list[str]) -> str:
    """A whole label, with one span on each line."""
    if not spans:
        return ""  # a table with no rows is a syntax error
    return html_label(stack(spans))
