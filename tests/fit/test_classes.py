import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import special
from support import values

from neuron import (
    MLP,
    ConvergenceWarning,
    Layer,
    Module,
    Neuron,
    Value,
    cross_entropy,
    draw,
    load,
    save,
    softmax,
)

DICE = np.random.default_rng(0)
UNIT = DICE.normal(size=(200, 2))
WHICH = (UNIT @ [[2, -1, 0], [0, 1, -2]] + DICE.gumbel(size=(200, 3))).argmax(axis=1)
X, NAMES = UNIT * [3, 1e-3] + [1000, 0], np.array(["oak", "ash", "elm"])
Y = NAMES[WHICH]


def by_newton():
    """The probabilities, in the order of WHICH. The first class's logit is held at 0."""
    A, theta = np.c_[UNIT, np.ones(200)], np.zeros((2, 3))
    for _ in range(20):
        p = special.softmax(np.c_[np.zeros(200), A @ theta.T], axis=1)
        spread = p[:, 1:, None] * (np.eye(2) - p[:, None, 1:])
        hessian = np.einsum("nkl,ni,nj->kilj", spread, A, A).reshape(6, 6)
        theta -= np.linalg.solve(hessian, ((p - np.eye(3)[WHICH]).T[1:] @ A).ravel()).reshape(2, 3)
    return p


class Mine(Module):
    def __init__(self):
        self.w = [[Value(0) for _ in range(3)] for _ in range(3)]

    def forward(self, x):
        return softmax([a * x[0] + b * x[1] + c for a, b, c in self.w])


def layer(count=3):
    return Layer(2, count, activation="softmax", seed=0)


@pytest.mark.parametrize("make", [layer, Mine])
@pytest.mark.parametrize(
    ("y", "classes", "order"),
    [
        (Y.tolist(), ["ash", "elm", "oak"], [1, 2, 0]),
        (10.0 - 5 * WHICH, [0, 5, 10], [2, 1, 0]),
        (np.eye(3)[WHICH], [0, 1, 2], [0, 1, 2]),
    ],
)
def test_a_softmax_on_raw_features(make, y, classes, order):
    model, expected = make(), by_newton()[:, order]
    history = model.fit(X, y)
    assert (history.converged, model.classes) == (True, classes)
    assert model.predict(X) == approx(expected, abs=1e-7)
    assert model.classify(X).tolist() == [classes[k] for k in expected.argmax(axis=1)]
    assert model.score(X, y) == (by_newton().argmax(axis=1) == WHICH).mean()
    assert model.cost(X, y).data == approx(history.costs[-1])
    save(model, "model.json")
    assert load("model.json", into=make()).classify(X).tolist() == model.classify(X).tolist()


def test_a_loss_of_your_own_gets_one_probability_at_a_time():
    model = layer()
    model.fit(X, Y, loss=lambda p, t: -t * p.log())
    assert model.predict(X) == approx(by_newton()[:, [1, 2, 0]], abs=1e-6)
    assert max(map(abs, values(model))) < 1e4  # the logits can all move together, but need not


def test_one_hot_columns_are_matched_by_name():
    model, table = layer(), pd.get_dummies(Y)
    model.fit(X, table[["oak", "ash", "elm"]])
    assert model.classes == ["ash", "elm", "oak"]
    assert model.score(X, Y) == model.score(X, table) == model.score(X, table.iloc[:, ::-1]) > 0.7
    with pytest.raises(ValueError, match="not the model's classes"):
        model.score(X, table.rename(columns={"oak": "yew"}))


def test_cross_entropy():
    p = [Value(0.5), Value(0.25), Value(0.25), Value(0)]
    losses = [cross_entropy(p, 1), cross_entropy(p, [0, 1, 0, 0]), cross_entropy(p[0], 2)]
    assert [each.data for each in losses] == approx([np.log(4)] * 3)
    for target, words in (4, "0 to 3"), (-1, "0 to 3"), ([1, 0], "4 probabilities but 2"):
        with pytest.raises(ValueError, match=words):
            cross_entropy(p, target)


def test_a_sigmoid_gives_labels_too():
    model = Neuron(activation="sigmoid")
    model.fit([1, 2, 3, 4, 5], ["no", "yes", "no", "yes", "yes"])
    assert (model.classes, model.classify([0, 9]).tolist()) == (["no", "yes"], ["no", "yes"])
    assert model.score([0, 9], ["yes", "yes"]) == 0.5
    assert Neuron(w=1, activation="sigmoid").classify([-1, 1]).tolist() == [0, 1]
    with pytest.raises(TypeError, match="sigmoid or a softmax"):
        Neuron().classify([1])


def test_a_class_that_can_be_told_apart_for_certain():
    model = Layer(1, 3, activation="softmax", seed=0)
    with pytest.warns(ConvergenceWarning, match="separable"):
        assert not model.fit([0, 1, 5, 6, 7, 8], list("aabcbc")).converged
    assert model.classify([0.5, 9]).tolist() == ["a", "c"]


@pytest.mark.parametrize(
    ("y", "validation", "words"),
    [
        (["oak"] * 200, None, "only one class, 'oak'"),
        (WHICH % 2, None, r"3 classes apart, but y has 2 \(0, 1\)"),
        (np.arange(200) % 4, None, "3 classes apart, but y has 4"),
        (WHICH / 2, None, "whole number or text.* 0.5"),
        ([*Y[:-1].tolist(), None], None, "missing label in row 199"),
        ([*Y[:-1].tolist(), np.nan], None, "missing label in row 199"),
        ([*Y[:-1].tolist(), 3], None, "3 among its text labels"),
        (np.ones((200, 3)), None, "add up to 1"),
        (Y, (X[:2], ["ash", "yew"]), r"validation y has the label 'yew' in row 1"),
        (Y, (X[:, :1], Y), "takes 2 .* got 1 .* validation X"),
        (Y, (X[:5], Y), "validation X has 5 rows"),
        (Y, 0.2, "pair"),
    ],
)
def test_bad_input_leaves_the_model_as_it_was(y, validation, words):
    model = layer()
    with pytest.raises((ValueError, TypeError), match=words):
        model.fit(X, y, validation=validation)
    assert (values(model), model.classes) == (values(layer()), None)


def test_a_fitted_model_keeps_its_classes():
    model = layer()
    model.fit(X, Y)
    model.fit(X[Y != "elm"], Y[Y != "elm"], lr=1e-9, steps=1)
    assert model.classes == ["ash", "elm", "oak"]
    for use in model.score, model.cost, model.fit:
        with pytest.raises(ValueError, match="label 'yew'"):
            use(X[:3], ["ash", "oak", "yew"])
    assert "Layer 1: softmax" in draw(model, x=X[0], y="elm").source


@pytest.mark.parametrize("options", [{}, {"lr": 0.1, "steps": 30}])
def test_validation(options):
    model, held_out = MLP(2, [12, 3], output="softmax", seed=0), (UNIT[40:], Y[40:])
    history = model.fit(UNIT[:40], Y[:40], validation=held_out, **options)
    assert len(history.validation_costs) == len(history.costs)
    assert model.cost(*held_out).data == approx(history.validation_costs[-1])
    assert history.validation_costs[-1] == min(history.validation_costs)
    if not options:  # it went on to fit the noise, and came back
        assert history.validation_costs[-2] > 2 * history.validation_costs[-1]


def test_random_weights_follow_numpys_seed():
    def made():
        np.random.seed(3)
        return values(MLP(2, [3, 1])), values(MLP(2, [3, 1]))

    first, second = made()
    assert made() == (first, second) and first != second
