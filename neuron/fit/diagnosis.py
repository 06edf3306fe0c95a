"""Recognizing the fits that have no single best answer, and the words for them."""

import numpy as np

from neuron.batch.replay import Replay
from neuron.data import Array, default_names
from neuron.engine.functions import tanh
from neuron.fit.conditioning import Whitening
from neuron.fit.objective import Objective

SEPARABLE = (
    "the classes are separable, wholly or in part (or the targets lie beyond the activation's "
    "range), so larger weights always cost less and no best ones exist. The predicted classes are "
    "usable, but the weights and probabilities are not. Add rows where the classes overlap, drop "
    "the feature that gives them away, or penalize the weights in the loss"
)
_SURE = 11.5  # a logit this large is a probability within 1e-5 of 0 or 1
_FAR_FROM_ROUNDING = 1e-9
_FIRST_LOOK = 4  # margins for each parameter: so few often settle the matter
_MOST_SLOPES = 2 * 10**7  # held at once
_ROWS_FOR_A_SPREAD = 200
_NO_SPREAD = 1e-6  # of the targets' own
_MOST_NAMED = 10  # features


def is_separable(objective: Objective, theta: Array) -> bool:
    """Whether some direction of the parameters moves only rows that are already sure."""
    if objective.is_penalized or objective.output in ("linear", "relu"):
        return False
    targets, logits, scale = objective.targets, objective.predictor.logits, 1.0
    if logits is None:  # tanh is a sigmoid too, stretched
        targets, logits, scale = (targets + 1) / 2, objective.predictor.before(tanh), 2.0
    if logits is None or logits.degree > 1:
        return False
    z = logits.rows(theta, objective.features)
    z *= scale
    if not objective.is_softmax and -_SURE <= z.min() <= z.max() <= _SURE:  # no row is sure
        return False
    if objective.is_softmax:
        is_open = (z > z.max(axis=0) - _SURE) | (targets > 0)
    else:
        is_open = ~((z > _SURE) & (targets >= 1) | (z < -_SURE) & (targets <= 0))
    if is_open.all():
        return False
    margins = _Margins(objective, logits, theta)
    contested = is_open.sum(axis=0) > 1 if objective.is_softmax else is_open.any(axis=0)
    rows = np.flatnonzero(contested)
    if not len(rows):
        return True
    few = rows[:: 1 + len(rows) * len(z) // (_FIRST_LOOK * len(theta))]
    if _plain_rank(margins.slopes(few, is_open)) >= margins.most:
        return False
    everywhere = margins.slopes(np.arange(objective.rows), np.ones_like(is_open))
    return Whitening(margins.slopes(rows, is_open), False).rank < Whitening(everywhere, False).rank


def _plain_rank(slopes: Array) -> int:
    """How many directions stand far out from rounding. It is quick, and may miss some."""
    units = slopes / np.hypot.reduce(slopes, axis=1, keepdims=True).clip(np.finfo(float).tiny)
    products = units @ units.T if len(units) <= units.shape[1] else units.T @ units
    return int((np.linalg.eigvalsh(products) > _FAR_FROM_ROUNDING).sum())


class _Margins:
    """A sigmoid's margin is its logit. A softmax has one between each two classes."""

    def __init__(self, objective: Objective, logits: Replay, theta: Array) -> None:
        self._objective, self._logits, self._theta = objective, logits, theta
        self.most = len(theta)  # directions that can matter
        if objective.is_softmax and objective.shape:
            self.most -= len(theta) // logits.n_outputs  # all the logits can move together

    def slopes(self, rows: Array, is_open: Array) -> Array:
        """A column for each open margin in these rows, with its slope for each parameter."""
        count, objective = self._logits.n_outputs, self._objective
        rows = rows[:: 1 + len(rows) * count * len(self._theta) // _MOST_SLOPES]
        features = objective.features[:, rows].astype(float)
        outputs = [self._logits.output(index) for index in range(count)]
        slopes = np.array(
            [output.rows(self._theta, features, slopes=True)[1:] for output in outputs]
        )
        if objective.is_softmax:
            own_class = objective.targets[:, rows].argmax(axis=0)
            slopes -= slopes[own_class, :, np.arange(len(rows))].T
        return np.asarray(slopes.transpose(1, 0, 2)[:, is_open[:, rows]])


def is_stuck(objective: Objective, theta: Array) -> bool:
    """Whether the targets vary but the predictions do not."""
    sample = objective.on_rows(_ROWS_FOR_A_SPREAD)
    if objective.is_linear or objective.is_penalized or not np.ptp(sample.features, axis=1).any():
        return False
    spread = np.ptp(objective.predictor.rows(theta, sample.features), axis=1).max()
    return bool(spread < _NO_SPREAD * np.ptp(sample.targets, axis=1).max())


def _has_units(objective: Objective) -> bool:
    return objective.has_hidden_units or objective.shape is not None


def stuck(objective: Objective) -> str:
    cause = (
        "its units are saturated or dead" if _has_units(objective) else "the curve is flat there"
    )
    return (
        f"the fit is stuck where every row gets the same prediction: {cause}. Scale the features, "
        "start from other parameters, or lower lr"
    )


def no_better_than_the_mean(objective: Objective) -> str:
    remedy = "Start the parameters nearer to their answers, or see that the curve suits the data"
    if _has_units(objective):
        remedy = "Its units may be saturated or dead, or the features may say nothing of y"
    return f"the fit is stuck at no better than always predicting the mean of y. {remedy}"


def redundant_features(whitening: Whitening, objective: Objective) -> list[str]:
    """A warning, if the data cannot tell some weights apart."""
    if not whitening.redundant.any():
        return []
    names = np.array(objective.names or default_names(objective.width))
    kinds = {
        "constant": whitening.constant,
        "duplicates or combinations of each other": whitening.redundant & ~whitening.constant,
    }
    faults = [f"{_some(names[which])}: {kind}" for kind, which in kinds.items() if which.any()]
    if objective.rows <= objective.width:
        faults.append(f"there are {objective.width:,} features but only {objective.rows:,} rows")
    return [
        f"the data cannot settle the weights of some features ({'; '.join(faults)}). That does not "
        "harm the fit, but other weights fit equally well: drop a feature or add rows"
    ]


def _some(names: Array) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
