import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.font_manager import findSystemFonts
from pytest import approx
from support import HOUSES, XS, YS, D, values

from neuron import MLP, Layer, Neuron, plot_cost, plot_fit, plot_history, plot_rates


def labelled(figure):
    return {line.get_label(): line.get_xydata() for line in figure.axes[0].lines}


def test_plot_fit():
    model = Neuron(w=0.1, bias=False)
    history = model.fit(XS, YS, lr=0.1, steps=3)
    figure = plot_fit(model, XS, YS, history)
    assert labelled(figure)["prediction"][-1] == approx([4, 4 * 1.9703125])
    assert labelled(figure)["earlier steps"][-1] == approx([4, 0.4])
    assert figure.axes[0].collections[0].get_segments()[0][:, 1] == approx([2, 1.9703125])


def test_the_parabola_and_its_tangent():
    lines = labelled(plot_cost(Neuron(w=0.25, bias=False), XS, YS))
    (w, cost), tangent = next(iter(lines.values())).T, lines["tangent at 0.25: slope −13.125"]
    assert cost == approx(3.75 * (w - 2) ** 2)
    assert tangent[:, 1] == approx(11.484375 - 13.125 * (tangent[:, 0] - 0.25))


def test_the_path_over_two_parameters():
    model = Neuron()
    history = model.fit(*D, lr=0.1, steps=5)
    lines = labelled(plot_cost(model, *D, history))
    assert lines["steps"] == approx(np.array(history.parameters))
    assert lines["lowest cost: 0"][0] == approx([2, 1])
    with pytest.raises(ValueError, match="one or two"):
        plot_cost(Neuron(2), [[1, 2]], [1])


@pytest.mark.parametrize("data", [D, HOUSES, (np.array(XS) * 1e-6, YS)])
@pytest.mark.parametrize("trained", [False, True])
def test_the_three_rates_are_what_they_say(data, trained):
    model = Neuron()
    if trained:
        model.fit(*data)
    small, right, large = (axes.lines[0].get_ydata() for axes in plot_rates(model, *data).axes)
    assert right[-1] < small[-1] < small[0] < large[-1]


def test_plots_leave_everything_else_alone():
    x = pd.Series(np.linspace(0, 1, 20_000), name=r"$\price_{")
    model = Neuron()
    history = model.fit(x, 2 * x)
    before, figure = values(model), Figure()
    assert plot_history(history, ax=figure.add_subplot(), path="h.pdf") is figure
    for plot in plot_fit, plot_cost, plot_rates:
        assert all(
            a.get_xlabel() and a.get_ylabel() for a in plot(model, x, 2 * x, path="p.png").axes
        )
    assert plot_fit(model, x, 2 * x).axes[0].get_xlabel() == x.name
    assert (values(model), sorted(os.listdir())) == (before, ["h.pdf", "p.png"])
    assert Path("p.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(ValueError, match=r"\.png"):
        plot_history(history, path="h.txt")


def test_a_classifier():
    x = np.linspace(0, 10, 60)
    y, model = np.sin(3 * x) + x / 3 > 1.5, Neuron(activation="sigmoid")
    small, right, large = (axes.lines[0].get_ydata() for axes in plot_rates(model, x, y).axes)
    assert right[-1] < small[-1] < small[0] <= np.median(large[-5:])
    lines = labelled(plot_fit(Neuron(2, w=1, activation="sigmoid"), np.c_[x, -x], y))
    assert lines["class 1"][:, 0] == approx(x[y])


def region_at(figure, point):
    """The colour of the one region that holds the point."""
    regions = [c for c in figure.axes[0].collections if c.get_paths()[0].contains_point(point)]
    return [to_hex(region.get_facecolor()[0]) for region in regions]


@pytest.mark.parametrize("kind", ["softmax", "hinge", "text"])
def test_the_regions_of_any_classifier(kind):
    centres = np.array([[0, 0], [4, 0], [2, 4]] if kind == "softmax" else [[0, 0], [4, 1]])
    which = np.arange(90) % len(centres)
    X = centres[which] + np.random.default_rng(0).normal(0, 1.4, (90, 2))
    model, labels, names = {
        "softmax": (Layer(2, 3, activation="softmax"), ["$a", "_b", "c"], ["$a", "_b", "c"]),
        "hinge": (Neuron(2), [-1, 1], ["class −1", "class 1"]),
        "text": (Neuron(2, activation="sigmoid"), ["no", "yes"], ["no", "yes"]),
    }[kind]
    y = np.array(labels)[which]
    model.fit(X, y, loss=(lambda p, t: (1 - t * p).relu()) if kind == "hinge" else None)
    figure = plot_fit(model, X, y, path="regions.png")
    assert [text.get_text() for text in figure.axes[0].get_legend().get_texts()] == names
    for index, line in enumerate(figure.axes[0].lines):
        assert line.get_xydata() == approx(X[which == index])
        assert region_at(figure, centres[index]) == [line.get_color()]


def test_a_softmax_of_more_features_gets_its_counts():
    model = Layer(3, 3, activation="softmax")
    for neuron, weights in zip(model.neurons, np.eye(3)):
        for weight, number in zip(neuron.w, weights):
            weight.data = number
    image = plot_fit(model, np.eye(3)[[0, 1, 2, 2]], list("abca")).axes[0].images[0]
    assert image.get_array().tolist() == [[1, 0, 1], [0, 1, 0], [0, 0, 1]]


def test_both_costs_of_a_validated_fit():
    history = Neuron().fit(*D, lr=0.1, steps=5, validation=([5], [11]))
    lines = labelled(plot_history(history))
    assert lines["training"][:, 1] == approx(history.costs)
    assert lines["validation"][:, 1] == approx(history.validation_costs)


def test_the_lowest_cost_of_one_parameter_is_marked():
    lines = labelled(plot_cost(Neuron(bias=False), [1, 1], [1, 3]))
    assert lines["lowest cost: 0.5"][0] == approx([2, 0.5])


def test_each_rate_has_its_reason_and_an_unearned_one_has_no_panel():
    assert "crawls" in plot_rates(Neuron(), XS, YS).axes[0].texts[0].get_text()
    (axes,) = plot_rates(Neuron(w=-1, activation="relu"), XS, YS).axes
    assert "no slope" in axes.texts[0].get_text()


@pytest.mark.filterwarnings("error")  # matplotlib warns of each box that it draws
@pytest.mark.parametrize("name", ["⌒ arc", "面积"])  # a font that comes with matplotlib has ⌒
@pytest.mark.parametrize("suffix", ["png", "pdf", "svg"])
def test_names_that_the_usual_font_lacks(name, suffix, caplog):
    if name == "面积" and not any("CJK" in path for path in findSystemFonts()):
        pytest.skip("no Chinese font is installed")
    plot_fit(Neuron(), pd.Series(XS, name=name), YS, path=f"fit.{suffix}")
    plot_fit(Layer(3, 2, activation="softmax"), np.eye(3), [name, "b", "b"], path=f"c.{suffix}")
    assert "findfont" not in caplog.text


def test_the_step_that_a_fit_went_back_to_is_marked():
    x, y = np.random.default_rng(0).normal(size=(2, 40))
    history = MLP(1, [8, 1], seed=0).fit(x[:20], y[:20], steps=60, validation=(x[20:], y[20:]))
    lines, best = labelled(plot_history(history)), np.argmin(history.validation_costs)
    assert lines["kept"].tolist() == [[best, history.validation_costs[best]]]
    assert (np.diff(lines["training"][:, 1]) <= 0).all()
