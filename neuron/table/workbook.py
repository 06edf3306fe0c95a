"""Turn the first sheet of an .xlsx file into rows of cells, as if they came from a text file."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from neuron.files import FilePath
from neuron.progress import progress
from neuron.table.rows import Row, trim

if TYPE_CHECKING:
    from openpyxl.reader.excel import ExcelReader

WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # a zip file, such as .xlsx, and .xls
MAX_UNPACKED_MEGABYTES = 50
MAX_ROWS = 100_000
MAX_CELLS = 5_000_000  # with the empty ones, which take no room in the file
LAST_ROW_OF_A_SHEET = 1_048_576
SAVE_AS_CSV = "Save the table as CSV."
# What openpyxl's read-only mode does not tell, or not quickly, is looked up in the sheet's XML.
END_OF_FILLED_ROW = re.compile(rb"(?:v|is)>\s*</(?:\w+:)?c>\s*</(?:\w+:)?row>")
FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")
MERGED_RANGE = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')
LITERAL_IN_FORMAT = re.compile(r'"[^"]*"|[\\_*].')  # the % of 0"%" does not multiply by 100

Grid = dict[int, list[str]]  # the rows that have something in them, by their number


class SheetError(ValueError):
    """A workbook that opens, but whose sheet is refused."""


def read_sheet(data: bytes, path: FilePath, notes: list[str]) -> list[Row]:
    """The rows from the first filled cell to the last, each with its number in the sheet."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and other parts that do not matter here
            grid = read_grid(data, notes)
    except SheetError as error:
        raise ValueError(f"{path} {error}") from None
    except Exception as error:  # openpyxl lets through whatever a damaged part happens to raise
        raise ValueError(
            f"{path} is an archive, or a workbook that is damaged, locked or not .xlsx "
            "(.xls and .ods are not read). Open it and save the table as .xlsx or CSV."
        ) from error
    return as_rows(grid)


def read_grid(data: bytes, notes: list[str]) -> Grid:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        unpacked = sum(part.file_size for part in archive.infolist())
    if unpacked > MAX_UNPACKED_MEGABYTES * 10**6:
        raise SheetError(f"unpacks to over {MAX_UNPACKED_MEGABYTES} MB. {SAVE_AS_CSV}")

    book = open_book(data, formulas=False)
    title = first_title(book)
    if len(book.wb.worksheets) > 1:
        notes.append(f"Read the first sheet, {title!r}, and no other.")
    part = next(link.target for sheet, link in book.parser.find_sheets() if sheet.name == title)
    xml = book.archive.read(part)
    require_few_rows(len(END_OF_FILLED_ROW.findall(xml)))

    grid: Grid = {}
    for line, cells in rows_of(book):
        if texts := trim([text_of(cell.value, cell.number_format) for cell in cells]):
            grid[line] = list(texts)
            require_few_rows(len(grid))
    if grid and max(grid) * max(map(len, grid.values())) > MAX_CELLS:
        raise too_many_cells()
    if FORMULA.search(xml):
        require_results(book, open_book(data, formulas=True))
    fill_merged(grid, xml)
    return grid


def open_book(data: bytes, formulas: bool) -> "ExcelReader":
    """A workbook whose cells give either their formulas or the results stored for them."""
    from openpyxl.reader.excel import ExcelReader  # only a workbook pays for the import

    book = ExcelReader(io.BytesIO(data), read_only=True, data_only=not formulas, keep_links=False)
    book.read()
    return book


def first_title(book: "ExcelReader") -> str:
    """The first sheet that a person sees."""
    return next(sheet.title for sheet in book.wb.worksheets if sheet.sheet_state == "visible")


def rows_of(book: "ExcelReader") -> Iterator[tuple[int, tuple[Any, ...]]]:
    sheet: Any = book.wb[first_title(book)]
    sheet.reset_dimensions()  # some programs record a wrong size, which would cut the table short
    cells_seen = 0
    for line, cells in enumerate(progress(sheet.iter_rows(), "Reading", " rows"), 1):
        cells_seen += len(cells)
        if cells_seen > MAX_CELLS or line > LAST_ROW_OF_A_SHEET:
            raise too_many_cells()
        yield line, cells


def require_few_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise SheetError(f"has over {MAX_ROWS:,} rows. {SAVE_AS_CSV}")


def too_many_cells() -> SheetError:
    return SheetError(f"spans over {MAX_CELLS:,} cells. Delete stray cells, or save it as CSV.")


def require_results(results: "ExcelReader", formulas: "ExcelReader") -> None:
    for (_, stored_cells), (_, written_cells) in zip(rows_of(results), rows_of(formulas)):
        for stored, written in zip(stored_cells, written_cells):
            is_empty_text = stored.data_type == "str"
            if written.data_type == "f" and stored.value is None and not is_empty_text:
                raise SheetError(
                    f"has a formula with no stored result in cell {written.coordinate}. "
                    "Open it in a spreadsheet program and save it again."
                )


def text_of(value: object, number_format: str | None) -> str:
    """A cell's value, spelled so that the rules for text files can read it in only one way."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        number = Decimal(repr(value))
        if "%" in LITERAL_IN_FORMAT.sub("", number_format or ""):  # 0.05 is shown as 5%
            return without_decimal_mark(number.scaleb(2)) + "%"
        return without_decimal_mark(number)
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return " ".join(str(value).replace("\0", "").split())


def without_decimal_mark(number: Decimal) -> str:
    """1.234 as 1234e-3, which is the same number in every country."""
    exponent = number.as_tuple().exponent
    if not isinstance(exponent, int) or exponent >= 0:
        return f"{number:f}"
    return f"{number.scaleb(-exponent):f}e{exponent}"


def fill_merged(grid: Grid, xml: bytes) -> None:
    """A cell that is merged down several rows holds for each of them."""
    from openpyxl.utils import column_index_from_string

    for letters, top, bottom in MERGED_RANGE.findall(xml):
        position = column_index_from_string(letters.decode()) - 1
        first = grid.get(int(top), [])
        if position >= len(first):
            continue
        for line in range(int(top) + 1, min(int(bottom), LAST_ROW_OF_A_SHEET) + 1):
            if cells := grid.get(line):
                cells.extend([""] * (position + 1 - len(cells)))
                cells[position] = first[position]


def as_rows(grid: Grid) -> list[Row]:
    """Rows of one width, less the empty columns to the left of the table."""
    if not grid:
        return []
    width = max(map(len, grid.values()))
    left = min(cells.index(next(filter(None, cells))) for cells in grid.values() if any(cells))
    rows = []
    for line in range(min(grid), max(grid) + 1):
        cells = grid.get(line, [])
        padded = cells + [""] * (width - len(cells))
        rows.append((line, tuple(padded[left:])))
    return rows
