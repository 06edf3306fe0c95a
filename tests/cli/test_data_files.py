"""`fit` and `predict` on the files that people bring."""

import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from neuron import load
from neuron.cli.main import main
from neuron.formula.parser import parse


@pytest.fixture
def run(capsys):
    def command(text, *words, name="fit"):
        Path("d.csv").write_text(text.replace(" / ", "\n") + "\n", encoding="utf-8")
        status = main([name, *(["m.json"] if name == "predict" else []), "d.csv", *words])
        return status, *capsys.readouterr()

    return command


def fitted(run, text, *words):
    status, out, err = run(text, "--json", *words)
    assert status == 0, err
    return json.loads(out)


def predicted(run, text, *words):
    status, out, err = run(text, *words, name="predict")
    assert status == 0, err
    return list(csv.reader(out.splitlines()))


SHOPS = "A,1,12 / B,2,14 / C,3,16 / D,4,18 / E,5,20"
NORTH, SOUTH = "N,1,12 / N,2,14 / N,6,22", "S,3,16 / S,7,24 / S,4,18"


@pytest.mark.parametrize(
    ("rows", "used"),
    [
        (f"{SHOPS} / Total,15,80 / Mean,3,16 / Std dev,1.58,3.16", 5),
        (f"{SHOPS} / Итого,15,80 / Среднее,3,16 / Откл.,1.58,3.16", 5),
        (f"{SHOPS} / 最小,1,12 / 最大,5,20 / 平均,3,16 / 標準偏差,1.58,3.16", 5),
        (f"{SHOPS} / Écart type,1.5811,3.1623", 5),
        (f"{SHOPS} / ,15,80", 5),
        ("a,4,18 / b,37,84 / c,19,48 / d,52,114 / e,26,62 / lo,4,18 / hi,52,114 / span,48,96", 5),
        (
            "a,12,34 / b,15,40 / Q1,27,74 / c,18,46 / d,7,24 / Q2,25,70 / H1,52,144 / e,22,54 / "
            "f,9,28 / Q3,31,82 / g,13,36 / h,30,70 / Q4,43,106 / H2,74,188 / FY,126,332",
            8,
        ),
        (f"{SHOPS} / Median,3,16", 5),
        ("A,1,12 / B,2,14 / Sum:,3,26", 2),
        (f"{SHOPS} / Total,21,102", 5),  # after a row was deleted
        (f"Yhteensä,15,80 / {SHOPS}", 5),
        (f"{NORTH} / N Total,9,48 / {SOUTH} / S Total,14,58", 6),
        (f"{NORTH} / Razem,9,48 / {SOUTH} / Razem,14,58 / Ogółem,23,106", 6),
        (f"{NORTH} / N 計,9,48 / W,8,26 / W 計,8,26 / {SOUTH} / S 計,14,58 / 総計,31,132", 7),
        (f"North,9,48 / {NORTH} / South,14,58 / {SOUTH}", 6),
        (f"{NORTH} / N Average,3,16 / {SOUTH} / S Average,4.67,19.33", 6),
    ],
)
def test_summary_rows_are_skipped_with_a_note(run, rows, used):
    status, out, err = run(f"shop,ads,sales / {rows}")
    assert (status, out.splitlines()[0]) == (0, "sales = 2·ads + 10")
    assert f"{used} rows used\n" in out
    assert "Skipped line" in err


def test_a_total_with_no_label_is_known_to_rounding(run):
    rows = "ads,sales / 1.1,12.3 / 2.4,14.7 / 3.3,16.7 / 4.2,18.5 / 5.6,21.3"
    assert fitted(run, f"{rows} / 16.7,83.4") == fitted(run, rows)
    years = "year,sales / 2019,14 / 2020,17 / 2021,19 / 2022,26"
    assert fitted(run, f"{years} / Summa,76") == fitted(run, years)


@pytest.mark.parametrize(
    "rows",
    [
        "A,1,12 / B,2,14 / C,4,18 / Z,7,44",
        f"{SHOPS} / Итого,15,80 / Рост,0.4,7",
        f"{SHOPS} / Total,2.2,13",
        f"{SHOPS} / Min,1,12 / Max,5,20",
    ],
)
def test_a_row_in_doubt_is_refused(run, rows):
    status, _, err = run(f"shop,ads,sales / {rows}")
    assert (status, "may not be data" in err) == (2, True)


@pytest.mark.parametrize(
    "text",
    [
        "x,y / 1,2 / 2,4 / 3,6",
        "x,y / 1,2 / 2,4 / 3,6 / 6,12",
        "x,y / 100,210 / 300,590 / 400,800 / 250,480",
        "n,ms / 1,3 / 2,6 / 4,13 / 8,25 / 16,49 / 32,97",
        "x,y / 1,3 / 5,11 / 2,5 / 4,9 / 3,7",
        "run,t,y / low,100,40 / low,100,50 / high,200,60 / high,200,70 / centre,150,55",
        "firm,x,y / Shell,4,9 / Total,3,8 / BP,7,15 / Eni,2,4",
        "film,x,y / Up,4,9 / Heat,7,15 / Jaws,2,4 / Total Recall,3,8",
    ],
)
def test_data_that_happens_to_add_up_stays(run, text):
    assert fitted(run, text)["rows"] == text.count(" / ")


def test_random_tables_keep_their_rows_and_lose_their_totals(run):
    dice = np.random.default_rng(0)
    for _ in range(60):
        count, width = dice.integers(8, 40), dice.integers(2, 5)
        rows = dice.uniform(1, 10 ** dice.integers(2, 5), (count, width)).round(dice.integers(3))
        lines = [",".join("abcd"[:width]), *(",".join(map(str, row)) for row in rows)]
        clean = fitted(run, "\n".join(lines))
        assert clean["rows"] == count
        total = ",".join(f"{each:.2f}" for each in rows.sum(axis=0))
        assert fitted(run, "\n".join([*lines, total])) == clean


def counted(header, row):
    return " / ".join([header, *(row(n) for n in range(1, 21))])


@pytest.mark.parametrize(
    ("text", "words", "target", "features"),
    [
        ("h,w / 150,32 kg / 160,40 kg / 175,58 kg", [], "w", ["h"]),
        (
            "sex,h,ok / 0,1,no / 1,2,yes / 0,3,no / 1,3,no / 0,4,yes",
            ["--logistic"],
            "ok",
            ["sex", "h"],
        ),
        ("ok,h,age / 0,1,30 / 1,2,41 / 0,3,25 / 1,4,33", ["--logistic"], "ok", ["h", "age"]),
        ("User ID,x,y,rowId / 507,1,3,1 / 112,2,6,2 / 340,4,9,3", [], "y", ["x"]),
        (counted("编号,x,y", lambda n: f"{n},{n % 7},{n % 5}"), [], "y", ["x"]),
        (counted("x,y,Nummer", lambda n: f"{n % 7},{n % 5},{n}"), [], "y", ["x"]),
        (counted("x,y", lambda n: f"{n},{n % 5}"), [], "y", ["x"]),
        (counted("year,x,y", lambda n: f"{2000 + n},{n % 7},{n % 5}"), [], "y", ["year", "x"]),
        ("rooms,area,y / 1,30,5 / 2,55,9 / 3,60,12 / 4,95,14", [], "y", ["rooms", "area"]),
        (counted("t,x,y", lambda n: f"{14 + n},{n % 7},{n % 5}"), [], "y", ["t", "x"]),
        ("NO,y,Roll No / 12,3,17 / 25,5,4 / 7,2,9", [], "y", ["NO"]),
        ("id,x,y / 1,2,5 / 2,7,1 / 3,3,3", ["--features", "id"], "y", ["id"]),
    ],
)
def test_the_default_columns(run, text, words, target, features):
    result = fitted(run, text, *words)
    assert (result["target"], list(result["weights"])) == (target, features)


@pytest.mark.parametrize(
    ("text", "words", "message"),
    [
        ("a,b,c / 1,2,ca. 30 / 2,5,ca. 40 / 3,1,> 50", [], "not plain numbers"),
        ("a,b,c / 1,2,RM500 / 2,5,RM900 / 3,1,RM70", [], "not plain numbers"),
        ("a,b,c / 1,2,25:30 / 2,5,52:10 / 3,1,31:07", [], "not plain numbers"),
        ("s,x,ok / 0,1,no / 1,2,yes / 0,3,no / 1,4,yse / 0,5,yes", ["--logistic"], "Line 5"),
        ("day,y / 2024-01-05,1 / 2024-02-07,3", ["--features", "day"], "counts the days"),
        ("name,y / Al,1 / Bo,3 / Cy,4", ["--features", "name"], "must repeat"),
        ("x,k / 1,a / 2,b / 3,c / 4,a", ["--target", "k", "--no-bias"], "two classes"),
    ],
)
def test_what_cannot_be_fitted_is_named(run, text, words, message):
    status, _, err = run(text, *words)
    assert (status, message in err) == (2, True), err


def test_the_note_says_how_to_use_a_column(run):
    err = run("day,town,x,y / 2024-01-05,Ash,1,3 / 2024-02-07,Elm,2,5")[2]
    assert "counts the days" in err
    assert "To use town, name it with --target, or among the --features." in err


def test_a_text_feature_is_coded_saved_and_checked(run):
    text = (
        "x,sex,y / 1,male,8 / 2,female,5 / 3,Male,12 / 5,female,11 / 4,,0 / 7,other,13 / 1,male,8"
    )
    out = run(text, "--features", "x", "sex", "--save", "m.json")[1]
    assert out.startswith("y = 2·x + 5·[sex=male] − 2·[sex=other] + 1\n")
    assert "The baseline is female." in out
    assert load("m.json").categories == {"sex": ["female", "male", "other"]}
    _, *rows = predicted(run, "SEX,x / MALE,10 / ,1 / female,0")
    assert [float(cell) if cell else None for (cell,) in rows] == approx([26, None, 1])
    status, _, err = run("sex,x / male,1 / robot,2", name="predict")
    assert (status, "Line 3" in err, "'robot'" in err) == (2, True, True)
    weights = fitted(run, text, "--features", "x", "sex", "--no-bias")["weights"]
    assert weights == approx({"x": 2, "[sex=female]": 1, "[sex=male]": 6, "[sex=other]": -1})


def test_two_classes_get_a_sigmoid(run):
    # With one feature of 0 or 1, the probabilities are the shares in each group.
    text = "x,kind / 0,B / 0,B / 0,M / 1,M / 1,M / 1,M / 1,B"
    assert run(text, "--target", "kind", "--save", "m.json")[1].startswith("P(kind = M) = sigmoid(")
    header, *rows = predicted(run, "x / 0 / 1")
    assert header == ["prediction", "label"]
    assert [(float(p), label) for p, label in rows] == [(approx(1 / 3), "B"), (approx(3 / 4), "M")]


def test_more_classes_get_a_softmax_and_their_labels_stay_text(run):
    a, b, c = "=1+1", "banana", '"c, d"'
    groups = {0: [a, a, b, c], 1: [a, b, b, b, c], 2: []}
    text = " / ".join(["x,kind", *(f"{x},{label}" for x in groups for label in groups[x])])
    assert fitted(run, text, "--logistic", "--target", "kind", "--save", "m.json")["classes"] == [
        a,
        b,
        "c, d",
    ]
    header, first, gap, last = predicted(run, "x / 0 /  / 1")
    assert header == ["P(=1+1)", "P(banana)", "P(c, d)", "label"]
    assert [*map(float, first[:3]), first[3]] == approx([0.5, 0.25, 0.25, "'=1+1"])
    assert (gap, last[3], float(last[1])) == ([""] * 4, "banana", approx(0.6))


def test_predict_keeps_each_line_in_its_place(run):
    run(f"shop,ads,sales / {SHOPS}", "--save", "m.json")
    for text in "1 /  / 3 / 4", "ads / 1 /  / 3 / 4", "ads,z / 1,2 / -200,2 / 3,4 / 4,6":
        _, *rows = predicted(run, text, "--missing", "-200")
        assert [float(cell) if cell else None for (cell,) in rows] == approx([12, None, 16, 18])
    rows = predicted(run, f"shop,ads,sales / {NORTH} / N Total,9,48 / {SOUTH}")
    assert [bool(cell) for (cell,) in rows[1:]] == [True] * 3 + [False] + [True] * 3


def test_the_options_reach_the_reader(run):
    text = "Fläche;Preis / 1.200;240 / 950;190 / 1.500;300"
    status, _, err = run(text)
    assert (status, "--decimal" in err) == (2, True)
    assert fitted(run, text, "--decimal", ",")["weights"] == approx({"Fläche": 0.2})
    Path("ru.csv").write_text("площадь,цена\n1,3\n2,5\n", encoding="cp1251")
    assert main(["fit", "ru.csv", "--encoding", "cp1251", "--target", "цена"]) == 0


@pytest.mark.parametrize("start", [0, 2000, 1.7e9, 1.7e12])
def test_the_printed_equation_gives_the_models_numbers(run, start):
    times = start + np.arange(0, 900, 100)
    values = 20 + 0.0123456789 * (times - start)
    out = run(" / ".join(["t,y", *(f"{t:.0f},{y:.9f}" for t, y in zip(times, values))]))[1]
    right = re.match("y = (.*)", out)[1]
    assert [parse(right, {}, lambda name, t=t: t).data for t in times] == approx(values, rel=1e-5)


def test_rounding_noise_is_not_printed(run):
    assert run("x,y / 0,0 / 3,7")[1].startswith("y = 2.33333·x + 0\n")


@pytest.mark.parametrize("size", [6, 7000])
def test_subtotals_are_found_in_a_long_file(run, size):
    dice, lines = np.random.default_rng(0), ["group,x,y"]
    for group in range(21_000 // size):
        x = dice.integers(1, 500, size)
        lines += [f"g{group},{each},{3 * each + 7}" for each in x]
        lines.append(f"g{group} Ergebnis,{x.sum()},{(3 * x + 7).sum()}")
    result = fitted(run, "\n".join(lines))
    assert (result["rows"], result["bias"]) == (21_000, approx(7))


def test_predict_holds_a_column_to_its_unit(run):
    run("mass,y / 1 kg,3 / 2 kg,5 / 4 kg,9", "--save", "m.json")
    assert float(predicted(run, "mass / 3 kg")[1][0]) == approx(7)
    status, _, err = run("mass / 500 g / 2000 g", name="predict")
    assert (status, "takes it in kg" in err) == (2, True)
    err = run("mass / 1.200 / 1.500", name="predict")[2]
    assert "taken to be in kg" in err
    assert "--decimal" in err


def test_none_is_a_category_except_among_true_and_false(run):
    text = "garage,lift,y / None,True,1 / Attached,False,2 / None,None,4 / Attached,True,3"
    assert fitted(run, text, "--features", "garage")["rows"] == 4
    assert fitted(run, text, "--features", "lift")["rows"] == 3


def test_a_subtotal_that_is_out_of_date_is_refused(run):
    status, _, err = run(f"shop,ads,sales / {NORTH} / N Total,11,62 / {SOUTH}")
    assert (status, "Line 5 is labelled as a summary" in err) == (2, True)


def test_columns_that_are_not_used_may_share_a_name(run):
    text = "note,x,note,y / a,1,b,3 / c,2,d,5 / e,4,f,9"
    assert fitted(run, text)["weights"] == approx({"x": 2})
    assert run(text, "--features", "note")[0] == 2
