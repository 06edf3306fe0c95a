"""What a lesson says before its first step and after its last."""

from __future__ import annotations

import re

from neuron.engine import Value
from neuron.formula.notation import SYMBOLS
from neuron.nn.models import Neuron
from neuron.page.equation import equation
from neuron.plot.rates import Run
from neuron.plot.scaling import Scaling
from neuron.plot.study import Study
from neuron.text import number, printable

_MOST_NAMED = 6


def openings(study: Study, scaling: Scaling | None, row: int | None) -> list[str]:
    captions = [
        "Each step of descent goes forward to the cost J, back to its gradient, and then moves "
        "every parameter against that gradient."
    ]
    if row is not None:
        captions[0] += f" J is the mean of the rows' losses ℓ. The picture follows row {row + 1:,}."
    if number(study.cost(study.start)[0]) == number(study.cost(study.best)[0]):
        captions.append("J is already at its lowest here. To see it fall, use an untrained model.")
    if scaling:
        formulas = ", ".join(_scaling_formulas(study, scaling))
        captions += scaling.reason, f"So first scale the features to one size: {formulas}"
    return [printable(caption) for caption in captions]


def _scaling_formulas(study: Study, scaling: Scaling) -> list[str]:
    formulas = []
    for raw, scaled, mean, spread in zip(
        study.feature_names, scaling.study.feature_names, scaling.means, scaling.spreads
    ):
        feature = Value(0.0, raw)
        centred = feature + -mean if mean else feature  # which prints as x − 3, and not x − (−3)
        formulas.append(f"{scaled} = {SYMBOLS.write(centred / spread, SYMBOLS.symbol).text}")
    return formulas


def ending(study: Study, scaling: Scaling | None, run: Run, names: list[str]) -> str:
    """The model that the run ends on, in the data's own units."""
    theta, _ = run.history.entry(-1)
    if run.has_arrived:  # as the fit prints it
        theta = study.best
    elif scaling:
        theta = scaling.raw(theta)
    if neuron := _lone_neuron(study):
        start = "With the scaling undone, it" if scaling else "It"
        left = _event(study) if neuron.activation == "sigmoid" else study.target_name
        numbers = dict(zip(study.parameters, theta))
        line = equation(left, neuron, study.feature_names, study.objective.features.T, numbers)
        return f"{start} ends on {line}"
    if len(names) > _MOST_NAMED:
        return "The table below has the parameters that it ends on."
    pairs = [f"{name} = {number(each)}" for name, each in zip(names, theta)]
    return printable(f"It ends on {', '.join(pairs)}")


def _event(study: Study) -> str:
    """P(result = pass). The command has coded such a target as a column called [result=pass]."""
    coded = re.fullmatch(r"\[(.*?)=(.*)\]", study.target_name)
    name, label = coded.groups() if coded else (study.target_name, (study.classes or [1])[-1])
    return f"P({name} = {label})"


def parameter_names(study: Study, scaling: Scaling | None, names: list[str]) -> list[str]:
    """A neuron's weights are listed with their columns."""
    neuron, features = _lone_neuron(study), (scaling.study if scaling else study).feature_names
    columns = dict(zip(neuron.w, features)) if neuron else {}
    return [
        f"{name} ({columns[parameter]})" if parameter in columns else name
        for name, parameter in zip(names, study.parameters)
    ]


def _lone_neuron(study: Study) -> Neuron | None:
    model = study.model
    return model if isinstance(model, Neuron) and study.is_one_neuron else None
