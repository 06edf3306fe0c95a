"""Update rules, the same as PyTorch's."""

import math
from collections.abc import Iterable

import numpy as np

from neuron.data import Array, require_finite
from neuron.engine import Value
from neuron.engine.reals import as_float


def checked_rate(lr: float) -> float:
    if not 0 < as_float(lr) < math.inf:
        raise ValueError(f"lr must be a finite number above 0, not {lr}")
    return as_float(lr)


class Optimizer:
    def __init__(self, parameters: Iterable[Value], lr: float) -> None:
        given = parameters if isinstance(parameters, Iterable) else []
        self.parameters = list(dict.fromkeys(given))  # a tied weight takes one step, not two
        if not self.parameters or not all(isinstance(p, Value) for p in self.parameters):
            raise ValueError("an optimizer needs one or more Values, such as model.parameters()")
        self.lr = checked_rate(lr)

    def zero_grad(self) -> None:
        for parameter in self.parameters:
            parameter.grad = 0.0

    def step(self) -> None:
        """Move every parameter against its `.grad`."""
        data = np.array([parameter.data for parameter in self.parameters])
        with np.errstate(all="ignore"):
            data -= self.change(np.array([p.grad or 0.0 for p in self.parameters], float))
        require_finite(data, "the list of updated parameters")
        for parameter, number in zip(self.parameters, data.tolist()):
            parameter.data = number

    def change(self, gradient: Array) -> Array:
        """What to subtract from the parameters."""
        raise NotImplementedError("an optimizer defines change(gradient) or step()")


class SGD(Optimizer):
    """Gradient descent. With `momentum`, each step also keeps that share of the one before."""

    def __init__(self, parameters: Iterable[Value], lr: float, momentum: float = 0.0) -> None:
        super().__init__(parameters, lr)
        if not 0 <= momentum < 1:
            raise ValueError(f"momentum must be at least 0 and below 1, not {momentum}")
        self.momentum = momentum
        self._velocity: Array | float = 0.0

    def change(self, gradient: Array) -> Array:
        if self.momentum:
            gradient = self._velocity = self.momentum * self._velocity + gradient
        return np.asarray(self.lr * gradient)


class Adam(Optimizer):
    """Steps by each gradient's running mean, divided by its running root mean square."""

    def __init__(
        self,
        parameters: Iterable[Value],
        lr: float = 0.001,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
    ) -> None:
        super().__init__(parameters, lr)
        if np.shape(betas) != (2,) or not all(0 <= beta < 1 for beta in betas):
            raise ValueError(f"betas must be two numbers, at least 0 and below 1, not {betas}")
        if not 0 <= eps < math.inf:
            raise ValueError(f"eps must be a finite number, 0 or more, not {eps}")
        self.betas, self.eps = tuple(betas), eps
        self._steps = 0
        self._mean: Array | float = 0.0
        self._mean_square: Array | float = 0.0

    def change(self, gradient: Array) -> Array:
        first, second = self.betas
        self._steps += 1
        self._mean = first * self._mean + (1 - first) * gradient
        self._mean_square = second * self._mean_square + (1 - second) * gradient**2
        # Both means start at 0. The divisions undo that early pull toward 0.
        size = np.sqrt(self._mean_square / (1 - second**self._steps)) + self.eps
        change: Array = self.lr / (1 - first**self._steps) * self._mean / size
        return change
