"""No cell is misread in silence: decimal marks, units, dates, markers and encodings."""

import re

import pytest

NAN = None  # as `column` gives a gap


def beside_x(cells):
    return "x;y\n" + "".join(f"{row};{cell}\n" for row, cell in enumerate(cells.split("|")))


def assert_column(table, name, expected):
    assert table.column(name) == expected


@pytest.mark.parametrize(
    "text",
    [
        "y\n1.200\n950\n1.500\n",
        "Monat;y;Preis\n01.2024;1.200;240\n03.2024;800;160\n",
        "Monat;y\n10.2024;1.200\n11.2024;1.500\n12.2024;1.100\n",
        "version;y\n1.2;1.200\n1.2.3;1.500\n2.0;1.100\n",
        "id;y\n001.5;1.200\n002.5;1.500\n",
        "x,y\n0.5,1.200\n0.7,950\n",
        "x,y\n1,1.200 €\n2,1.500 €\n",
        "x,y\n1,1.200 kg\n2,950 kg\n",
    ],
)
def test_what_may_be_thousands_needs_the_option(read, text):
    file = read(text)
    with pytest.raises(file.Refused, match=r"column 'y': '1\.200.*--decimal"):
        file.column("y")
    assert read(text, "--decimal", ",").column("y")[0] == 1200
    assert read(text, "--decimal", ".").column("y")[0] == 1.2


def test_three_decimals(read):
    assert_column(read("x,y\n1,1.200\n2,0\n3,12.345\n"), "y", [1.2, 0, 12.345])
    assert_column(read("x;y\n1;1.200\n2;950\n3;0.125\n"), "y", [1.2, 950, 0.125])
    table = read("x;y\n0.5;1.200\n")
    assert_column(table, "y", [1.2])
    assert "--decimal" in table.notes


def test_a_given_comma_does_not_cut_a_lone_column(read):
    assert_column(read("1,5\n2,5\n", "--decimal", ","), "col1", [1.5, 2.5])


@pytest.mark.parametrize("unit", [" kg", "kg", " m²", " m2", " °C", " 万", " km/h", " sq ft", " e"])
def test_one_unit_throughout(read, unit):
    table = read(beside_x(f"32{unit}|-1,5{unit}||40{unit}"))
    assert_column(table, "y", [32, -1.5, NAN, 40])
    assert table.notes.count("'y' is in") == 1


@pytest.mark.parametrize(
    "text",
    [
        "y\n32 kg\n40 kg\n",
        "Eggs\n\nx,y\n1 m,32 kg\n2 m,40 kg\n",
        "2024 sales,y\n1,32\n2,40",
        "2023 sales,2024 sales,y\n1,2,32\n2,5,40",
    ],
)
def test_units_do_not_hide_the_header(read, text):
    assert_column(read(text), "y", [32, 40])


@pytest.mark.parametrize("cells", ["32 kg|900 g|40 kg", "5 m2|6 m3|7 m2", "32 kg|35|40 kg"])
def test_mixed_units_are_refused(read, cells):
    assert re.search(r"Line 3, column 'y'.*one unit", read(beside_x(cells)).refusal())


@pytest.mark.parametrize(
    "cells",
    ["A12|A13", "#1001|#1002", "1st|2nd", "4th|5th", "12A|14C|9F", "yes|no", "1.2.3|1.2.10"],
)
def test_text(read, cells):
    assert "y (text)" in read(beside_x(cells)).refusal("--target", "x")


@pytest.mark.parametrize(
    "cells",
    [
        "2024-01-31|2024-02-01T10:00:00Z",
        "31.01.2024|1.2.2024",
        "1/31/24 9:30 PM|2/1/24 9:30 AM",
        "Jan 31, 2024|Wed, 7 Feb 2024",
        "1 Jan|2 Jan",
        "Jan-24|Feb-24",
        "3. März 2024|4. März 2024",
        "2024年1月31日|2024年2月1日",
        "10:30|11:45:10",
        "5 pm|6 pm",
        "2024-01|2024-02",
        "01.2024|03.2024",
        "20240131|20240201|20240202|Total",
    ],
)
def test_dates(read, cells):
    assert "is a date" in read(beside_x(cells)).refusal("--target", "y")


def test_codes_with_many_endings_are_text(read):
    file = read(beside_x("|".join(f"12a{letter}" for letter in "bcdefghijk")))
    assert "y (text)" in file.refusal("--target", "x")


def test_dashes_among_sums_of_money(read):
    assert_column(read(beside_x("$5|$ -|($3)")), "y", [5, 0, -3])
    assert "zero or missing" in read(beside_x("$5|-|$3")).refusal()
    assert_column(read(beside_x("$5|-|$3"), "--missing=-"), "y", [5, NAN, 3])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1\n\n3\n4\n", [1, NAN, 3, 4]),
        ("\n1\n3\n\n", [NAN, 1, 3]),
        ("x\n\n1\n3\n", [NAN, 1, 3]),
        ("x\n\n1,5\n3\n", [NAN, 1.5, 3]),
        ("x\n\n1 kg\n3 kg\n", [NAN, 1, 3]),
    ],
)
def test_an_empty_line_in_a_lone_column_is_a_row(read, text, expected):
    assert_column(read(text), "x" if "x" in text else "col1", expected)


@pytest.mark.parametrize("header", ["order,x,y\n", ""])
def test_numbered_ids_are_not_comments(read, header):
    assert read(f"{header}#1001,1,2\n#1002,3,4\n").fit()["rows"] == 2


def test_a_units_row_of_dashes_and_signs(read):
    table = read("a,b,x,z,y\n,,-,-,$\nAnn,red,1,2,3\nBo,blue,4,5,6\n")
    assert_column(table, "y", [3, 6])
    assert table.notes == "Skipped line 2, a row of units.\n"


def test_markers_for_missing(read):
    markers = ["--missing", "-200", "n.d."]
    assert_column(read(beside_x("-200|1.5|-200.0"), *markers), "y", [NAN, 1.5, NAN])
    assert_column(read(beside_x("n.d.|1,5|-200,0"), *markers), "y", [NAN, 1.5, NAN])
    assert_column(read("x,y\nn.d.,n.d.\n1,2\n", *markers), "y", [NAN, 2])


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Цена", "cp1251"),
        ("Цена", "windows-1251"),
        ("価格、円", "Shift-JIS"),
        ("面積", "shift_jis"),
        ("Цена", "utf-16-le"),
    ],
)
def test_code_pages(read, name, encoding):
    text = f"x,{name}\n1,2\n"
    assert read(text, "--encoding", encoding, saved_as=encoding).column(name) == [2]
    assert "--encoding" in read(text, saved_as=encoding).refusal("--target", name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
def test_a_given_encoding(read, encoding):
    assert read("Größe,y\n1,2\n", "--encoding", encoding, saved_as=encoding).column("Größe") == [1]


@pytest.mark.parametrize(
    "option", ["--decimal ;", "--encoding klingon", "--separator ;;", "--skip 9", "--header -1"]
)
def test_bad_options(read, option):
    assert option.split()[0] in read("x,y\n1,2\n2,3\n").refusal(*option.split())
