"""Recognizing the fits that have no single best answer."""

import numpy as np

from neuron.batch.replay import Replay
from neuron.data import Array
from neuron.engine.functions import sigmoid, tanh
from neuron.fit.conditioning import Whitening
from neuron.fit.objective import Objective

SEPARABLE = (
    "the classes are separable, wholly or in part (or the targets lie beyond the activation's "
    "range), so larger weights always cost less and no best ones exist. The predicted classes are "
    "usable, but the weights and probabilities are not. Add rows where the classes overlap, drop "
    "the feature that gives them away, or penalize the weights in the loss"
)
STUCK = (
    "the fit is stuck where every row gets the same prediction: its units are saturated or dead. "
    "Scale the features, start from other weights or another seed, or lower lr if you gave one"
)
_CERTAIN = 11.5  # a logit this large is a probability within 1e-5 of 0 or 1


def is_separable(objective: Objective, theta: Array) -> bool:
    """Whether some direction of the parameters moves only rows that are already certain."""
    if objective.is_penalized or objective.output in ("linear", "relu"):
        return False
    features, targets = np.split(objective.table, [objective.width])
    for op, lowest, gain in (sigmoid, 0, 1), (tanh, -1, 2):
        logits = objective.predictor().before(op)
        if logits is None or logits.degree > 1:
            continue
        for index, (z, y) in enumerate(zip(logits.rows(theta, features), targets)):
            certain = (z > _CERTAIN / gain) & (y >= 1) | (z < -_CERTAIN / gain) & (y <= lowest)
            if certain.any() and _pins_less(logits.output(index), theta, features, ~certain):
                return True
    return False


def _pins_less(gradient: Replay, theta: Array, features: Array, chosen: Array) -> bool:
    """Whether the chosen rows pin down fewer directions of the parameters than all rows do."""

    def rank(rows: Array | slice) -> int:
        return len(Whitening(gradient.slopes(theta, features[:, rows])[1:], False).matrix().T)

    rows, most = np.flatnonzero(chosen), len(theta)
    few = rows[:: 1 + len(rows) // (4 * len(theta))]  # these often settle it
    return not len(rows) or (rank(few) < most and rank(rows) < rank(slice(None)))


def is_stuck(objective: Objective, theta: Array) -> bool:
    """Whether the targets vary but the predictions cannot, since no gradient gets through."""
    if objective.has_one_layer and objective.output != "relu":
        return False
    features, targets = np.split(objective.sample(200), [objective.width])
    if objective.is_linear or objective.is_penalized or not np.ptp(features, axis=1).any():
        return False
    spread = np.ptp(objective.predictor().rows(theta, features), axis=1).max()
    return bool(spread < 1e-6 * np.ptp(targets, axis=1).max())


def name_redundant(whitening: Whitening, names: list[str] | None) -> str:
    labels = np.array(names or [f"x{i}" for i in range(1, len(whitening.means) + 1)])
    kinds = {
        "constant": whitening.constant,
        "duplicates or combinations of each other": whitening.redundant & ~whitening.constant,
    }
    faults = [f"{', '.join(labels[which])}: {kind}" for kind, which in kinds.items() if which.any()]
    return (
        f"the data cannot settle the weights of some features ({'; '.join(faults)}). That does not "
        "harm the predictions, but other weights fit equally well: drop a feature or add rows"
    )
