"""The quick way to read a table: numpy does it all, if there is nothing but plain numbers."""

import re

import numpy as np

from neuron.progress import progress
from neuron.table.layout import Layout
from neuron.table.rows import SPACES

BLOCK_LINES = 50_000  # between two moves of the progress bar


def read_plain(lines: list[str], layout: Layout) -> np.ndarray | None:
    """The numbers in `lines`, with NaN for a gap. None if they need a closer look."""
    if layout.sample_mark != "." and any("." in line for line in lines):  # 1.234 may mean 1234
        return None
    if not all(map(str.strip, lines)):  # numpy skips a blank line, so line numbers would be off
        return None
    starts = range(0, len(lines), BLOCK_LINES)
    blocks = []
    try:
        for start in progress(starts, "Reading", " blocks", len(starts)):
            blocks.append(read_block(lines[start : start + BLOCK_LINES], layout.separator))
        grid = np.vstack(blocks)
    except ValueError:
        return None
    if grid.shape[1] != len(layout.names) or np.isinf(grid).any() or has_empty_row_or_column(grid):
        return None
    return grid


def read_block(lines: list[str], separator: str) -> np.ndarray:
    delimiter = None if separator in SPACES else separator  # None is any white space, to numpy
    try:
        return np.loadtxt(lines, comments=None, delimiter=delimiter, ndmin=2)
    except ValueError:  # looking for gaps takes time, so it waits until they may be the cause
        lines = gaps_to_nan(lines, separator)
        return np.loadtxt(lines, comments=None, delimiter=delimiter, ndmin=2)


def gaps_to_nan(lines: list[str], separator: str) -> list[str]:
    """Write "nan", which numpy reads, in each cell that marks a gap in one of the usual ways."""
    if separator in SPACES:
        gap, cell_character = "NA", r"\S"
    else:
        gap, cell_character = r"NA|\?|", f"[^{re.escape(separator)}\n]"  # NA, ? or nothing
    whole_cell = f"(?<!{cell_character})(?:{gap})(?!{cell_character})"
    return re.sub(whole_cell, "nan", "\n".join(lines)).split("\n")


def has_empty_row_or_column(grid: np.ndarray) -> bool:
    gaps = np.isnan(grid)
    if not gaps.any():  # the usual case, and much quicker to test
        return False
    return bool(gaps.all(axis=0).any() or gaps.all(axis=1).any())
