import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from pypdf import PdfReader
from pytest import approx
from support import ROOT

from neuron import Value, draw, slides
from neuron.cli.main import main
from neuron.formula.parser import parse

HOMES = "town,Area,Rooms,Price\nA,1,1,12\nB,2,0,21\nC,3,2,33\nD,NA,1,40\nE,5,1,52\n"
EGGS = ["(w*x + b - y)^2 / 2", "w=10", "x=3", "b=1", "y=30"]


@pytest.fixture
def run(capsys):
    Path("homes.csv").write_text(HOMES)
    return lambda *words: (main(list(words)), *capsys.readouterr())


@pytest.mark.parametrize("encoding", ["utf-8", "ascii", "cp1252"])
def test_demo_on_any_console_with_no_dot(encoding):
    environment = os.environ | {"PYTHONIOENCODING": encoding, "PATH": "", "PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-m", "neuron", "demo", "--out", "new/folder"]
    out = subprocess.check_output(command, env=environment).decode(encoding).replace("−", "-")
    for expected in "= 30", "13.5375", "-14.25", "-4.75", "1.525", "1.88125", "12, 14, 16":
        assert expected in out
    assert "\\u" not in out
    assert sorted(os.listdir("new/folder")) == ["cost.svg", "neuron.svg"]


def test_demo_with_a_system_library_missing(run, monkeypatch, tmp_path_factory):
    monkeypatch.setenv("PATH", "")
    folder = tmp_path_factory.mktemp("broken")
    (folder / "pygraphviz.py").write_text("raise ImportError('libX11.so.6')")
    monkeypatch.setenv("PYTHONPATH", str(folder))
    status, out, err = run("demo")
    assert (status, "13.5375" in out, "libx11-6" in err) == (0, True, True)
    assert sorted(os.listdir()) == ["cost.dot", "homes.csv", "neuron.dot"]


def test_draw_and_explain(run):
    assert run("draw", "-x^2", "x=-1/2", "-o", "g.dot")[0] == 0
    assert "∂J/∂x = 1<" in Path("g.dot").read_text(encoding="utf-8")
    assert "= 1 × 3 = 3" in run("explain", *EGGS)[1]
    assert run("explain", "--format", "markdown", *EGGS)[1].startswith("### Forward")
    run("explain", EGGS[0], "-o", "steps.tex", *EGGS[1:])
    assert Path("steps.tex").read_text(encoding="utf-8").startswith(r"\documentclass")


def test_slides(run):
    status, out, _ = run("slides", *EGGS)
    assert (status, out) == (0, f"Wrote slides.pdf (steps: {len(PdfReader('slides.pdf').pages)})\n")


@pytest.mark.parametrize(
    ("words", "options"),
    [
        (["--digits", "2"], {"digits": 2}),
        (["--theme", "dark"], {"theme": "dark"}),
        (["--transparent"], {"transparent": True}),
        (["--title", "-x is down"], {"title": "-x is down"}),
        (["--no-legend"], {"legend": False}),
        (["--blanks"], {"blanks": True}),
        (["--no-gradients"], {"gradients": False}),
        (["--detail", "circuit"], {"detail": "circuit"}),
    ],
)
def test_an_option_does_what_it_does_in_python(run, words, options):
    J = parse("w*x", {"w": Value(1.2345, "w"), "x": Value(3, "x")})
    run("draw", "w*x", "w=1.2345", *words, "x=3", "-o", "g.dot")
    assert Path("g.dot").read_bytes() == draw(J, **options).pipe("dot")
    run("slides", "w*x", "w=1.2345", *words, "x=3", "-o", "{}.dot")
    for index, frame in enumerate(slides(J, **options)):
        assert Path(f"{index}.dot").read_bytes() == frame.pipe("dot")


def test_explain_to_a_count_of_digits(run):
    out = run("explain", "w*x", "w=1.2345", "x=3", "--digits", "2")[1]
    assert "3.7" in out
    assert "3.70" not in out


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ([*EGGS, "--wrt", "w", "--answer", "3"], 0),
        ([*EGGS, "--wrt", "w", "--answer", "-3"], 1),
        ([EGGS[0], "--wrt", "y", "--answer", "-(w*x+b-y)"], 0),
        (["-h*x", "--wrt", "x", "--answer", "-h"], 0),
        (["ln(x - 50)", "--wrt", "x", "--answer", "1/(x - 50)"], 0),
        (["θ₁*x", "x", "=", "2", "--wrt", "θ1", "--answer", "x"], 0),
        (["relu(x)", "--wrt", "x", "--answer", "1"], 1),
        (["e*x", "e=2", "--wrt", "e", "--answer", "x"], 0),
    ],
)
def test_check(run, words, status):
    assert run("check", *words)[0] == status


def test_fit_save_and_predict(run):
    status, out, err = run("fit", "homes.csv", "--save", "m.json", "--report", "r.html")
    assert status == 0
    assert out.splitlines()[0] == "Price = 10·Area + 1·Rooms + 1"
    assert "R² = 1\n4 rows used, 1 dropped" in out
    assert "Target: Price. Features: Area, Rooms." in err
    assert "Left out: town" in err
    assert "Price = 10·Area" in Path("r.html").read_text(encoding="utf-8")
    Path("new.csv").write_text("ROOMS;area\n1;2,5\n;1\n0;1\n")
    rows = list(csv.reader(run("predict", "m.json", "new.csv")[1].splitlines()))
    assert rows[0] == ["prediction"]
    assert [float(cell) if cell else None for (cell,) in rows[1:]] == approx([27, None, 11])


def test_an_option_may_be_joined_to_its_value(run):
    assert list(json.loads(run("fit", "homes.csv", "--features=Area", "--json")[1])["weights"]) == [
        "Area"
    ]


def test_fit_options(run):
    words = "--target", "area", "--features", "price", "--no-bias", "--json"
    result = json.loads(run("fit", "homes.csv", *words)[1])
    assert result["weights"] == {"Price": approx((12 + 42 + 99 + 260) / (144 + 441 + 1089 + 2704))}
    assert [result[key] for key in ("bias", "rows", "dropped_rows", "converged")] == [0, 4, 1, True]
    Path("pass.csv").write_text("1,0\n2,0\n3,1\n4,1\n")
    status, out, err = run("fit", "pass.csv", "--logistic")
    assert (status, "accuracy = 1" in out, "separable" in err) == (0, True, True)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["draw", "w*x", "w=1"], "unknown name x"),
        (["draw", "x", "x=abc"], "not a finite number"),
        (["draw", "x", "+", "1"], "NAME=NUMBER"),
        (["draw", "x", "x=1", "-o", "g.gif"], ".svg"),
        (["draw", "x", "x=1", "--theme", "blue"], "light, dark"),
        (["draw", "x", "x=1", "--digits", "99"], "1 to 17"),
        (["slides", "x", "x=1", "--digits", "-1"], "from 1 to 17"),
        (["slides", "x", "x=1", "--detail", "all"], "circuit"),
        (["slides", "x", "x=1", "-o", "g.svg"], "g{}.svg"),
        (["slides", "x", "x=1", "-o", "g.mp4"], ".gif"),
        (["slides", "x", "x=1", "-o", "none/g.pdf"], "none: No such folder"),
        (["explain", "ln(x)", "x=0"], "log(0.0)"),
        (["check", "w*x", "--wrt", "q", "--answer", "1"], "no q"),
        (["check", "w*x", "--wrt", "w", "--answer", "q"], "unknown name q"),
        (["check", "w*x", "w=1", "--wrt", "w", "--answer", "6"], "give numbers for x"),
        (["fit", "none.csv"], "none.csv"),
        (["fit", "homes.csv", "--target", "cost"], "'Price'"),
        (["fit", "homes.csv", "--target", "town"], "must repeat"),
        (["fit", "homes.csv", "--logistic"], "Line 2, column 'Price'"),
        (["fit", "homes.csv", "--lr", "5"], "stable below"),
        (["fit", "homes.csv", "--lr", "-1e-3"], "above 0"),
        (["fit", "homes.csv", "--save", "./homes.csv"], "overwrite"),
        (["predict", "homes.csv", "homes.csv"], "not a saved"),
    ],
)
def test_bad_input_gets_one_message(run, words, message):
    status, out, err = run(*words)
    assert (status, out, os.listdir()) == (2, "", ["homes.csv"])
    assert message in err
    assert Path("homes.csv").read_text() == HOMES
