import math
import random
from concurrent.futures import ThreadPoolExecutor
from functools import wraps

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from support import XS, YS, random_function

import neuron.batch.mean
from neuron import NumericalError, Op, Value, dot, log_loss, maximum, mean_and_grad, mse

line = mean_and_grad(lambda w, b, x, y: (w * x + b - y) ** 2 / 2)
PENALTY = 0.0


def flat(result):
    return [result[0], *result[1]]


def by_graph(function, numbers, columns):
    leaves = [Value(number) for number in numbers]
    J = sum((function(*leaves, *row) for row in zip(*columns)), Value(0)) / len(columns[0])
    J.backward()
    return [J.data, *(leaf.grad for leaf in leaves)]


@pytest.mark.parametrize("form", [list, tuple, np.array, pd.Series, lambda c: np.c_[c]])
def test_four_rows(form):
    assert flat(line(0.1, 0, form(XS), form(YS))) == approx([13.5375, -14.25, -4.75])


def test_replay_and_graph_agree_on_random_expressions_and_in_their_errors():
    failures = 0
    for seed in range(700):
        rng = random.Random(seed)
        function = random_function(rng, 4, rng.randint(1, 9))
        pool = [0.0, 1.0, -1.0, 800.0, *(rng.uniform(-1, 3) for _ in range(16))]
        numbers, columns = rng.choices(pool, k=2), [rng.choices(pool, k=3) for _ in range(2)]
        try:
            expected = by_graph(lambda a, b, x, y, f=function: f(x, a, y, b), numbers, columns)
        except NumericalError:
            failures += 1
            with pytest.raises(NumericalError):
                mean_and_grad(function)(columns[0], numbers[0], columns[1], numbers[1])
        else:
            found = mean_and_grad(function)(columns[0], numbers[0], columns[1], numbers[1])
            assert flat(found) == approx(expected, rel=1e-8, abs=1e-9), seed
    assert 50 < failures < 350


@pytest.mark.parametrize("seed", range(40))
def test_wide_expressions_that_run_as_blocks(seed):
    rng = random.Random(seed)
    width, units = rng.randint(1, 6), rng.randint(1, 6)
    count = width * units
    picks = [
        rng.sample(range(width), rng.choice([width, rng.randint(1, width)])) for _ in range(units)
    ]
    shared = [rng.randrange(count) if rng.random() < 0.2 else i for i in range(count)]

    def function(*arguments):
        p, x = [arguments[i] for i in shared], arguments[count:]
        weight = (lambda v: v * v) if seed % 3 == 0 else (lambda v: v)
        hidden = [
            sum(weight(p[u * width + i]) * x[i] for i in picks[u]).tanh() for u in range(units)
        ]
        out = sum(h * v for h, v in zip(hidden, reversed(p))) + p[0]
        return (out - x[-1]) ** 2 * p[-1].exp() + seed % 2 * sum(v**2 for v in p)

    numbers = [rng.uniform(-1, 1) for _ in range(count)]
    columns = [[rng.uniform(-1, 1) for _ in range(5)] for _ in range(width + 1)]
    found = mean_and_grad(function)(*numbers, *columns)
    assert flat(found) == approx(by_graph(function, numbers, columns), rel=1e-9)


def test_many_chunks_and_many_threads():
    x = np.linspace(-1, 2, 25_001)
    before = x.copy()

    def run(w):
        error = w * x + 1 - x**2
        expected = [np.mean(error**2) / 2, np.mean(error * x), np.mean(error)]
        return flat(line(w, 1.0, x, x**2)) == approx(expected)

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(run, np.arange(40.0)))
    assert (x == before).all()


@pytest.mark.parametrize(
    "function",
    [
        lambda w, x: w * x if x > 0 else w,
        lambda w, x: w * x if w.data > 0 else w,
        lambda w, x: max(w * x, 0),
        lambda w, x: x * math.exp(w.data),
        lambda w, x: x * (2 * w.data),
        lambda w, x: x * w.data,
        lambda w, x: x if (w * x).data == 0 else w,
    ],
)
def test_a_branch_on_a_traced_value_is_refused(function):
    with pytest.raises(TypeError, match=r"maximum.*relu"):
        mean_and_grad(function)(1.0, [1, -1])


def test_randomness_is_not_frozen():
    with pytest.raises(TypeError, match="two different graphs"):
        mean_and_grad(lambda w, x: w * x + random.random())(1.0, [1, 2])


def test_what_is_read_from_outside_is_never_stale(monkeypatch):
    cell, box, leaf, array = 0.0, {"k": 0.0}, Value(0), np.zeros(1)

    class Settings:
        e = 0.0

    def helper(w):
        return PENALTY * w

    functions = [
        lambda w, x: cell * w * x,
        lambda w, x: box["k"] * w * x,
        lambda w, x: leaf * w * x,
        lambda w, x: leaf.data * w * x,
        lambda w, x: array[0] * w * x,
        lambda w, x: Settings.e * w * x,
        lambda w, x: helper(w) * x,
        lambda w, x: sum(PENALTY * w * each for each in [x]),
    ]
    costs = [mean_and_grad(function) for function in functions]
    for new in 0.0, 1.0, 5.0:
        cell = box["k"] = leaf.data = array[0] = Settings.e = new
        monkeypatch.setitem(globals(), "PENALTY", new)
        assert [flat(cost(2.0, [1.0])) for cost in costs] == [[2 * new, new]] * len(costs)


def test_a_closure_variable_may_be_bound_late_and_deleted():
    is_scaled = False

    def function(w, x):
        return scale * w * x if is_scaled else w * x  # noqa: F821 - it is deleted below

    cost = mean_and_grad(function)
    assert cost(1.0, [3]) == (3, (3,))
    is_scaled = True
    with pytest.raises(NameError, match="scale"):
        cost(1.0, [3])
    scale = 2.0
    assert cost(1.0, [3]) == (6, (6,))
    del scale
    with pytest.raises(NameError, match="scale"):
        cost(1.0, [3])


def test_a_die_that_is_bound_late_is_not_frozen():
    is_noisy = False
    cost = mean_and_grad(lambda w, x: w * x + (roll() if is_noisy else 0))
    assert cost(1.0, [3]) == (3, (3,))
    is_noisy, roll = True, random.Random(0).random
    with pytest.raises(TypeError, match="two different graphs"):
        cost(1.0, [3])


def test_a_function_of_numbers_and_operations_is_traced_once(monkeypatch):
    traces, trace = [], neuron.batch.mean.trace
    monkeypatch.setattr("neuron.batch.mean.trace", lambda *a: traces.append(1) or trace(*a))
    activation, scale = Value.softplus, 2.0
    cost = mean_and_grad(lambda w, x: scale * activation(np.exp(w * x)).tanh())
    assert cost(1.0, [1]) == cost(1.0, [1])
    assert len(traces) == 1


@pytest.mark.parametrize("bad", [math.nan, math.inf])
@pytest.mark.parametrize(
    "function", [lambda w, x: w * x, lambda w, x: w + x.tanh(), lambda w, x: w / x, lambda w, x: w]
)
def test_a_missing_value_names_its_row(function, bad):
    column = np.ones(30_000)
    column[23_456] = bad
    with pytest.raises(NumericalError, match="row 23456"):
        mean_and_grad(function)(1.0, column)


def test_bad_arguments():
    with pytest.raises(ValueError, match="4 and 3 rows"):
        line(0.1, 0.0, XS, YS[:3])
    with pytest.raises(ValueError, match="empty"):
        line(0.1, 0.0, [], [])
    with pytest.raises(ValueError, match="2 columns"):
        line(0.1, 0.0, np.ones((4, 2)), YS)
    with pytest.raises(TypeError, match="real number"):
        line(0.1, 0.0, ["1", "2"], [1, 2])
    with pytest.raises(NumericalError, match="nan"):
        line(math.nan, 0.0, XS, YS)
    with pytest.raises(NumericalError, match=r"row 1 .*log\(-1.0\)"):
        mean_and_grad(lambda w, x: (w * x).log())(1.0, [1, -1])


def test_edge_cases():
    assert mean_and_grad(lambda a, b: maximum(a, b) * a)(3, 2) == (9, (6, 0))
    assert mean_and_grad(lambda w, x: 5)(1, [1]) == (5, (0,))
    assert mean_and_grad(lambda w, x: w**x)(0, [0, 1, 2]) == (approx(1 / 3), (approx(1 / 3),))
    far_out = mean_and_grad(lambda w, x, y: log_loss((w * x).sigmoid(), y))
    assert far_out(60, [1], [0]) == (60, (1,))


def test_a_lookup_or_a_coin_is_not_frozen():
    with pytest.raises(TypeError, match="look it up"):
        mean_and_grad(lambda w, y: {0: 1, 1: 10}.get(y, 1) * w)(1.0, [0, 1])
    rng = random.Random(0)
    for _ in range(20):
        with pytest.raises(TypeError, match="two different graphs"):
            mean_and_grad(lambda w, x: w * x * rng.choice([0, 2]))(1.0, [1])


def test_reloaded_code_is_traced_again():
    def function(w, x):
        return w * x

    cost = mean_and_grad(function)
    assert cost(1.0, [3])[0] == 3
    function.__code__ = (lambda w, x: 2 * w * x).__code__
    assert cost(1.0, [3])[0] == 6


def test_log_loss_on_columns():
    cost = mean_and_grad(lambda w, x, y: log_loss(w * x, y))
    assert cost(1.0, [1, 0.5], [1, 0])[0] == approx(math.log(2) / 2)
    with pytest.raises(NumericalError, match=r"row 1 .*not from 0 to 1"):
        cost(1.0, [1, 0.5], [1, -1])


def test_a_wrapped_loss_and_an_operation_on_a_constant_are_never_stale(monkeypatch):
    scale = 0.0

    @wraps(mse)
    def loss(prediction, target):
        return scale * mse(prediction, target)

    scaled = Op("scaled", lambda x: PENALTY * x, lambda x: PENALTY)
    wrapped = mean_and_grad(lambda w, x: loss(w * x, 0))
    constant = mean_and_grad(lambda w, x: w * x * scaled(2.0))
    for scale in 1.0, 5.0:
        monkeypatch.setitem(globals(), "PENALTY", scale)
        assert flat(wrapped(1.0, [1])) == [scale, 2 * scale]
        assert flat(constant(1.0, [1])) == [2 * scale, 2 * scale]


def random_sum(rng, weights, inputs):
    """Terms of every kind that the planner pairs up, with either sign."""
    total = rng.choice([0, 1.5, rng.choice(weights)])
    for _ in range(rng.randint(1, 12)):
        w, x, other = rng.choice(weights), rng.choice(inputs), rng.choice(weights + inputs)
        some = rng.sample(inputs, rng.randint(1, len(inputs)))
        weighted = dot(rng.choices(weights, k=len(some)), some, rng.choice([None, w]))
        products = [w * x, x * w, w * x, 2 * x, -w * x, w * other, w * w]
        term = rng.choice([*products, x, w, x / (2 + w * w), weighted])
        total = rng.choice([total + term, term + total, total - term, total - term, term - total])
    return total


@pytest.mark.parametrize("seed", range(150))
def test_the_planner_agrees_with_the_engine_on_layers_of_long_sums(seed):
    count, width = random.Random(seed).choice([3, 12]), 2 + seed % 7

    def function(*arguments):
        rng, weights, layer = random.Random(seed), [*arguments[:count]], [*arguments[count:]]
        for _ in range(rng.randint(0, 2)):
            sums = [random_sum(rng, weights, layer) for _ in range(rng.randint(1, 6))]
            layer = [(each + 0 * weights[0]).tanh() for each in sums]
        penalty = sum(rng.choice([1, -1]) * w * w for w in weights) * rng.choice([0, 1])
        return (random_sum(rng, weights, layer) + weights[0]) ** rng.randint(1, 4) - penalty

    rng = np.random.default_rng(seed)
    numbers, columns = rng.uniform(-1, 1, count).tolist(), rng.uniform(-1, 1, (width, 4)).tolist()
    found = mean_and_grad(function)(*numbers, *columns)
    assert flat(found) == approx(by_graph(function, numbers, columns), rel=1e-9, abs=1e-10)


def test_a_false_alarm_in_a_matrix_product_costs_no_halving(monkeypatch):
    def function(*arguments):
        return dot(arguments[:5], arguments[5:]).tanh()

    def alarmed(left, right, out=None):
        calls.append(1)
        result = matmul(left, right, out)
        np.divide(np.ones(1), 0)  # which raises the flag
        return result

    columns, calls, matmul = np.ones((5, 64)), [], np.matmul
    cost = mean_and_grad(function)
    expected = cost(*[0.1] * 5, *columns)
    monkeypatch.setattr(np, "matmul", alarmed)
    assert cost(*[0.1] * 5, *columns) == expected
    assert 0 < len(calls) <= 4
    with pytest.raises(NumericalError, match=r"row 0 .*dot"):
        cost(*[1e308] * 5, *columns)


@pytest.mark.parametrize("function", [Value.softplus, Value.tanh])
@pytest.mark.parametrize("x", [-800, -300, -38, -1, 0, 1e-9, 2, 39, 300, 800])
@pytest.mark.parametrize("is_slow", [False, True])
def test_replay_agrees_with_the_engine_far_out(function, x, is_slow, monkeypatch):
    monkeypatch.setattr("neuron.batch.planning._LOG1P_IS_SLOW", is_slow)  # on either processor
    neuron.batch.mean.replay_of.cache_clear()
    expected = by_graph(lambda w, x: function(w * x), [1], [[x]])
    found = mean_and_grad(lambda w, x: function(w * x))(1, [x])
    assert flat(found) == approx(expected, rel=1e-14, abs=0)


def test_a_keyword_default_that_changes_is_never_stale():
    def loss(w, x, *, scale=1.0):
        return scale * w * x

    cost = mean_and_grad(loss)
    assert cost(2.0, XS) == (5.0, (2.5,))
    loss.__kwdefaults__["scale"] = 3.0
    assert cost(2.0, XS) == (15.0, (7.5,))
