import numpy as np
import pytest
from pytest import approx

from neuron import Value, mean_and_grad
from neuron.batch import planning, substitutes
from neuron.batch.replay import replay_of

ULPS = 3 * np.finfo(float).eps


def test_they_keep_the_digits_of_numpy():
    x = np.concatenate([np.geomspace(1e-300, 1e300, 5000), np.linspace(-0.999, 3, 5000), [0]])
    np.testing.assert_allclose(substitutes.log1p(x), np.log1p(x), rtol=ULPS)
    x = np.linspace(-700, 700, 10_001)
    np.testing.assert_allclose(substitutes.cosh(x), np.cosh(x), rtol=ULPS)


@pytest.fixture
def substituted(monkeypatch):
    """As on a processor without AVX-512, whichever this one is."""
    both = {np.cosh: substitutes.cosh, np.log1p: substitutes.log1p}
    monkeypatch.setattr(planning, "SUBSTITUTES", both)
    replay_of.cache_clear()
    yield
    replay_of.cache_clear()


@pytest.mark.parametrize("function", [Value.softplus, Value.tanh])
@pytest.mark.parametrize("x", [-800, -300, -38, -1, 0, 1e-9, 2, 39, 300, 800])
def test_replay_with_them_agrees_with_the_engine_far_out(substituted, function, x):
    w = Value(1)
    J = function(w * x)
    J.backward()
    mean, (slope,) = mean_and_grad(lambda w, x: function(w * x))(1, [x])
    assert [mean, slope] == approx([J.data, w.grad], rel=1e-14, abs=0)
