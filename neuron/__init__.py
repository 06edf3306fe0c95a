"""A tiny scalar autograd framework that draws and explains its gradients."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from neuron.engine import NumericalError, Value, maximum, minimum

if TYPE_CHECKING:
    from neuron.batch.mean import mean_and_grad
    from neuron.learn.history import ConvergenceWarning, DivergenceError, History
    from neuron.learn.losses import half_mse, huber, log_loss, mse
    from neuron.learn.models import MLP, Layer, Neuron
    from neuron.learn.module import Module
    from neuron.learn.optimizers import SGD, Adam
    from neuron.learn.storage import load, save
    from neuron.show.checking import check
    from neuron.show.diagram import draw
    from neuron.show.explanation import explain
    from neuron.show.notation import formula
    from neuron.show.page import lesson
    from neuron.show.plots import plot_cost, plot_fit, plot_history, plot_rates
    from neuron.symbolic import grad

__all__ = [  # noqa: RUF022
    "Value", "NumericalError", "maximum", "minimum", "grad", "mean_and_grad",
    "Module", "Neuron", "Layer", "MLP", "half_mse", "mse", "huber", "log_loss", "SGD", "Adam",
    "History", "DivergenceError", "ConvergenceWarning", "save", "load",
    "draw", "explain", "formula", "check", "lesson",
    "plot_fit", "plot_cost", "plot_rates", "plot_history",
]  # fmt: skip

# All but the engine load on first use, which keeps `import neuron` as quick as `import numpy`.
_HOMES = {
    "symbolic": "grad",
    "batch.mean": "mean_and_grad",
    "learn.history": "ConvergenceWarning DivergenceError History",
    "learn.losses": "half_mse huber log_loss mse",
    "learn.models": "MLP Layer Neuron",
    "learn.module": "Module",
    "learn.optimizers": "SGD Adam",
    "learn.storage": "load save",
    "show.checking": "check",
    "show.diagram": "draw",
    "show.explanation": "explain",
    "show.notation": "formula",
    "show.page": "lesson",
    "show.plots": "plot_cost plot_fit plot_history plot_rates",
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names.split():
            return globals().setdefault(name, getattr(import_module(f"neuron.{module}"), name))
    raise AttributeError(f"module 'neuron' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
