"""Pick out the rows of data from all that is below the header."""

from neuron.table.cells import MISSING, QUOTED_LETTERS, is_value
from neuron.table.layout import Layout
from neuron.table.rows import SAMPLE_ROWS, Cells, Row, is_remark, trim
from neuron.table.table import default_name


def data_rows(rows: list[Row], layout: Layout, notes: list[str]) -> list[Row]:
    """The rows that hold data, each with one cell for each column."""
    header, width = layout.header, len(layout.names)
    fewest_cells = len(trim(layout.names)) or width  # last columns with no name may be left off
    remove_footer(rows, width, notes)
    kept = []
    for row in rows:
        line, cells = row
        if header and cells == header:
            notes.append(f"Skipped line {line}, which repeats the header.")
        elif len(cells) == width:
            kept.append(row)
        elif width > 1 and cells in [(), ("",)]:  # in a lone column, a blank line is a gap
            continue
        elif can_resize(cells, fewest_cells, width):
            padded = cells + ("",) * width
            kept.append((line, padded[:width]))
        else:
            raise wrong_width_error(line, cells, layout.names)
    return kept


def remove_footer(rows: list[Row], width: int, notes: list[str]) -> None:
    """Take footnotes and empty rows off the end of `rows`."""
    first_column_is_numeric = any(is_value(cells[0]) for _, cells in rows[:SAMPLE_ROWS] if cells)
    while rows:
        line, cells = rows[-1]
        if any(cells):
            if width == 1 or not is_remark(cells, first_column_is_numeric):
                return
            notes.append(f"Skipped line {line}, below the table: {cells[0][:QUOTED_LETTERS]!r}.")
        elif width == 1 and cells:  # "" in a lone column is a missing value
            return
        rows.pop()


def can_resize(cells: Cells, fewest_cells: int, width: int) -> bool:
    """Whether a row can be padded or cut to `width` without a value going astray."""
    if len(cells) >= fewest_cells and not any(cells[width:]):
        return True
    return all(MISSING.fullmatch(cell) for cell in cells)


def wrong_width_error(line: int, cells: Cells, names: list[str]) -> ValueError:
    width = len(names)
    if len(cells) < width:
        problem, position = "nothing for", len(cells)
    else:
        problem, position = f"{cells[width]!r} after", width - 1
    name = names[position] or default_name(position)
    return ValueError(
        f"Line {line} should have {width} cells but has {len(cells)}: {problem} column {name!r}. "
        "Give each column a name and one cell in each row, and put quotes around a cell that "
        "holds the separator."
    )
