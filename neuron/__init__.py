"""A tiny scalar autograd framework that draws and explains its gradients."""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from neuron.engine import NumericalError, Op, Value, dot, maximum, minimum, softmax

if TYPE_CHECKING:
    from neuron.batch.mean import mean_and_grad
    from neuron.check.marking import check
    from neuron.draw.diagram import draw
    from neuron.engine.symbolic import grad
    from neuron.explain.explanation import explain
    from neuron.fit.history import ConvergenceWarning, DivergenceError, History
    from neuron.fit.optimizers import SGD, Adam
    from neuron.formula.printer import formula
    from neuron.nn.losses import cross_entropy, half_mse, huber, log_loss, mse
    from neuron.nn.models import MLP, Layer, Neuron
    from neuron.nn.module import Module
    from neuron.nn.storage import load, save
    from neuron.page.lesson.page import lesson
    from neuron.page.slides import slides
    from neuron.plot.plots import plot_cost, plot_fit, plot_history, plot_rates

__version__ = "0.3.0"
__all__ = [  # noqa: RUF022
    "Value", "Op", "NumericalError", "dot", "softmax", "maximum", "minimum",
    "grad", "mean_and_grad",
    "Module", "Neuron", "Layer", "MLP", "SGD", "Adam",
    "half_mse", "mse", "huber", "log_loss", "cross_entropy",
    "History", "DivergenceError", "ConvergenceWarning", "save", "load",
    "draw", "slides", "explain", "formula", "check", "lesson",
    "plot_fit", "plot_cost", "plot_rates", "plot_history",
]  # fmt: skip

# All but the engine load on first use, so that `import neuron` needs only the standard library.
_HOMES = {
    "engine.symbolic": "grad",
    "batch.mean": "mean_and_grad",
    "fit.history": "ConvergenceWarning DivergenceError History",
    "fit.optimizers": "SGD Adam",
    "nn.losses": "cross_entropy half_mse huber log_loss mse",
    "nn.models": "MLP Layer Neuron",
    "nn.module": "Module",
    "nn.storage": "load save",
    "formula.printer": "formula",
    "explain.explanation": "explain",
    "check.marking": "check",
    "draw.diagram": "draw",
    "plot.plots": "plot_cost plot_fit plot_history plot_rates",
    "page.lesson.page": "lesson",
    "page.slides": "slides",
}


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names.split():
            return globals().setdefault(name, getattr(import_module(f"neuron.{module}"), name))
    raise AttributeError(f"module 'neuron' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


class _Package(ModuleType):
    """Importing the folder `draw` would put it in the place of the function `draw`."""

    def __setattr__(self, name: str, value: object) -> None:
        if not (name in __all__ and isinstance(value, ModuleType)):
            super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Package
