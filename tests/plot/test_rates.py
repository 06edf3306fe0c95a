import numpy as np
import pytest
from pytest import approx
from support import XS, YS, values

from neuron import MLP, Module, Neuron, Value, huber
from neuron.plot.rates import three_runs
from neuron.plot.scaling import Scaling, runs_that_arrive
from neuron.plot.study import Study
from neuron.text import number

RANDOM = np.random.default_rng(0)
HOMES = RANDOM.uniform([50, 1, 1950], [250, 6, 2020], (60, 3))
PRICES = HOMES @ [2000, 11000, 500] - 9e5 + RANDOM.normal(0, 2e4, 60)
STUDENTS = RANDOM.uniform([0, 40], [10, 100], (80, 2))
PASSED = STUDENTS @ [0.8, 0.06] + RANDOM.logistic(size=80) > 8
LONG = RANDOM.normal(size=6000)  # more rows than the search for a rate looks at


class Decay(Module):
    def __init__(self):
        self.size, self.rate = Value(1.0, "size"), Value(0.0, "rate")

    def forward(self, x):
        return self.size * (-self.rate * x[0]).exp()


STUDIES = {
    "line": lambda: Study(Neuron(), XS, YS),
    "one row": lambda: Study(Neuron(), [3], [7]),
    "homes": lambda: Study(Neuron(3), HOMES, PRICES),
    "curve": lambda: Study(Decay(), [0, 10, 20, 30], [800, 400, 200, 100]),
    "logistic": lambda: Study(Neuron(2, activation="sigmoid"), STUDENTS, PASSED),
    "huber": lambda: Study(Neuron(), LONG, 3 * LONG + np.cos(9 * LONG), huber),
    "network": lambda: Study(MLP(2, [4, 1], seed=0), [[0, 0], [0, 1], [1, 0]], [0, 1, 1]),
}


def four_rows():
    return Study(Neuron(w=0.1, bias=False), XS, YS)


def named(runs, label):
    (run,) = (run for run in runs if run.label == label)
    return run


@pytest.mark.parametrize("steps", [1, 15, 60])
@pytest.mark.parametrize("kind", STUDIES)
def test_each_label_is_earned(kind, steps):
    study = STUDIES[kind]()
    before = values(study.model)
    runs = three_runs(study, steps)
    assert [run.label for run in runs] == ["too small", "about right", "too large"]
    assert runs[0].rate < runs[1].rate < runs[2].rate
    small, right, large = (np.array(run.history.costs) for run in runs)
    assert len(small) == len(right) == steps + 1
    assert np.diff(right).max() <= 0.005 * right[0]
    assert right[-1] < small[-1] < small[0]
    assert len(large) <= steps or large[-1] >= large[0] or np.diff(large[steps // 2 :]).max() > 0
    assert all(np.isfinite(run.history.gradients).all() for run in runs)
    assert values(study.model) == before


@pytest.mark.parametrize("steps", [10, None])
@pytest.mark.parametrize(
    ("rate", "label", "words"),
    [
        (1e-30, "too small", "hardly changes"),
        (0.001, "too small", "crawls"),
        (0.11, "about right", "not to zigzag"),
        (0.26, "too large", "side to side"),
        (4 / 15, "too large", "same height"),
        (1, "too large", "Above lr = 0.266667"),
        (1e308, "too large", "first step"),
    ],
)
def test_a_given_rate_takes_the_label_that_it_earns(rate, label, words, steps):
    runs, scaling = runs_that_arrive(four_rows(), steps, rate)
    assert (len(runs), scaling, named(runs, label).rate) == (3, None, rate)
    assert words in named(runs, label).reason
    assert np.isfinite(named(runs, label).history.parameters).all()


def test_the_four_rows_arrive_unscaled():
    (small, right, large), scaling = runs_that_arrive(Study(Neuron(), XS, YS), None, None)
    assert scaling is None
    assert right.history.parameters[-1] == approx([2, 0], abs=1e-7)
    assert [run.has_arrived for run in (small, right, large)] == [False, True, False]
    assert len(small.history.costs) == len(right.history.costs) > len(large.history.costs) == 11
    assert "The lowest J is 0. It has arrived" in right.conclusion


def test_a_run_that_has_not_arrived_says_why():
    right = named(three_runs(STUDIES["homes"](), 50), "about right")
    assert not right.has_arrived
    assert "has not arrived" in right.conclusion
    assert "valley" in right.conclusion


@pytest.mark.parametrize(
    ("model", "X", "y"),
    [
        (Neuron(3), HOMES, PRICES),
        (Neuron(3, bias=False), HOMES, PRICES),
        (Neuron(4), np.c_[HOMES, np.full(60, 0.1)], PRICES),
        (Neuron(2, activation="sigmoid"), STUDENTS, PASSED),
    ],
)
@pytest.mark.filterwarnings("ignore:the data cannot settle")
def test_scaled_descent_arrives_at_the_default_fit(model, X, y):
    runs, scaling = runs_that_arrive(Study(model, X, y), None, None)
    right = named(runs, "about right")
    model.fit(X, y)
    assert right.has_arrived
    arrived = scaling.raw(right.history.parameters[-1])
    assert [*map(number, arrived)] == [number(p.data) for p in model.parameters()]
    assert "2,000 steps" in scaling.reason


@pytest.mark.parametrize("bias", [True, False])
def test_scaling_keeps_the_start(bias):
    study = Study(Neuron(3, w=[1, -2, 3], b=5 * bias, bias=bias), HOMES, PRICES)
    scaling = Scaling(study)
    scaled = scaling.study
    assert np.allclose(scaled.objective.features.T, (HOMES - scaling.means) / scaling.spreads)
    assert scaled.cost(scaled.start)[0] == approx(study.cost(study.start)[0])
    assert scaling.raw(scaled.start) == approx(study.start)
    assert scaling.means.any() == bias
    assert all(name.endswith("′") for name in scaled.feature_names)
    assert np.array_equal(study.objective.features.T, HOMES)


def test_a_given_rate_or_a_single_row_is_not_scaled():
    assert runs_that_arrive(STUDIES["homes"](), 5, 1e-7)[1] is None
    assert runs_that_arrive(STUDIES["one row"](), None, None)[1] is None


def test_separable_classes_have_nowhere_to_arrive():
    runs, _ = runs_that_arrive(Study(Neuron(activation="sigmoid"), XS, [0, 0, 1, 1]), None, None)
    assert all("no minimum" in run.conclusion and not run.has_arrived for run in runs)


def test_a_start_at_the_minimum_has_one_run():
    (run,) = three_runs(Study(Neuron(w=2), XS, YS), 5)
    assert run.has_arrived
    assert "already" in run.reason


@pytest.mark.parametrize("given", [None, 0.1])
def test_a_rate_that_solves_xor_is_about_right_despite_its_kinks(given):
    xor = Study(
        MLP(2, [4, 1], activation="relu", seed=0), [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    )
    right = named(runs_that_arrive(xor, None, given)[0], "about right")
    assert right.rate >= 0.1
    assert right.history.costs[-1] < 1e-15


@pytest.mark.parametrize("noise", [3, 15, 60])
def test_about_right_does_not_zigzag_on_correlated_features(noise):
    X = np.c_[HOMES[:, 0], HOMES[:, 0] + np.random.default_rng(1).normal(0, noise, 60)]
    right = named(runs_that_arrive(Study(Neuron(2), X, PRICES), None, None)[0], "about right")
    path = np.array(right.history.parameters)
    assert right.has_arrived
    assert (abs(np.diff(path, axis=0)).sum(axis=0) < 3 * abs(path).max(axis=0)).all()


@pytest.mark.parametrize("first", [2015, 100, 0.3])
def test_a_round_cost_has_its_limit_at_2(first):
    """Scaled, one feature and the bias have a curvature of 1 in every direction."""
    xs = np.arange(5) + first
    study = Scaling(Study(Neuron(1), xs, [10, 12, 15, 15, 19])).study
    assert "Above lr = 2," in three_runs(study, 5, given=2.5)[-1].reason


def test_a_given_rate_that_bounces_is_too_large_though_it_arrives():
    *_, run = three_runs(Study(Neuron(1, w=0.1), XS, YS), None, given=0.23)
    assert (run.label, run.rate) == ("too large", 0.23)
    assert "side to side" in run.reason


def test_a_local_minimum_is_called_one():
    model = MLP(2, [4, 1], activation="relu", seed=3)
    runs = three_runs(Study(model, [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]), None)
    assert runs[1].history.costs[-1] == approx(1 / 12)
    assert "local minimum" in runs[1].conclusion


def test_a_bias_that_the_data_leaves_at_0_stays_there():
    passed = [0, 0, 0, 1, 0, 1, 0, 1, 1, 1, 0, 1]
    study = Scaling(Study(Neuron(activation="sigmoid"), range(12), passed)).study
    run = three_runs(study, 3)[1]
    assert [b for _, b in run.history.parameters[:2]] == [0, 0]
