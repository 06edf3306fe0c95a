"""Data, random graphs and readers that several test files use."""

import os
import shutil
from functools import cache
from pathlib import Path
from statistics import median
from xml.etree import ElementTree

import pytest

from neuron import Module, Value
from neuron.engine import OPS
from neuron.engine.graph import Graph
from neuron.explain.naming import NamedGraph
from neuron.explain.outline import Outline
from neuron.nn import losses  # noqa: F401 - it adds its operations to OPS

ROOT = Path(__file__).parent.parent
XS, YS = [1, 2, 3, 4], [2, 4, 6, 8]
D = [1, 2, 3, 4], [3, 5, 7, 9]
HOUSES = [800, 1200, 1500, 2100], [170, 240, 310, 420]
LABELS = ["w\\", "<w> <b>", "w_{1}", "x<0", "\\nabla", "a & b", '"q"', "\\N", "&amp;", "]", "a:b|c"]
# The losses and the parts of softmax have narrow domains, and tests of their own.
OPERATIONS = [
    op for op in OPS.values() if op.size == 1 and op.name not in ("log_sum_exp", "softmax_shift")
]
_AT_RANDOM = [
    op
    for op in OPERATIONS
    if op.name not in ("complement", "ratio", "log_sigmoid", "one_minus_exp")
]


def four_rows():
    w, b = Value(0.1, "w"), Value(0.0, "b")
    return sum((w * x + b - y) ** 2 for x, y in zip(XS, YS)) / 8, w, b


def eggs(bias=1.0):
    w, x, b, y = Value(10, "w"), Value(3, "x"), Value(bias, "b"), Value(30, "y")
    return (w * x + b - y) ** 2 / 2, w, x, b, y


class Curve(Module):
    def __init__(self, function, *start):
        self.function, self.p = function, [Value(each) for each in start]

    def forward(self, x):
        return self.function(x, *self.p)


def values(model):
    return [parameter.data for parameter in model.parameters()]


def random_function(rng, inputs, size):
    """A function of that many inputs, made of any operations in the table."""
    operations = [*_AT_RANDOM, *[OPS[name] for name in ("add", "sub", "mul")] * 4]
    plan = []
    for count in range(inputs, inputs + size):
        op = rng.choice(operations)
        picks = [count - 1 if rng.random() < 0.7 else rng.randrange(count)]
        for _ in range((op.arity or rng.choice([2, 2, 3, 5])) - 1):
            literal = rng.choice([0.0, 1.0, 2.0, 3.0, -1.0, 0.5, -2.5])
            picks.append(literal if rng.random() < 0.3 else rng.randrange(count))
            rng.shuffle(picks)
        plan.append((op, picks))

    def function(*arguments):
        @cache
        def result(index):  # only what the last step needs is computed
            if index < inputs:
                return arguments[index]
            op, picks = plan[index - inputs]
            return op(*[pick if isinstance(pick, float) else result(pick) for pick in picks])

        return result(inputs + size - 1)

    return function


def outline_of(root, detail="auto", room=16, **options):
    return Outline(NamedGraph(Graph(root)), detail, room=room, **options)


def words(part):
    return [line.words.strip() for line in part.lines]


def texts_of(diagram):
    """Its lines, without the wait for Graphviz."""
    return [each for part in diagram.shown.nodes + diagram.shown.edges for each in words(part)]


def size_on_a_slide(diagram):
    """Of its text, in pixels."""
    width, height = diagram.shown.size
    parts = diagram.shown.nodes + diagram.shown.edges
    size = median(part.font_size for part in parts for _ in part.lines)
    return size * min(1920 / width, 1080 / height)


def svg_texts(diagram):
    root = ElementTree.fromstring(diagram.pipe("svg"))
    return [each.text.replace("\xa0", " ").strip() for each in root.findall(".//{*}text")]


def program(*names, install):
    """The path of a program that some tests need. CI installs them all, so it never skips."""
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {names[0]}: {install}")
    return path
