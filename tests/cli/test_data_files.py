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
        (counted("day,x,y", lambda n: f"{n - 1},{n % 7},{n % 5}"), [], "y", ["day", "x"]),
        (counted("subject,x,y", lambda n: f"{n},{n % 7},{n % 5}"), [], "y", ["x"]),
        (counted("x,y,Nr.", lambda n: f"{n % 7},{n % 5},{n}"), [], "y", ["x"]),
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


def test_columns_that_are_not_used_may_share_a_name(run):
    text = "note,x,note,y / a,1,b,3 / c,2,d,5 / e,4,f,9"
    assert fitted(run, text)["weights"] == approx({"x": 2})
    assert run(text, "--features", "note")[0] == 2
