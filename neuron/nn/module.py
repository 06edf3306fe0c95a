"""`Module`: all that a model gets for defining its parameters and its forward pass."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from neuron.batch.replay import Replay, replay_of
from neuron.batch.tracing import trace_repeatably
from neuron.data import Array, as_table, column_names, require_finite
from neuron.engine.conveniences import Datum
from neuron.engine.core import Value, walk
from neuron.engine.functions import sigmoid
from neuron.fit import automatic, textbook
from neuron.fit.history import History
from neuron.fit.objective import Objective, Shape, numbers_of
from neuron.fit.optimizers import SGD, Optimizer
from neuron.nn.attributes import Container, path_text, values_in
from neuron.nn.losses import Loss, are_labels, half_mse, label_loss, log_loss
from neuron.nn.shapes import shape_of


class Module(Container):
    """Subclass it, keep Values or other Modules as attributes, and define `forward(x)`.

    `x` is one row's features, as a list. Return a Value, or a list for several outputs.
    """

    n_inputs: int | None = None
    names: list[str] | None = None  # of the features

    def __call__(self, x: Any) -> Any:
        return self.forward(x)

    def forward(self, x: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define forward(x)")

    def parameters(self) -> list[Value]:
        """Every leaf Value among the attributes, also inside lists, dicts and other Modules."""
        return [value for value in values_in(self) if value.op is None]

    def zero_grad(self) -> None:
        for parameter in self.parameters():
            parameter.grad = 0.0

    def cost(self, X: Any, y: Any, loss: Loss | None = None) -> Value:
        """The whole graph of J, the mean loss over the rows."""
        features, targets = self._examples(X, y)
        require_finite(features, "X", self.names)
        require_finite(targets, "y")
        first, *others = self._row_losses(features, targets, loss)
        cost = sum(others, first) / len(features) if others or first.label else first
        cost.label = "J"
        return cost

    def fit(
        self,
        X: Any,
        y: Any,
        *,
        lr: float | None = None,
        steps: int | None = None,
        loss: Loss | None = None,
        optimizer: Optimizer | None = None,
        batch_size: int | None = None,
        seed: int | None = None,
    ) -> History:
        """Lower the cost, starting from the parameters as they are.

        With no `lr` or `optimizer`, find the minimum whatever the scale of the data, in at most
        `steps`. With one, do textbook descent: `steps` times, or until the parameters settle.
        """
        for name, count, least in ("steps", steps, 0), ("batch_size", batch_size, 1):
            if count is not None:
                require_count(name, count, least)
        if lr is not None and optimizer is not None:
            raise ValueError("pass lr or optimizer, not both: an optimizer has its own lr")
        if not isinstance(optimizer, Optimizer | None):
            raise TypeError(f"optimizer must be like Adam(model.parameters()), not {optimizer!r}")
        if batch_size and lr is None and optimizer is None:
            raise ValueError("batch_size needs lr or optimizer: the automatic fit uses every row")
        objective = self._objective(X, y, loss)
        if lr is not None:
            optimizer = SGD(objective.parameters, lr)
        try:
            if optimizer is None:
                return automatic.fit(objective, steps)
            return textbook.fit(objective, optimizer, steps, batch_size, seed)
        finally:
            if objective.stored:
                self.n_inputs, self.names = objective.width, objective.names

    def predict(self, X: Any) -> Array:
        """One prediction a row: shape (n,) for one output, else (n, outputs)."""
        features = self._features(X)
        require_finite(features, "X", self.names)
        numbers = numbers_of(list(self.parameters()))
        outputs = self._replay(features.shape[1]).rows(numbers, features.T)
        return outputs.T if len(outputs) > 1 else outputs.ravel()

    def score(self, X: Any, y: Any) -> float:
        """R², or for a sigmoid output the share of rows that are classified rightly."""
        features, targets = self._examples(X, y)
        require_finite(targets, "y")
        predictions = self.predict(features).reshape(len(features), -1)
        _require_outputs(predictions.shape[1], targets.shape[1])
        if self._replay(features.shape[1]).before(sigmoid):
            are_labels(targets)
            return float(((predictions > 0.5) == (targets > 0.5)).all(axis=1).mean())
        return float(np.mean([*map(_r_squared, predictions.T, targets.T)]))

    def __repr__(self) -> str:
        held = [
            f"{path_text(path)}={v.data:g}" for v, path in values_in(self).items() if v.op is None
        ]
        return f"{type(self).__name__}({', '.join(held[:8])}{', …' if held[8:] else ''})"

    def _shape(self) -> Shape | None:
        """The layers of a built-in model, which let a fit take short cuts."""
        return shape_of(self)

    def neurons_by_layer(self):
        return []

    def _outputs(self, row: Sequence[Any]) -> list[Any]:
        try:
            result = self(row)
        except (TypeError, AttributeError) as error:
            if not re.search("list|sequence", str(error)):
                raise
            if len(row) > 1:
                raise TypeError(f"forward gets a list of {len(row)} features: {error}") from error
            result = self(row[0])  # a model of one feature may take it bare
        if result is None:
            raise TypeError(f"{type(self).__name__}.forward must return a Value, or a list of them")
        return list(result) if isinstance(result, (list, tuple, np.ndarray)) else [result]

    def _row_losses(self, features: Array, targets: Array, loss: Loss | None) -> list[Value]:
        rows = list(zip(features.tolist(), targets.tolist()))
        try:
            return [self._loss_of(self._outputs(x), t, loss) for x, t in rows]
        except AttributeError:  # the model calls a method of its data, such as x.sin()
            rows = [([*map(Datum, x)], [*map(Datum, t)]) for x, t in rows]
            return [self._loss_of(self._outputs(x), t, loss) for x, t in rows]

    def _loss_of(self, outputs: Sequence[Any], targets: Sequence[Any], loss: Loss | None) -> Value:
        _require_outputs(len(outputs), len(targets))
        if loss is None:
            loss = log_loss if all(getattr(o, "op", 0) is sigmoid for o in outputs) else half_mse
        elif not callable(loss):
            raise TypeError(f"loss must be a function such as neuron.mse, not {loss!r}")
        first, *others = map(loss, outputs, targets)
        if not isinstance(first, Value):
            raise TypeError(
                f"the loss must return a Value that depends on the model, not {first!r}"
            )
        return sum(others, first)

    def _replay(
        self, width: int, n_targets: int = 0, loss: Loss | None = None, trusted: bool = False
    ) -> Replay:
        """The trace of one row's outputs or, given targets, of its loss."""

        def on_row(row: list[Value]) -> list[Value]:
            outputs = self._outputs(row[:width])
            return [self._loss_of(outputs, row[width:], loss)] if n_targets else outputs

        parameters = list(self.parameters())
        tape = trace_repeatably(on_row, parameters, width + n_targets)
        return replay_of(tape, len(parameters), width + n_targets)

    def _objective(self, X: Any, y: Any, loss: Loss | None = None) -> Objective:
        names = column_names(X)
        renamed = names is not None and sorted(names) != sorted(self.names or [])
        features, targets = self._examples(X, y, by_name=not renamed)
        width, shape, parameters = features.shape[1], self._shape(), list(self.parameters())
        names = names if renamed else self.names
        objective = Objective(parameters, features, targets, names, shape)
        objective.predictor = predictor = cache(lambda: self._replay(width))
        if not shape:
            self._require_trainable(features[:1], targets[:1], loss)
        if loss is None:
            logistic = shape.output == "sigmoid" if shape else predictor().before(sigmoid)
            loss = log_loss if logistic else half_mse
        elif loss is log_loss and shape and shape.output != "sigmoid":
            raise ValueError("log_loss needs a probability: make the last activation 'sigmoid'")
        objective.use_loss(label_loss if loss is log_loss and are_labels(targets) else loss)
        objective.replay = self._replay(width, targets.shape[1], objective.loss)
        if not objective.replay.degree:
            raise ValueError("no parameter affects the cost: keep Values and layers as attributes")
        return objective

    def _require_trainable(self, features: Array, targets: Array, loss: Loss | None) -> None:
        """An attribute computed from other Values would sit in the graph as a constant."""
        computed = {value: path for value, path in values_in(self).items() if value.op}
        used = walk(*self._row_losses(features, targets, loss)) if computed else []
        for node in computed.keys() & used:
            raise ValueError(
                f"self.{path_text(computed[node])} was computed from other Values, so it cannot be trained: "
                "compute it inside forward, and update a parameter through its .data"
            )

    def _features(self, X: Any, by_name: bool = True) -> Array:
        names = column_names(X) if by_name else None
        if self.names and names and names != self.names:
            is_unnamed = names == [*map(str, range(len(names)))] and {*names} != {*self.names}
            if not is_unnamed:  # a DataFrame's default names, 0, 1, 2, say nothing
                positions = self._positions(names)
                X = X.iloc[:, positions]
        features = as_table(X, "X")
        self._require_width(features.shape[1])
        return features

    def _examples(self, X: Any, y: Any, by_name: bool = True) -> tuple[Array, Array]:
        features, targets = self._features(X, by_name), as_table(y, "y")
        if len(features) != len(targets):
            raise ValueError(f"X has {len(features)} rows but y has {len(targets)}")
        return features, targets

    def _positions(self, names: list[str]) -> list[int]:
        if any(names.count(name) != 1 for name in self.names or []):
            raise ValueError(f"the model needs one column each of {self.names}, but got {names}")
        return [names.index(name) for name in self.names or []]

    def _require_width(self, width: int) -> None:
        if self.n_inputs is not None and width != self.n_inputs:
            raise ValueError(
                f"this {type(self).__name__} takes {self.n_inputs} input(s) but got {width} a row"
                + (": write a single row as [[x1, x2, ...]]" if width == 1 else "")
            )


def require_count(name: str, count: Any, least: int = 1) -> int:
    if not isinstance(count, (int, np.integer)) or count < least:
        raise ValueError(f"{name} must be a whole number, {least} or more, not {count!r}")
    return int(count)


def _require_outputs(outputs: int, targets: int) -> None:
    if outputs != targets:
        raise ValueError(f"the model has {outputs} output(s) but y has {targets} column(s)")


def _r_squared(predictions: Array, targets: Array) -> float:
    if not np.ptp(targets):  # nothing to explain, so it is right or wrong
        return float(np.allclose(predictions, targets, rtol=1e-9, atol=1e-12))
    errors, deviations = (predictions - targets) / np.ptp(targets), targets / np.ptp(targets)
    return float(1 - errors.dot(errors) / len(targets) / deviations.var())
