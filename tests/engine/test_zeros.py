"""A factor of plain 0 cuts the path behind it."""

import numpy as np
import pytest
from pytest import approx
from support import Curve

from neuron import NumericalError, Value, check, dot, draw, explain, grad, mean_and_grad
from neuron.batch.replay import Replay

CUT = [
    lambda g, h: (2 * g * h).sqrt(),
    lambda g, h: (g * h * g).sqrt(),
    lambda g, h: (h / g) ** (g / 4),
    lambda g, h: (g * h**g).sqrt(),
    lambda g, h: (g * (1 - (-g * h).exp())).sqrt(),
    lambda g, h: dot([g, g], [h, h]).sqrt(),
    lambda g, h: h * (g - 2).sqrt(),
]


@pytest.mark.parametrize("function", CUT)
def test_every_reader_cuts_the_path(function):
    g = Value(2, "g")
    J = function(g, 0.0) + 3 * g
    J.backward()
    assert g.grad == grad(J, [g])[0].data == 3
    assert mean_and_grad(function)(2.0, [0, 0]) == (0, (0,))
    assert check(J)
    for detail in "full", "top":
        (total,) = [s for s in explain(J, detail=detail).steps if s.name == "g" and s.is_total][1:]
        assert total.result == 3
        assert "nan" not in draw(J, detail=detail).source + str(explain(J, detail=detail))


@pytest.mark.parametrize(
    "function",
    [
        lambda w: (w**2).sqrt(),
        lambda w: (w * w).sqrt(),
        lambda w: (Value(2) * w).sqrt(),
        lambda w: dot([Value(1), w], [0, 1]).sqrt(),
        lambda w: 0**w,
    ],
)
def test_a_slope_that_only_happens_to_be_0_cuts_nothing(function):
    w = Value(0)
    with pytest.raises(NumericalError, match="no finite derivative"):
        function(w).backward()
    with pytest.raises(NumericalError):
        grad(function(w), [w])


def test_data_with_methods_is_still_data():
    model = Curve(lambda x, g: (g * np.sin(x[0]).relu() * x[0].cos()).sqrt(), 2)
    model.cost([0, 1], [0, 0]).backward()
    assert model.p[0].grad == approx(np.sin(1) * np.cos(1) / 4)


def test_many_rows_of_0_are_not_done_one_by_one(monkeypatch):
    judged, by_engine = [], Replay._by_engine
    monkeypatch.setattr(Replay, "_by_engine", lambda *a: judged.append(1) or by_engine(*a))
    h = np.arange(9000.0) % 3
    mean, (slope,) = mean_and_grad(lambda g, h: (g * h).sqrt())(4.0, h)
    assert (mean, slope) == approx((2 * np.sqrt(h).mean(), np.sqrt(h).mean() / 4))
    assert len(judged) == 1
