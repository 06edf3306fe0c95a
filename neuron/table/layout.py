"""Find the header and the rows of data, among the titles, units and footnotes around them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise

import numpy as np

from neuron.table.cells import MISSING, is_word, quantity
from neuron.table.column import Column
from neuron.table.source import SAMPLE_ROWS, ReadOptions, Row

_UNIT = re.compile(
    r"[(\[<].*[)\]>]|\W+|(1|[^\W\d]{1,3})[/·]\w{1,3}|°.|[kmµ]?g|[kcmµ]m|m[²³23]?|m?s|sec"
    r"|min|h|hrs?|m?[lL]|lbs?|ft|in|mph|k?(W|Wh|J|Pa|Hz|N)|USD|EUR|GBP|years?|days?|units?"
)
# Such as (1) (2) (3), which number the columns, or (000), for thousands
_NUMBERS_IN_A_HEADING = re.compile(r"\(1\)\(2\)(\(\d+\))*|(\('?1?000s?\))+")
_FEW = 3  # rows below a first one, or numbers in it: with fewer, nothing stands out


def arrange(
    rows: Iterator[Row], separator: str, options: ReadOptions, notes: list[str]
) -> tuple[list[str], list[int], list[str]]:
    """The columns' names, empty where there is none, each row's line, and all cells row by row."""
    if skipped := set(options.skip):
        rows = ((line, ["", ""] if line in skipped else cells) for line, cells in rows)
    top = [
        (line, [*map(str.strip, cells)])
        for line, cells in islice(rows, SAMPLE_ROWS + (options.header or 0))
    ]
    filled = [row for row in top if any(row[1]) and row[0] >= (options.header or 0)]
    if not filled:
        raise ValueError(
            "The table is empty." if options.header is None else "It has no rows of data."
        )
    sample = _Sample(filled, options.missing)
    header = sample.find_header(options.keep) if options.header is None else None
    if options.header:
        header = filled[0]
    if header:
        start, names = header[0] + 1, sample.lined_up(header[1], separator)
        line, below = next((row for row in sample.rows if row[0] >= start), (0, []))
        if line not in options.keep and sample.is_row_of_units(below):
            notes.append(f"Skipped line {line}, a row of units.")
            start = line + 1
    else:
        names = [""] * sample.width
        start = next(
            (n for n, cells in filled if n in options.keep or not sample.is_remark(cells)), 1
        )
        if options.header is None and separator.strip(" "):
            _refuse_a_short_header(filled, start, sample.width)
        notes.append(f"No header: line {start} is read as data, and the columns are col1, col2...")
    first = header[0] if header else start
    if first > next(line for line, cells in top if any(cells)):
        notes.append(
            f"Skipped the title above line {first}. If it names the columns, give --header."
        )
    elif len(names) == 1 and not header:  # in a lone column, an empty line is a missing value
        start = 1
    body = chain((row for row in top if row[0] >= start), rows)
    return names, *_data_rows(body, names, sample, options, notes)


def _refuse_a_short_header(rows: list[Row], start: int, width: int) -> None:
    for line, cells in rows:
        if line == start - 1 and len(cells) > 1 and all(cells):
            raise ValueError(
                f"Line {line} has {len(cells)} names, but line {start} has {width} cells. Put "
                f"decimal commas in quotes or, if line {line} is a title, give --header 0."
            )


class _Sample:
    """The first rows that are not empty, and which of their columns hold numbers."""

    def __init__(self, rows: list[Row], markers: Iterable[str]) -> None:
        self.rows = [(line, ["NA" if c in markers else c for c in cells]) for line, cells in rows]
        with_numbers = [cells for _, cells in self.rows if any(map(quantity, cells))]
        widths = Counter(map(len, reversed(with_numbers or [cells for _, cells in rows])))
        ((self.width, _),) = widths.most_common(1)
        columns = zip(*[cells for cells in with_numbers if len(cells) == self.width])
        self.numeric = {  # for each, whether most of its numbers have a unit
            place: sum(bool(found and found.unit) for found in map(quantity, cells))
            > len(cells) / 2
            for place, cells in enumerate(columns)
            if sum(bool(quantity(cell)) for cell in cells) >= max(1, sum(map(is_word, cells)))
        }

    def _in_numeric(self, cells: Sequence[str]) -> list[str]:
        """Those cells. One such as "2024 sales" is a word, if its column has no such unit."""
        return [
            found.unit
            if (found := quantity(cells[place])) and found.unit.isalpha() and not unit
            else cells[place]
            for place, unit in self.numeric.items()
            if place < len(cells)
        ]

    def is_data(self, cells: Sequence[str]) -> bool:
        values = [cell for cell in self._in_numeric(cells) if cell and not is_word(cell)]
        return len(cells) >= self.width and len(values) > len(self.numeric) / 2

    def is_remark(self, cells: Sequence[str]) -> bool:
        """A title or a footnote fills only its first cell, or else too few, and has no number."""
        if not is_word([*self._in_numeric(cells[:1]), *cells][0]) or self.is_data(cells):
            return False
        is_alone = not any(cells[1:]) and (0 in self.numeric or len(cells[0].split()) > 1)
        return self.width > 1 and (
            is_alone or (len(cells) != self.width and not any(map(quantity, cells)))
        )

    def is_comment(self, cells: Sequence[str]) -> bool:
        """A row of data may start with a label such as #ff0000, or with an error such as #N/A."""
        if not re.match(r"#(?!\d|N/A|[A-Z/0]+[!?])", "".join(cells[:1])):
            return False
        return 0 in self.numeric or cells[0].startswith("# ") or not self.is_data(cells)

    def is_row_of_units(self, cells: Sequence[str]) -> bool:
        words = [cell for cell in self._in_numeric(cells) if is_word(cell)]
        is_all_words = len(words) == len(self.numeric) > 1
        if numbers := "".join(filter(quantity, cells)):
            return bool(_NUMBERS_IN_A_HEADING.fullmatch(numbers)) and _are_units(cells)
        return bool(words) and (is_all_words or _are_units(cells))

    def find_header(self, keep: Iterable[int]) -> Row | None:
        """The fullest row of words above the numbers, or of two such the lower."""
        rows = self.rows
        if not self.numeric:  # then the first full row, unless the same words are below it
            line, first = next(row for row in rows if len(row[1]) == self.width)
            below = zip(*[cells for n, cells in rows if n > line and len(cells) == self.width])
            repeats = sum(cell in column for cell, column in zip(first, below))
            return (line, first) if repeats <= self.width / 2 and line not in keep else None
        end = next(
            (at for at, (n, cells) in enumerate(rows) if n in keep or self.is_data(cells)),
            len(rows),
        )
        above = [row for row in rows[:end] if self._has_names(row[1])]
        if self.width == 1:  # a word below a word is a bad value, and not a name
            above = [row for row in above if all(row[0] != other + 1 for other, _ in above)]
        if above:
            return max(
                above,
                key=lambda row: (
                    abs(len(row[1]) - self.width) < 2,
                    not _are_units(row[1]),
                    sum(map(bool, row[1][: self.width])),
                    row[0],
                ),
            )
        if rows[end + 1 :] and rows[end][0] not in keep:
            return self._header_of_numbers(rows[end:])
        return None

    def lined_up(self, names: list[str], separator: str) -> list[str]:
        """NumPy writes "# x y", and R gives its row names no heading."""
        if names[0] == "#" and len(names) > self.width:
            return names[1:]
        # Among commas, one more number in each row may come from a decimal comma.
        is_numbered = {*map(str, range(1, 11))} <= {cells[0] for _, cells in self.rows}
        may_have_row_names = separator != "," or 0 not in self.numeric or is_numbered
        return ["", *names] if len(names) == self.width - 1 and may_have_row_names else names

    def _has_names(self, cells: Sequence[str]) -> bool:
        has_only_words = any(map(is_word, cells[1:])) and not any(map(quantity, cells))
        is_mostly_words = sum(map(is_word, self._in_numeric(cells))) > len(self.numeric) / 2
        is_title = self.width > 1 and not any(cells[1:]) and self.is_remark(cells)
        return len(cells) >= self.width - 1 and (has_only_words or is_mostly_words) and not is_title

    def _header_of_numbers(self, rows: list[Row]) -> Row | None:
        """A first row of numbers that is unlike those below is the header, or a question."""
        (line, first), *rest = [row for row in rows if len(row[1]) >= self.width]
        places = [place for place in self.numeric if quantity(first[place])]
        own = [Column([first[place]], ()).roughly[0] for place in places]
        below = [Column([cells[place] for _, cells in rest], ()).roughly for place in places]
        if len(own) < 2 or not rest:
            return None
        steps = {b - a for a, b in pairwise(own)}
        is_whole = not any(number % 1 for number in own)
        is_count = is_whole and (min(steps) > 0 or steps == {-1})
        are_years = is_count and all(1900 <= number < 2100 for number in own)
        is_far = [
            not column.min() - (reach := np.ptp(column)) <= number <= column.max() + reach
            for number, column in zip(own, (each[~np.isnan(each)] for each in below))
            if len(column)
        ]
        if is_count and (
            (not first[0] and all(cells[0] for _, cells in rest))
            or (are_years and not (abs(np.array(below) - 2000) <= 1000).any())
        ):
            return line, first
        has_only_decimals = is_count and (np.array(below) % 1 > 0).any(axis=0).all()
        is_series = steps == {1} or (len(own) >= _FEW and len(steps) == 1)
        are_places = len(own) >= _FEW and own == [*range(len(own))]  # as pandas numbers columns
        is_unlike = len(rest) >= _FEW and (all(is_far) or has_only_decimals)
        if is_unlike or are_places or (are_years and is_series):
            raise ValueError(
                f"Line {line} may be names or data, since it is unlike the rows below. Give "
                f"--header {line} if it names the columns, or --header 0 if nothing does."
            )
        return None


def _are_units(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return sum(bool(_UNIT.fullmatch(cell)) for cell in filled) > len(filled) / 2


def _data_rows(
    rows: Iterable[Row], names: list[str], sample: _Sample, options: ReadOptions, notes: list[str]
) -> tuple[list[int], list[str]]:
    """Without comments, repeats of the header and footnotes. A row of bare separators stays."""
    width, suspect = len(names), ("#", names[0] or '"')
    lines, body, uneven = list[int](), list[str](), dict[int, list[str]]()
    for line, cells in rows:
        if len(cells) != width or cells[0].startswith(suspect):
            cells = [*map(str.strip, cells)]
            if line not in options.keep and (
                sample.is_comment(cells) or (any(names) and cells == names)
            ):
                notes.append(f"Skipped line {line}, a comment or a repeat of the header.")
                continue
            if not any(cells) and len(cells) <= 1 < width:
                continue
            uneven[line], cells = cells, (cells + [""] * width)[:width]
        lines.append(line)
        body += cells

    footnote = 0
    while lines and lines[-1] not in options.keep:
        cells = uneven.get(lines[-1], [*map(str.strip, body[-width:])])
        is_gap = width == 1 and cells == [""]  # "", as pandas writes one in a lone column
        if is_gap or (any(cells) and not sample.is_remark(cells)):
            break
        footnote = lines[-1] if any(cells) else footnote
        uneven.pop(lines.pop(), None)
        del body[-width:]
    if footnote:
        notes.append(f"Skipped the footnote from line {footnote} on.")
    if not lines:
        raise ValueError("The table has no rows of data.")
    _require_width(uneven, names)
    return lines, body


def _require_width(rows: dict[int, list[str]], names: list[str]) -> None:
    """A row may lack the empty cells at its end that have no name, or have more of those."""
    width = len(names)
    needed = max((place for place, name in enumerate(names, 1) if name), default=width)
    for line, cells in rows.items():
        if (len(cells) < needed or any(cells[width:])) and not all(map(MISSING.fullmatch, cells)):
            raise ValueError(
                f"Line {line} should have {width} cells but has {len(cells)}. Correct it, or give "
                f"--skip {line}. If the columns are not found right, give --separator or --header."
            )
