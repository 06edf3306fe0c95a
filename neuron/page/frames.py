"""What the lesson page shows at one step of descent: the cost's graph, and its lines of working."""

from __future__ import annotations

import math
from itertools import accumulate
from typing import Any

from neuron.draw.boxes import texts_of
from neuron.draw.options import Options
from neuron.engine import Value
from neuron.engine.graph import Graph
from neuron.explain.explanation import Explanation
from neuron.explain.levels import MOST_LANES
from neuron.explain.outline import Outline
from neuron.explain.rows import Rows
from neuron.fit.history import History
from neuron.formula.notation import NUMBERS
from neuron.plot.study import Study
from neuron.text import number

Json = dict[str, Any]


class Frame:
    """The model's graph is copied with the numbers of `step`, and the model is left alone."""

    def __init__(self, study: Study, history: History, step: int) -> None:
        self._history, self._step = history, step
        terms = study.first_losses(MOST_LANES)
        graph = Graph(sum(terms[1:], terms[0]))
        numbers = dict(zip(study.parameters, history.parameters[step]))
        copies = graph.rebuild(graph.numbers | numbers)
        self._parameters = [copies.get(p, Value(numbers[p], p.label)) for p in study.parameters]
        self.outline = self._outline([copies[term] for term in terms], study.rows)

    def _outline(self, terms: list[Value], rows: int) -> Outline:
        if rows == 1:
            return Outline(terms[0])
        if rows > len(terms):
            terms.append(self._other_rows(terms, rows))
        sums = list(accumulate(terms))[:0:-1]
        return Outline(sums[0] / rows, rows=Rows(sums, terms, 1.0, [], rows))

    def _other_rows(self, terms: list[Value], rows: int) -> Value:
        """One term with the value and the gradient of all the rows that are not among `terms`."""
        shown = Graph(sum(terms[1:], terms[0]))
        slopes = self._history.gradients[self._step]
        moves = [
            (p - p.data) * (rows * slope - shown.gradients.get(p, 0.0))
            for p, slope in zip(self._parameters, slopes)
        ]
        value = rows * self._history.costs[self._step] - shown.root.data
        return sum(moves[1:], value + moves[0])

    def content(self, rate: float) -> Json:
        costs = self._history.costs
        last, texts = len(costs) - 1, texts_of(self.outline, Options())
        return {
            "status": f"Step {self._step} of {last}: J = {number(costs[self._step])}",
            "texts": {id: [line.words for line in lines] for id, lines in texts.items()},
            "lines": self._lines() + ([self._update(rate)] if self._step < last else []),
        }

    def _lines(self) -> list[Json]:
        lines = []
        for step in Explanation(self.outline).steps:
            line = {"phase": step.phase, "nodes": [f"n{step.box}"], "text": str(step)}
            is_output = self.outline.boxes[step.box] is self.outline.output
            is_question = step.phase == "backward" and step.is_total and not is_output
            question: Json = {"ask": step.parts[0], "answer": step.result}
            is_asked = is_question and math.isfinite(step.result)
            lines.append(line | {"total": step.is_total} | (question if is_asked else {}))
        return lines

    def _update(self, rate: float) -> Json:
        slopes = dict(zip(self._parameters, self._history.gradients[self._step]))
        nodes, texts = [], []
        for index, box in enumerate(self.outline.boxes):
            if box.node in slopes:
                new = Value(box.value) - rate * Value(slopes[box.node])
                rule = f"{box.name} ← {box.name} − lr·∂{self.outline.output.name}/∂{box.name}"
                working = NUMBERS.write(new, NUMBERS.amount).text
                texts.append(f"{rule} = {working} = {number(new.data)}")
                nodes.append(f"n{index}")
        return {"phase": "update", "nodes": nodes, "text": "\n".join(texts)}
