"""The engine. Start with `core.py`: the other files stand beside it."""

from neuron.engine.core import Op, Value
from neuron.engine.many import dot, maximum, minimum, softmax
from neuron.engine.reals import NumericalError
from neuron.engine.records import OPS

__all__ = ["OPS", "NumericalError", "Op", "Value", "dot", "maximum", "minimum", "softmax"]
