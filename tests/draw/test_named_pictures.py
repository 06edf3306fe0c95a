"""Pictures of the steps that the author labelled, for the leaves that are learnt."""

import math
import re
import zipfile
from itertools import pairwise

import numpy as np
import pytest
from pptx import Presentation
from pptx.enum.shapes import MSO_SHAPE_TYPE
from pypdf import PdfReader
from support import LABELS, size_on_a_slide, texts_of, words

from neuron import MLP, Neuron, Value, dot, draw, explain, slides, softmax
from neuron.cli.main import main
from neuron.draw.picture import Role
from neuron.text import number


def named(value, label):
    value.label = label
    return value


def recurrence(steps=3):
    w, u, b, h = Value(0.5, "w"), Value(0.8, "u"), Value(0.1, "b"), Value(0.2, "h0")
    for t in range(1, steps + 1):
        h = named((w * h + u * Value(t - 1.5, f"x{t}") + b).tanh(), f"h{t}")
    return named((h - Value(1, "y")) ** 2, "L"), [w, u, b]


def attention():
    wq, wk, wv = Value(0.5, "wq"), Value(0.8, "wk"), Value(1.5, "wv")
    xs = {1: Value(1, "x1"), 2: Value(2, "x2")}
    q = named(wq * xs[2], "q")
    scores = [named(q * named(wk * x, f"k{t}"), f"s{t}") for t, x in xs.items()]
    parts = [named(a, f"α{t}") * named(wv * xs[t], f"v{t}") for t, a in zip(xs, softmax(scores))]
    return named((named(sum(parts), "o") - Value(2, "y")) ** 2, "L"), [wq, wk, wv]


def lstm():
    x, h, gates, weights = Value(1, "x"), Value(0.3, "h0"), {}, []
    for at, name in enumerate("fiog"):
        w, u, b = (Value(0.1 * at + 0.2, letter + name) for letter in "wub")
        z = w * x + u * h + b
        gates[name] = named(z.tanh() if name == "g" else z.sigmoid(), name)
        weights.append(w)
    c = named(gates["f"] * Value(0.5, "c0") + gates["i"] * gates["g"], "c")
    return named((named(gates["o"] * c.tanh(), "h") - 1) ** 2, "L"), weights


def batch_norm():
    xs, scale = [Value(x, f"x{t}") for t, x in enumerate([1, 2, 4], 1)], Value(1.5, "γ")
    mean = named(sum(xs) / 3, "μ")
    variance = named(sum((x - mean) ** 2 for x in xs) / 3, "σ²")
    ys = [named(scale * (x - mean) / variance.sqrt(), f"y{t}") for t, x in enumerate(xs, 1)]
    return named(ys[0] + ys[1] * ys[2], "L"), [xs[0], scale]


each_graph = pytest.mark.parametrize("make", [recurrence, attention, lstm, batch_norm])


def steps_in(diagram):
    boxes = [node for node in diagram.shown.nodes if node.role in (Role.STEP, Role.RESULT)]
    return [words(box)[0].split(" = ")[0] for box in boxes]


def labels_in(root):
    return [
        step.name
        for step in explain(root, detail="named").steps
        if step.phase == "forward" and len(step.parts) > 2
    ]


@each_graph
@pytest.mark.parametrize("is_asked_for", [True, False])
def test_the_labelled_steps_stand_in_one_readable_row(make, is_asked_for):
    L, weights = make()
    options = {"detail": "named", "wrt": weights} if is_asked_for else {}
    for diagram in draw(L, **options), slides(L, **options)[0]:
        assert sorted(steps_in(diagram)) == sorted(labels_in(L))
        assert size_on_a_slide(diagram) >= 24
        corners = [edge.path[::3] for edge in diagram.shown.edges if len(edge.path) > 4]
        assert all(b[0] >= a[0] - 1 for path in corners for a, b in pairwise(path))


def test_a_box_has_its_whole_formula():
    assert "h2 = tanh(w·h1 + u·x2 + b)" in texts_of(draw(recurrence()[0], detail="named"))
    assert "α2 = softmax(s1, s2)₂" in texts_of(draw(attention()[0], detail="named"))


@pytest.mark.parametrize(("make", "most"), [(recurrence, 15), (attention, 26)])
def test_slides_go_box_by_box(make, most):
    L, weights = make()
    frames = slides(L, detail="named", wrt=weights)
    assert len(frames) <= most
    L.backward()
    for frame, weight in zip(frames[-3:], weights):
        assert frame.caption.startswith(f"∂L/∂{weight.label} = ")
        assert frame.caption.endswith(f" = {number(weight.grad, digits=3)}")
    assert not [each for each in texts_of(frames[-1]) if "?" in each]


def test_a_weight_stands_beside_each_use_with_its_share():
    L, (w, *_) = recurrence()
    h = [0.2]
    for t in 1, 2, 3:
        h.append(math.tanh(0.5 * h[-1] + 0.8 * (t - 1.5) + 0.1))
    shares, slope = [], 2 * (h[3] - 1)
    for t in 3, 2, 1:
        shares.insert(0, slope * (1 - h[t] ** 2) * h[t - 1])
        slope *= (1 - h[t] ** 2) * 0.5
    diagram = draw(L, detail="named", wrt=w)
    nodes = {node.id: words(node) for node in diagram.shown.nodes}
    found = {
        nodes[e.head][0][:2]: nodes[e.tail] for e in diagram.shown.edges if nodes[e.tail][0] == "w"
    }
    assert found == {f"h{t}": ["w", "0.5", number(e, digits=3)] for t, e in enumerate(shares, 1)}
    (line,) = [each for each in texts_of(diagram) if each.startswith("∂L/∂w")]
    assert line.endswith(f" = {number(sum(shares), digits=3)}")
    assert all(number(abs(share), digits=3) in line for share in shares)


@pytest.mark.parametrize("detail", ["auto", "full", "named", "circuit", "top"])
def test_the_other_leaves_are_data(detail):
    L, (wq, *_) = attention()
    frames = slides(L, detail=detail, wrt=[wq])
    text = " ".join([*texts_of(frames[-1]), *(frame.caption for frame in frames)])
    assert "∂L/∂wq" in text and "∂L/∂s1" in text
    assert not re.search("∂L/∂(wk|wv|x|y|k|v)", text)
    assert {words(n)[0] for n in frames[0].shown.nodes if n.role is Role.INPUT} == {"wq"}
    assert "wv = 1.5" in frames[0].caption


def test_data_needs_no_derivative():
    w, x = Value(2, "w"), Value(0, "x")
    assert "∂J/∂w = 4" in texts_of(draw(w * w + x.sqrt(), wrt=w))


def test_wrt_takes_any_nesting_and_names_what_is_wrong():
    L, weights = recurrence()
    sources = {draw(L, wrt=each).source for each in (weights, iter(weights), np.array([weights]))}
    assert len(sources) == 1
    for call in draw, slides, explain:
        with pytest.raises(ValueError, match="wrt has stray"):
            call(L, wrt=[weights[0], Value(1, "stray")])
    for wrt, error in ("w", TypeError), ([], ValueError), (L, ValueError):
        with pytest.raises(error, match="wrt"):
            draw(L, wrt=wrt)


def test_a_long_recurrence_wraps_only_where_one_wire_crosses():
    diagram = draw(recurrence(9)[0])
    assert size_on_a_slide(diagram) >= 24
    back = [e for e in diagram.shown.edges if e.path[-1][0] < e.path[0][0] - 100]
    assert 0 < len(back) == len({round(edge.path[0][1]) for edge in back})


@each_graph
def test_a_worksheet_of_named_steps_holds_no_answer(make):
    L, weights = make()
    options = {"detail": "named", "wrt": weights, "digits": 9}
    answers = re.findall(r"\d\.\d{5,}", " ".join(texts_of(draw(L, **options))))
    assert answers
    for diagram in draw(L, blanks=True, **options), *slides(L, blanks=True, **options):
        assert not [answer for answer in answers if answer in diagram.source]


def test_a_formula_that_doubles_at_every_step_is_cut_short():
    x = Value(0.3, "x")
    for _ in range(200):
        x = x * (1 - x)
    assert len(str(explain(x, detail="named"))) < 5000


def test_the_commands_take_a_formulas_named_steps(capsys):
    formula = ["z = w*x + b; a = sigmoid(z); (a - y)^2", "--detail", "named", "--wrt", "w", "b"]
    assert main(["explain", *formula, "w=1", "x=2", "b=0", "y=1"]) == 0
    out = capsys.readouterr().out
    assert re.findall(r"^  ∂J/∂(\w)", out, re.M) == [*"Jazwb"]
    assert main(["slides", *formula, "w=1", "x=2", "b=0", "y=1", "-o", "deck.pptx"]) == 0
    assert len(Presentation("deck.pptx").slides) == 8
    assert main(["draw", "w*x", "w=1", "x=2", "--wrt", "k"]) == 2
    assert "--wrt k" in capsys.readouterr().err


def lines_on(slide):
    frames = [shape.text_frame for shape in slide.shapes if shape.has_text_frame]
    return [paragraph.text for frame in frames for paragraph in frame.paragraphs if paragraph.text]


def test_a_deck_has_each_slide_as_shapes_and_text():
    L, weights = recurrence()
    frames = slides(L, "deck.pptx", detail="named", wrt=weights, theme="dark")
    deck = Presentation("deck.pptx")
    assert deck.slide_width * 9 == deck.slide_height * 16
    assert len(deck.slides) == len(frames)
    for slide, frame in zip(deck.slides, frames):
        assert sorted(lines_on(slide)) == sorted(filter(None, texts_of(frame)))
        kinds = [shape.shape_type for shape in slide.shapes]
        assert kinds.count(MSO_SHAPE_TYPE.FREEFORM) == len(frame.shown.edges)
        for shape in slide.shapes:
            assert 0 <= shape.left <= shape.left + shape.width <= deck.slide_width
            assert 0 <= shape.top <= shape.top + shape.height <= deck.slide_height
    assert not [name for name in zipfile.ZipFile("deck.pptx").namelist() if "media" in name]


def test_users_text_stays_text_in_a_deck():
    draw(sum(Value(1, label) for label in LABELS), "one.pptx", title="<a:p> & \x07")
    (slide,) = Presentation("one.pptx").slides
    assert {*LABELS, "<a:p> & \\x07"} <= {*lines_on(slide)}


def test_pages_and_numbered_files_are_16_to_9():
    frames = slides(recurrence()[0], "deck.pdf")[:1]
    page = PdfReader("deck.pdf").pages[0].mediabox
    assert page.width / page.height == pytest.approx(16 / 9, rel=2e-3)
    width, height = re.search(
        r'viewBox="\S+ \S+ (\S+) (\S+)"', frames[0].pipe(encoding="utf-8")
    ).groups()
    assert float(width) / float(height) == pytest.approx(16 / 9, rel=2e-3)


def test_no_panel_of_a_deck_hides_what_stands_on_it():
    draw(Neuron(1, w=10, b=1), "one.pptx", x=3, y=30)
    (slide,) = Presentation("one.pptx").slides
    assert [bool(shape.text_frame.text) for shape in slide.shapes][:5] == [False] * 4 + [True]


def test_a_worksheet_has_all_the_data():
    weights, xs = (
        [Value(0.1, f"w{i}") for i in range(20)],
        [Value(i + 11, f"x{i}") for i in range(20)],
    )
    text = " ".join(
        texts_of(draw(dot(weights, xs).tanh(), wrt=weights[:2], detail="named", blanks=True))
    )
    assert all(f"x{i} = {i + 11}" in text for i in range(20))


def test_named_steps_have_the_digits_that_their_working_takes():
    z = named(Value(1001, "a") * Value(1, "w"), "z")
    frames = slides((z - Value(1000.4, "y")) ** 2, detail="named")
    assert frames[2].caption == "J = (z − y)² = (1001 − 1000.4)² = 0.36"


def test_a_recurrence_shows_the_factor_from_step_to_step():
    L, weights = recurrence()
    assert (
        sum(each.startswith("← ×") for each in texts_of(draw(L, detail="named", wrt=weights))) > 3
    )


def test_no_wire_runs_from_a_weight_to_a_layer_before_it():
    model = MLP(2, [2, 3], output="softmax", seed=1)
    picture = draw(model.cost([[1, 2], [2, 1], [0, 1]] * 3, [1, 0, 2] * 3)).shown
    names = {node.id: words(node)[0] for node in picture.nodes if node.lines}
    feeding = [names[edge.tail] for edge in picture.edges if edge.head == "rest"]
    assert "rest" in names
    assert not [name for name in feeding if name[1] == "2"]


def test_a_model_without_a_cost_checks_wrt_too():
    with pytest.raises(ValueError, match="wrt has stray"):
        draw(Neuron(1), x=3, wrt=[Value(2, "stray")])
