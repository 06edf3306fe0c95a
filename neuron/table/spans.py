"""Find where every cell of a text starts and ends, with numpy and without making any strings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import overload

import numpy as np

from neuron.progress import progress
from neuron.table.rows import SPACES

BLOCK_BYTES = 500_000  # small enough for the processor's cache
NEWLINE, QUOTE, SPACE, TAB = b'\n" \t'


class IrregularError(Exception):
    """The text is not simply one full row on each line."""


@dataclass
class Spans(Sequence[str]):
    """The cells of one column, as places in `data`. A cell becomes a string when it is used."""

    data: bytes
    starts: np.ndarray
    ends: np.ndarray

    def __len__(self) -> int:
        return len(self.starts)

    @overload
    def __getitem__(self, rows: int) -> str: ...

    @overload
    def __getitem__(self, rows: slice | np.ndarray) -> list[str]: ...

    def __getitem__(self, rows: int | slice | np.ndarray) -> str | list[str]:
        if isinstance(rows, int):
            return self[np.array([rows])][0]
        places = zip(self.starts[rows].tolist(), self.ends[rows].tolist())
        return [self.data[start:end].decode().replace('""', '"').strip() for start, end in places]

    def __iter__(self) -> Iterator[str]:
        """All the cells are cut out as one text, which is far quicker than one by one."""
        lengths = self.ends - self.starts + 1  # each with the byte after it, to be overwritten
        stops = lengths.cumsum()
        places = np.arange(lengths.sum()) + np.repeat(self.ends + 1 - stops, lengths)
        joined = np.frombuffer(self.data, np.uint8)[places]
        joined[stops - 1] = 0
        return map(str.strip, joined.tobytes().decode().replace('""', '"').split("\0")[:-1])

    def cleared(self, rows: Sequence[int], length: int) -> "Spans":
        """These cells with `rows` emptied, and cut to `length`."""
        ends = self.ends.copy()
        ends[list(rows)] = self.starts[list(rows)]
        return Spans(self.data, self.starts[:length], ends[:length])


def cut_columns(data: bytes, first_line: int, separator: str, width: int) -> list[Spans]:
    """The columns of `data` from `first_line` on. Each of its lines ends in a newline."""
    first = 0
    for _ in range(first_line - 1):
        first = data.find(b"\n", first) + 1 or len(data)
    if first == len(data):
        raise IrregularError
    all_bytes = np.frombuffer(data, np.uint8)
    block_starts, block_ends = [], []
    for low, high in progress(blocks_of_lines(data, first), "Reading", " blocks"):
        block = all_bytes[low:high]
        if separator in SPACES:
            starts, ends = cut_at_spaces(block, width)
        else:
            starts, ends = cut_at_separator(block, ord(separator), width)
        # The size limit on a file keeps every place within 32 bits.
        block_starts.append(starts.astype(np.int32).reshape(-1, width) + low)
        block_ends.append(ends.astype(np.int32).reshape(-1, width) + low)
    starts, ends = np.concatenate(block_starts), np.concatenate(block_ends)
    return [Spans(data, starts[:, column], ends[:, column]) for column in range(width)]


def blocks_of_lines(data: bytes, low: int) -> Iterator[tuple[int, int]]:
    while low < len(data):
        high = data.index(b"\n", min(low + BLOCK_BYTES, len(data) - 1)) + 1
        yield low, high
        low = high


def cut_at_separator(block: np.ndarray, separator: int, width: int) -> tuple[np.ndarray, ...]:
    is_newline = block == NEWLINE
    is_end = is_newline | (block == separator)
    is_quote = block == QUOTE
    has_quotes = is_quote.any()
    if has_quotes:
        is_end &= ~inside_quotes(is_quote, is_end)
    ends = np.flatnonzero(is_end)
    rows = np.count_nonzero(is_newline)
    if len(ends) != rows * width or not is_newline[ends[width - 1 :: width]].all():
        raise IrregularError
    starts = np.concatenate(([0], ends[:-1] + 1))
    if has_quotes:
        is_quoted = is_quote[starts]
        starts += is_quoted
        ends -= is_quoted
    if (block == SPACE).any():
        starts += block[starts] == SPACE  # as in "1, 2". Any more are stripped from the string.
    return starts, ends


def inside_quotes(is_quote: np.ndarray, is_end: np.ndarray) -> np.ndarray:
    """Which bytes are quoted. Each quote must stand at the edge of a cell, or be doubled."""
    inside = np.logical_xor.accumulate(is_quote)
    is_text = ~(is_end | is_quote)
    opens_late = (is_quote & inside)[1:] & is_text[:-1]
    closes_early = (is_quote & ~inside)[:-1] & is_text[1:]
    if opens_late.any() or closes_early.any():
        raise IrregularError
    return inside


def cut_at_spaces(block: np.ndarray, width: int) -> tuple[np.ndarray, ...]:
    if (block == QUOTE).any() or block.max() > ord("~"):  # there are other spaces beyond ASCII
        raise IrregularError
    is_text = (block != SPACE) & (block != TAB) & (block != NEWLINE)
    edges = np.flatnonzero(np.diff(is_text, prepend=False))
    starts, ends = edges[::2], edges[1::2]
    cells_by_end_of_line = np.searchsorted(starts, np.flatnonzero(block == NEWLINE))
    if (np.diff(cells_by_end_of_line, prepend=0) != width).any():
        raise IrregularError
    return starts, ends
