import math
import re
from itertools import combinations

import numpy as np
import pytest
from support import LABELS, size_on_a_slide, svg_texts, texts_of, values, words

from neuron import MLP, Layer, Neuron, Op, Value, draw, half_mse, log_loss, slides
from neuron.draw.measure import height_of, width_of
from neuron.draw.picture import Role, Stroke
from neuron.text import number


class Drawn:
    """A model's picture and its slides."""

    def __init__(self, model, x=None, y=None, loss=None, **options):
        self.diagram = draw(model, x=x, y=y, loss=loss, **options)
        self.slides = slides(model, x=x, y=y, loss=loss, **options)
        self.nodes, self.edges = self.diagram.shown.nodes, self.diagram.shown.edges
        self.legend = [words(node)[0] for node in self.nodes if node.id.startswith("key")]

    def node(self, id):
        return next(node for node in self.nodes if node.id == id)


def edges_between(picture, tail, head):
    return [edge for edge in picture.edges if (edge.tail, edge.head) == (tail, head)]


def on_edge(picture, tail, head):
    (edge,) = edges_between(picture, tail, head)
    return words(edge)


def captions(picture):
    return [frame.caption for frame in picture.slides]


def two_two_two():
    """The usual worked example, in which a layer's neurons share their bias."""
    model = MLP(2, [2, 2], activation="sigmoid", output="sigmoid")
    numbers = iter(enumerate([0.15, 0.2, 0.25, 0.3, 0.4, 0.45, 0.5, 0.55], 1))
    for layer, bias in zip(model.layers, [Value(0.35, "b1"), Value(0.6, "b2")]):
        for neuron in layer.neurons:
            neuron.w = [Value(w, f"w{i}") for i, w in (next(numbers), next(numbers))]
            neuron.b = bias
    return model, [0.05, 0.1], [0.01, 0.99], half_mse


def flowers():
    model = MLP(4, [8, 3], output="softmax", seed=0)
    model.classes = ["setosa", "versicolor", "virginica"]
    return model, [0.1, 0.2, 0.3, 0.4], "virginica", None


def network(n_inputs, sizes, **options):
    x = np.linspace(-1.3, 0.9, n_inputs).tolist()
    return MLP(n_inputs, sizes, seed=1, **options), x, [0.25] * sizes[-1], None


def long_names():
    names = [f"the {count} measurement of the width of a petal" for count in range(7)]
    return Neuron(7, w=-0.123456, activation="tanh", names=names), [1 / 3] * 7, 1, None


CASES = {
    "eggs": lambda: (Neuron(w=10, b=1), 3, 30, None),
    "no bias": lambda: (Neuron(2, w=[0.3, 0.7], bias=False, activation="relu"), [1, 2], 1, None),
    "logistic": lambda: (Neuron(5, w=0.37, activation="sigmoid"), [1, 2, 3, 4, -5], 1, None),
    "long names": long_names,
    "2-2-2": two_two_two,
    "flowers": flowers,
    "softmax": lambda: (Layer(2, 3, activation="softmax", seed=0), [1, 2], 1, None),
    "chain": lambda: network(1, [1, 1, 1]),
    "2-3-1": lambda: network(2, [3, 1], activation=lambda z: z * z.sigmoid()),
    "1-8-1": lambda: network(1, [8, 1]),
    "3-4-4-1": lambda: network(3, [4, 4, 1]),
    "wide": lambda: network(40, [30, 12]),
    "deep": lambda: network(2, [3] * 30 + [1]),
}
each_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)


def test_the_neuron():
    texts = svg_texts(draw(Neuron(w=10), x=3))
    assert {"Feature", "Model f(x)", "Prediction", "f(x) = w·x + b = 10 × 3 + 0 = 30"} <= {*texts}
    texts = svg_texts(draw(Neuron(w=10, b=1), x=3, y=30))
    assert {"Cost", "0.5", "∂J/∂w = 3", "∂J/∂b = 1"} <= {*texts}
    assert {"x1", "x2", "x3", "w3 = 7"} <= {*svg_texts(draw(Neuron(3, w=[5, 6, 7]), x=[1, 2, 3]))}


def test_a_network_has_its_weights():
    model = MLP(2, [3, 1], seed=0)
    for index, parameter in enumerate(model.parameters()):
        parameter.data = 100 + index
    shown = {text.removeprefix("b = ") for text in svg_texts(draw(model))}
    assert {str(100 + index) for index in range(13)} <= shown
    assert "4 of 64 shown" in svg_texts(draw(MLP(3, [64, 64, 2]), x=[1, 2, 3], y=[0, 1]))


def test_names_appear_letter_for_letter():
    for labels in LABELS[:5], LABELS[5:10], [*LABELS[10:], "größe 日本"]:
        assert {*labels} <= {*svg_texts(draw(Neuron(len(labels), names=labels)))}


def test_each_weight_of_a_neuron_follows_its_own_feature():
    picture = Drawn(Neuron(2, w=[5, 7], b=1), [2, 3], 30)
    for index, (x, w) in enumerate([(2, 5), (3, 7)]):
        (edge,) = [edge for edge in picture.edges if edge.tail == f"x{index}"]
        name = f"w{index + 1}"
        assert words(picture.node(edge.tail)) == [f"x{index + 1}", str(x)]
        assert words(picture.node(edge.head)) == [f"{name} = {w}", f"∂J/∂{name} = {2 * x}"]


def test_the_steps_of_a_neuron():
    assert captions(Drawn(Neuron(w=10, b=1), 3, 30))[1:] == [
        "ŷ = w·x + b = 10 × 3 + 1 = 31",
        "J = (ŷ − y)² / 2 = (31 − 30)² / 2 = 0.5",
        "∂J/∂ŷ = ŷ − y = 31 − 30 = 1",
        "∂J/∂w = ∂J/∂ŷ · x = 1 × 3 = 3",
        "∂J/∂b = ∂J/∂ŷ · ∂ŷ/∂b = 1 × 1 = 1",
    ]


def test_each_number_of_a_small_network_is_in_its_place():
    x, y = np.array([0.05, 0.1]), np.array([0.01, 0.99])
    first, second = np.array([[0.15, 0.2], [0.25, 0.3]]), np.array([[0.4, 0.45], [0.5, 0.55]])
    hidden = 1 / (1 + np.exp(-(first @ x + 0.35)))
    output = 1 / (1 + np.exp(-(second @ hidden + 0.6)))
    at_second = (output - y) * output * (1 - output)
    at_first = second.T @ at_second * hidden * (1 - hidden)

    picture = Drawn(*two_two_two(), digits=6)
    layers = [
        ("x", "a", first, x, hidden, at_first),
        ("n0_", "ŷ", second, hidden, output, at_second),
    ]
    for depth, (tail, letter, weights, inputs, outputs, slopes) in enumerate(layers):
        for row, source in np.ndindex(2, 2):
            name, head = f"w{4 * depth + 2 * row + source + 1}", f"n{depth}_{row}"
            assert on_edge(picture, f"{tail}{source}", head) == [
                f"{name} = {weights[row, source]}",
                f"∂J/∂{name} = {number(slopes[row] * inputs[source])}",
            ]
            assert f"{letter}{row + 1} = {number(outputs[row])}" in words(picture.node(head))
            assert f"∂J/∂b{depth + 1} = {number(slopes.sum())}" in words(picture.node(head))
    assert "0.298371" in words(picture.node("cost"))
    assert "∂J/∂w1 = 0.000438568" in on_edge(picture, "x0", "n0_0")
    assert "∂J/∂w5 = ∂J/∂z3 · a1 = 0.138 × 0.593 = 0.0822" in captions(Drawn(*two_two_two()))


def test_a_large_network_shows_sign_and_size():
    model, x, y, _ = network(3, [4, 4, 1])
    picture = Drawn(model, x, y)
    found = []
    for depth, tail in enumerate(["x", "n0_"]):
        for row, neuron in enumerate(model.layers[depth].neurons):
            for source, weight in enumerate(neuron.w):
                (edge,) = edges_between(picture, f"{tail}{source}", f"n{depth}_{row}")
                assert edge.stroke is (Stroke.POSITIVE if weight.data > 0 else Stroke.NEGATIVE)
                assert not edge.lines
                found.append((abs(weight.data), edge.thickness))
    assert sorted(found) == sorted(found, key=lambda pair: pair[1])
    assert "thicker" in picture.legend[0]

    model.cost([x], [y]).backward()
    for source, weight in enumerate(model.layers[2].neurons[0].w):
        assert f"∂J/∂w = {number(weight.grad, digits=3)}" in on_edge(
            picture, f"n1_{source}", "n2_0"
        )


def test_what_is_left_out_is_counted():
    picture = Drawn(*CASES["deep"]())
    shown = [node for node in picture.nodes if node.id.startswith("title_layer")]
    assert words(picture.node("left_out")) == [f"{31 - len(shown)} more", "layers"]


def test_softmax_with_a_text_label():
    model, x, y, _ = flowers()
    picture = Drawn(model, x, y)
    for index, (p, target) in enumerate(zip(model.predict([x])[0], [0, 0, 1])):
        assert {
            f"class {model.classes[index]}",
            f"ŷ{index + 1} = {number(p, digits=3)}",
            f"∂J/∂b = {number(p - target, digits=3)}",
        } <= {*words(picture.node(f"n1_{index}"))}
    assert number(-math.log(p), digits=3) in words(picture.node("cost"))


def test_any_activation_has_its_own_slope():
    leaky = Op("leaky", lambda x: x if x > 0 else 0.01 * x, lambda x: 1.0 if x > 0 else 0.01)
    for activation, slope in (leaky, "−0.0002"), (lambda z: z * z + z, "−6"):
        steps = captions(Drawn(Neuron(w=-1, activation=activation), 2, 0))
        (line,) = [caption for caption in steps if caption.startswith("∂J/∂z = ∂J/∂ŷ · ")]
        assert line.endswith(f" = {slope}")


def test_a_penalty_is_a_term_of_the_chain_rule():
    model = Neuron(w=10, b=1)
    picture = Drawn(model, 3, 30, lambda p, y: half_mse(p, y) + 0.1 * model.w[0] ** 2)
    assert "∂J/∂w = ∂J/∂ŷ · x + w / 5 = 1 × 3 + 2 = 5" in captions(picture)


def test_the_legend_has_no_rule_that_a_penalty_breaks():
    model, x, y, _ = network(3, [4, 4, 1])
    weight = model.layers[0].neurons[0].w[0]
    assert "∂J/∂w" in Drawn(model, x, y).legend[-1]
    picture = Drawn(model, x, y, lambda p, y: half_mse(p, y) + weight**2)
    assert "∂J/∂w" not in picture.legend[-1]


def test_a_prediction_gets_the_shares_of_a_log_loss_and_of_its_other_uses():
    picture = Drawn(Neuron(activation="sigmoid"), 2, 1, lambda p, y: log_loss(p, y) + p)
    assert "∂J/∂ŷ = −1" in words(picture.node("prediction_gradient"))
    assert "∂J/∂z = −0.25" in words(picture.node("z"))


def test_a_feature_of_zero_cuts_the_path_as_in_a_fit():
    model = Neuron(w=2, bias=False, activation=lambda z: z.sqrt())
    assert "∂J/∂w = 0" in words(Drawn(model, 0, 1).node("w0"))


def test_no_name_stands_for_two_things():
    picture = Drawn(Neuron(2, w=[1, 2], names=["y", "b"]), [3, 4], 5)
    assert words(picture.node("target")) == ["y′ = 5"]
    assert words(picture.node("b"))[0] == "b′ = 0"


def test_stored_gradients_are_shown_as_they_are():
    model, x, y, loss = two_two_two()
    for parameter in model.parameters():
        parameter.grad = 77.0
    picture = Drawn(model, x, y, loss, gradients="stored")
    texts = texts_of(picture.diagram) + captions(picture)
    assert "∂" not in "".join(texts)
    assert "w1.grad = 77" in captions(picture)
    assert on_edge(picture, "x0", "n0_0") == ["w1 = 0.15", "w1.grad = 77"]


@each_case
def test_with_no_gradients_there_are_none(case):
    picture = Drawn(*case(), gradients=False)
    assert "∂" not in "".join(texts_of(picture.diagram) + captions(picture))


@each_case
def test_drawing_changes_nothing(case):
    model, *row = case()
    before = [(p.data, p.grad, p.label) for p in model.parameters()]
    Drawn(model, *row)
    assert [(p.data, p.grad, p.label) for p in model.parameters()] == before


def overlap(a, b):
    return all(abs(a[axis] - b[axis]) < (a[axis + 2] + b[axis + 2]) / 2 - 0.01 for axis in (0, 1))


def points_on(path):
    t = np.linspace(0, 1, 25)[:, None]
    for start in range(0, len(path) - 1, 3):
        a, b, c, d = np.array(path[start : start + 4])
        yield from (1 - t) ** 3 * a + 3 * (1 - t) ** 2 * t * b + 3 * (1 - t) * t**2 * c + t**3 * d


@each_case
@pytest.mark.parametrize("given", [1, 2, 4], ids=["model", "x", "y"])
@pytest.mark.parametrize("as_a_slide", [False, True])
def test_it_is_readable_and_nothing_overlaps(case, given, as_a_slide):
    drawn = Drawn(*case()[:given], **({"title": "A pass", "digits": 6} if as_a_slide else {}))
    diagram = drawn.slides[-1] if as_a_slide else drawn.diagram
    assert size_on_a_slide(diagram) >= 24
    view = diagram.shown
    nodes = [node for node in view.nodes if node.role is not Role.PANEL and node.lines]
    boxes = [(node.x, node.y, node.width, node.height) for node in nodes]
    labels = {
        e.id: (*e.lines_at, width_of(e.lines), height_of(e.lines)) for e in view.edges if e.lines
    }
    assert not [pair for pair in combinations([*boxes, *labels.values()], 2) if overlap(*pair)]
    for edge in view.edges:
        points = np.array([*points_on(edge.path)])
        passed = {n.id: box for n, box in zip(nodes, boxes) if n.id not in (edge.tail, edge.head)}
        for id, (x, y, width, height) in (labels | passed).items():
            is_crossed = (abs(points - (x, y)) < (width / 2, height / 2)).all(axis=1).any()
            assert is_crossed == (id == edge.id and edge.is_on_a_patch)


def numbers_in(*diagrams):
    return {each for d in diagrams for each in re.findall(r"\d\.\d{4,}", " ".join(texts_of(d)))}


@each_case
def test_a_worksheet_and_a_first_frame_leak_nothing(case):
    model, x, y, loss = case()
    answers = numbers_in(Drawn(model, x, y, loss, digits=7).diagram)
    answers -= {number(abs(each), digits=7) for each in [*values(model), *np.ravel(x)]}
    worksheet = Drawn(model, x, y, loss, digits=7, blanks=True)
    first = Drawn(model, x, y, loss, digits=7).slides[0]
    assert not answers & numbers_in(first, worksheet.diagram, *worksheet.slides)


@each_case
@pytest.mark.parametrize("gradients", [True, False, "stored"])
def test_the_steps_go_forward_then_back_and_reveal_everything(case, gradients):
    frames = Drawn(*case(), gradients=gradients).slides
    unknown = [sum(each.endswith("?") for each in texts_of(frame)) for frame in frames]
    assert unknown == sorted(unknown, reverse=True)
    assert unknown[0] > unknown[-1] == 0
    directions = [frame.shown.is_backward for frame in frames]
    assert directions == sorted(directions)
    ids = {part.id for part in frames[0].shown.nodes + frames[0].shown.edges}
    assert all(frame.shown.lit and frame.shown.lit <= ids for frame in frames)


def test_an_edge_and_its_caption_have_one_name_for_a_weight():
    frames = [e for e in Drawn(*network(2, [2, 1])).slides if e.caption.startswith("∂J/∂w")]
    assert len(frames) == 6
    for frame in frames:
        (edge,) = [edge for edge in frame.shown.edges if edge.id in frame.shown.lit]
        name, *_, result = frame.caption.split(" = ")
        assert words(edge)[1] == f"{name} = {result}"


def test_a_sum_that_cancels_is_zero():
    texts = texts_of(Drawn(Neuron(2, w=[0.1, 0.2], b=-0.3, activation="tanh"), [1, 1], 0).diagram)
    assert "z = 0" in texts
    assert not [each for each in texts if "e−" in each]


def test_wrt_leaves_the_other_parameters_without_a_gradient():
    model = Neuron(2, w=[5, 7], b=1)
    texts = texts_of(Drawn(model, [2, 3], 30, wrt=model.w[1]).diagram)
    assert {each for each in texts if each.startswith("∂")} == {"∂J/∂w2 = 6", "∂J/∂ŷ = 2"}


def test_the_arrow_into_the_sum_carries_the_product():
    assert "21" in svg_texts(draw(Neuron(1, w=7, b=1), x=3))
