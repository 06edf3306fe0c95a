import math
import random
import re
import subprocess
import sys

import mpmath
import pytest
from support import ROOT, outline_of, svg_texts

from neuron import MLP, Op, Value, check, draw, explain
from neuron.check.marking import mark_text
from neuron.cli.main import main
from neuron.engine.graph import Graph
from neuron.formula.parser import parse
from neuron.text import number

CROSS_ENTROPY = "z = w*x; a = sigmoid(z); -y*log(a) - (1-y)*log(1-a)"


def graph_of(formula, **numbers):
    return Graph(parse(formula, {name: Value(each, name) for name, each in numbers.items()}))


def short(number, digits=3):
    return float(f"{number:.{digits}g}")


@pytest.mark.parametrize(
    ("formula", "right", "wrong"),
    [
        ("relu(0.01*x - 1)", "0.01*step(x - 100)", "0*x"),
        ("relu(x - 1e6)", "step(x - 1e6)", "step(x)"),
        ("abs(x*y - 5000)", "y*sign(x*y - 5000)", "-y"),
        ("max(x, 300*y)", "step(x - 300*y)", "0*x"),
        ("relu(relu(x - 50) - 7000)", "step(x - 7050)", "step(x - 50)"),
        ("(x*y - 1)^2 + 0.01*abs(x)", "2y(xy - 1) + 0.01x/|x|", "2y(xy - 1) + 0.01"),
        ("relu(x*y)", "y*step(x*y)", "y"),
        ("abs(x)*abs(y)", "sign(x)*abs(y)", "y"),
        ("relu(exp(x) - 1e40)", "exp(x)*step(exp(x) - 1e40)", "0*x"),
        ("huber(x/1e7)", "max(-1, min(1, x/1e7))/1e7", "min(1, x/1e7)/1e7"),
        ("huber(x, 0, y)^2", "2*huber(x, 0, y)*max(-y, min(y, x))", "x^3"),
        ("sqrt((x - 5e7)^2)", "sign(x - 5e7)", "-1 + 0*x"),
        ("x*step(x - 8e8)", "step(x - 8e8)", "0*x"),
        ("softplus(x - 1e7)", "sigmoid(x - 1e7)", "0*x"),
        ("max(x + y + 1e8, y + 1e8)", "step(x)", "x/x"),
        ("x^2", "2*x", "2*x + relu(x - 1e9)"),
        ("x + 1e-9*x^2", "1 + 2e-9*x", "x/x"),
        ("tanh(x + 1e6)", "sech(x + 1e6)^2", "1 - tanh(x + 1e6)"),
        ("relu(x - 2)", "(1 + sign(x - 2))/2", "sign(x - 2)"),
    ],
)
def test_leaving_out_one_side_of_a_kink_is_wrong(formula, right, wrong):
    graph = graph_of(formula, x=2, y=3)
    assert mark_text(graph, "x", right)
    assert not mark_text(graph, "x", wrong)


def test_the_kink_of_a_users_operation_has_two_sides():
    leaky = Op("leaky", lambda x: max(x, x / 10), lambda x: 1.0 if x > 0 else 0.1)
    x = Value(1, "x")
    assert check(leaky(2 * x), x, answer="0.2 + 1.8*step(x)")
    assert check(leaky(2 * x), x, answer="2 + 0*x").slip == "kink"


@pytest.mark.parametrize("y", [0, 1])
@pytest.mark.parametrize("w", [-5, 0.1, 5, 7])
def test_the_rounding_of_the_graph_is_allowed_for(w, y):
    graph = graph_of(CROSS_ENTROPY, w=w, x=5, y=y)
    assert mark_text(graph, "w", "(a - y)*x")
    assert mark_text(graph, "w", "(-y/a + (1-y)/(1-a))*a*(1-a)*x")
    for wrong in "a - y", "1.001*(a - y)*x", "(a - y)*x*a", "0*x", "(a - 1)*x":
        assert not mark_text(graph, "w", wrong)


@pytest.mark.parametrize(
    ("formula", "numbers", "answer", "is_right"),
    [
        ("(w*x-y)^2/2 + 0.01*w^2", {"w": 2, "x": 3, "y": 3}, "9", False),
        ("(w*x-y)^2/2 + 0.01*w^2", {"w": 2, "x": 3, "y": 3}, "9.04", True),
        ("tanh(x*w + x)*w", {"w": 3, "x": 2}, "0.9999998", True),
        ("(sigmoid(w*2) - 1)^2", {"w": 0.35}, "2*(0.668-1)*0.668*(1-0.668)*2", True),
        ("(sigmoid(w*2) - 1)^2", {"w": 0.35}, "-0.28", False),
        ("(sigmoid(w*2) - 1)^2", {"w": 6}, "0", False),
        ("(w + 0.2 - 0.3)^2", {"w": 0.1}, "0", True),
        ("sin(w)", {"w": math.pi / 2}, "0", True),
        ("relu(w*3 - 6)", {"w": 2}, "-3", False),
        ("abs(w)", {"w": 0}, "-1", True),
        ("relu(w)", {"w": 0}, "1", True),
        ("w/4000", {"w": 1}, "≈ 2.5 x 10^-4", True),
        ("z = w*1.82 + 1.9; (z - 1)^2 + 0.01*w^2", {"w": -0.2}, "1.96", True),
        ("z = w*0.13 + 1.02; a = sigmoid(z); (a - 1)^2", {"w": 1.19}, "-0.0112", True),
    ],
)
def test_a_number_is_right_within_a_hundredth_unless_it_is_a_slip(
    formula, numbers, answer, is_right
):
    assert bool(mark_text(graph_of(formula, **numbers), "w", answer)) == is_right


def test_working_with_three_digits_is_right():
    rng = random.Random(0)
    for _ in range(200):
        w, x, y = round(rng.uniform(-1, 1), 2), round(rng.uniform(0.5, 3), 1), rng.choice([0, 1])
        graph = graph_of("(sigmoid(w*x) - y)^2", w=w, x=x, y=y)
        exact = 1 / (1 + mpmath.exp(-w * x))
        truth, worked = (float(2 * (p - y) * p * (1 - p) * x) for p in (exact, short(float(exact))))
        for answer in short(truth), worked, short(worked):
            assert mark_text(graph, "w", str(answer)), (w, x, y)
        assert not mark_text(graph, "w", str(1.04 * truth)), (w, x, y)


def test_working_that_strays_far_lets_in_nothing_but_its_own_result():
    graph = graph_of("sigmoid(w)", w=5)  # 0.993 × (1 − 0.993) is 4.6% too large
    verdicts = [mark_text(graph, "w", each) for each in ("0.00665", "0.00695", "0.0068", "0.0064")]
    assert [*map(bool, verdicts)] == [True, True, False, False]


def test_names_are_those_of_the_picture_at_hand():
    graph = graph_of("tanh(a*b + c*d) * (a + 1)", a=0.2, b=3, c=-1, d=0.5)
    for detail in "full", "top":
        for step in explain(graph.root, detail=detail).steps:
            if step.phase == "backward" and step.is_total:
                verdict = mark_text(graph, step.name, repr(step.result))
                assert str(verdict).endswith(f"= {number(step.result)}.")


def test_a_wrong_verdict_shows_two_different_numbers():
    graph = graph_of("w^2/2", w=1)
    text = str(mark_text(graph, "w", "1.0000004*w"))
    assert "= 1, but your answer gives 1.0000004" in text
    assert "factor of 0.9999996" in text


@pytest.mark.parametrize("name", ["u₁", "u1", "u_1"])
def test_the_names_of_the_picture_are_known(name):
    w, x = Value(2, "w"), Value(3, "x")
    J = (product := w * x) ** 2
    assert "u₁ = w·x" in svg_texts(draw(J))
    assert "u₁ = w·x" in str(explain(J))
    assert check(J, w, answer=f"2*{name}*x")
    assert not check(J, w, answer=f"2*{name}*w")
    assert mark_text(Graph(J), name, "12")
    assert check(J, w, answer=f"{name} = 2*w; t = {name}; t*x^2")
    assert check(J, w, answer=f"t = {name}; 2*t*x")
    assert product.label == ""


def test_twins_and_rows_go_by_their_names():
    first, second = Value(2, "w"), Value(3, "w")
    J = first * second**2
    assert "∂J/∂w₂ = 9" in svg_texts(draw(J))
    assert check(J, first, answer="w1^2")
    assert "Compare with w₁²" in str(check(J, first, answer="w2^2"))
    w, b = Value(0.5, "w"), Value(1, "b")
    J = sum((w * x + b - y) ** 2 for x, y in [(2, 5), (3, 7)])
    assert check(J, w, answer="2*(ŷ₁ - 5)*2 + 2*(yhat2 - 7)*3")


@pytest.mark.parametrize("room", [16, 7, 60])
def test_every_box_of_a_large_graph_can_be_asked_for(room):
    graph = Graph(MLP(2, [3, 3, 1], seed=0).cost([[1, 2]], [1]))
    for box in outline_of(graph.root, room=room).boxes:
        assert mark_text(graph, box.name, repr(box.gradient)), box.name


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("", "empty"),
        ("dJ/dw = ", "empty"),
        (None, "empty"),
        ("1/2x", "two ways"),
        ("2*q", "unknown name q"),
        ("1/0", "no finite"),
        (math.nan, "finite"),
    ],
)
def test_an_unreadable_answer_gets_a_false_verdict(answer, words):
    w = Value(2, "w")
    verdict = check(w * Value(3, "x"), w, answer=answer)
    assert not verdict
    assert words in str(verdict)


def test_an_unknown_node_is_refused():
    with pytest.raises(ValueError, match=r"no u2: it has .*u₁"):
        mark_text(graph_of("(w*x)^2", w=1, x=2), "u2", "1")


@pytest.mark.parametrize(
    ("formula", "wrt", "answer", "status"),
    [
        ("relu(0.01*x - 1)", "x", "0", 1),
        ("x/3", "x", "0.333", 0),
        ("x/3", "x", "0.32", 1),
        ("ln(x)*ln(1-8*x)", "x", "ln(1-8*x)/x - 8*ln(x)/(1-8*x)", 0),
        ("k = 2*3; J = k*w^2", "w", "12*w", 0),
        ("1/(x-3)", "x", "-1/(x^2-6*x+9)", 0),
        ("z=w*x+b; a=sigmoid(z); J=log_loss(a,y)", "w", "(a-y)*x", 0),
        ("z=w*x+b; a=sigmoid(z); J=log_loss(a,y)", "w", "(a-1)*x", 1),
        ("a=sigmoid(w*x); (a-y)^2", "w", "2(a-y)a(1-a)x", 0),
        ("x + 1e-6*x^2", "x", "1", 1),
        ("(w*x)^2", "u1", "2*u1", 0),
        ("(w*x)^2", "w", "", 2),
    ],
)
def test_the_command_with_no_numbers(formula, wrt, answer, status):
    assert main(["check", formula, "--wrt", wrt, "--answer", answer]) == status


def test_the_left_side_of_an_answer_counts():
    graph = graph_of("a*d", a=3, d=4)
    assert mark_text(graph, "a", "dJ/da = d")
    assert mark_text(graph, "d", "df/dd = a")
    assert "slope for d, not ∂J/∂a" in str(mark_text(graph, "a", "dJ/dd = d"))


def test_a_verdict_on_a_number_speaks_of_digits():
    assert "within 1%" in str(mark_text(graph_of("x/3", x=2), "x", "0.32"))
    assert "Unrounded" in str(mark_text(graph_of("sigmoid(w)", w=5), "w", "0.00695"))
    assert not mark_text(graph_of("sin(x)", x=100.4), "x", "0.862")  # cos(100)


@pytest.mark.parametrize("answer", ["-6,135", "dJ/dx = -6,135", "-6,135.0", "-6135,0"])
def test_a_comma_is_read_as_in_the_quiz(answer):
    assert mark_text(graph_of("-6135*x", x=1), "x", answer)
    assert bool(mark_text(graph_of("-6.135*x", x=1), "x", answer)) == answer.endswith("135")


def test_an_answer_that_holds_for_the_given_signs_says_so():
    pendulum = graph_of("2*pi*sqrt(L/g)", L=1, g=9.8)
    assert str(mark_text(pendulum, "L", "pi/sqrt(L*g)")).startswith("Right, for L > 0 and g > 0: ")
    graph = graph_of("y*sqrt(x^2)", x=-2, y=3)
    assert str(mark_text(graph, "x", "-y")).startswith("Right, for x < 0: ")
    assert not mark_text(graph, "x", "y")
    assert mark_text(graph_of("abs(x)*sqrt(L/g)", x=2, L=1, g=9.8), "L", "abs(x)/(2sqrt(Lg))")


@pytest.mark.parametrize(
    ("formula", "answer", "slip", "words"),
    [
        ("(w*x - y)^2", "-2x(wx - y)", "sign", "sign is flipped"),
        ("(w*x - y)^2", "x(wx - y)", "factor", "square"),
        ("(w*x - y)^2/2", "2x(wx - y)", "factor", "½"),
        ("sqrt(w - 1)", "1/sqrt(w - 1)", "factor", "too many."),
        ("w^3", "216", "factor", "too many."),
        ("w^3", "w^2", "factor", "factor of 3"),
        ("3w^2", "2w", "factor", "factor of 3"),
        ("exp(w)", "1", None, "none of"),
        ("sqrt((w - 1)^2)", "w/w", None, "none of"),
        ("sin(w*x)", "cos(wx)", "inner", "inner derivative"),
        ("relu(w*x)", "step(wx)", "inner", "inner derivative"),
        ("w*sin(w)", "sin(w)", "path", "w is used more than once"),
        ("relu(w*x)", "x", "kink", "one side"),
        ("tanh(w*x)*sin(w*x)", "w", None, "none of"),
    ],
)
def test_the_reason_fits_the_formula(formula, answer, slip, words):
    verdict = mark_text(graph_of(formula, w=6, x=0.3, y=1), "w", answer)
    assert (bool(verdict), verdict.slip) == (False, slip)
    assert words in str(verdict)
    assert not re.search(r"\b(u|t\d|m)\b", str(verdict))


def test_a_slip_is_named_when_it_is_rounded_to_three_digits():
    rng = random.Random(0)
    for _ in range(30):
        numbers = {name: round(rng.uniform(0.2, 1.5), 2) for name in "wx"}
        graph = graph_of("a=sigmoid(w*x); (a-y)^2", y=0, **numbers)
        (w,) = [leaf for leaf in graph.leaves if leaf.label == "w"]
        assert "a factor of 2" in str(check(graph.root, w, answer=short(graph.gradients[w] / 2)))


def test_tolerance():
    w = Value(5, "w")
    assert [bool(check(w * w, w, answer=10.15, tolerance=each)) for each in (0.01, 0.02)] == [
        False,
        True,
    ]
    assert not check(w * w, w, answer=10.01, tolerance=1e-4)
    assert (
        main(["check", "w^2", "w=5", "--wrt", "w", "--answer", "10.15", "--tolerance", "0.02"]) == 0
    )
    for tolerance in -0.1, 2, "1%", None, math.nan:
        with pytest.raises(ValueError, match="tolerance is a share"):
            check(w * w, w, answer=10, tolerance=tolerance)


def homework(rng):
    """A formula, its derivative in several forms, and what a slip in the chain rule would give."""
    a, b, c, d = rng.sample([2, 3, 4, 5, 7, 9, -2, -3, -6, 0.5, 12], 4)
    u, v, n = f"({a}x + {b})", f"({c}x + {d})", rng.choice([2, 3, 4])
    square = f"({c * c}x^2 + {2 * c * d}x + {d * d})"
    outer, slope = rng.choice(
        [
            ("sin{}", "cos{}"),
            ("exp{}", "e^{}"),
            ("ln{}", "(1/{})"),
            ("sqrt{}", "(0.5{}^-0.5)"),
            ("tan{}", "sec^2{}"),
            ("tanh{}", "(1 - tanh²{})"),
            ("atan{}", "(1/(1 + {}^2))"),
            ("sigmoid{}", "(exp(-{0})/(1 + exp(-{0}))^2)"),
            ("{}^" + str(n), f"({n}{{}}^{n - 1})"),
        ]
    )
    f, df, cross = outer.format(u), slope.format(u), a * d - b * c
    return rng.choice(
        [
            (f, [f"{a}*{df}", f"{df}*{2 * a}/2"], [df]),
            (
                f"{u}/{v}",
                [f"({a}{v} - {c}{u})/{v}^2", f"{cross}/{square}", f"{a}/{v} - {c}{u}/{square}"],
                [f"{a}/{v}"],
            ),
            (f"x*{f}", [f"{f} + {a}x*{df}", f"x({f}/x + {a}*{df})"], [f, f"{f} + x*{df}"]),
            (
                f"{f}/{v}",
                [f"({a}{v}*{df} - {c}*{f})/{square}", f"{a}*{df}/{v} - {c}*{f}/{v}^2"],
                [f"({a}{v}*{df} - {f})/{square}"],
            ),
            (f"{v}^3", [f"{3 * c}{v}^2", f"{3 * c}{square}"], [f"3{square}"]),
        ]
    )


def test_homework_is_right_in_any_usual_form_and_no_slip_passes(capsys):
    for seed in range(60):
        formula, right, wrong = homework(random.Random(seed))
        for answer in right + wrong:
            status = main(["check", formula, "--wrt", "x", "--answer", answer])
            assert status == (answer not in right), (formula, answer, capsys.readouterr())


def test_marking_and_formulas_need_only_the_standard_library():
    code = """
import sys
before = set(sys.modules)
from neuron import Value, check, formula
w = Value(2, "w")
assert check(w**3) and check((w * w).tanh(), w, answer="2w(1 - tanh^2(u1))") and formula(w)
assert not check(w**3, w, answer=1) and not check(w**3, w, answer="w")
print(*{name.partition(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
"""
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT).split() == [b"neuron"]


def test_the_gradients_own_two_digits_are_right_though_a_slip_rounds_to_them():
    a, b, c = Value(-1.4, "a"), Value(1.1, "b"), Value(1.5, "c")
    assert check(((a * (a * b + c).tanh() + c).tanh() - 1) ** 2, a, answer=0.044)  # 0.0438888


@pytest.mark.parametrize("answer", ["5; 7; 6", "6\n5", "2*x\n+ 1", "2 x 3", "1 x 2 x 3"])
def test_several_answers_or_an_x_for_times_get_no_mark(answer):
    x = Value(3, "x")
    verdict = check(x**2, x, answer=answer)
    assert not verdict
    assert not verdict.is_readable
