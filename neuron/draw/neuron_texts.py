"""What the picture of one neuron says: the text of each box, and the caption."""

from __future__ import annotations

import math
import re

from neuron import style
from neuron.draw.canvas import Line, Text, indices_to_show, width_of
from neuron.draw.model_pass import Pass
from neuron.engine.core import Value, mul
from neuron.engine.functions import sigmoid
from neuron.formula.notation import NUMBERS, SYMBOLS
from neuron.nn.losses import Loss
from neuron.nn.models import name_of
from neuron.text import number

_MOST_FEATURES = 5
_BEFORE_A_SIGN = re.compile(r" (?=[+−] )")  # cuts "a + b − c" into "a", "+ b" and "− c"


class NeuronTexts:
    """A part that the picture lacks, such as the cost when there is no target, has no lines."""

    def __init__(self, run: Pass, loss: Loss | None) -> None:
        self._run = run
        self._neuron = neuron = run.layers[0][0]
        self._row = row = run.columns[0]
        self._output = output = run.columns[1][0]
        self._z = run.weighted_sums[neuron]

        shown = indices_to_show(len(row), _MOST_FEATURES)
        self.features_left_out = len(row) - len(shown)
        self.features = [[Line(row[i].label), *run.value_text(row[i])] for i in shown]
        self.weights = [self._parameter(neuron.w[i]) for i in shown]
        self.product = run.value_text(neuron.w[0] * row[0]) if len(row) == 1 else []
        self.bias = [] if neuron.b is None else self._parameter(neuron.b)

        self.weighted_sum: Text = []
        self.activation: Text = []
        if neuron.activation != "linear":
            self.weighted_sum = run.value_text(self._z, "z = ") + run.gradient_text(self._z, "z")
            self.activation = [Line(run.activation_name(0))]

        self.prediction = [Line("ŷ"), *run.value_text(output)]
        self.prediction_gradient = run.gradient_text(output, "ŷ")

        self.cost: Text = []
        self.target: Text = []
        if run.cost is not None:
            self.cost = [Line(self._cost_formula(loss)), *run.value_text(run.cost)]
            self.target = [Line(f"y = {number(run.targets[0])}", style.VALUE)]

    def caption(self, room: float) -> Text:
        return self._equation(room) + self._chain_rule()

    def _parameter(self, parameter: Value) -> Text:
        value = Line(f"{parameter.label} = {number(parameter.data)}", style.VALUE)
        return [value, *self._run.gradient_text(parameter, parameter.label)]

    def _cost_formula(self, loss: Loss | None) -> str:
        if loss is not None:
            return f"J = {name_of(loss, otherwise='loss')}(ŷ, y)"
        if self._output.op is sigmoid:
            return "J = log_loss(ŷ, y)"
        return "J = (ŷ − y)² / 2"

    def _equation(self, room: float) -> Text:
        """f(x) in symbols, in numbers, and its result: on one line if that fits."""
        in_symbols = self._shorten(SYMBOLS.write(self._output, SYMBOLS.symbol).text)
        parts = [f"f(x) = {in_symbols}"]
        if self._run.has_numbers:
            in_numbers = self._shorten(NUMBERS.write(self._output, NUMBERS.amount).text)
            parts.append(f"= {in_numbers} = {number(self._output.data)}")
        one_line = [Line(" ".join(parts))]
        if width_of(one_line) < room:
            return one_line
        return [Line(part) for part in parts]

    def _shorten(self, formula: str) -> str:
        """If features are left out, keep only the first two terms and the last two."""
        if self.features_left_out == 0:
            return formula
        terms = _BEFORE_A_SIGN.split(formula)
        return " ".join([*terms[:2], "+ …", *terms[-2:]])

    def _chain_rule(self) -> Text:
        """The first weight's gradient, worked out as an example."""
        gradients = self._run.gradients
        if self._z not in gradients:
            return []
        words = "Gradients flow back (dashed)"
        w, x = self._neuron.w[0], self._row[0]
        if math.isclose(gradients[self._z] * x.data, gradients[w]):  # not so with a penalty on w
            z_name = "z" if self.activation else "ŷ"
            factors = [NUMBERS.number(gradients[self._z]), NUMBERS.amount(x)]
            in_symbols = f"∂J/∂{z_name} · {x.label}"
            in_numbers = NUMBERS.apply(mul, factors).text
            words += f": ∂J/∂{w.label} = {in_symbols} = {in_numbers} = {number(gradients[w])}"
        return [Line(words, style.GRADIENT)]
