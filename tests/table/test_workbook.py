"""The first sheet of a workbook is read by the same rules as a text file."""

import datetime
import re
import zipfile

import openpyxl
import pytest

from neuron.table import workbook
from neuron.table.reader import read_table
from neuron.table.table import Kind

SHEET = "xl/worksheets/sheet1.xml"


@pytest.fixture
def save(tmp_path):
    def save_rows(rows, change=lambda sheet: None):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        change(book.active)
        book.save(tmp_path / "data.xlsx")
        return tmp_path / "data.xlsx"

    return save_rows


def rewrite(path, pattern, replacement):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts[SHEET], count = re.subn(pattern, replacement, parts[SHEET])
    assert count == 1
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


def test_layout_away_from_the_corner(save):
    rows = [["Eggs"], [], ["x", "y\nnet"], ["(kg)", "$"], [1.2, 3], [950, 1e-7], [], ["By Ann"]]
    table = read_table(save(rows, lambda sheet: sheet.move_range("A1:B8", rows=2, cols=2)))
    assert table.numbers(["x", "y net"]).tolist() == [[1.2, 3], [950, 1e-7]]
    assert list(table.lines) == [7, 8]


@pytest.mark.parametrize("decimal", [None, ".", ","])
def test_numbers_are_exact(save, decimal):
    numbers = [1.234, 950, -0.1, 1.2024, 1e300, 123456.789012345]
    table = read_table(save([["x"], *([number] for number in numbers)]), decimal=decimal)
    assert table.numbers(["x"]).ravel().tolist() == numbers


def test_dates_percentages_truth_and_merged_cells(save):
    def dress(sheet):
        sheet["B2"].number_format = sheet["B3"].number_format = "0.0%"
        sheet.merge_cells("D2:D3")

    day = datetime.date(2024, 1, 31)
    rows = [["day", "rate", "sold", "year"], [day, 0.07, True, 2024], [day, 1, False]]
    table = read_table(save(rows, dress))
    assert table.kind("day") is Kind.DATES
    assert table.numbers(["rate", "sold", "year"]).tolist() == [[7, 1, 2024], [100, 0, 2024]]


def test_formulas(save):
    path = save([["x", "y"], [1, "=A2*2"]])
    with pytest.raises(ValueError, match="no stored result in cell B2"):
        read_table(path)
    rewrite(path, rb"</f><v ?/>|</f><v></v>", b"</f><v>2</v>")
    assert read_table(path).numbers(["y"]).tolist() == [[2]]


@pytest.mark.parametrize(
    "size", [b"", b'<dimension ref="A1"/>', b'<dimension ref="A1:XFD999999"/>']
)
def test_a_wrong_record_of_the_size(save, size):
    path = save([["x", "y"], [1, 2], [3, 4]])
    rewrite(path, rb"<dimension[^>]*>", size)
    assert read_table(path).numbers(["x", "y"]).tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize("limit", ["MAX_UNPACKED_MEGABYTES", "MAX_ROWS", "MAX_CELLS"])
def test_limits(save, monkeypatch, limit):
    monkeypatch.setattr(workbook, limit, 0)
    with pytest.raises(ValueError, match=r"over 0 .*CSV"):
        read_table(save([["x"], [1]]))


def test_an_empty_sheet_and_another_format(save):
    path = save([])
    with pytest.raises(ValueError, match=r"first sheet .* is empty"):
        read_table(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
    with pytest.raises(ValueError, match=r"\.ods are not read"):
        read_table(path)
