"""What a lesson's frames say. No browser is needed for that."""

import re
from pathlib import Path

import numpy as np
import pytest
from pages import deck_in
from support import XS, YS, Curve, values

from neuron import MLP, Module, Neuron, Value, lesson, slides
from neuron.cli.main import main
from neuron.formula.parser import parse

XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]


def frames_of(*arguments, **options):
    lesson(*arguments, "lesson.html", **options)
    return chosen_run()


def chosen_run(path="lesson.html"):
    deck = deck_in(path)
    return deck["runs"][deck["chosen"]]


def write_houses():
    rng = np.random.default_rng(1)
    area, year = rng.integers(40, 220, 30), rng.integers(1930, 2020, 30)
    rooms = area // 35 + rng.integers(0, 3, 30)
    price = 1800 * area + 9000 * rooms + 600 * year + rng.integers(-30000, 30000, 30)
    table = np.column_stack(
        [area, rooms, year, price, price > np.median(price) + 9e4 * rng.normal(size=30)]
    )
    np.savetxt("h.csv", table, "%d", ",", header="area,rooms,year,price,dear", comments="")


@pytest.mark.parametrize("options", ["--target price", "--target dear --logistic"])
def test_the_steps_arrive_at_the_printed_equation(options, capsys):
    write_houses()
    assert main(f"fit h.csv --features area rooms year --report lesson.html {options}".split()) == 0
    frames, equation = chosen_run(), capsys.readouterr().out.splitlines()[0]
    assert frames[-1]["caption"].endswith(equation)
    assert "year′ = (year − 19" in frames[2]["caption"]
    assert "lowest cost: " in Path("lesson.html").read_text("utf-8")


def test_a_report_has_the_warnings_and_a_run_that_blows_up(capsys):
    write_houses()
    command = ["fit", "h.csv", "--target", "price", "--report", "lesson.html", "--lr"]
    assert main([*command, "0.5"]) == 2
    assert "The fit failed: descent blew up" in Path("lesson.html").read_text("utf-8")
    update = next(frame for frame in chosen_run() if frame["phase"] == "update")
    assert "= 0 − 0.5 × " in update["caption"]
    assert main([*command, "0.5", "--steps", "2"]) == 0
    assert "Warning: the cost went from" in Path("lesson.html").read_text("utf-8")


def test_a_report_that_cannot_be_written_costs_no_result(capsys):
    write_houses()
    assert main(["fit", "h.csv", "--target", "price", "--report", "missing/h.html"]) == 2
    printed = capsys.readouterr()
    assert printed.out.startswith("price = ")
    assert "missing/h.html: No such file" in printed.err


def test_a_network_is_shown_whole_on_a_row_that_moves_it():
    model = MLP(2, [4, 1], seed=0)
    before, frames = values(model), frames_of(model, *XOR, steps=40)
    captions = [frame["caption"] for frame in frames]
    assert values(model) == before
    assert sum(bool(re.match(r"h. = tanh\(z.\)", each)) for each in captions[:30]) == 4
    assert "Row 4 of 4: x1 = 1, x2 = 1, y = 0" in frames[0]["texts"].values()
    update = next(frame for frame in frames if frame["phase"] == "update")
    assert "all 17 parameters" in update["caption"]
    assert sum(name.startswith("new") for name in update["parts"]) == 17


def test_an_update_gives_the_next_values_unless_a_leap_says_otherwise():
    frames = frames_of(Neuron(w=0.1), XS, YS)
    reached, expected = 0, None
    for frame in frames:
        parts = frame.get("parts", {})
        if frame["phase"] == "leap":
            first, last = re.match(r"Steps ([\d,]+) to ([\d,]+) go", frame["caption"]).groups()
            assert int(first.replace(",", "")) == reached + 1
            reached, expected = int(last.replace(",", "")), None
        if "status" in parts:
            assert parts["status"].startswith(f"After {reached:,} of")
            assert expected in (None, [parts["now0"], parts["now1"]])
        if frame["phase"] == "update":
            reached, expected = reached + 1, [parts["new0"], parts["new1"]]
    assert reached > 100
    assert "It has arrived" in frames[-1]["caption"]


def test_two_parameters_never_share_a_name():
    class Two(Module):
        def __init__(self):
            self.first, self.second = Neuron(2, w=0.5, activation="tanh"), Neuron(2, w=-0.3)

        def forward(self, x):
            return self.first(x) * self.second(x)

    inputs = frames_of(Two(), *XOR, steps=1)[1]["caption"]
    in_the_picture = re.findall(r"(\S+) = ", inputs)
    in_the_table = re.findall(r"<tr><th>([^<]*)</th><td", Path("lesson.html").read_text("utf-8"))
    assert sorted({*in_the_picture} - {"x1", "x2", "y"}) == sorted({*in_the_table})
    assert len(in_the_table) == 6


def worked_from_the_screen(question):
    """The answer, from nothing but the question's own text."""
    asked, known = question["text"].split("\n")
    if known.startswith("Its paths give: "):
        return sum(parse(n, {}).data for n in re.sub(r" \(.*", "", known[16:]).split(", "))
    title, *facts = re.split(r", (?=\S+ = )", known.removeprefix("Known: "))
    numbers = {name: parse(n, {}).data for name, n in (fact.split(" = ") for fact in facts)}
    above = next((n for name, n in numbers.items() if name.startswith("∂")), 1.0)
    name = re.match(r"∂.*?/∂(\S+)", asked)[1]
    leaves = {name: Value(numbers.get(name, 0.37))}  # a number that is not given must not matter
    formula = title.split(" = ")[1].replace("Σℓ", name)
    parse(formula, leaves, lambda name: numbers.get(name, 0.37)).backward()
    return above * leaves[name].grad


X = np.random.default_rng(0).normal(size=(30, 3))


@pytest.mark.parametrize(
    ("model", "X", "y", "options"),
    [
        (Neuron(w=0.1, bias=False), XS, YS, {"lr": 0.1, "steps": 14}),  # ŷ − y cancels to 1e-8
        (Neuron(3, activation="sigmoid"), X, X[:, 0] + X[:, 1] ** 3 > 0, {"steps": 2}),
        (MLP(3, [2, 1], seed=0), X, X[:, 0] ** 2, {"steps": 2}),
        (Curve(lambda x, a, k: a * (k * x[0] + a).sin(), 1, 2), X[:, 0], X[:, 1], {"steps": 2}),
    ],
)
def test_every_question_can_be_worked_out_from_the_screen(model, X, y, options):
    questions = [f["question"] for f in frames_of(model, X, y, **options) if "question" in f]
    assert len(questions) >= 8
    for question in questions:
        assert worked_from_the_screen(question) == pytest.approx(question["answer"], rel=2e-4)


def test_the_rows_that_a_slide_folds_away_are_given():
    w = Value(0.3, "w")
    slides(sum((w * x - 2 * x) ** 2 for x in range(1, 40)), "s.html")
    last = chosen_run("s.html")[-1]["question"]
    assert last["text"].endswith("(from the other 38 rows)")
    assert worked_from_the_screen(last) == pytest.approx(-3.4 * sum(x * x for x in range(40)))


@pytest.mark.parametrize(
    ("model", "rows", "steps"),
    [(Neuron(3), 6, 5000), (Neuron(200), 300, 50), (MLP(2, [8, 8, 1], seed=0), 5, 30)],
)
def test_a_page_stays_under_a_megabyte_and_runs_to_its_end(model, rows, steps):
    X = np.random.default_rng(0).normal(size=(rows, model.n_inputs))
    frames = frames_of(model, X, X[:, 0] > 0, steps=steps)
    assert Path("lesson.html").stat().st_size < 1_000_000
    assert frames[-1]["parts"]["status"].startswith(f"After {steps:,} of {steps:,} steps")


def test_a_name_that_runs_right_to_left_leaves_the_equation_in_order():
    frames = frames_of(Neuron(names=["سعر البيت"]), XS, [3, 5, 7, 9])
    assert frames[-1]["caption"].endswith("2·سعر البيت\u200e + 1")


def test_a_logistic_lesson_has_its_probability_and_its_error():
    rows = "".join(
        f"{hours},{'pass' if hours % 4 and hours > 3 else 'fail'}\n" for hours in range(12)
    )
    Path("d.csv").write_text("hours,result\n" + rows)
    assert main(["fit", "d.csv", "--logistic", "--report", "lesson.html"]) == 0
    frames = chosen_run()
    assert "ŷ = sigmoid(z)" in frames[0]["texts"].values()
    assert any("multiply to ŷ − y = " in frame["caption"] for frame in frames)
    assert "ends on P(result = pass) = sigmoid(" in frames[-1]["caption"]
    assert "10 of 12 rows right" in frames[-1]["caption"]


def test_the_quiz_of_a_large_network_asks_for_every_gradient_that_it_shows():
    frames = frames_of(MLP(2, [16, 16, 1], seed=0), *XOR, steps=1)
    unasked = [f["caption"] for f in frames if f["phase"] == "backward" and "question" not in f]
    assert {*unasked} <= {"∂ℓ/∂ℓ = 1"}
    assert sum("question" in frame for frame in frames) > 10


def test_a_network_that_is_stuck_is_told_so():
    ending = frames_of(MLP(2, [2, 1], activation="relu", seed=3), *XOR)[-1]["caption"]
    assert "stuck" in ending and "no better than always predicting the mean" in ending
    assert "lowest" not in ending


@pytest.mark.parametrize("seed", range(3))
def test_the_chart_and_the_ending_give_one_lowest_cost(seed):
    ending = frames_of(MLP(3, [2, 1], seed=seed), X, X[:, 0] ** 2, steps=300)[-1]["caption"]
    charted = re.search("lowest cost found: ([^<]*)", Path("lesson.html").read_text("utf-8"))[1]
    assert f"by the default fit, is {charted}." in ending


def test_a_saturated_sigmoid_prints_no_0_over_0_and_no_cost_below_the_lowest():
    X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    lesson(Neuron(2, activation="sigmoid"), X, [0, 0, 0, 1], "and.html")
    page = Path("and.html").read_text("utf-8")
    assert not re.search(r"\b0 / (\(1 − 1\)|0\b(?!\.))", page)
    lowest = re.search(r"lowest cost found: ([^<]+)", page)[1]
    ends = re.findall(r"J has gone from \S+ to (\S+)\. ", page)
    assert all(parse(lowest, {}).data <= parse(end, {}).data for end in ends)


def test_a_label_cannot_end_the_script_that_holds_it():
    slides(Value(2, "</script><b>") * 3, "s.html")
    assert Path("s.html").read_text("utf-8").count("</script>") == 2
