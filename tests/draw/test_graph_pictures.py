"""What stands where in a graph's picture, read from its description."""

import random
import re
from itertools import combinations

import numpy as np
import pytest
from support import four_rows, size_on_a_slide, svg_texts, texts_of, words

from neuron import MLP, Value, draw, maximum, slides, softmax
from neuron.draw.picture import Role


def without_places(diagram):
    return re.sub(r'(pos|lp|width|height)="?[-\d., e]+', "", diagram.source)


def titled(picture, title):
    (node,) = [n for n in picture.nodes if n.role is not Role.TEXT and words(n)[0] == title]
    return node


def wire_from(picture, node):
    return next(words(edge) for edge in picture.edges if edge.tail == node.id and edge.lines)


def product_and_sum():
    """J = (3 × −5 + 7) × 11 = −88, so the slopes are −55, 33, 11 and −8."""
    a, b, c, d = Value(3, "a"), Value(-5, "b"), Value(7, "c"), Value(11, "d")
    return (a * b + c) * d


def random_graph(seed):
    """Up to 20 operations, with some nodes used twice."""
    rng = random.Random(seed)
    nodes = [Value(rng.uniform(0.2, 1.5), f"v{index}") for index in range(rng.randint(1, 12))]
    unused = list(nodes)
    for _ in range(rng.randint(len(nodes), 20) - len(nodes)):
        a, b = unused.pop(rng.randrange(len(unused))), rng.choice(nodes)
        nodes.append(rng.choice([a.tanh(), a.sin(), a * b, a - b, maximum(a, 0.1), a / 3]))
        unused.append(nodes[-1])
    root = unused.pop()
    for other in unused:
        root = root * other if rng.random() < 0.5 else root + other
    return root, [node for node in nodes if node.op is None]


def assert_nothing_overlaps(picture):
    nodes = [node for node in picture.nodes if node.role is not Role.PANEL]
    for a, b in combinations(nodes, 2):
        gap = max(
            abs(a.x - b.x) - (a.width + b.width) / 2, abs(a.y - b.y) - (a.height + b.height) / 2
        )
        assert gap > -0.01, (words(a), words(b))


def test_each_number_is_on_its_own_box_or_arrow():
    picture = draw(product_and_sum(), detail="full").shown
    assert words(titled(picture, "a")) == ["a", "3", "∂J/∂a = −55"]
    assert words(titled(picture, "b")) == ["b", "−5", "∂J/∂b = 33"]
    factors = {name: wire_from(picture, titled(picture, name)) for name in "abcd"}
    assert factors == {"a": ["← ×(−5)"], "b": ["← ×3"], "c": ["← ×1"], "d": ["← ×(−8)"]}
    (edge,) = [edge for edge in picture.edges if edge.tail == titled(picture, "d").id]
    assert [words(node)[1] for node in picture.nodes if node.id == edge.head] == ["−88"]


def test_each_wire_has_its_value_above_and_its_gradient_below():
    picture = draw(product_and_sum(), detail="circuit").shown
    wires = {name: wire_from(picture, titled(picture, name)) for name in "abcd+"}
    assert wires == {
        "a": ["3", "−55"],
        "b": ["−5", "33"],
        "c": ["7", "11"],
        "d": ["11", "−8"],
        "+": ["−8", "11"],
    }


@pytest.mark.parametrize("seed", range(40))
def test_a_small_graph_is_whole_and_readable(seed):
    root, leaves = random_graph(seed)
    drawn = draw(root)
    assert size_on_a_slide(drawn) >= 24
    assert_nothing_overlaps(drawn.shown)
    root.backward()
    for leaf in leaves:
        sums = [each for each in texts_of(drawn) if each.startswith(f"∂J/∂{leaf.label} = ")]
        if not sums:
            node = titled(drawn.shown, leaf.label)
            sums = words(node)[2:] or wire_from(drawn.shown, node)
        shown = sums[-1].split(" = ")[-1]
        assert float(shown.replace("−", "-")) == pytest.approx(leaf.grad, rel=6e-3, abs=1e-12)


def test_the_zero_that_starts_a_sum_is_no_operation():
    terms = [Value(i / 10, f"w{i}") * Value(i - 3, f"x{i}") for i in range(10)]
    texts = svg_texts(draw(sum(terms).tanh()))
    assert {f"{name}{i}" for name in "wx" for i in range(10)} <= {*texts}
    assert svg_texts(draw(sum(Value(1, name) for name in "abc"), detail="circuit")).count("+") == 2


def test_a_cost_with_a_penalty_folds_to_a_slide():
    model, X = MLP(2, [8, 8, 1], seed=0), np.random.default_rng(0).normal(size=(30, 2))
    drawn = draw(model.cost(X, X[:, 0]) + 1e-4 * sum(p * p for p in model.parameters()))
    assert size_on_a_slide(drawn) >= 24
    assert_nothing_overlaps(drawn.shown)


@pytest.mark.parametrize("detail", ["auto", "circuit", "folded"])
def test_a_worksheet_holds_no_answer(detail):
    J = four_rows()[0]
    answers = ["13.5", "−14.2", "−4.75", "−1.9"]
    assert all(answer in draw(J, detail=detail).source for answer in answers)
    for diagram in draw(J, detail=detail, blanks=True), *slides(J, detail=detail, blanks=True):
        assert [answer for answer in answers if answer in without_places(diagram)] == []


def test_the_stored_view_shows_a_forgotten_zero_grad():
    J = product_and_sum()
    J.backward()
    J.backward()
    assert "a.grad = −110" in svg_texts(draw(J, gradients="stored"))
    assert "∂J/∂a = −55" in svg_texts(draw(J, gradients=np.True_))


def test_steps_only_add_to_the_picture():
    frames = slides(product_and_sum(), detail="full")
    views = [frame.shown for frame in frames]
    assert len({(view.size, *((node.x, node.y) for node in view.nodes)) for view in views}) == 1
    shows_it = [any("∂J/∂a = −55" in words(node) for node in view.nodes) for view in views]
    first = shows_it.index(True)
    assert first > 0 and all(shows_it[first:])
    assert frames[first].caption.startswith("∂J/∂a") and frames[first].caption.endswith("−55")


@pytest.mark.parametrize("detail", ["full", "circuit"])
def test_the_lit_arrow_points_the_way_that_the_step_goes(detail):
    for frame in slides(product_and_sum(), detail=detail)[1:]:
        ways = {e.path[-1][0] > e.path[0][0] for e in frame.shown.edges if e.id in frame.shown.lit}
        assert ways <= {not frame.caption.startswith("∂")}
        assert ways or frame.caption == "∂J/∂J = 1"


@pytest.mark.parametrize("sign", ["/", "-", "**"])
@pytest.mark.parametrize(("first", "second"), ["ab", "ba"])
def test_a_gates_first_operand_arrives_above_its_second(sign, first, second):
    a, b = Value(2, "a"), Value(3, "b")
    picture = draw(a * b + eval(f"{first} {sign} {second}"), detail="circuit").shown
    gate = titled(picture, {"/": "÷", "-": "−", "**": "^"}[sign])
    ends = {edge.tail: edge.path[-1][1] for edge in picture.edges if edge.head == gate.id}
    assert ends[titled(picture, first).id] < ends[titled(picture, second).id]


def test_a_gate_with_a_number_says_on_which_side_that_is():
    x = Value(2, "x")
    texts = {
        each.replace("\xa0", " ")
        for each in texts_of(draw(5 / (7 - (3 * x / 4 - 1) ** 2), detail="circuit"))
    }
    assert {"×3", "÷4", "−1", "( )²", "7−( )", "5/( )"} <= texts


@pytest.mark.parametrize("detail", ["auto", "full", "named", "circuit"])
def test_without_computed_gradients_no_line_speaks_of_them(detail):
    J = product_and_sum()
    forward = slides(J, gradients=False, detail=detail)
    assert len(forward) == (2 if detail == "named" else 4)
    for frame in *forward, *slides(J, gradients="stored", detail=detail):
        assert "∂" not in frame.source


@pytest.mark.parametrize("detail", ["auto", "full", "named", "circuit", "top"])
def test_a_worksheet_of_a_softmax_does_not_give_away_its_largest_logit(detail):
    a, b, c = Value(2.4, "a"), Value(1, "b"), Value(1.5, "c")
    J = softmax([a * b * 1.37, c])[0].log()
    for diagram in draw(J, blanks=True, detail=detail), *slides(J, blanks=True, detail=detail):
        assert not re.search(r"3\.28|3\.29", " ".join(texts_of(diagram)))


@pytest.mark.parametrize("detail", ["full", "circuit"])
def test_a_long_graph_is_drawn_in_full(detail, each_graphviz):
    J, w = Value(0.3, "start"), Value(0.5, "w")
    for _ in range(99):
        J = (J * w + 1).tanh()
    assert sum("tanh" in each for each in svg_texts(draw(J, detail=detail))) == 99


@pytest.mark.parametrize(
    ("option", "right"),
    [
        ({"theme": "night"}, "light, dark"),
        ({"gradients": "old"}, "stored"),
        ({"digits": 0}, "1 to 17"),
    ],
)
def test_a_bad_option_lists_the_right_ones(option, right):
    with pytest.raises(ValueError, match=right):
        draw(product_and_sum(), **option)
