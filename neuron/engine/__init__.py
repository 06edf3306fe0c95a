"""The engine. Start with `core.py`: the other files stand beside it."""

from neuron.engine import shortcuts
from neuron.engine.conveniences import OPS
from neuron.engine.core import Op, Value
from neuron.engine.many import dot, maximum, minimum, softmax
from neuron.engine.reals import NumericalError

__all__ = ["OPS", "NumericalError", "Op", "Value", "dot", "maximum", "minimum", "softmax"]

shortcuts.install()
