import copy
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from support import D, values

from neuron import MLP, Layer, Module, Neuron, Value, half_mse, huber, log_loss, mse

FRAME = pd.DataFrame({"area": [1, 2, 3, 5], "rooms": [1, 0, 2, 1]})
PRICES = 10 * FRAME["area"] + FRAME["rooms"]


def test_a_neuron():
    model = Neuron(3, w=[1, 2, 3], b=4)
    assert model([1, 1, 2]).data == model(np.array([1, 1, 2])).data == 13
    assert [p.label for p in model.parameters()] == ["w1", "w2", "w3", "b"]
    assert Neuron(w=10)(3).data == 30
    assert Neuron(bias=False).b is None


@pytest.mark.parametrize("activation", ["linear", "sigmoid", "tanh", "relu"])
def test_predict_equals_calling_the_model(activation):
    X = np.random.default_rng(0).normal(size=(7, 5))
    model = MLP(5, [6, 4, 2], activation=activation, output=activation, seed=0)
    assert model.predict(X) == approx(np.array([[v.data for v in model(row)] for row in X]))
    assert Layer(5, 1).predict(X).shape == (7,)


def test_a_column_means_the_same_as_a_row():
    model = Neuron(w=2, b=1)
    assert model.cost(np.c_[D[0]], D[1]).data == model.cost(D[0], np.c_[D[1]]).data == 0


@pytest.mark.parametrize("method", ["fit", "cost", "score"])
@pytest.mark.parametrize(
    ("X", "y", "words"),
    [
        (D[0], [3, math.nan, 7, 9], "y has a missing value .* row 1"),
        ([1, 2, None, 4], D[1], "X has a missing value .* row 2"),
        (pd.array([1, 2, 3, None]), D[1], "missing value .* row 3"),
        (np.ma.masked_equal(D[0], 2), D[1], "missing value .* row 1"),
        ([1, 2, 3, math.inf], D[1], "infinite"),
        ([[1, 2, 3]], [1], "takes 1 .* got 3"),
        (D[0], [1, 2], "4 rows but y has 2"),
        (D[0], np.ones((4, 2)), "1 output.* 2 column"),
        ([[1], [2, 3]], [1, 2], "not all of one length"),
        ([], [], "empty"),
        (3, 4, "list of numbers"),
        ([1, "2"], [1, 2], "row 1 .* str '2'"),
        (pd.to_datetime(["2020-01-01"]), [1], "dates"),
    ],
)
def test_bad_data(method, X, y, words):
    model = Neuron(w=5)
    with pytest.raises((ValueError, TypeError), match=words):
        getattr(model, method)(X, y)
    assert values(model) == [5, 0]


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Neuron(1)([1, 2, 3]), "takes 1 .* got 3"),
        (lambda: Neuron(0), "n_inputs"),
        (lambda: Neuron(2, w=[1]), "2 input.* 1 weights"),
        (lambda: Neuron(activation="soft"), "activation"),
        (lambda: MLP(2, 4), "sizes"),
        (lambda: Neuron(activation="sigmoid").fit(D[0], [-1, 1, -1, 1]), "0 and 1"),
    ],
)
def test_bad_models(make, words):
    with pytest.raises(ValueError, match=words):
        make()


def test_a_nan_parameter_never_reaches_a_prediction():
    model = Neuron(activation="tanh")
    model.w[0].data = math.inf
    with pytest.raises(ValueError, match="finite"):
        model.predict([1])


def test_pandas_columns_are_matched_by_name():
    model, swapped = Neuron(2), FRAME[["rooms", "area"]]
    model.fit(FRAME, PRICES)
    assert model.names == ["area", "rooms"]
    assert model.predict(swapped) == approx(PRICES.to_numpy())
    assert model(swapped.iloc[3]).data == approx(51)
    assert model.score(swapped, PRICES) == approx(1)
    model.fit(swapped, PRICES)
    assert values(model) == approx([10, 1, 0])
    with pytest.raises(ValueError, match=r"rooms.*baths"):
        model.predict(FRAME.rename(columns={"rooms": "baths"}))


def test_score():
    assert Neuron(w=2).score(*D) == approx(1 - 4 / 20)
    assert Neuron(w=1, b=-2.5, activation="sigmoid").score(D[0], [0, 1, 1, 1]) == 0.75


def test_losses():
    losses = [half_mse(Value(5), 2), mse(Value(5), 2), huber(Value(5), 2), huber(Value(2.5), 2)]
    assert [each.data for each in losses] == [4.5, 9, 2.5, 0.125]
    assert log_loss(Value(0.8), 0.25).data == approx(-0.25 * math.log(0.8) - 0.75 * math.log(0.2))
    assert log_loss(Value(1.0), 1).data == 0
    for target, expected in (0, (60, 1)), (1, (math.exp(-60), -math.exp(-60))):
        logit = Value(60)
        loss = log_loss(logit.sigmoid(), target)
        loss.backward()
        assert (loss.data, logit.grad) == approx(expected, abs=0)


def test_a_users_module():
    class Wave(Module):
        def __init__(self):
            self.line, self.parts = Neuron(), {"size": [Value(0)]}
            self.again = self.line

        def __call__(self, x):
            return self.line(x) + self.parts["size"][0] * x[0].sin()

    model, x = Wave(), np.arange(9.0)
    model.fit(x, 2 * x + 1 + 3 * np.sin(x))
    assert values(model) == approx([2, 1, 3])
    model.cost(x, x).backward()
    assert all(p.grad for p in model.parameters())
    model.zero_grad()
    assert not any(p.grad for p in model.parameters())
    with pytest.raises(ValueError, match=r"Wave takes 1 .* got 3"):
        model.predict([[1, 2, 3]])


def test_a_branching_module_is_refused_and_left_whole():
    class Branching(Neuron):
        def forward(self, x):
            return super().forward(x) if self.b.data > 0 else self.b

    model = Branching(w=2)
    with pytest.raises(TypeError, match="maximum"):
        model.fit(*D)
    assert values(model) == [2, 0]


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_copies(clone):
    model = Neuron(2)
    model.fit(FRAME, PRICES)
    assert (values(clone(model)), clone(model).names) == (values(model), model.names)


def test_tied_weights_count_once():
    model = Neuron(2)
    model.w[1] = model.w[0]
    model.fit([[1, 0], [0, 2], [3, 1]], [3, 5, 9])
    assert values(model) == approx([2, 1])
    assert model.predict([[1, 1]]) == approx([5])


def test_numbered_columns_and_a_series_are_matched_too():
    numbered, model = pd.DataFrame(FRAME.to_numpy()), Neuron(2)
    for trained_on in numbered, numbered[[1, 0]]:
        model = Neuron(2)
        model.fit(trained_on, PRICES)
        assert model.predict(numbered) == approx(model.predict(numbered[[1, 0]]))
    model = Neuron()
    model.fit(FRAME[["area"]], PRICES)
    with pytest.raises(ValueError, match=r"area.*rooms"):
        model.predict(FRAME["rooms"])


def test_each_output_is_scored_by_itself():
    model, y = Layer(1, 2, seed=0), np.c_[[3, 5, 8, 9], [7] * 4]
    model.fit(D[0], y)
    assert model.score(D[0], y) == approx((1 + np.corrcoef(D[0], y[:, 0])[0, 1] ** 2) / 2)


@pytest.mark.parametrize(("prediction", "target"), [(1.5, 1), (-0.1, 0), (0.5, 2), (0.5, -1)])
def test_log_loss_needs_probabilities(prediction, target):
    with pytest.raises(ValueError, match="not from 0 to 1"):
        log_loss(Value(prediction), target)


def test_a_parameter_that_could_not_train_is_refused():
    class Line(Module):
        def __init__(self):
            self.w, self.b = Value(0.1), Value(0)

        def forward(self, x):
            return self.w * x + self.b

    model = Line()
    model.w -= 0.01
    with pytest.raises(ValueError, match=r"self\.w was computed"):
        model.fit(*D)
    model.w, model.forward = Value(0), lambda x: Layer(1, 1, seed=0)(x)
    with pytest.raises(ValueError, match="no parameter affects"):
        model.fit(*D)


def test_a_module_that_keeps_its_last_output_prints_after_a_fit():
    class Keeps(Module):
        def __init__(self):
            self.w = Value(1)

        def forward(self, x):
            self.last = self.w * x[0]
            return self.last

    model = Keeps()
    model.fit([1, 2], [2, 4])
    assert repr(model) == "Keeps(w=2)"


def test_with_several_sigmoids_a_row_is_right_only_if_all_are():
    model = Layer(1, 2, activation="sigmoid")
    for neuron in model.neurons:
        neuron.w[0].data = 1.0
    assert model.score([1, 1, -1, -1], [[1, 1], [1, 0], [0, 0], [1, 1]]) == 0.5


def test_one_hot_columns_are_matched_to_the_classes_by_name():
    model, xs, labels = Layer(1, 3, activation="softmax", seed=0), [1, 2, 3], ["a", "b", "c"]
    model.classes = labels
    shuffled = pd.get_dummies(pd.Series(labels))[["c", "a", "b"]]
    expected = -np.log(model.predict(xs).diagonal()).mean()
    assert model.cost(xs, shuffled).data == approx(expected)


@pytest.mark.parametrize("activation", ["linear", "relu"])
def test_a_new_layer_keeps_the_size_of_its_inputs(activation):
    X = np.random.default_rng(0).normal(size=(300, 40))
    outputs = Layer(40, 40, activation=activation, seed=0).predict(X)
    assert np.mean(outputs**2) == approx(1, rel=0.15)
