import mpmath
import numpy as np
import pytest
from pytest import approx
from support import HOUSES, Curve, D, values

from neuron import MLP, ConvergenceWarning, Layer, Neuron, huber, log_loss, mse

RANDOM = np.random.default_rng(0)
UNIT = RANDOM.normal(size=(60, 3)) + RANDOM.normal(size=(60, 1))
FEATURES = {
    "plain": UNIT,
    "years": np.round(2000 + 8 * UNIT),
    "timestamps": np.round(1.7e12 + 5e3 * UNIT),
    "mixed": UNIT * [1e-6, 1, 3e6] + [0, 50, 1e7],
    "extreme": UNIT * [1e-140, 1, 1e140],
    "powers": np.arange(60.0)[:, None] ** [1, 2, 3, 4, 5],
}


def exact_fit(X, y, logistic=False, bias=True):
    """Newton's method in 700 digits."""
    with mpmath.workdps(700):
        A = mpmath.matrix(np.c_[X, np.ones((len(X), int(bias)))].tolist())
        theta = mpmath.zeros(A.cols, 1)
        for _ in range(9 if logistic else 1):
            p = (A * theta).apply(mpmath.sigmoid if logistic else lambda z: z)
            weights = [q * (1 - q) if logistic else 1 for q in p]
            weighted = mpmath.matrix([[w * a for a in row] for w, row in zip(weights, A.tolist())])
            theta -= mpmath.lu_solve(A.T * weighted, A.T * (p - mpmath.matrix(y.tolist())))
        return [float(each) for each in theta]


@pytest.mark.parametrize("name", FEATURES)
@pytest.mark.parametrize("kind", ["linear", "sigmoid"])
def test_digits_at_any_scale(name, kind):
    X, random = FEATURES[name], np.random.default_rng(1)
    z = ((X - X.mean(axis=0)) / X.std(axis=0))[:, :3] @ [0.5, -0.4, 0.3] + random.logistic(size=60)
    y = (z > 0) * 1.0 if kind == "sigmoid" else 1e6 * z + 5e6
    model = Neuron(X.shape[1], activation=kind)
    history = model.fit(X, y)
    assert history.converged
    assert values(model) == approx(exact_fit(X, y, kind == "sigmoid"), rel=1e-9, abs=0)
    assert history.parameters[0] == [0] * len(values(model))
    assert history.parameters[-1] == values(model)


@pytest.mark.parametrize("width", [1, 3, 20])
def test_many_rows_in_double_precision(width):
    X = np.random.default_rng(2).normal(size=(25_000, width)) * 40 + 2000
    weights = np.linspace(1, 2, width)
    before, model = X.copy(), Neuron(width)
    model.fit(X, X @ weights + 1e4)
    assert values(model) == approx([*weights, 1e4], rel=1e-11)
    assert (before == X).all()


def test_unscaled_houses_and_no_bias():
    model, through_zero = Neuron(), Neuron(bias=False)
    model.fit(*HOUSES)
    through_zero.fit(*HOUSES, loss=mse)
    assert values(model) == approx([7 / 36, 115 / 9], rel=1e-13)
    assert values(through_zero) == approx(exact_fit(*map(np.array, HOUSES), bias=False), rel=1e-13)


def test_each_entry_of_the_history_belongs_together():
    X, y = [1990, 1991, 1993, 1995, 1996], [0, 1, 0, 1, 1]
    history = Neuron(activation="sigmoid").fit(X, y)
    for cost, (w, b), gradient in zip(history.costs, history.parameters, history.gradients):
        model = Neuron(w=w, b=b, activation="sigmoid")
        J = model.cost(X, y)
        J.backward()
        assert [J.data, model.w[0].grad, model.b.grad] == approx([cost, *gradient], abs=1e-8)


def test_bad_starts_and_flat_activations():
    relu = Neuron(activation="relu")
    relu.fit(*HOUSES)
    assert values(relu) == approx([7 / 36, 115 / 9])
    saturated = Neuron(w=1, activation="tanh")
    saturated.fit(HOUSES[0], np.tanh(np.array(HOUSES[0]) / 1000 - 1))
    assert values(saturated) == approx([0.001, -1])


def test_other_losses():
    x = np.arange(21.0)
    y = 2e6 * x + 1e6
    y[3] += 1e9
    for loss in huber, lambda prediction, target: abs(prediction - target):
        model = Neuron()
        model.fit(x, y, loss=loss)
        assert values(model) == approx([2e6, 1e6], rel=1e-5)

    ridge, years = Neuron(), x + 2000
    ridge.fit(years, y, loss=lambda p, t: (p - t) ** 2 + sum(v**2 for v in ridge.parameters()))
    A = np.c_[years, np.ones(21)]
    assert values(ridge) == approx(np.linalg.solve(A.T @ A / 21 + np.eye(2), A.T @ y / 21))


@pytest.mark.parametrize(
    ("third", "words"),
    [
        (lambda X: np.full(len(X), 0.1), r"\(c: constant\)"),
        (lambda X: X[:, 0], r"\(a, c: duplicates"),
        (lambda X: 1.8 * X[:, 1] + 1e6, r"\(b, c: duplicates"),
    ],
)
def test_redundant_features(third, words):
    X, y = UNIT[:, :2], UNIT[:, 2]
    model = Neuron(3, names=["a", "b", "c"])
    with pytest.warns(ConvergenceWarning, match=words):
        model.fit(np.c_[X, third(X)], y)
    assert model.predict(np.c_[X, third(X)]) == approx(np.c_[X, np.ones(60)] @ exact_fit(X, y))


@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[1], [2], [3], [4]], [0, 0, 1, 1]),
        ([[1], [2], [2], [3]], [0, 0, 1, 1]),
        ([[1], [2]], [1, 1]),
        ([[1, 0], [2, 0], [3, 0], [4, 0], [2, 1]], [0, 1, 0, 1, 1]),
    ],
)
def test_separable_classes(X, y):
    model = Neuron(len(X[0]), activation="sigmoid")
    with pytest.warns(ConvergenceWarning, match="separable") as caught:
        assert not model.fit(X, y).converged
    assert caught[0].filename == __file__
    assert model.predict(X)[-1] > 0.99


def test_a_far_row_is_not_mistaken_for_separation():
    assert Neuron(activation="sigmoid").fit([1, 2, 3, 4, 500], [0, 1, 0, 1, 1]).converged


def test_steps_caps_the_fit():
    with pytest.warns(ConvergenceWarning, match="after 2 steps"):
        history = Neuron(activation="sigmoid").fit(D[0], [0, 1, 0, 1], steps=2)
    assert len(history.costs) == 3


def moons(count, seed):
    random, y = np.random.default_rng(seed), np.arange(count) % 2
    angle = random.uniform(0, np.pi, count)
    arc = np.c_[np.cos(angle), np.sin(angle)]
    return np.where(y[:, None], [1, 0.5] - arc, arc) + random.normal(0, 0.1, (count, 2)), y


@pytest.mark.parametrize("output", ["linear", "sigmoid"])
def test_an_mlp_learns_xor_and_two_moons(output):
    xor = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    for train, test, sizes in (xor, xor, [4, 1]), (moons(100, 0), moons(400, 1), [8, 1]):
        learned = 0
        for seed in range(10):
            model = MLP(2, sizes, output=output, seed=seed)
            model.fit(*train)
            learned += ((model.predict(test[0]) > 0.5) == test[1]).mean() > 0.95
        assert learned >= 9


def test_layers_on_unscaled_data():
    x = np.linspace(1990, 2020, 40)
    network, layer = MLP(1, [6, 1], seed=0), Layer(1, 2, seed=0)
    network.fit(x, 1e6 * np.sin(x / 5))
    layer.fit(x, np.c_[2 * x + 1, -x])
    assert network.score(x, 1e6 * np.sin(x / 5)) > 0.9999
    assert values(layer) == approx([2, 1, -1, 0], abs=1e-7)


def test_a_users_own_model():
    t = np.linspace(0, 500, 40)
    decay = Curve(lambda x, a, k, c: a * (k * x).exp() + c, 1, 0, 0)
    decay.fit(t, 3000 * np.exp(-0.01 * t) + 7)
    assert values(decay) == approx([3000, -0.01, 7])
    years = np.arange(1990.0, 2025)
    parabola = Curve(lambda x, a, b, c: a * x[0] ** 2 + b * x[0] + c, 0, 0, 0)
    parabola.fit(years, 0.5 * years**2 - 3 * years + 8)
    assert values(parabola) == approx([0.5, -3, 8], rel=1e-5)
    saddle = Curve(lambda x, a, b, c: a * b * x + c * x**2, 0, 0, 0)
    assert saddle.fit(D[0], [2, 4, 6, 8]).costs[-1] < 1e-20
    with pytest.warns(ConvergenceWarning, match="stuck"):
        Curve(lambda x, a, b: (a * x + b).tanh() * 9, 50, 50).fit(D[0], [30, 50, 70, 90])


@pytest.mark.parametrize(
    "X",
    [
        np.c_[D[0], 10 * np.array(D[0])],
        np.c_[D[0], D[0] + 1e-8 * UNIT[:4, 0]],
        np.c_[D[0], 1e-8 * UNIT[:4, 0]],
        UNIT[:4].repeat(9, axis=1),
    ],
)
def test_a_penalty_settles_what_the_data_cannot(X):
    model, y = Neuron(X.shape[1]), np.array([3, 5, 8, 9])
    assert model.fit(X, y, loss=lambda p, t: (p - t) ** 2 + sum(w * w for w in model.w)).converged
    centred = X - X.mean(axis=0)
    expected = np.linalg.solve(centred.T @ centred / 4 + np.eye(X.shape[1]), centred.T @ y / 4)
    assert values(model)[:-1] == approx(expected, abs=1e-8)


@pytest.mark.parametrize("scale", [1, 1e12])
def test_a_loss_in_another_unit_than_y(scale):
    model, x = Neuron(), np.arange(5)
    model.fit(x, scale * np.exp(0.3 * x), loss=lambda p, t: p.exp() - t * p)
    assert values(model) == approx([0.3, np.log(scale)], abs=1e-8)


def logistic():
    return Curve(lambda x, w, b: (w * x + b).sigmoid(), 0, 0)


def test_separation_is_found_in_any_linear_classifier():
    for model, y, loss in [
        (logistic(), [0, 0, 1, 1], None),
        (Layer(1, 2, activation="sigmoid", seed=0), [[0, 0], [1, 0], [0, 1], [1, 1]], None),
        (Neuron(activation="sigmoid"), [0, 0, 1, 1], lambda p, t: log_loss(p, t)),
    ]:
        with pytest.warns(ConvergenceWarning, match="separable"):
            assert not model.fit([1, 2, 2, 3], y, loss=loss).converged


def test_finite_answers_get_no_warning():
    model, x = Neuron(activation="sigmoid"), np.array(D[0])
    assert model.fit(x, 1 / (1 + np.exp(20 - x))).converged
    assert model.fit(
        HOUSES[0], [0, 0, 1, 1], loss=lambda p, t: log_loss(p, t) + model.w[0] ** 2
    ).converged
    assert logistic().fit([0, 0, 1, 1], [0, 1, 0, 1]).converged


def test_log_loss_on_an_output_that_is_no_probability():
    with pytest.warns(ConvergenceWarning, match="not from 0 to 1"):
        line = Curve(lambda x, w, b: w * x + b, 0.1, 0.1)
        assert not line.fit(D[0], [0, 0, 1, 1], loss=log_loss).converged
    with pytest.raises(ValueError, match="sigmoid"):
        Neuron().fit(D[0], [0, 0, 1, 1], loss=log_loss)


def test_a_loss_that_has_no_value_at_zero():
    model = Neuron(w=1, b=5)
    model.fit(*D, loss=lambda p, t: (p.log() - t.log()) ** 2)
    assert values(model) == approx([2, 1])
