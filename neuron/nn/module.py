"""`Module`: all that a model gets for defining its parameters and its forward pass."""

from __future__ import annotations

import warnings
from functools import partial

import numpy as np

from neuron.data import Array, Data, Seed, counted, default_names, require_count, require_finite
from neuron.engine import Value
from neuron.engine.graph import DATA
from neuron.fit import automatic
from neuron.fit.history import ConvergenceWarning, History
from neuron.fit.optimizers import SGD, Optimizer
from neuron.fit.textbook import TextbookDescent
from neuron.nn.base import Model
from neuron.nn.binding import Bound, Traced, bind, require_paired
from neuron.nn.losses import Loss
from neuron.nn.rows import Output, features_of, loss_of, output_kind, outputs_of
from neuron.nn.targets import require_probabilities, targets_of


class Module(Model):
    """Subclass it, keep Values or other Modules as attributes, and define `forward(x)`.

    `x` is one row's features, as a list. Return a Value, or a list for several outputs.
    """

    def cost(self, X: Data, y: Data, loss: Loss | None = None) -> Value:
        """The whole graph of J, the mean loss over the rows."""
        features = features_of(self, X)
        require_finite(features, "X", self.names)
        rows = features.tolist()
        outputs = [outputs_of(self, row) for row in rows]
        shape = len(outputs), len(outputs[0])
        targets = _targets(self, X, y, output_kind(outputs[0]), shape).tolist()
        first, *others = [loss_of(*row, loss) for row in zip(outputs, targets)]
        cost = sum(others, first) / len(features) if others or first.label else first
        cost.label = "J"
        names = [*(self.names or default_names(len(rows[0]))), *counted("y", len(targets[0]))]
        DATA[cost] = [*zip(names, [*zip(*rows), *zip(*targets)])]
        return cost

    def fit(
        self,
        X: Data,
        y: Data,
        *,
        lr: float | None = None,
        steps: int | None = None,
        loss: Loss | None = None,
        optimizer: Optimizer | None = None,
        batch_size: int | None = None,
        seed: Seed = None,
        validation: tuple[Data, Data] | None = None,
    ) -> History:
        """Lower the cost, starting from the parameters as they are.

        With no `lr` or `optimizer`, find the minimum whatever the scale of the data, in at most
        `steps`. With one, do textbook descent: `steps` times, or until the parameters settle.
        `validation` is a second X and y, whose cost is recorded at each step.
        """
        _check_options(lr, steps, optimizer, batch_size)
        if validation is not None and not (
            isinstance(validation, (tuple, list)) and len(validation) == 2
        ):
            raise TypeError("validation must be a pair of features and targets: (X_test, y_test)")
        bound = bind(self, X, y, loss, may_learn=True, validation=validation)
        objective, held_out = bound.objective, bound.validation
        if lr is not None:
            optimizer = SGD(objective.parameters, lr)
        try:
            if optimizer is None:
                history = automatic.fit(objective, steps, held_out, seed)
            else:
                history = TextbookDescent(objective, optimizer, steps, batch_size).fit(
                    seed, held_out
                )
        except KeyboardInterrupt:  # the model keeps its last step, and so what that was fitted on
            self._remember(bound)
            raise
        self._remember(bound)
        for message in history.warnings:
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return history

    def _remember(self, bound: Bound) -> None:
        self.n_inputs, self.names = bound.objective.width, bound.objective.names
        if bound.target_names is not None:
            self.target_names = bound.target_names
        if bound.classes is not None and not isinstance(self.classes, (int, Model)):
            self.classes = bound.classes

    def predict(self, X: Data) -> Array:
        """One prediction a row: shape (n,) for one output, else (n, outputs)."""
        outputs, _ = _outputs(self, X)
        return outputs if outputs.shape[1] > 1 else outputs.ravel()

    def classify(self, X: Data) -> Array:
        """The likeliest class of each row, for a sigmoid or a softmax output."""
        outputs, kind = _outputs(self, X)
        if kind is Output.NUMBERS:
            raise TypeError(
                "classify needs probabilities, so make the output a sigmoid or a softmax. For any "
                "other, compare predict(X) with a threshold"
            )
        chosen = _decide(outputs, kind)
        is_named = isinstance(self.classes, (list, tuple, np.ndarray)) and chosen.ndim == 1
        return np.array(self.classes)[chosen] if is_named else chosen

    def score(self, X: Data, y: Data) -> float:
        """R², or for a classifier the share of rows that are classified rightly."""
        outputs, kind = _outputs(self, X)
        targets = _targets(self, X, y, kind, outputs.shape)
        if kind is Output.NUMBERS:
            return float(np.mean([*map(_r_squared, outputs.T, targets.T)]))
        require_probabilities(targets)
        is_right = _decide(outputs, kind) == _decide(targets, kind)
        return float(is_right.reshape(len(outputs), -1).all(axis=1).mean())


def _check_options(
    lr: float | None, steps: int | None, optimizer: Optimizer | None, batch_size: int | None
) -> None:
    if steps is not None:
        require_count("steps", steps, least=0)
    if batch_size is not None:
        require_count("batch_size", batch_size)
    if lr is not None and optimizer is not None:
        raise ValueError("pass lr or optimizer, not both: an optimizer has its own lr")
    if not isinstance(optimizer, Optimizer | None):
        raise TypeError(f"optimizer must be like Adam(model.parameters()), not {optimizer!r}")
    if batch_size and lr is None and optimizer is None:
        raise ValueError("batch_size needs lr or optimizer: the automatic fit uses every row")


def _outputs(model: Module, X: Data) -> tuple[Array, Output]:
    """A row for each example and a column for each output, and what kind of output that is."""
    features = features_of(model, X)
    require_finite(features, "X", model.names)
    traced = Traced(model, features, partial(outputs_of, model))
    if not traced.is_built_in:
        traced.check(features)
    replay = traced.replay
    return replay.rows(traced.numbers, features.T).T, output_kind(replay.program.outputs)


def _targets(model: Module, X: Data, y: Data, kind: Output, shape: tuple[int, ...]) -> Array:
    """For outputs of that kind and shape."""
    targets = targets_of(y, "y", kind, shape[1], model.classes, model.target_names).table
    require_paired(X, y, (shape[0], len(targets)), ("X", "y"))
    require_finite(targets, "y")
    return targets


def _decide(probabilities: Array, kind: Output) -> Array:
    """The position of each row's class. Several sigmoids each say 0 or 1."""
    if kind is Output.SOFTMAX:
        return np.asarray(probabilities.argmax(axis=1))
    said = (probabilities > 0.5).astype(int)
    return said if said.shape[1] > 1 else said[:, 0]


def _r_squared(predictions: Array, targets: Array) -> float:
    if not np.ptp(targets):  # nothing to explain, so it is right or wrong, up to rounding
        return float(np.allclose(predictions, targets, rtol=1e-9, atol=1e-12))
    errors, deviations = (predictions - targets) / np.ptp(targets), targets / np.ptp(targets)
    return float(1 - errors.dot(errors) / len(targets) / deviations.var())
