"""The first sheet of a workbook is read by the same rules as a text file."""

import datetime
import re
import zipfile

import openpyxl
import pytest

from neuron.table import workbook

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


def rewrite(path, pattern, replacement, part=SHEET):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts[part], count = re.subn(pattern, replacement, parts[part])
    assert count == 1
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


def test_layout_away_from_the_corner(read, save):
    rows = [["Eggs"], [], ["x", "y\nnet"], ["(kg)", "$"], [1.2, 3], [950, 1e-7], [], ["By Ann"]]
    path = save(rows, lambda sheet: sheet.move_range("A1:B8", rows=2, cols=2))
    assert read(path).rows("x", "y net") == [[1.2, 3], [950, 1e-7]]
    assert read(path, "--header", "5", "--skip", "7").column("x") == [None, 950]


@pytest.mark.parametrize("options", [(), ("--decimal", "."), ("--decimal", ",")])
def test_numbers_are_exact(read, save, options):
    numbers = [1.234, 950, -0.1, 1.2024, 1e300, 123456.789012345]
    assert read(save([["x"], *([number] for number in numbers)]), *options).column("x") == numbers


def test_dates_percentages_truth_and_merged_cells(read, save):
    def dress(sheet):
        sheet["B2"].number_format = sheet["B3"].number_format = "0.0%"
        sheet.merge_cells("D2:D3")

    day = datetime.date(2024, 1, 31)
    rows = [["day", "rate", "sold", "year"], [day, 0.07, True, 2024], [day, 1, False]]
    file = read(save(rows, dress))
    assert "is a date" in file.refusal("--features", "day")
    assert file.rows("rate", "sold", "year") == [[7, 1, 2024], [100, 0, 2024]]


@pytest.mark.parametrize("code", [27, 31, 36, 50, 58])
def test_east_asian_dates(read, save, code):
    def dress(sheet):
        for cell in sheet["A"][1:]:
            cell.number_format = "0.00"  # the built-in format 2

    path = save([["day", "x", "y"], [45322, 1, 3], [45323, 2, 5], [45330, 4, 9]], dress)
    rewrite(path, rb'numFmtId="2"', b'numFmtId="%d"' % code, "xl/styles.xml")
    file = read(path)
    assert list(file.fit()["weights"]) == ["x"]
    assert "day (dates" in file.notes


def test_formulas_that_were_never_calculated(read, save):
    path = save([["x", "y"], [1, "=A2*2"]])
    assert "no stored result in cell B2" in read(path).refusal()
    rewrite(path, rb"</f><v ?/>|</f><v></v>", b"</f><v>0</v>")  # as XlsxWriter leaves it
    assert "no stored result in cell B2" in read(path).refusal()
    rewrite(path, rb' fullCalcOnLoad="1"', b"", "xl/workbook.xml")
    assert read(path).column("y") == [0]
    rewrite(path, rb"</f><v>0", b"</f><v>2")
    assert read(path).column("y") == [2]


def test_hidden_rows_and_columns_are_counted(read, save):
    def hide(sheet):
        sheet.row_dimensions[2].hidden = sheet.row_dimensions[4].hidden = True
        sheet.column_dimensions["A"].hidden = True

    file = read(save([["x", "y"], [1, 3], [2, 5], [4, 9]], hide))
    assert file.fit()["rows"] == 3
    assert "hides 2 row(s) and 1 column(s)" in file.notes


@pytest.mark.parametrize(
    "size", [b"", b'<dimension ref="A1"/>', b'<dimension ref="A1:XFD999999"/>']
)
def test_a_wrong_record_of_the_size(read, save, size):
    path = save([["x", "y"], [1, 2], [3, 4]])
    rewrite(path, rb"<dimension[^>]*>", size)
    assert read(path).rows("x", "y") == [[1, 2], [3, 4]]


@pytest.mark.parametrize("limit", ["MAX_UNPACKED_MEGABYTES", "MAX_CELLS"])
def test_limits(read, save, monkeypatch, limit):
    monkeypatch.setattr(workbook, limit, 0)
    assert re.search(r"over 0 .*CSV", read(save([["x"], [1]])).refusal())


def test_an_empty_sheet_and_another_format(read, save):
    path = save([])
    assert "is empty" in read(path).refusal()
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
    assert ".ods are not read" in read(path).refusal()
