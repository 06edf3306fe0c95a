"""Find the row that names the columns, among the titles and units that may be around it."""

import re
from collections.abc import Callable

from neuron.table.cells import is_number, is_value, is_word
from neuron.table.rows import Cells, Row, count_filled, has_value, is_remark, is_units, usual_width

YEAR = re.compile(r"(19|20)\d\d")
SIZE_OF_A_YEAR = re.compile(r"[12]\D?\d{3}\b")  # 1500 or 2,750
ROWS_TO_DOUBT = 3  # with fewer rows below it, a first row of 0, 1, 2 is simply data


class Sample:
    """The first rows of a file, and which of their columns hold numbers."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        self.width = usual_width([cells for _, cells in rows])
        self.data = [
            (line, cells) for line, cells in rows if len(cells) == self.width and has_value(cells)
        ]
        self.numeric_positions = []
        for position in range(self.width):
            values = sum(is_value(cells[position]) for _, cells in self.data)
            words = sum(is_word(cells[position]) for _, cells in self.data)
            if values > 0 and values >= words:
                self.numeric_positions.append(position)

    def mostly(self, test: Callable[[str], bool], cells: Cells) -> bool:
        """Whether a row passes `test` in more than half of the columns of numbers."""
        tested = [cells[position] for position in self.numeric_positions if position < len(cells)]
        return sum(test(cell) for cell in tested) > len(self.numeric_positions) / 2

    def first_line_of_values(self) -> int:
        """Where the numbers start, or the line after the sample if they never do."""
        for line, cells in self.data:
            if self.mostly(is_value, cells):
                return line
        last_line, _ = self.rows[-1]
        return last_line + 1


def find_header(rows: list[Row], notes: list[str]) -> tuple[Cells, int]:
    """The column names, none if there is no header, and the line where the data starts."""
    sample = Sample(rows)
    header_of_numbers = numbers_as_header(sample.data)
    header = header_of_numbers or words_as_header(sample)
    if header is None:
        names: Cells = ()
        top = start = first_line_below_titles(sample)
        if sample.width == 1 and top == rows[0][0]:  # empty lines above it are missing values
            top = start = 1
        notes.append(f"No header: line {top} is read as data, and the columns are col1, col2...")
    else:
        top, names = header
        start = top + 1 + "".join(names).count("\n")  # a name in quotes may span lines
        if names[0] == "#" and len(names) > sample.width:  # "# x y", as numpy writes it
            names = names[1:]
        units_line = None if header_of_numbers else line_of_units(sample, top)
        if units_line is not None:
            notes.append(f"Skipped line {units_line}, a row of units.")
            start = units_line + 1
    first_line, _ = rows[0]
    if top > first_line:
        notes.append(f"Skipped the title above line {top}.")
    return names, start


def words_as_header(sample: Sample) -> Row | None:
    """The row above the values that looks most like names, if any does."""
    end = sample.first_line_of_values()
    candidates = [
        (line, cells) for line, cells in sample.rows if line < end and could_be_names(sample, cells)
    ]
    return max(candidates, key=lambda row: merit_as_header(sample, row), default=None)


def could_be_names(sample: Sample, cells: Cells) -> bool:
    if not sample.data and len(cells) == sample.width:
        return True
    if not has_value(cells) and any(is_word(cell) for cell in cells[1:]):
        return True
    return sample.mostly(is_word, cells)


def merit_as_header(sample: Sample, row: Row) -> tuple[int, ...]:
    """A key to rank rows by. Each entry breaks a tie in the one before it."""
    line, cells = row
    if sample.width == 1:  # a word straight below another is a bad value, not a name
        starts_a_block = all(other != line - 1 for other, _ in sample.rows)
        return starts_a_block, line
    return (
        len(cells) == sample.width,
        not is_units(cells),
        -sum(is_value(cell) for cell in cells),  # the fewest values
        count_filled(cells),  # titles and the names of groups leave cells empty
        line if sample.data else -line,  # the nearest to the values, or with none, the first
    )


def line_of_units(sample: Sample, header_line: int) -> int | None:
    """The line of a row of units straight below the header, if there is one."""
    below = [(line, cells) for line, cells in sample.rows if line > header_line]
    if not below or sample.width == 1:
        return None
    line, cells = below[0]
    if line < sample.first_line_of_values():
        first_numeric = min(sample.numeric_positions, default=0)  # a word before it may be a label
        telling = list(cells[first_numeric:])
    else:  # dashes look like missing values, so it takes a unit where a number belongs
        telling = [cell for place, cell in enumerate(cells) if place in sample.numeric_positions]
    return line if is_units(cells) and any(is_word(cell) for cell in telling) else None


def first_line_below_titles(sample: Sample) -> int:
    """Where a table with no header starts."""
    first_values = sample.first_line_of_values()
    first_column_is_numeric = 0 in sample.numeric_positions
    for line, cells in sample.rows:
        if line >= first_values or not is_remark(cells, first_column_is_numeric):
            return line
    last_line, _ = sample.rows[-1]
    return last_line


def numbers_as_header(data: list[Row]) -> Row | None:
    """The first row with numbers, if they name the columns: years, or the 0, 1, 2 of pandas."""
    if len(data) < 2:
        return None
    line, first = data[0]
    below = [cells for _, cells in data[1:]]
    if are_years(first, below):
        return line, first
    if first == ("", *counting(len(first) - 1)) and below[0][0] == "0":  # pandas, with its index
        return line, first
    if len(first) > 1 and first == counting(len(first)) and len(below) >= ROWS_TO_DOUBT:
        # Without its index, it could be data. Other rows of whole numbers would show that it is.
        has_whole_row = any("".join(cells).isdigit() for cells in below)
        if not has_whole_row:
            raise ValueError(f"Line {line} may be names or data. Name the columns with words.")
    return None


def are_years(first: Cells, below: list[Cells]) -> bool:
    """Whether the numbers in `first` are rising years, and unlike the numbers below them."""
    positions = [position for position, cell in enumerate(first) if is_number(cell)]
    numbers = [first[position] for position in positions]
    if len(numbers) < 2 or not all(YEAR.fullmatch(number) for number in numbers):
        return False
    are_rising = numbers == sorted(set(numbers))
    cells_below = [cells[position] for cells in below for position in positions]
    return are_rising and not any(SIZE_OF_A_YEAR.match(cell) for cell in cells_below)


def counting(length: int) -> Cells:
    """The cells "0", "1", "2" and so on."""
    return tuple(str(number) for number in range(length))
