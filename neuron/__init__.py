"""A tiny scalar autograd framework that draws and explains its gradients."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from neuron.batch.mean import mean_and_grad
from neuron.engine import NumericalError, Value, maximum, minimum
from neuron.learn.history import ConvergenceWarning, DivergenceError, History
from neuron.learn.losses import half_mse, huber, log_loss, mse
from neuron.learn.models import MLP, Layer, Neuron
from neuron.learn.module import Module
from neuron.learn.optimizers import SGD, Adam
from neuron.learn.storage import load, save
from neuron.symbolic import grad

if TYPE_CHECKING:
    from neuron.show.checking import check
    from neuron.show.diagram import draw
    from neuron.show.explanation import explain
    from neuron.show.notation import formula
    from neuron.show.page import lesson
    from neuron.show.plots import plot_cost, plot_fit, plot_history, plot_rates

# These load on first use, which keeps `import neuron` about as quick as `import numpy`.
_SHOW = {"check": "checking", "draw": "diagram", "explain": "explanation", "formula": "notation"}
_SHOW |= {"lesson": "page"} | {f"plot_{n}": "plots" for n in ("cost", "fit", "history", "rates")}

__all__ = [  # noqa: RUF022
    "Value", "NumericalError", "maximum", "minimum", "grad", "mean_and_grad",
    "Module", "Neuron", "Layer", "MLP", "half_mse", "mse", "huber", "log_loss", "SGD", "Adam",
    "History", "DivergenceError", "ConvergenceWarning", "save", "load",
    "draw", "explain", "formula", "check", "lesson",
    "plot_fit", "plot_cost", "plot_rates", "plot_history",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name not in _SHOW:
        raise AttributeError(f"module 'neuron' has no attribute {name!r}")
    return getattr(import_module(f"neuron.show.{_SHOW[name]}"), name)


def __dir__() -> list[str]:
    return __all__
