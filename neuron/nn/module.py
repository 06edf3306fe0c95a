"""`Module`: all that a model gets for defining its parameters and its forward pass."""

from __future__ import annotations

import warnings
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from neuron.data import Array, Data, Seed, require_count, require_finite
from neuron.engine import Value
from neuron.fit import automatic
from neuron.fit.history import ConvergenceWarning, History
from neuron.fit.optimizers import SGD, Optimizer
from neuron.fit.textbook import Textbook
from neuron.nn.attributes import Container, path_text, values_in
from neuron.nn.binding import bind, bind_validation, require_paired
from neuron.nn.features import features_of
from neuron.nn.losses import Loss
from neuron.nn.rows import Output, loss_of, output_kind, outputs_of, with_methods_if_needed
from neuron.nn.shapes import weights_of
from neuron.nn.targets import Label, are_labels, targets_of
from neuron.nn.traced import Traced

if TYPE_CHECKING:
    from neuron.nn.models import Column

_MOST_PRINTED = 8  # parameters


class Module(Container):
    """Subclass it, keep Values or other Modules as attributes, and define `forward(x)`.

    `x` is one row's features, as a list. Return a Value, or a list for several outputs.
    """

    n_inputs: int | None = None
    names: list[str] | None = None  # of the features
    classes: list[Label] | None = None  # of a classifier, in the order of its probabilities
    # `neuron fit` keeps these for `neuron predict`, by the names of the file's columns.
    categories: dict[str, list[str]] | None = None
    feature_units: dict[str, str] | None = None

    def __call__(self, x: Data) -> Any:  # noqa: ANN401 - a Value or a list, as forward has it
        return self.forward(x)

    def forward(self, x: Data) -> Any:  # noqa: ANN401 - as above
        raise NotImplementedError(f"{type(self).__name__} must define forward(x)")

    def parameters(self) -> list[Value]:
        """Every leaf Value among the attributes, also inside lists, dicts and other Modules."""
        held = values_in(self)
        leaves = [value for value in held if value.op is None]
        if len(leaves) < len(held) and any(weight.op for weight in weights_of(self)):
            raise TypeError("a weight or a bias is no longer a leaf Value: change it through .data")
        return leaves

    def zero_grad(self) -> None:
        for parameter in self.parameters():
            parameter.grad = 0.0

    def cost(self, X: Data, y: Data, loss: Loss | None = None) -> Value:
        """The whole graph of J, the mean loss over the rows."""
        features = features_of(self, X)
        require_finite(features, "X", self.names)
        run = partial(outputs_of, self)
        outputs = [with_methods_if_needed(run, row) for row in features.tolist()]
        targets = targets_of(y, "y", output_kind(outputs[0]), len(outputs[0]), self.classes).table
        require_paired(X, y, (len(features), len(targets)), ("X", "y"))
        require_finite(targets, "y")
        first, *others = [
            with_methods_if_needed(partial(loss_of, each, loss=loss), row)
            for each, row in zip(outputs, targets.tolist())
        ]
        cost = sum(others, first) / len(features) if others or first.label else first
        cost.label = "J"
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
        training = bind(self, X, y, loss, may_learn=True)
        objective = training.objective
        held_out = None if validation is None else bind_validation(self, validation, loss, training)
        if lr is not None:
            optimizer = SGD(objective.parameters, lr)
        try:
            if optimizer is None:
                history = automatic.fit(objective, steps, held_out)
            else:
                history = Textbook(objective, optimizer, steps, batch_size).fit(seed, held_out)
        except KeyboardInterrupt:  # the model keeps its last step, and so what that was fitted on
            self._remember(objective.width, objective.names, training.classes)
            raise
        self._remember(objective.width, objective.names, training.classes)
        for message in history.warnings:
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return history

    def _remember(self, width: int, names: list[str] | None, classes: list[Label] | None) -> None:
        self.n_inputs, self.names = width, names
        if classes is not None and not isinstance(self.classes, (int, Container)):
            self.classes = classes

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
        targets = targets_of(y, "y", kind, outputs.shape[1], self.classes).table
        require_paired(X, y, (len(outputs), len(targets)), ("X", "y"))
        require_finite(targets, "y")
        if kind is Output.NUMBERS:
            return float(np.mean([*map(_r_squared, outputs.T, targets.T)]))
        are_labels(targets)
        is_right = _decide(outputs, kind) == _decide(targets, kind)
        return float(is_right.reshape(len(outputs), -1).all(axis=1).mean())

    def neurons_by_layer(self) -> list[Column]:
        """If the model is a plain stack of layers, these. It lets `fit` and `draw` do better."""
        return []

    def has_its_random_weights(self) -> bool:
        """Whether nobody has set or trained them, so that `fit` may scale them to the data."""
        return False

    def __repr__(self) -> str:
        leaves = [(value, keys) for value, keys in values_in(self).items() if value.op is None]
        shown = [f"{path_text(keys)}={value.data:g}" for value, keys in leaves[:_MOST_PRINTED]]
        more = ["…"] if len(leaves) > _MOST_PRINTED else []
        return f"{type(self).__name__}({', '.join(shown + more)})"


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
    traced = Traced(model, features)
    return traced.predictor.rows(traced.numbers, features.T).T, traced.kind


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
