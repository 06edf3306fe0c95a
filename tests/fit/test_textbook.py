import math

import numpy as np
import pytest
from pytest import approx
from support import HOUSES, XS, YS, D, values

from neuron import MLP, SGD, Adam, ConvergenceWarning, DivergenceError, Neuron, mse
from neuron.fit.history import History


def test_the_worked_table():
    model = Neuron(1, w=0.1, bias=False)
    history = model.fit(XS, YS, lr=0.1, steps=3)
    assert np.ravel(history.parameters) == approx([0.1, 1.525, 1.88125, 1.9703125])
    assert history.costs == approx([13.5375, 0.84609375, 0.052880859375, 0.0033050537109375])
    assert np.ravel(history.gradients) == approx([-14.25, -3.5625, -0.890625, -0.22265625])
    assert not history.converged
    assert history.table().splitlines()[3].split() == ["1", "1.525", "0.846094", "−3.5625"]
    assert model.fit(XS, YS, lr=0.1).converged
    assert model.predict([6, 7, 8]) == approx([12, 14, 16])


def test_the_update_is_simultaneous():
    model = Neuron()
    assert model.fit(*D, lr=0.1, steps=1).costs[-1] == approx(0.564375)
    assert values(model) == approx([1.75, 0.6])


@pytest.mark.parametrize(
    ("data", "bias", "options", "limit"),
    [
        (D, True, {"lr": 0.26, "steps": 1000}, "0.2395"),
        (D, True, {"lr": 0.2396, "steps": 100_000}, "0.2395"),
        (D, True, {"lr": 0.2, "loss": mse}, "0.1198"),
        (D, False, {"lr": 0.27}, "0.2667"),
        (HOUSES, True, {"lr": 0.01}, "9.153e-07"),
        (HOUSES, True, {"lr": 1e20, "steps": 20}, "9.153e-07"),
    ],
)
def test_divergence(data, bias, options, limit):
    model = Neuron(bias=bias)
    with pytest.raises(DivergenceError, match=f"stable below {limit}") as caught:
        model.fit(*data, **options)
    assert not any(values(model))
    assert len(caught.value.history.costs) < 50
    assert all(map(math.isfinite, caught.value.history.costs))


def test_divergence_with_no_known_limit():
    model = MLP(1, [4, 1], activation="linear", seed=0)
    before = values(model)
    with pytest.raises(DivergenceError, match="too large"):
        model.fit(*HOUSES, lr=0.1, steps=100)
    assert values(model) == before


def test_a_network_that_a_large_rate_has_killed():
    with pytest.warns(ConvergenceWarning, match="stuck"):
        MLP(1, [4, 1], activation="relu", seed=0).fit(*HOUSES, lr=0.1, steps=100)


def test_a_short_run_may_show_a_blow_up():
    with pytest.warns(ConvergenceWarning, match="stable below 0.2395"):
        history = Neuron().fit(*D, lr=0.26, steps=20)
    assert len(history.costs) == 21
    assert history.costs[-1] > history.costs[0]


@pytest.mark.parametrize(("data", "lr"), [(D, 1e-30), (HOUSES, 9e-7)])
def test_a_flat_cost_has_not_converged(data, lr):
    with pytest.warns(ConvergenceWarning, match="too small.*stable below"):
        assert not Neuron(w=0.2).fit(*data, lr=lr).converged


def test_separable_classes(monkeypatch):
    monkeypatch.setattr("neuron.fit.textbook.MOST_STEPS", 500)
    with pytest.warns(ConvergenceWarning, match="separable"):
        Neuron(activation="sigmoid").fit(XS, [0, 0, 1, 1], lr=0.5)


@pytest.mark.parametrize("noise", [0, 1])
def test_a_long_table_follows_the_same_path(noise):
    random = np.random.default_rng(0)
    X = random.normal(size=(5000, 2)) + np.array([1, -2])
    y = X @ [3, 1] + noise * random.normal(size=5000)
    history, A, theta = Neuron(2).fit(X, y, lr=0.1, steps=30), np.c_[X, np.ones(5000)], np.zeros(3)
    for cost, parameters in zip(history.costs, history.parameters):
        assert [cost, *parameters] == approx([np.mean((A @ theta - y) ** 2) / 2, *theta], rel=1e-10)
        theta = theta - 0.1 * A.T @ (A @ theta - y) / 5000


def test_update_rules():
    model = Neuron(bias=False)
    model.fit([1], [1], optimizer=SGD(model.parameters(), 0.1, momentum=0.9), steps=2)
    assert values(model) == approx([0.1 + 0.1 * (0.9 + 0.9)])
    model = Neuron(bias=False)
    model.fit([1], [1], optimizer=Adam(model.parameters(), 0.1), steps=2)
    mean, square = (0.09 + 0.09) / 0.19, (0.000999 + 0.00081) / 0.001999
    assert values(model) == approx([0.1 + 0.1 * mean / math.sqrt(square)])


@pytest.mark.parametrize("make", [lambda p: SGD(p, 0.01, 0.9), Adam, lambda p: SGD(p[-3:], 0.01)])
def test_fit_equals_a_loop_written_by_hand(make):
    X, y = np.random.default_rng(0).normal(size=(6, 3)), np.arange(12).reshape(6, 2)
    fitted, by_hand = MLP(3, [5, 4, 2], seed=1), MLP(3, [5, 4, 2], seed=1)
    fitted.fit(X, y, optimizer=make(fitted.parameters()), steps=5)
    optimizer = make(by_hand.parameters())
    for _ in range(5):
        optimizer.zero_grad()
        by_hand.cost(X, y).backward()
        optimizer.step()
    assert values(fitted) == approx(values(by_hand), rel=1e-9)


def test_mini_batches_are_seeded():
    runs = [Neuron().fit(*D, lr=0.05, steps=900, batch_size=3, seed=s) for s in (1, 1, 2)]
    assert runs[0].costs == runs[1].costs != runs[2].costs
    assert runs[0].parameters[-1] == approx([2, 1], abs=1e-3)


@pytest.mark.parametrize("options", [{"lr": 0.1}, {}])
def test_ctrl_c_leaves_the_last_finished_step(options, monkeypatch):
    seen, add = [], History.add

    def interrupt(self, parameters, result):
        if len(seen) == 3:
            raise KeyboardInterrupt
        seen.append(parameters.tolist())
        add(self, parameters, result)

    monkeypatch.setattr(History, "add", interrupt)
    model = Neuron(activation="sigmoid")
    with pytest.raises(KeyboardInterrupt):
        model.fit(XS, [0, 1, 0, 1], **options)
    assert model.cost(XS, [0, 1, 0, 1]).data < math.log(2)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"lr": -1}, "lr must"),
        ({"lr": math.nan}, "lr must"),
        ({"steps": 1.5}, "steps must"),
        ({"batch_size": 2}, "needs lr"),
        ({"lr": 0.1, "batch_size": 0}, "batch_size must"),
        ({"optimizer": Adam(Neuron().parameters())}, "this model's parameters"),
        ({"lr": 0.1, "optimizer": Adam(Neuron().parameters())}, "not both"),
    ],
)
def test_bad_options(options, words):
    with pytest.raises(ValueError, match=words):
        Neuron().fit(*D, **options)


def test_a_first_batch_with_no_error_is_no_divergence():
    for seed in range(4):
        history = Neuron().fit(XS, [0, 0, 0, 5e4], lr=1e-3, steps=100, batch_size=1, seed=seed)
        assert len(history.costs) == 101


def test_a_large_offset_or_a_far_start_does_not_end_the_run():
    offset, far, y = Neuron(b=1.7e9), Neuron(w=1e10), 0.5 * np.array(XS) + 1.7e9
    assert not offset.fit(XS, y, lr=0.01, steps=1).converged
    assert offset.fit(XS, y, lr=0.1).converged
    assert far.fit(*D, lr=0.1).converged
    assert [offset.w[0].data, *values(far)] == approx([0.5, 2, 1], abs=1e-3)


def test_frozen_parameters_and_momentum_get_no_false_warning():
    model = Neuron(b=1)
    assert model.fit(XS, [3, 5, 8, 9], optimizer=SGD(model.w, 0.1)).converged
    assert values(model) == approx([2.1, 1])
    model = Neuron()
    optimizer = SGD(model.parameters(), 0.05, 0.9)
    costs = [model.fit(*D, optimizer=optimizer, steps=2).costs[-1] for _ in range(2)]
    assert costs[1] > costs[0]


@pytest.mark.parametrize("batch_size", [None, 2])
def test_single_steps_of_a_rate_that_converges_get_no_warning(batch_size):
    model = Neuron()
    adam = Adam(model.parameters(), 0.1)
    runs = [
        model.fit(*D, optimizer=adam, steps=1, batch_size=batch_size, seed=s) for s in range(300)
    ]
    assert any(run.costs[1] > run.costs[0] for run in runs)
    assert values(model) == approx([2, 1], abs=0.1)


def test_duplicated_features_are_named():
    with pytest.warns(ConvergenceWarning, match="x1, x2: duplicates"):
        Neuron(2).fit(np.c_[XS, XS], YS, lr=0.05)


def test_adam_takes_betas_and_eps():
    model = Neuron(bias=False)
    model.fit([1], [1], optimizer=Adam(model.parameters(), 0.1, betas=(0.5, 0.8), eps=1), steps=2)
    mean, square = (0.25 + 0.5 * 0.95) / 0.75, (0.16 + 0.2 * 0.95**2) / 0.36
    assert values(model) == approx([0.05 + 0.1 * mean / (math.sqrt(square) + 1)])
    for bad in {"betas": (0.9, 1)}, {"betas": 0.9}, {"eps": -1}:
        with pytest.raises(ValueError, match="must be"):
            Adam(model.parameters(), **bad)


def test_momentum_raises_the_stable_rate():
    """The heavy ball is stable below 2·(1 + momentum) / curvature, which is 7.5 here."""
    model = Neuron(bias=False)
    assert model.fit(XS, YS, optimizer=SGD(model.parameters(), 0.39, momentum=0.5)).converged
    model = Neuron(bias=False)
    with pytest.raises(DivergenceError) as caught:
        model.fit(XS, YS, optimizer=SGD(model.parameters(), 0.41, momentum=0.5))
    assert caught.value.stable_rate == approx(0.4)


def test_a_run_that_blows_up_leaves_no_velocity_behind():
    model = Neuron(bias=False)
    optimizer = SGD(model.parameters(), 5.0, momentum=0.5)
    with pytest.raises(DivergenceError):
        model.fit(XS, YS, optimizer=optimizer)
    optimizer.lr = 0.1
    model.fit(XS, YS, optimizer=optimizer, steps=1)
    assert values(model) == approx([0.1 * 15])
