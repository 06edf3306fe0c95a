"""Turn the first sheet of an .xlsx file into rows of cells, as if they came from a text file."""

import datetime
import io
import re
import warnings
import zipfile
from decimal import Decimal
from typing import Any

from neuron.files import FilePath

Worksheet = Any  # openpyxl's, which only a workbook pays to import
Cell = Any

WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # a zip file, such as .xlsx, and .xls
MAX_UNPACKED_MEGABYTES = 50
MAX_CELLS = 5_000_000  # with the empty ones, which take no room in the file
_LITERAL_IN_FORMAT = re.compile(r'"[^"]*"|[\\_*].')  # the % of 0"%" does not multiply by 100
_EAST_ASIAN_DATES = {*range(27, 37), *range(50, 59)}  # built-in formats that openpyxl lacks


class _Refused(ValueError):
    """A workbook that opens, but whose sheet cannot be used."""


def read_sheet(data: bytes, path: FilePath, notes: list[str]) -> list[tuple[int, list[str]]]:
    """The rows from the first filled cell to the last, each with its number in the sheet."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and other parts that do not matter here
            sheet = _calculated_sheet(data)
    except _Refused as error:
        raise ValueError(f"{path} {error}") from None
    except Exception as error:  # openpyxl lets through whatever a damaged part happens to raise
        raise ValueError(
            f"{path} is an archive, or a workbook that is damaged, locked or not .xlsx "
            "(.xls and .ods are not read). Open it and save the table as .xlsx or CSV."
        ) from error
    if len(sheet.parent.worksheets) > 1:
        notes.append(f"Read the first sheet, {sheet.title!r}, and no other.")
    rows = sum(each.hidden for each in sheet.row_dimensions.values())
    columns = sum(e.max - e.min + 1 for e in sheet.column_dimensions.values() if e.hidden)
    if rows or columns:
        notes.append(
            f"The sheet hides {rows:,} row(s) and {columns:,} column(s). They are read too."
        )

    texts = {(cell.row, cell.column): _text_of(cell) for cell in _filled(sheet)}
    lines, places = zip(*texts or [(1, 1)])
    if max(lines) * max(places) > MAX_CELLS:
        raise ValueError(f"{path} spans over {MAX_CELLS:,} cells. Delete stray cells, or use CSV.")
    for merged in sheet.merged_cells.ranges:  # one that is merged down holds for each of its rows
        for line in range(merged.min_row, min(merged.max_row, max(lines)) + 1):
            texts[line, merged.min_col] = texts.get((merged.min_row, merged.min_col), "")
    across = range(min(places), max(places) + 1)
    down = range(min(lines), max(lines) + 1)
    return [(line, [texts.get((line, place), "") for place in across]) for line in down]


def _calculated_sheet(data: bytes) -> Worksheet:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_MEGABYTES * 10**6:
            raise _Refused(f"unpacks to over {MAX_UNPACKED_MEGABYTES} MB. Save the table as CSV.")
        is_due = re.search(rb'fullCalcOnLoad="(1|true)', archive.read("xl/workbook.xml"))
    sheet = _first_sheet(data, has_results=False)
    formulas = [cell.coordinate for cell in _filled(sheet) if cell.data_type == "f"]
    if formulas:
        sheet = _first_sheet(data, has_results=True)
        # A script stores no result for a formula, or else 0 for each and a wish to calculate.
        lacking = [
            at for at in formulas if sheet[at].value is None and sheet[at].data_type != "str"
        ]
        if lacking or (is_due and not any(sheet[at].value for at in formulas)):
            raise _Refused(
                f"has a formula with no stored result in cell {(lacking or formulas)[0]}. Open it "
                "in a spreadsheet program, have it calculated, and save it again."
            )
    return sheet


def _first_sheet(data: bytes, has_results: bool) -> Worksheet:
    """The first that a person sees."""
    from openpyxl import load_workbook

    book = load_workbook(io.BytesIO(data), data_only=has_results, keep_links=False)
    return next(sheet for sheet in book.worksheets if sheet.sheet_state == "visible")


def _filled(sheet: Worksheet) -> list[Cell]:
    """`iter_rows` would make a cell for each empty place too, up to the last that has a style."""
    return [cell for cell in sheet._cells.values() if cell.value is not None]  # noqa: SLF001


def _text_of(cell: Cell) -> str:
    """A cell's value, spelled so that the rules for text files can read it in only one way."""
    value = cell.value
    if type(value) in (int, float):
        if cell._style.numFmtId not in _EAST_ASIAN_DATES:  # noqa: SLF001
            is_share = "%" in _LITERAL_IN_FORMAT.sub("", cell.number_format)  # 0.05 is shown as 5%
            sign, digits, power = Decimal(repr(value)).scaleb(2 * is_share).as_tuple()
            # 1.234 as 1234e-3, which is the same number in every country
            number = "-" * sign + "".join(map(str, digits)) + (f"e{power}" if power else "")
            return number + "%" * is_share
        value = datetime.date.fromordinal(693594 + int(value))  # days since the end of 1899
    return " ".join(str(value).upper().split() if type(value) is bool else str(value).split())
