"""What a file cannot say, the user is asked, and each question has an option that answers it."""

import pytest
from pytest import approx

ROWS = "0.5,1.25,3.5\n1.5,0.75,5.5\n2.5,3.25,7.5\n3.5,2.75,9.5\n"


@pytest.mark.parametrize("first", ["1,2,3", "0,1,2", "100,200,300", "2019,2020,2021"])
def test_a_first_row_of_numbers_that_is_unlike_the_rest_is_not_fitted(read, first):
    file = read(f"{first}\n{ROWS}")
    try:
        assert file.fit()["rows"] == 4
    except file.Refused as question:
        assert "--header 1" in str(question)
    assert file.fit("--header", "1")["target"] == first.split(",")[-1]
    assert file.fit("--header", "0")["rows"] == 5


def test_years_above_flags_are_a_header(read):
    result = read("land,2019,2020\nA,0,1\nB,1,1\nC,1,0\nD,0,0\n").fit()
    assert (result["target"], result["rows"]) == ("2020", 4)


def test_header_names_the_line(read):
    file = read("a,b\nrun,7\nx,y\n1,3\n2,5\n", "--header", "3")
    assert file.rows("x", "y") == [[1, 3], [2, 5]]


@pytest.mark.parametrize(("given", "written"), [(":", ":"), ("tab", "\t"), ("space", " ")])
def test_separator(read, given, written):
    file = read("x:y\n1:3\n2:5\n".replace(":", written), "--separator", given)
    assert file.rows("x", "y") == [[1, 3], [2, 5]]


def test_skip_settles_a_ragged_line_and_keeps_the_others_in_place(read):
    file = read("x,y\n1,3\n2,5,oops\n4,9\n")
    assert "--skip 3" in file.refusal()
    assert file.fit("--skip", "3")["dropped_rows"] == 0
    assert read("x,y\n1,3\n2,5,oops\n4,9\n", "--skip", "3").column("y") == [3, None, 9]


def test_a_table_as_r_prints_it(read):
    result = read(
        "   group rating\n1      1    3\n2      1    3\n3      2    5\n10     4    9\n"
    ).fit()
    assert (result["target"], result["weights"]) == ("rating", approx({"group": 2}))


def test_line_breaks_and_prose_in_cells(read):
    broken = 'note,hours,score\n"late,\n1,2",1,3\n"ill\n\nfor a day",2,5\nfine,4,9\n'
    prose = "what it is,hours,score\nvery good indeed,1,3\nnot so good,2,5\nas was hoped,4,9\n"
    for text in broken, prose:
        assert read(text).rows("hours", "score") == [[1, 3], [2, 5], [4, 9]]


def test_a_column_of_codes_is_text(read):
    codes = ["A/5 21171", "PC 17599", "113803", "373450", "330877", "PP 9549", "17463", "349909"]
    text = "ticket,x,y\n" + "".join(f"{code},{n},{n % 3}\n" for n, code in enumerate(codes))
    file = read(text)
    assert list(file.fit()["weights"]) == ["x"]
    assert "ticket (text)" in file.notes


def test_rows_with_gaps_are_no_title(read):
    file = read("a,b,c\nred,NaN,NaN\nblue,NaN,NaN\nred,1,3\nblue,2,5\n")
    assert file.column("c") == [None, None, 3, 5]


def test_too_few_rows_names_the_columns_with_gaps(read):
    question = read("a,b,c,y\n1,,3,1\n2,,,4\n3,,1,2\n4,5,6,7\n").refusal()
    assert "b (3), c (1)" in question
    assert "--features" in question


def test_categories_that_differ_in_letter_case_are_named(read):
    file = read("gene,y\nAA,1\nAa,2\naa,3\nAA,1\nBB,5\nBB,6\n")
    file.fit("--features", "gene")
    assert all(repr(name) in file.notes for name in ("AA", "Aa", "aa"))


def test_a_column_that_is_given_twice_is_named(read):
    assert "'dose'" in read("dose,y\n1,2\n2,4\n").refusal("--features", "dose", "DOSE")
    assert "'dose'" in read("dose,dose,y\n1,1,2\n2,3,4\n").refusal()


def test_a_table_as_r_writes_it_with_commas(read):
    rows = "".join(f'"{n}",{n % 7},{2 * (n % 7)}\n' for n in range(1, 13))
    assert read(f'"x","y"\n{rows}').fit()["weights"] == approx({"x": 2})


def test_south_dakota_is_no_standard_deviation(read):
    assert read("state,x,y\nSC,1,3\nSD,2,9\nTN,4,6\n").fit()["rows"] == 3
