"""The shortcuts give what the core gives."""

import operator
import random

import pytest
from support import random_function

from neuron import NumericalError, Value
from neuron.engine import core
from neuron.engine.faults import all_finite


@pytest.mark.parametrize("name", ["add", "sub", "mul", "truediv", "pow"])
def test_an_operator_makes_the_node_that_its_operation_does(name):
    op = {"truediv": core.div, "pow": core.power}.get(name) or getattr(core, name)
    a, b = Value(1.5), Value(0.3)
    for inputs in (a, b), (a, 2), (2.5, b):
        quick, plain = getattr(operator, name)(*inputs), op(*inputs)
        for field in "data", "grad", "label", "op", "inputs", "numbers":
            assert repr(getattr(quick, field)) == repr(getattr(plain, field))


def test_backward_gives_the_cores_gradients_and_its_errors():
    failures = 0
    for seed in range(600):
        dice = random.Random(seed)
        leaves = [Value(dice.choice([0, 1, dice.uniform(-1, 2), 0.7])) for _ in range(3)]
        try:
            result = random_function(dice, 3, 10)(*leaves)
        except NumericalError:
            continue
        try:
            expected = all_finite(core.gradients(result))
        except NumericalError:
            failures += 1
            with pytest.raises(NumericalError):
                result.backward()
        else:
            result.backward()
            assert [n.grad for n in expected] == pytest.approx([*expected.values()], 0, 0, True)
    assert failures > 5
