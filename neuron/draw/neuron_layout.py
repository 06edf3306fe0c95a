"""Where the parts of one neuron's picture go, in points. Its main line of arrows is at y = 0."""

from __future__ import annotations

from dataclasses import dataclass

from neuron.draw.canvas import width_of
from neuron.draw.neuron_texts import NeuronTexts

FEATURE_SPACING = 84  # from one feature down to the next
LOWER_LINE = 112  # the y of the bias and of the target

# The least room for a part, however short its text
_FEATURE_WIDTH = 70
_ARROW_WIDTH = 40
_SUM_WIDTH = 90
_ACTIVATION_WIDTH = 140
_PREDICTION_WIDTH = 100
_PANEL_GAP = 24

# The free space around a part's text, left and right together
_PADDING = 30
_PRODUCT_PADDING = 10
_SUM_PADDING = 20
_COST_PADDING = 40

# How far the panels reach past a part's centre. Their titles need room at the top.
_ABOVE_FEATURE = 80
_ABOVE_SUM = 96
_ABOVE_SUM_AND_Z = 126
_BELOW_FEATURE = 70
_BELOW_LOWER_LINE = 42


@dataclass
class Column:
    left: float
    width: float

    @property
    def middle(self) -> float:
        return self.left + self.width / 2

    @property
    def right(self) -> float:
        return self.left + self.width


class NeuronLayout:
    """A column for each part, from left to right. A part that is absent takes no room."""

    def __init__(self, texts: NeuronTexts) -> None:
        self.width = 0.0
        self.features = self._add(max(width_of(*texts.features), _FEATURE_WIDTH) + _PADDING)
        self._add(_ARROW_WIDTH)
        self.weights = self._add(width_of(*texts.weights) + _PADDING)
        self.product = self._add(max(width_of(texts.product) + _PRODUCT_PADDING, _ARROW_WIDTH))
        self.sum = self._add(max(width_of(texts.bias), _SUM_WIDTH) + _SUM_PADDING)
        self.activation = self._add(_ACTIVATION_WIDTH if texts.activation else 0)
        self._add(_PANEL_GAP)
        prediction_width = width_of(texts.prediction, texts.prediction_gradient)
        self.prediction = self._add(max(prediction_width, _PREDICTION_WIDTH) + _PADDING)
        self._add(_PANEL_GAP if texts.cost else 0)
        self.cost = self._add(width_of(texts.cost) + _COST_PADDING if texts.cost else 0)

        count = len(texts.features)
        middle_index = (count - 1) / 2
        self.feature_ys = [(index - middle_index) * FEATURE_SPACING for index in range(count)]

        above_sum = _ABOVE_SUM_AND_Z if texts.activation else _ABOVE_SUM
        self.top = min(self.feature_ys[0] - _ABOVE_FEATURE, -above_sum)
        self.bottom = self.feature_ys[-1] + _BELOW_FEATURE
        if texts.bias or texts.target:
            self.bottom = max(self.bottom, LOWER_LINE + _BELOW_LOWER_LINE)

    def _add(self, width: float) -> Column:
        """Take this much room at the right end."""
        column = Column(left=self.width, width=width)
        self.width += width
        return column
