"""Read the columns of a file as people save it. `read_table` takes each step in turn."""

from collections.abc import Sequence

from neuron.files import FilePath
from neuron.progress import progress
from neuron.table.body import data_rows
from neuron.table.column import Column, agreed_mark
from neuron.table.decoding import decode, read_bytes, with_plain_line_ends
from neuron.table.kinds import Kind
from neuron.table.layout import NO_DATA, SAMPLE_ROWS_IF_LONG, Layout, find_layout, take_sample
from neuron.table.options import Options
from neuron.table.quick import read_quickly
from neuron.table.rows import SAMPLE_ROWS, Row, split_rows
from neuron.table.table import Table, default_name
from neuron.table.workbook import WORKBOOK_STARTS, read_sheet

TOP_CHARACTERS = 500_000  # these nearly always hold the rows that the layout is judged from


def read_table(
    path: FilePath,
    *,
    decimal: str | None = None,
    encoding: str | None = None,
    missing: Sequence[str] = (),
) -> Table:
    """Read a text file or a workbook, or raise a ValueError that says what to change."""
    if isinstance(missing, str):
        raise ValueError(f"missing is a list of texts, such as [{missing!r}].")
    options = Options(decimal, encoding, frozenset(marker.strip() for marker in missing) - {""})
    data = read_bytes(path)
    if data.startswith(WORKBOOK_STARTS):
        return read_workbook(data, path, options)
    return read_text(data, path, options)


def read_workbook(data: bytes, path: FilePath, options: Options) -> Table:
    notes: list[str] = []
    rows = read_sheet(data, path, notes)
    sample = [(line, cells) for line, cells in rows if any(cells)][:SAMPLE_ROWS]
    if not sample:
        raise ValueError(f"The first sheet of {path} is empty. Move the table there.")
    # A sheet is like tab-separated text in that nothing says what a text cell's 1.234 means.
    layout = find_layout(sample, "\t", [], options, notes)
    rows = [(line, cells) for line, cells in rows if line >= layout.start]

    table = Table(has_header=bool(layout.header), notes=notes)
    add_columns(table, read_carefully(table, rows, layout, options), layout, options)
    return table


def read_text(data: bytes, path: FilePath, options: Options) -> Table:
    notes: list[str] = []
    text = with_plain_line_ends(decode(data, path, options.encoding, notes))
    lines = text[:TOP_CHARACTERS].split("\n")[:-1]
    separator, sample = take_sample(lines, options)
    if len(text) > TOP_CHARACTERS and len(sample) < SAMPLE_ROWS_IF_LONG:
        lines = text.split("\n")[:-1]
        separator, sample = take_sample(lines, options)
    if not sample:
        raise ValueError(f"{path} is empty.")
    layout = find_layout(sample, separator, lines, options, notes)

    table = Table(has_header=bool(layout.header), notes=notes)
    columns = read_quickly(table, text, layout, options)
    if columns is None:
        lines = text.split("\n")[layout.start - 1 : -1]
        with_bar = progress(lines, "Reading", " lines", len(lines))
        rows = list(split_rows(with_bar, separator, layout.start))
        columns = read_carefully(table, rows, layout, options)
    add_columns(table, columns, layout, options)
    return table


def read_carefully(table: Table, rows: list[Row], layout: Layout, options: Options) -> list[Column]:
    """The columns of the rows that hold data. `table` is told where those rows stand."""
    rows = data_rows(rows, layout, table.notes)
    if not rows:
        raise ValueError(NO_DATA)
    table.lines = [line for line, _ in rows]
    table.blanks = {row for row, (_, cells) in enumerate(rows) if not any(cells)}
    positions = range(len(layout.names))
    return [Column([cells[position] for _, cells in rows], options) for position in positions]


def add_columns(table: Table, columns: list[Column], layout: Layout, options: Options) -> None:
    """Settle the file's decimal mark, and put each column in `table`."""
    mark = options.decimal or agreed_mark(columns, layout.usual_mark)
    if mark == "," and not options.decimal:
        table.notes.append("The decimal mark is a comma: 1,5 is read as 1.5.")
    is_evident = layout.usual_mark and agreed_mark(columns, usual="")
    is_point_in_doubt = mark == "." and not options.decimal and not is_evident
    for position in progress(range(len(columns)), "Converting", " columns", len(columns)):
        name, column = layout.names[position], columns[position]
        if not name and not any(column.cells):  # left by a separator at the end of each line
            continue
        column.file_mark = mark
        table.add(position, name, column)
        if is_point_in_doubt and column.kind is Kind.NUMBERS and column.numerals.borrows_point():
            table.notes.append(
                f"Column {name or default_name(position)!r}: 1.200 is read as 1.2. "
                "If it means 1200, give --decimal ','."
            )
