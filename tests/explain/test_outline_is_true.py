"""Whatever the graph and the room, an outline invents nothing and drops nothing uncounted."""

import math
import random
import re

import pytest
from support import random_function

from neuron import MLP, NumericalError, Value, dot, maximum, softmax
from neuron.engine.core import walk
from neuron.engine.graph import Graph
from neuron.explain.explanation import ROOM_ON_A_PAGE
from neuron.explain.levels import is_small
from neuron.explain.outline import ROOMS_ON_A_SLIDE, Outline
from neuron.explain.rows import SHARED
from neuron.explain.steps import Writer
from neuron.formula.names import spelling
from neuron.formula.notation import Notation
from neuron.formula.parser import parse

SEEDS = range(12)
ROOMS = 7, ROOMS_ON_A_SLIDE[0], ROOM_ON_A_PAGE
# Labels that repeat, that are formulas, and that the outline would like for itself
AWKWARD = ["w", "w", "w1", "w₁", "x", "y", "x1", "J", "u₁", "u2", "ℓ", "ℓ₂", "Σℓ", "p*q", "p + q"]
EXACT = Notation(exact=True)


def leaves(dice, count, letter="w"):
    return [Value(dice.uniform(0.2, 1.2), f"{letter}{index}") for index in range(count)]


def network(dice):
    output = dice.choice(["linear", "sigmoid", "softmax"])
    width = 3 if output == "softmax" else dice.choice([1, 2])
    model = MLP(2, [dice.randint(1, 4), width], output=output, seed=dice.randrange(99))
    rows = range(dice.choice([1, 2, 4, 9]))
    X = [[dice.random(), dice.random()] for _ in rows]
    return model.cost(X, [[float(k == row % 3) for k in range(width)] for row in rows])


def penalised(dice):
    cost = network(dice)
    squares = [p * p for p in Graph(cost).leaves]
    return dice.choice([cost + 0.01 * sum(squares), sum(squares, cost)])


def series(dice):
    (x,) = leaves(dice, 1)
    return sum(x**k / math.factorial(k) for k in range(dice.randint(2, 25)))


def rows_by_hand(dice):
    w, b = leaves(dice, 2)
    data = dice.choice([float, Value, lambda number: Value(number, "x")])
    total = dice.choice([0, Value(0)])
    for _ in range(dice.choice([2, 3, 5, 12])):
        total += (w * data(dice.random()) + b - dice.random()) ** 2
    return total / 2


def recurrence(dice):
    h, w, u = leaves(dice, 3)
    errors = []
    for _ in range(dice.randint(1, 15)):
        h = (w * h + u * dice.random()).tanh()
        errors.append((h - dice.random()) ** 2)
    return dice.choice([h, sum(errors)])


def classes(dice):
    logits = leaves(dice, dice.choice([2, 4, 20]))
    p = softmax([dice.choice([each, each * each]) for each in logits])
    return dice.choice([-p[1].log(), p[0] * p[1], dot(p, logits)])


def wide(dice):
    w = leaves(dice, dice.choice([3, 30, 80]))
    return dice.choice([dot(w, leaves(dice, len(w), "x")).sin(), maximum([e.sin() for e in w])])


def anything(dice):
    while True:
        try:
            result = random_function(dice, 3, dice.randint(1, 40))(*leaves(dice, 3))
            if isinstance(result, Value) and Graph(result).gradients:
                return result
        except NumericalError:
            continue


KINDS = network, penalised, series, rows_by_hand, recurrence, classes, wide, anything


def graph_of(kind, seed):
    dice = random.Random(seed)
    root = kind(dice)
    if seed % 2:
        nodes = walk(root)
        for node in dice.sample(nodes, min(len(nodes), dice.randint(1, 6))):
            node.label = dice.choice(AWKWARD)
    return Graph(root)


def read_back(text, numbers):
    """The number that `text` gives. A name that is a formula must come in brackets."""
    known = {name: Value(number) for name, number in numbers.items()}
    for index, name in enumerate(sorted(numbers, key=len, reverse=True)):
        if re.search(r"[*+(]", name):
            known[f"name_{index}"] = known[name]
            alone = rf"(^|(?<=\()|(?<=, )){re.escape(name)}(?=$|[),])"
            text = re.sub(re.escape(name) if "(" in name else alone, f"name_{index}", text)
    return parse(text, known).data


def assert_all_is_shown_or_counted(outline, graph, room):
    shown = {box.node for box in outline.boxes}
    hidden = [leaf for leaf in graph.leaves if leaf not in shown]
    assert sum(1 for leaf in hidden if leaf.label) <= outline.leaves_left_out <= len(hidden)
    assert outline.output is outline.boxes[-1]
    if is_small(graph):
        assert (hidden, outline.left_out) == ([], 0)
    else:
        assert len(outline.boxes) <= room
    if any(box.is_cut or box.hidden_inputs for box in outline.boxes):
        assert outline.left_out or outline.leaves_left_out
    if outline.lanes:
        assert any(box.lane != SHARED for box in outline.boxes)


def numbers_by_name(outline):
    """No name may come with two numbers, nor two boxes with one name."""
    names = [spelling(name) for name in [*(box.name for box in outline.boxes), *outline.row_data]]
    assert len(set(names)) == len(names)
    numbers = {box.name: box.value for box in outline.boxes} | outline.row_data
    for box in outline.boxes:
        for leaf in walk(box.formula) if box.formula is not None else []:
            if leaf.label:
                assert numbers.setdefault(leaf.label, leaf.data) == leaf.data
    return numbers


def assert_gradients_add_up(outline, graph):
    for box in outline.boxes[:-1]:
        shares, truth = outline.shares(box), graph.gradients[box.node]
        if all(map(math.isfinite, [truth, *shares])):
            close = pytest.approx(truth, abs=1e-12 * (1 + sum(map(abs, shares))))
            assert box.gradient == close
            assert sum(shares) == close


@pytest.mark.parametrize("kind", KINDS)
def test_the_outline_is_true(kind):
    for seed in SEEDS:
        graph = graph_of(kind, seed)
        for room in ROOMS:
            outline = Outline(graph, room=room)
            assert_all_is_shown_or_counted(outline, graph, room)
            assert_gradients_add_up(outline, graph)
            numbers = numbers_by_name(outline)
            for box in outline.boxes:
                assert box.value == pytest.approx(graph.numbers[box.node])
                if box.formula is not None:
                    text = EXACT.write(box.formula, EXACT.symbol).text
                    assert read_back(text, numbers) == pytest.approx(box.value), (seed, text)
            for step in Writer(outline, Notation, digits=17).steps():
                for part in step.parts[1:]:
                    if not re.search("[…∂]|undefined", part):
                        assert read_back(part, numbers) == pytest.approx(step.result), (seed, step)
