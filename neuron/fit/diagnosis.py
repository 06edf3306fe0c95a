"""Recognizing the fits that have no single best answer, and the words for them."""

import numpy as np

from neuron.data import Array, default_names
from neuron.engine import NumericalError
from neuron.engine.functions import tanh
from neuron.fit.conditioning import Whitening
from neuron.fit.objective import LARGEST_CURVE, Objective, Point
from neuron.fit.settling import nudged

SEPARABLE = (
    "the classes are separable, wholly or in part (or the targets lie beyond the activation's "
    "range), so larger weights always cost less and no best ones exist. The predicted classes are "
    "usable, but the weights and probabilities are not. Add rows where the classes overlap, drop "
    "the feature that gives them away, or penalize the weights in the loss"
)
_SURE = 11.5  # a logit this large is a probability within 1e-5 of 0 or 1
_FEW_MARGINS = 4  # margins for each parameter: so few often settle the matter
_MOST_SLOPES = 2 * 10**7  # held at once
_ROWS_FOR_A_SPREAD = 200
_NO_SPREAD = 1e-6  # of the targets' own
_NO_EFFECT = 1e-6
_NOISE = 1e-3  # a change of the predictions this small, beside their errors, has no effect either
_NO_BETTER_THAN_THE_MEAN = 0.999  # as a share that is unexplained
_MOST_NAMED = 10  # features


def fault_at(objective: Objective, end: Point, is_out_of_steps: bool) -> str:
    """Why the end of a default fit is no answer to rely on, if it is none."""
    theta, result = end
    if is_separable(objective, theta):
        return SEPARABLE
    if objective.is_convex:
        return ""
    try:
        for beside in nudged(objective, theta, np.random.default_rng(0)):
            objective(beside)
    except NumericalError as error:
        return f"the fit ended at the edge of the numbers that the model and loss allow: {error}"
    if objective.is_linear or objective.is_penalized:
        return _on_a_plateau(objective, theta)
    if not is_out_of_steps and objective.unexplained(result[0]) > _NO_BETTER_THAN_THE_MEAN:
        remedy = (
            "Start the parameters nearer to their answers, or see that the curve suits the data"
        )
        if _has_units(objective):
            remedy = "Its units may be saturated or dead, or the features may say nothing of y"
        return f"the fit is stuck at no better than always predicting the mean of y. {remedy}"
    return "" if objective.is_network else _running_off(objective, theta)


def is_separable(objective: Objective, theta: Array) -> bool:
    """Whether some direction of the parameters moves only rows that are already sure."""
    if objective.is_penalized:
        return False
    targets, logits, scale = objective.targets, objective.logits, 1.0
    if logits is None and (logits := objective.before(tanh)):  # a sigmoid too, stretched
        targets, scale = (targets + 1) / 2, 2.0
    if logits is None or logits.degree > 1:
        return False
    z = logits.rows(theta, objective.features)
    if objective.is_softmax:
        is_open = (z > z.max(axis=0) - _SURE) | (targets > 0)
    else:
        is_open = ((z <= _SURE / scale) | (targets < 1)) & ((z >= -_SURE / scale) | (targets > 0))
    if is_open.all():
        return False

    def rank(is_wanted: Array, most: int) -> int:
        """Of the slopes of those margins. A softmax has one between each two classes."""
        rows = np.flatnonzero(is_wanted.sum(axis=0) > objective.is_softmax)
        rows = rows[:: 1 + len(rows) * len(z) // most]
        if not len(rows):
            return 0
        slopes = objective.jacobian(logits, theta, rows)[:, 1:]
        if objective.is_softmax:
            slopes -= slopes[targets[:, rows].argmax(axis=0), :, np.arange(len(rows))].T
        return Whitening(slopes.transpose(1, 0, 2)[:, is_wanted[:, rows]], bias=False).rank

    few, many = _FEW_MARGINS * len(theta), _MOST_SLOPES // len(theta)
    is_shifted = objective.is_softmax and objective.shape  # all its logits can move together
    if rank(is_open, few) >= len(theta) - (len(theta) // len(z) if is_shifted else 0):
        return False
    return rank(is_open, many) < rank(np.ones_like(is_open), many)


def _running_off(objective: Objective, theta: Array) -> str:
    """A warning, if parameters can change together to no effect, as they could not at the start."""
    sample = objective.on_rows(_ROWS_FOR_A_SPREAD)
    generic = objective.start + np.random.default_rng(0).uniform(0.01, 0.1, len(theta))
    # A parameter that is as good as 0 has not run anywhere.
    is_needed = np.array([sample.cost(each) for each in theta * (1 - np.eye(len(theta)))])
    is_needed = is_needed > 2 * sample.cost(theta)

    def weakest(at: Array, errors: float) -> tuple[Array, Array]:
        """How much each direction changes the predictions, as a share of what its parts do."""
        slopes = np.hstack([*sample.jacobian(sample.predictor, at)])[1:][is_needed]
        sizes = np.maximum(np.hypot.reduce(slopes, axis=1), errors / abs(at[is_needed]))
        return np.linalg.svd(slopes.T / sizes.clip(1e-300), full_matrices=False)[1:]

    try:
        errors = np.linalg.norm(sample.predictor.rows(theta, sample.features) - sample.targets)
        (effects, directions), (at_first, _) = weakest(theta, errors / _NOISE), weakest(generic, 0)
    except NumericalError:
        return ""
    if (effects < _NO_EFFECT).sum() <= (at_first < _NO_EFFECT).sum():
        return ""
    return _running(np.array(objective.labels)[is_needed][abs(directions[-1]) > 0.1])


def _on_a_plateau(objective: Objective, theta: Array) -> str:
    """A warning, if a parameter is needed but could as well be twice as large."""
    if objective.has_kinks or objective.is_penalized or len(theta) > LARGEST_CURVE:
        return ""
    sample = objective.on_rows(_ROWS_FOR_A_SPREAD)
    changes = [[sample.cost(theta + way * move) for move in np.diag(theta)] for way in (-1, 1)]
    without, doubled = abs(np.array(changes) / (sample.cost(theta) or 1.0) - 1)
    names = np.array(objective.labels)[(without > _NOISE) & (doubled < _NO_EFFECT**2)]
    return _running(names) if len(names) else ""


def _running(names: Array) -> str:
    return (
        f"the fit is running off to infinity: {_some(names)} can go on changing, and the cost "
        "hardly does. Start the parameters nearer to their answers, or see that the model suits "
        "the data"
    )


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
