import copy
import gc
import inspect
import math
import pickle
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from pytest import approx
from support import ROOT, XS, YS, eggs, four_rows

from neuron import NumericalError, Op, Value, dot, maximum, minimum
from neuron.engine import core


def gradient(function, *numbers):
    leaves = [Value(number) for number in numbers]
    function(*leaves).backward()
    return tuple(leaf.grad for leaf in leaves)


def test_worked_examples():
    J, w, b = four_rows()
    J.backward()
    assert (J.data, w.grad, b.grad) == approx((13.5375, -14.25, -4.75))
    for bias, expected in (0, (0, 0, 0)), (1, (0.5, 3, 1)):
        J, w, _, b, _ = eggs(bias)
        J.backward()
        assert (J.data, w.grad, b.grad) == expected


def test_backward_adds_to_leaves_and_overwrites_inner_nodes():
    w, b = Value(2), Value(1)
    error = 3 * w + b - 5
    J = error**2
    J.backward()
    J.backward()
    assert (w.grad, b.grad, error.grad, J.grad) == (24, 8, 4, 1)
    w.grad = b.grad = 0
    J.backward()
    assert (w.grad, b.grad) == (12, 4)


def test_depth():
    w, b = Value(0), Value(0)
    J = sum((w * (i / 2000) + b - (i / 1000 + 1)) ** 2 for i in range(2000)) / 2000
    J.backward()
    assert (J.data, w.grad, b.grad) == approx((4.3313335, -2.3318335, -3.999))


def test_a_node_used_many_times_waits_for_all_its_uses():
    def doubling(x):
        for _ in range(60):
            x = x + x
        return x

    assert gradient(doubling, 1) == (2.0**60,)
    assert gradient(lambda x: (u := x * x) * (u + x) + u, 2) == (48,)


def test_an_old_graph_gives_the_old_pass():
    w = Value(3)
    square = w * w
    y = square.exp()
    w.data, square.data, y.data = 10, 1, 1
    square.backward()
    assert w.grad == 6
    y.backward()
    assert w.grad == approx(6 + 6 * math.exp(9))


def test_a_mix_of_two_passes_is_refused():
    w = Value(3, "w")
    penalty = w * w
    w.data = 10
    with pytest.raises(ValueError, match=r"w both as.*forward pass again"):
        (penalty + w).backward()
    assert w.grad == 0


def test_powers():
    assert (Value(0) ** 0).data == 1
    assert gradient(lambda x: x**0, 0) == (0,)
    assert gradient(lambda a, b: a**b, 3, 2) == approx((6, 9.887510598012987))
    assert gradient(lambda a, b: a**b, 0, 3) == (0, 0)
    assert gradient(lambda x: 2**x, 5) == approx((22.18070977791825,))
    assert gradient(lambda x: x**3, -2) == (12,)


@pytest.mark.parametrize(
    ("function", "number", "words"),
    [
        (lambda x: x**0.5, -4, r"pow\(-4.0, 0.5\)"),
        (Value.log, 0, r"log\(0.0\)"),
        (lambda x: 1 / x, 0, r"div\(1.0, 0.0\)"),
        (Value.exp, 710, r"exp\(710.0\)"),
        (lambda x: x * x, 1e200, "mul"),
        (lambda x: x + math.nan, 1, "add.*nan"),
        (lambda x: x / math.inf, 1, "div.*inf"),
        (lambda x: x * 10**400, 1, "too large"),
    ],
)
def test_no_real_value(function, number, words):
    with pytest.raises(NumericalError, match=words):
        function(Value(number))


@pytest.mark.parametrize("bad", [math.nan, math.inf])
@pytest.mark.parametrize("use", [Value.tanh, Value.relu, lambda v: 1 / v, lambda v: minimum(1, v)])
def test_a_bad_number_put_in_data_goes_no_further(bad, use):
    w = Value(1)
    w.data = bad
    with pytest.raises(NumericalError):
        use(w)


def test_no_derivative_leaves_the_gradients_alone():
    w, other = Value(3), Value(1)
    w.grad = other.grad = 7
    J = other * 2 + ((2 * w - 6) ** 2).sqrt() + other
    with pytest.raises(NumericalError, match=r"sqrt\(0.0\)"):
        J.backward()
    assert (w.grad, other.grad, J.grad) == (7, 7, 0)
    with pytest.raises(NumericalError, match="plain number as the exponent"):
        gradient(lambda a, b: a**b, -3, 2)
    with pytest.raises(NumericalError, match="mul"):
        gradient(lambda x: x * 1e200 * 1e200, 1e-200)


def test_saturation_and_kinks():
    assert (Value(800).tanh().data, Value(-800).sigmoid().data) == (1, 0)
    assert gradient(Value.tanh, 800) == gradient(Value.sigmoid, -800) == (0,)
    assert gradient(Value.relu, 0) == gradient(abs, 0) == (0,)
    assert gradient(maximum, 2, 2) == gradient(minimum, 2, 2) == (0.5, 0.5)


@pytest.mark.parametrize(
    "number", [2, np.float32(2), np.int8(2), Fraction(2), Decimal(2), np.array(2)]
)
def test_any_real_number(number):
    v = Value(1)
    v.data = number
    for each in Value(number), v, Value(1) * number, number * Value(1):
        assert type(each.data) is float
        assert each.data == 2


@pytest.mark.parametrize("bad", ["3", None, 1j, np.complex64(1), [1], Value(1)])
def test_other_things_are_refused(bad):
    with pytest.raises(TypeError, match="real number"):
        Value(bad)
    with pytest.raises(TypeError, match="real number"):
        Value(1).data = bad


def test_a_value_does_not_leave_the_graph():
    with pytest.raises(TypeError):
        math.exp(Value(1))
    with pytest.raises(TypeError, match="real number"):
        Value(1) * "3"
    with pytest.raises(NumericalError):
        Value(math.nan)


def test_python_protocols():
    a, b = Value(1.5, "a"), Value(1.5)
    assert a == b and a < 2 and a >= 1 and a != 2 and not Value(0)
    assert len({a, b}) == 2
    assert (f"{a:.2f}", repr(a)) == ("1.50", "Value(data=1.5, grad=0.0, label='a')")
    result = 3 - a
    assert (result.op.name, result.inputs[0], a.op, a.inputs) == ("sub", 3.0, None, ())
    assert result.inputs[1] is a


def test_numpy_arrays_of_values():
    xs, ys = np.array(XS), np.array(YS)
    found = gradient(lambda w, b: ((w * xs + b - ys) ** 2).mean() / 2, 0.1, 0)
    assert found == approx((-14.25, -4.75))
    assert gradient(lambda w: (w * np.ma.array([1.0, 2])).sum(), 3) == (3,)
    assert gradient(np.exp, 1) == approx((math.e,))


def test_no_reference_cycles():
    gc.collect()
    four_rows()[0].backward()
    assert gc.collect() == 0


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_copies(clone):
    J, w, _ = clone(four_rows())
    J.backward()
    assert w.grad == approx(-14.25)


def test_a_graph_from_another_program_can_be_built_on():
    code = (
        "import pickle, sys; from neuron import Value; [Value(0) for _ in range(10**5)];"
        "w = Value(3); sys.stdout.buffer.write(pickle.dumps((w, w * w)))"
    )
    load = "import pickle, sys; w, u = pickle.load(sys.stdin.buffer)\n"
    load += "(u * u).backward(); print(w.grad)"
    saved = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT)
    assert (
        float(subprocess.check_output([sys.executable, "-c", load], cwd=ROOT, input=saved)) == 108
    )


def test_the_lines_that_a_learner_reads_are_the_ones_that_run():
    lines, hits = inspect.getsource(core).splitlines(), []

    def tracer(frame, event, _):
        if frame.f_code.co_filename == core.__file__ and event == "line":
            hits.append(lines[frame.f_lineno - 1].strip())
        return tracer

    w, b, before = Value(3), Value(1), sys.gettrace()
    sys.settrace(tracer)
    try:
        dot([w * 2], [b]).tanh().backward()
    finally:
        sys.settrace(before)
    assert hits.count("return mul.between(self, other)") == 1
    assert hits.count("gradient[source] += gradient[node] * local  # the chain rule") == 4


def test_threads_can_go_back_through_shared_nodes():
    w = Value(1)
    shared = sum(w * i for i in range(2000))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda _: (shared * 1).backward(), range(100)))
    finally:
        sys.setswitchinterval(interval)
    assert w.grad == 199_900_000


def test_a_new_node_has_no_label_and_no_gradient():
    w = Value(2)
    for node in w + 1, -w, w.exp():
        assert (node.label, node.grad) == ("", 0)
    w.grad = None
    (-w / 4).backward()
    assert w.grad == -0.25


def test_a_gradient_is_a_plain_float_whatever_a_rule_gives():
    w = Value(0.1)
    (Op("twice", lambda x: 2, lambda x: np.float32(2))(w) * 0.1).backward()
    assert (type(w.grad), w.grad) == (float, 0.2)


def test_threads_take_turns_to_add_to_a_leaf():
    class Slow(float):
        def __add__(self, other):
            time.sleep(0.02)  # in which the other thread would read the same .grad
            return float(self) + other

    w = Value(1)
    w.grad = Slow(1)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(Value.backward, [w * 2, w * 4]))
    assert w.grad == 7


def test_a_misspelt_attribute_is_refused():
    with pytest.raises(AttributeError):
        Value(1).grads = 0
