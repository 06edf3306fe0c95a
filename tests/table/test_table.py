"""Files as people save them give the right numbers, or a message that says what to change."""

import math
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from neuron.table import source

NAN = None  # as `column` gives a gap
with_one_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])

SAME_TABLE = [
    "x,y\n1.5,2000\n-3,4.25",
    "x,y\r\n1.5,2000\r\n-3,4.25\r\n\r\n\x1a",
    "x,y\r1.5,2000\r-3,4.25\r",
    "x,y\r\r\n1.5,2000\r\r\n-3,4.25\r\r\n",
    "x;y\n1.5;2000\n-3;4.25\n",
    "x\ty\n1,5\t2.000\n-3\t4,25\n",
    "x|y\n1.5|2000\n-3|4.25\n",
    "  x      y\n 1.5  2000\n  -3 4.25 \n",
    "x y\n1,5 2000\n-3 4,25\n",
    "x\t\ty\n1.5\t2000\n-3\t\t4.25\n",
    "# x y\n1.5 2000\n-3 4.25\n",
    ' x , y \n1.5, "2,000"\n-3 , 4.25\n',
    '"x","y"\n"1,5","2.000"\n"-3","4,25"\n',
    "sep=;\nx;y\n1,5;2000\n-3;4,25\n",
    "x;y\n1,5;2\xa0000\n−3;4,25\n",
    "x;y\n1.5;2'000\n(3);4.25\n",
    'x,y\n$1.50,"$2,000"\n-$3,$ 4.25\n',
    "x;y\n1,5 €;2 000 EUR\n(3 €);4,25 EUR\n",
    "x,y\n1.5%,2E+3\n-3 %,+425e-2\n",
    "x,y\n１．５,２０００\n-3.,4.25\n",
    "My eggs\n\nx,y\n\n1.5,2000\n  \n-3,4.25\n",
    "My eggs,\n,\nx,y\n1.5,2000\n-3,4.25\n,\n,\n",
    "Eggs, by weight; 2024\nYear,2024\nAuthor,Ann\nx,y\n1.5,2000\n-3,4.25\n",
    "My very own eggs\nx y\n1.5 2000\n-3 4.25\n",
    "Input,Output\nx,y\n(kg),m/s\n1.5,2000\n-3,4.25\n",
    "x,y\n,$\n1.5,2000\n-3,4.25\n",
    "x,y,,\n1.5,2000,,\n-3,4.25\n",
    "x,y\n1.5,2000,\n-3,4.25,\n",
    ",x,y\n7,1.5,2000\n2,-3,4.25\n",
    "Unnamed: 0,x,y\n0,1.5,2000\n1,-3,4.25\n",
    '"x" "y"\n"1" 1.5 2000\n"2" -3 4.25\n',
    "x\ty\nAnn\t1.5\t2000\nBo\t-3\t4.25\n",
    "x,y\n1.5,2000\nx,y\n-3,4.25\n",
    "x,y\n1.5,2000\n-3,4.25\n\nSource: my hens\n",
    'x,note,y\n1.5,"one, two\nthree",2000\n-3,a 5" nail,4.25\n',
    "day,x,y\n2 Jan 2024 10:00,1.5,2000\n3 Jan 2024 11:00,-3,4.25\n",
    "day;x;tags;y\n01.02.2024;1,5;a,b,c;2000\n02.02.2024;-3;d,e,f;4,25\n",
    "x,tags,y,empty\n1.5,a|b;c,2000,\n-3,d|e;f,4.25,\n",
    "home town  x    y\nNew York   1.5  2000\nRome       -3   4.25\n",
    "x,y\n(1),(2)\n1.5,2000\n-3,4.25\n",
    "x,y\n°C,1/s\n1.5,2000\n-3,4.25\n",
    "x,y\n(1000s),($)\n1.5,2000\n-3,4.25\n",
    " x | y\n---+---\n1.5|2000\n-3|4.25\n(2 rows)\n",
    "# A tibble: 2 × 2\n      x     y\n  <dbl> <dbl>\n1   1.5  2000\n2    -3  4.25\n",
    "             x    y\nMazda RX4  1.5 2000\nValiant     -3 4.25\n",
    "colour,x,y\n#ff0000,1.5,2000\n#abcdef,-3,4.25\n",
    "```\nx,y\n1.5,2000\n-3,4.25\n```\n",
]


@pytest.mark.parametrize("text", SAME_TABLE)
def test_forms_of_one_table(read, text):
    file = read(text)
    assert file.rows("x", "y") == [[1.5, 2000], [-3, 4.25]]
    result = file.fit()
    assert (list(result["weights"]), result["target"]) == (["x"], "y")


@pytest.mark.parametrize("name", ["Größe", "€", "m²", "°C"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(read, encoding, name):
    file = read(f"{name};Preis\n1,5;€2\n3;€4\n", saved_as=encoding)
    assert file.rows(name, "Preis") == [[1.5, 2], [3, 4]]


@pytest.mark.parametrize(
    ("text", "names", "expected"),
    [
        ("x,y\n1.234,2.345\n", "x y", [[1.234, 2.345]]),
        ("x;y\n1.234;2,5\n", "x y", [[1234, 2.5]]),
        ("x;y\n1,234;0,125\n", "x y", [[1.234, 0.125]]),
        ("x;y\n1,234;1,234,567\n", "x y", [[1234, 1234567]]),
        ("x;y\n1 234,567;1\n", "x y", [[1234.567, 1]]),
        ("x,y,\n5,0,1\n3,0,2\n4,1,3\n", "x y", [[5, 0], [3, 0], [4, 1]]),
        ("x;y\n1.5;2,5\n", "x y", [[1.5, 2.5]]),
        ('x,y\n"1,500","$250,000"\n', "x y", [[1500, 250000]]),
        ('x,y\n1,"12,34,567"\n', "x y", [[1, 1234567]]),
        ("0,1\n1,3\n2,5\n3,7\n", "col1 col2", [[0, 1], [1, 3], [2, 5], [3, 7]]),
        ("Eggs\n\n1,2\n3,4\n", "col1 col2", [[1, 2], [3, 4]]),
        ("Ann,1,2\nBo,3,4\n", "col2 col3", [[1, 2], [3, 4]]),
        ("Ann,NA,\nBo,3,4\n", "col2 col3", [[NAN, NAN], [3, 4]]),
        ("Ann,,\nBo,3,4\n", "col2 col3", [[NAN, NAN], [3, 4]]),
        ("land,2019,2020\nPeru,1.5,2\n", "2019 2020", [[1.5, 2]]),
        ("1950,2000\n1500,1800\n", "col1 col2", [[1950, 2000], [1500, 1800]]),
        (",0,1\n0,1.5,2\n1,3,4\n", "0 1", [[1.5, 2], [3, 4]]),
        (",y\n0.5,1\n1.5,2\n", "col1 y", [[0.5, 1], [1.5, 2]]),
        ("x,y\n?,1\nn/a,***\n2,NaN\n", "x y", [[NAN, 1], [NAN, NAN], [2, NAN]]),
        ("x,y\n1,2\n,\n\n*****\nNA,NA\n,\n", "x y", [[1, 2]] + [[NAN, NAN]] * 3),
        ("who,x\nAnn,1\nBo,\n", "x", [[1], [NAN]]),
        ("x\n1.234\n", "x", [[1.234]]),
        ("7", "col1", [[7]]),
        ("1,5 3,25\n2,5 5,1\n", "col1 col2", [[1.5, 3.25], [2.5, 5.1]]),
        ("x,y,\n1,3,10\n2,5,14\n4,9,21\n", "col3", [[10], [14], [21]]),
        ("x\n1,5\n2\n2,5\n", "x", [[1.5], [2], [2.5]]),
        ('x\nNA\n1\n\n2\n""\n\n', "x", [[NAN], [1], [NAN], [2], [NAN]]),
    ],
)
def test_values(read, text, names, expected):
    assert read(text).rows(*names.split()) == expected


@pytest.mark.parametrize("text", ["floor area\nNA\n", "floor area,y\nNA,NA\n", "floor area,y\n,a"])
def test_a_single_row_with_nothing_in_it(read, text):
    assert read(text).column("floor area") == [NAN]


@pytest.mark.parametrize(
    "cell", ["1O", "abc", "inf", "1e999", "1_000", "1.2.3", "#DIV/0!", "1$2", "--1", "10²", "1 2"]
)
def test_a_typo_is_an_error_only_in_a_column_that_is_asked_for(read, cell):
    file = read(f"x,y\n1,2\n3,{cell}\n5,6\n")
    assert file.column("x") == [1, 3, 5]
    assert f"Line 3, column 'y': '{cell}'" in file.refusal()
    assert file.fit("--skip", "3")["rows"] == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x;y\n1;1.234\n2;2.345\n", "Line 2, column 'y': '1.234' may have decimals or thousands"),
        ('x,y\n1,"1,234"\n', "Line 2, column 'y': '1,234' may have"),
        ("x;y\n1;1.5\n2;2,5\n3;3.5\n", "Line 3, column 'y': '2,5' does not have the decimal mark"),
        ("x,y\n1,5%\n2,0.5\n", "Line 3, column 'y': '0.5' is not in %"),
        ("x,y\n1,$5\n2,€5\n", r"Line 3, column 'y': '€5' is not in \$"),
        ("1,2O\n3,4\n5,6\n", "Line 1, column 'col2': '2O'"),
        ("abc,2\n3,4\n5,6\n", "Line 1, column 'col1': 'abc'"),
        ("x,y\nabc,\n3,4\n", "Line 2, column 'x': 'abc'"),
        ("x,y\nabc,1\n3,2\n4,3\n", "Line 2, column 'x': 'abc'"),
        ('n,x,y\n"a\nb",1,1\nc,2,"2\n3"\nd,3,4\n', "Line 4, column 'y'"),
        ("x,y\n1,2\n3\n5,6\n", "Line 3 should have 2 cells but has 1.*--skip 3"),
        ("x,y\n1,2\n3,4\n5\n", "Line 4 should .* has 1"),
        ("x,y\n1,2,9\n3,4\n5,6\n", "Line 2 should have 2 cells but has 3.*--skip 2"),
        ("x,y\n1,5,2\n2,5,3\n", "Line 2 should .* has 3"),
        ("1,2\n3,4,5\n6,7,8\n", "Line 1 should .* has 2"),
        ('x,n\n1,"a\n2,b\n3,c\n', "Line 2 .* quote"),
        ("0,1\n0.5,1.5\n2.5,3.5\n4.5,5.5\n", "Line 1 may be names or data"),
        ("x,x,y\n1,2,3\n", "More than one column is called 'x'"),
        ("x,y\n1,5,3,2\n2,5,5,1\n", "Line 1 has 2 names, but line 2 has 4"),
        ("x,y\n1,3\n2,5\n4,9\n10 21\n", "Line 5 should have 2 cells"),
        ('n,x,y\nA,1,3\n",2,5\n",3,8\nB,4,9\n', 'Line 3 has a lone "'),
        ("land,2019,2020\nA,1500,1700\nB,2500,2600\n", "--header 1"),
        ("0,1,2\n3,1,4\n1,5,9\n", "--header 1"),
        ("", "is empty"),
        ("\n ,,\n", "is empty"),
        ("x,y\n", "no rows of data"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not plain text"),
        (b"PK\x03\x04\x14\0", "workbook.*CSV"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "workbook.*CSV"),
    ],
)
def test_refusals(read, content, message):
    assert re.search(message, read(content).refusal())


def test_size_limit(read, monkeypatch):
    monkeypatch.setattr(source, "MAX_MEGABYTES", 0)
    assert "over 0 MB" in read("x\n1\n").refusal()


def test_names_match_in_any_letter_case(read):
    file = read("a,A,Floor Area\n1,2,3\n")
    assert file.rows("A", " floor AREA ") == [[2, 3]]
    assert re.search("No column .* 'a', 'A', 'Floor Area'", file.refusal("--target", "price"))


def test_truth_values_are_read_on_request(read):
    assert read("x,sold\n1,TRUE\n2,false\n3,\n").column("sold") == [1, 0, NAN]


def test_notes(read):
    file = read("Eggs\n,x,y\n0,1,2%\n\n,,\n1,3,4%\n")
    assert file.rows("x", "y") == [[1, 2], [NAN, NAN], [3, 4]]
    assert [file.notes.count(word) for word in ("title", "index", "percent")] == [1, 1, 1]
    file = read("x,y\n1,2\n")
    assert (file.column("y"), file.notes) == ([2], "")


def test_a_fault_far_below_the_rows_that_settle_the_layout(read):
    rows = "1;2\n" * 500
    assert "Line 502, column 'y'" in read(f"x;y\n{rows}3;1.234\n").refusal()
    assert read(f"x;y\n{rows}3,5;1.234\n").rows("x", "y")[-1] == [3.5, 1234]


FLOATS = st.floats(allow_nan=False, allow_infinity=False)


@with_one_folder
@given(st.lists(st.tuples(FLOATS, FLOATS), max_size=5), st.sampled_from([",.", ";,", "\t.", " ,"]))
def test_floats_are_read_exactly(read, rows, style):
    rows = [*map(list, rows), [0.5, 0.25]]
    text = "x,y\n" + "".join(f"{x!r},{y!r}\n" for x, y in rows)
    assert read(text.translate(str.maketrans(",.", style))).rows("x", "y") == rows


@settings(with_one_folder, max_examples=300)
@given(st.text('01.,;\t "\n-x#%', max_size=30))
def test_any_text_gives_a_fit_or_a_sentence(read, text):
    file = read(text)
    try:
        assert math.isfinite(file.fit()["cost"])
    except file.Refused as error:
        assert str(error).endswith(".\n")
