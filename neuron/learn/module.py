"""`Module`: all that a model gets for defining its parameters and its forward pass."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from neuron.batch.replay import Replay, replay_of
from neuron.data import Array, as_table, column_names, require_finite
from neuron.engine import Value, sigmoid
from neuron.learn import automatic, textbook
from neuron.learn.history import History
from neuron.learn.losses import Loss, half_mse, label_loss, log_loss
from neuron.learn.objective import Objective, Shape, numbers_of
from neuron.learn.optimizers import SGD, Optimizer


class Module:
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
        return list(self._paths())

    def zero_grad(self) -> None:
        for parameter in self.parameters():
            parameter.grad = 0.0

    def cost(self, X: Any, y: Any, loss: Loss | None = None) -> Value:
        """The whole graph of J, the mean loss over the rows."""
        features, targets = self._examples(X, y)
        require_finite(features, "X", self.names)
        require_finite(targets, "y")
        first, *others = self._row_losses(features, targets, loss)
        cost = sum(others, first) / len(features)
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
            if objective.stored and objective.names:
                self.names = objective.names

    def predict(self, X: Any) -> Array:
        """One prediction a row: shape (n,) for one output, else (n, outputs)."""
        features = self._features(X)
        require_finite(features, "X", self.names)
        numbers = numbers_of(self.parameters())
        outputs = self._predictor(features.shape[1]).rows(numbers, features.T)
        return outputs.T if len(outputs) > 1 else outputs.ravel()

    def score(self, X: Any, y: Any) -> float:
        """R², or for a sigmoid output the share of rows that are classified rightly."""
        features, targets = self._examples(X, y)
        require_finite(targets, "y")
        predictions = self.predict(features).reshape(len(features), -1)
        _require_outputs(predictions.shape[1], targets.shape[1])
        if _gives_probabilities(self._predictor(features.shape[1])):
            _require_probabilities(targets)
            return float(((predictions > 0.5) == (targets > 0.5)).all(axis=1).mean())
        errors = ((predictions - targets) ** 2).sum(axis=0)
        if (targets == targets[0]).all(axis=0).any():  # nothing to explain, so right or wrong
            return float(np.allclose(predictions, targets, rtol=1e-9, atol=0))
        return float(np.mean(1 - errors / targets.var(axis=0) / len(targets)))

    def _shape(self) -> Shape | None:
        """The layers of a built-in model, which let a fit take short cuts."""
        return None

    def _paths(self) -> dict[Value, str]:
        """Each leaf among the attributes, and the way to it, such as "layers.0.b"."""
        paths: dict[Value, str] = {}
        for path, leaf in _find_leaves("", vars(self), {id(self)}):
            paths.setdefault(leaf, path[1:])
        return paths

    def _outputs(self, row: Sequence[Any]) -> list[Any]:
        try:
            result = self(row)
        except (TypeError, AttributeError) as error:
            if len(row) > 1 or not re.search("list|sequence", str(error)):
                raise
            result = self(row[0])  # a model of one feature may take it bare
        return list(result) if isinstance(result, (list, tuple, np.ndarray)) else [result]

    def _row_losses(self, features: Array, targets: Array, loss: Loss | None) -> list[Value]:
        rows = list(zip(features.tolist(), targets.tolist()))
        try:
            return [self._loss_of(self._outputs(x), t, loss) for x, t in rows]
        except AttributeError:  # the model calls a method of its data, such as x.sin()
            rows = [([*map(Value, x)], [*map(Value, t)]) for x, t in rows]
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

    def _predictor(self, width: int) -> Replay:
        return replay_of(self._outputs, self.parameters(), width)

    def _objective(self, X: Any, y: Any, loss: Loss | None = None) -> Objective:
        names = column_names(X)
        renamed = names is not None and sorted(names) != sorted(self.names or [])
        features, targets = self._examples(X, y, by_name=not renamed)
        width, shape, parameters = features.shape[1], self._shape(), list(self.parameters())
        if not parameters:
            raise ValueError(f"{type(self).__name__} has no parameters: keep Values as attributes")
        objective = Objective(
            parameters, features, targets, names if renamed else self.names, shape
        )
        objective.predictor = lambda: self._predictor(width)
        if loss is None:
            logistic = (
                shape.output == "sigmoid" if shape else _gives_probabilities(self._predictor(width))
            )
            loss = log_loss if logistic else half_mse
        if loss is log_loss and _require_probabilities(targets):
            loss = label_loss
        objective.loss = loss
        objective.replay = replay_of(
            lambda row: [self._loss_of(self._outputs(row[:width]), row[width:], loss)],
            parameters,
            len(objective.table),
        )
        return objective

    def _features(self, X: Any, by_name: bool = True) -> Array:
        names = column_names(X) if by_name and hasattr(X, "columns") else None
        if self.names and names and names != self.names:
            X = X.iloc[:, self._positions(names)]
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


def _require_probabilities(targets: Array) -> bool:
    """Raise unless all are from 0 to 1. Tell whether all are exactly 0 or 1."""
    if ((targets == 0) | (targets == 1)).all():
        return True
    for row, column in np.argwhere((targets < 0) | (targets > 1))[:1]:
        raise ValueError(
            f"a probability needs targets from 0 to 1, but y is {targets[row, column]:g} in row "
            f"{row} (counting from 0): write the two classes as 0 and 1"
        )
    return False


def _gives_probabilities(predictor: Replay) -> bool:
    steps, outputs = predictor.tape.steps, predictor.tape.outputs
    return all(str(ref)[0] == "v" and steps[int(str(ref)[1:])][0] is sigmoid for ref in outputs)


def _find_leaves(path: str, thing: Any, seen: set[int]) -> Iterator[tuple[str, Value]]:
    if isinstance(thing, Value):
        if thing.op is None:
            yield path, thing
    elif isinstance(thing, Module):
        if id(thing) not in seen:
            seen.add(id(thing))
            yield from _find_leaves(path, vars(thing), seen)
    elif isinstance(thing, (dict, list, tuple)) or getattr(thing, "dtype", 0) == np.dtype(object):
        for key, item in thing.items() if isinstance(thing, dict) else enumerate(thing):
            yield from _find_leaves(f"{path}.{key}", item, seen)
