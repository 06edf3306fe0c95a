"""Whatever the graph and the room, an outline invents nothing and drops nothing uncounted."""

import math
import random
import re
from itertools import pairwise
from unicodedata import normalize

import pytest
from support import outline_of, random_function, texts_of

from neuron import MLP, NumericalError, Value, dot, draw, explain, maximum, softmax
from neuron.engine.core import walk
from neuron.engine.graph import Graph
from neuron.formula.names import spelling
from neuron.formula.parser import parse

SEEDS = range(7)
# Labels that repeat, that are formulas, and that the outline would like for itself
AWKWARD = ["w", "w", "w1", "w₁", "x", "y", "x1", "J", "u₁", "u2", "ℓ", "ℓ₂", "Σℓ", "p*q", "p + q"]


def leaves(rng, count, letter="w"):
    return [Value(rng.uniform(0.2, 1.2), f"{letter}{index}") for index in range(count)]


def network(rng):
    output = rng.choice(["linear", "sigmoid", "softmax"])
    width = 3 if output == "softmax" else rng.choice([1, 2])
    model = MLP(2, [rng.randint(1, 4), width], output=output, seed=rng.randrange(99))
    rows = range(rng.choice([1, 2, 4, 9]))
    X = [[rng.random(), rng.random()] for _ in rows]
    return model.cost(X, [[float(k == row % 3) for k in range(width)] for row in rows])


def penalised(rng):
    cost = network(rng)
    squares = [p * p for p in Graph(cost).leaves]
    return rng.choice([cost + 0.01 * sum(squares), sum(squares, cost)])


def series(rng):
    (x,) = leaves(rng, 1)
    return sum(x**k / math.factorial(k) for k in range(rng.randint(2, 25)))


def rows_by_hand(rng):
    w, b = leaves(rng, 2)
    data = rng.choice([float, Value, lambda number: Value(number, "x")])
    total = rng.choice([0, Value(0)])
    for _ in range(rng.choice([2, 3, 5, 12])):
        total += (w * data(rng.random()) + b - rng.random()) ** 2
    return total / 2


def recurrence(rng):
    h, w, u = leaves(rng, 3)
    errors = []
    for _ in range(rng.randint(1, 15)):
        h = (w * h + u * rng.random()).tanh()
        errors.append((h - rng.random()) ** 2)
    return rng.choice([h, sum(errors)])


def classes(rng):
    logits = leaves(rng, rng.choice([2, 4, 20]))
    p = softmax([rng.choice([each, each * each]) for each in logits])
    return rng.choice([-p[1].log(), p[0] * p[1], dot(p, logits)])


def wide(rng):
    w = leaves(rng, rng.choice([3, 30, 80]))
    return rng.choice([dot(w, leaves(rng, len(w), "x")).sin(), maximum([e.sin() for e in w])])


def anything(rng):
    while True:
        try:
            result = random_function(rng, 3, rng.randint(1, 40))(*leaves(rng, 3))
            if isinstance(result, Value) and Graph(result).gradients:
                return result
        except NumericalError:
            continue


KINDS = network, penalised, series, rows_by_hand, recurrence, classes, wide, anything


def graph_of(kind, seed):
    rng = random.Random(seed)
    root = kind(rng)
    if seed % 2:
        nodes = walk(root)
        for node in rng.sample(nodes, min(len(nodes), rng.randint(1, 6))):
            node.label = rng.choice(AWKWARD)
    return Graph(root)


def without_softmax(text):
    """softmax(a, b)₂ as exp(b) / (exp(a) + exp(b))."""
    while (start := text.rfind("softmax(")) >= 0:
        logits, depth, end = [""], 1, start + len("softmax(")
        while depth := depth + (text[end] == "(") - (text[end] == ")"):
            logits[-1:] = (
                [logits[-1], ""] if (text[end], depth) == (",", 1) else [logits[-1] + text[end]]
            )
            end += 1
        index = re.match("[₀-₉]+", text[end + 1 :])[0]
        own = logits[int(normalize("NFKC", index)) - 1]
        powers = " + ".join(f"exp({each})" for each in logits)
        text = f"{text[:start]}(exp({own}) / ({powers})){text[end + 1 + len(index) :]}"
    return text


def read_back(text, numbers):
    """The number that `text` gives. A name that is a formula must come in brackets."""
    known = {name: Value(number) for name, number in numbers.items()}
    for index, name in enumerate(sorted(numbers, key=len, reverse=True)):
        if re.search(r"[*+(]", name):
            known[f"name_{index}"] = known[name]
            alone = rf"(^|(?<=\()|(?<=, )){re.escape(name)}(?=$|[),])"
            text = re.sub(re.escape(name) if "(" in name else alone, f"name_{index}", text)
    return parse(without_softmax(text), known).data


def options_for(graph, seed):
    learnt = random.Random(seed).sample(graph.leaves, (len(graph.leaves) + 1) // 2)
    details = ["auto", "top", "named"] + ["full"] * (graph.size <= 60)
    return [{"detail": detail, "wrt": wrt} for detail in details for wrt in (None, learnt)]


def values_by_name(steps):
    """No name may come with two numbers."""
    forward = [step for step in steps if step.phase == "forward"]
    assert len({spelling(step.name) for step in forward}) == len(forward)
    return {step.name: step.result for step in forward}


@pytest.mark.parametrize("kind", KINDS)
def test_every_printed_formula_gives_its_printed_number(kind):
    read = 0
    for seed in SEEDS:
        graph = graph_of(kind, seed)
        for options in options_for(graph, seed):
            explanation = explain(graph.root, digits=17, **options)
            numbers = values_by_name(explanation.steps)
            slopes = {s.parts[0]: s.result for s in explanation.steps if s.phase == "backward"}
            for step in explanation.steps:
                for part in step.parts[1:]:
                    for slope in sorted(slopes, key=len, reverse=True) if "∂" in part else ():
                        part = part.replace(f"{slope} ·", f"({slopes[slope]!r}) ·")
                    if re.search("[…∂∞Σ]|undefined", part):
                        continue
                    try:
                        assert read_back(part, numbers) == pytest.approx(step.result), (seed, step)
                        read += 1
                    except ValueError:  # it has a name for which there was no room
                        assert len(explanation.steps) > 20 or explanation.notes, (seed, step)
    assert read > 500


@pytest.mark.parametrize("kind", KINDS)
def test_the_gradients_are_the_engines_and_only_those_that_were_asked_for(kind):
    for seed in SEEDS:
        graph = graph_of(kind, seed)
        for options in options_for(graph, seed):
            for room in 7, 60:
                outline = outline_of(graph.root, room=room, **options)
                for box in outline.boxes:
                    node = outline.named.in_source(box.node)
                    assert box.value == pytest.approx(graph.numbers[node])
                    is_asked = not options["wrt"] or bool({*walk(node)} & {*options["wrt"]})
                    assert (box.gradient is not None) == is_asked
                    truth, shares = graph.gradients[node], box.shares
                    if (
                        is_asked
                        and box is not outline.output
                        and all(map(math.isfinite, [truth, *shares]))
                    ):
                        close = pytest.approx(truth, abs=1e-12 * (1 + sum(map(abs, shares))))
                        assert (box.gradient, sum(shares)) == (close, close)


@pytest.mark.parametrize("kind", KINDS)
def test_all_is_shown_or_counted(kind):
    for seed in SEEDS:
        graph = graph_of(kind, seed)
        for room in 7, 16, 60:
            outline = outline_of(graph.root, room=room)
            hidden = [leaf for leaf in graph.leaves if leaf not in outline.box_of]
            assert outline.leaves_left_out <= len(hidden)
            if outline.detail != "folded":
                assert sum(1 for leaf in hidden if leaf.label) <= outline.leaves_left_out
            if outline.named.is_small:
                assert (hidden, outline.left_out) == ([], 0)
            else:
                assert len(outline.boxes) <= room
            if outline.left_out or outline.leaves_left_out:
                assert outline.left_out or outline.leaves_left_out
            steps = [box.node for box in outline.boxes if box.node.op and box is not outline.output]
            labelled = {node for node in outline.graph.inner if node.label}
            if outline.detail != "folded" and not all(step.label for step in steps):
                assert labelled <= outline.box_of.keys()


@pytest.mark.parametrize("kind", KINDS)
def test_a_name_stands_for_one_node_in_every_picture_and_explanation(kind):
    for seed in SEEDS[:6]:
        graph, numbers = graph_of(kind, seed), {}
        for options in options_for(graph, seed):
            for name, value in values_by_name(explain(graph.root, **options).steps).items():
                assert numbers.setdefault(name, value) == value
        texts = texts_of(draw(graph.root, digits=17))
        for title, below in pairwise(texts):
            name = title.split(" = ")[0]
            if name in numbers and re.fullmatch(r"−?\d[−\d.e]*", below) and " = " in title:
                assert read_back(below, {}) == pytest.approx(numbers[name])
