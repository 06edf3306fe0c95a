"""Recognizing the fits that have no single best answer."""

import numpy as np

from neuron.data import Array
from neuron.learn.conditioning import Whitening
from neuron.learn.objective import Objective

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


def is_separable(objective: Objective, theta: Array) -> bool:
    """Whether some direction of a neuron's weights moves only rows that are already certain."""
    lowest = {"sigmoid": 0.0, "tanh": -1.0}.get(objective.output)
    if lowest is None or not objective.is_neuron:
        return False
    bias = len(theta) > objective.width

    def rank(features: Array) -> int:
        return len(Whitening(features, bias).matrix().T)

    features = objective.table[:-1]
    predictions = objective.predictor().rows(theta, features)[0]
    unsure = np.flatnonzero((predictions > lowest + 1e-5) & (predictions < 1 - 1e-5))
    if len(unsure) in (0, len(predictions)) or not objective.has_built_in_loss:
        return not len(unsure)
    few = unsure[:: 1 + len(unsure) // (4 * len(theta))]  # these often settle it
    return rank(features[:, few]) < len(theta) and rank(features[:, unsure]) < rank(features)


def is_stuck(objective: Objective, theta: Array) -> bool:
    """Whether the targets vary but the predictions cannot, since no gradient gets through."""
    if objective.shape and len(objective.shape.sizes) == 1 and objective.output != "relu":
        return False
    features, targets = np.split(objective.sample(200), [objective.width])
    predictor = objective.predictor()
    if predictor.tape.degree("p") <= 1 or not np.ptp(features, axis=1).any():
        return False
    spread = np.ptp(predictor.rows(theta, features), axis=1).max()
    return bool(spread < 1e-6 * np.ptp(targets, axis=1).max())


def name_redundant(whitening: Whitening, names: list[str] | None) -> str:
    labels = np.array(names or [f"x{i}" for i in range(1, len(whitening.means) + 1)])
    kinds = {
        "constant": whitening.constant,
        "duplicates or combinations of each other": whitening.redundant & ~whitening.constant,
    }
    faults = [f"{', '.join(labels[which])}: {kind}" for kind, which in kinds.items() if which.any()]
    return (
        f"the data cannot settle the weights of some features ({'; '.join(faults)}). The "
        "predictions are right, but other weights fit equally well: drop a feature or add rows"
    )
