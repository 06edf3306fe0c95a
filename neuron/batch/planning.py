"""Rearranging a program so that NumPy needs few passes over the data.

A sum of weights times inputs becomes one step. Steps that differ only in which parameters and
columns they read, such as the neurons of a layer, are grouped to run as one. And an output whose
mean is wanted is left as a product, for one `dot` to multiply and add up.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy import add, divide, matmul, multiply, negative, positive, power, subtract
from numpy.lib.introspect import opt_func_info
from numpy.lib.mixins import NDArrayOperatorsMixin

from neuron.batch.program import Program
from neuron.data import Array
from neuron.engine import Op, Value
from neuron.engine.graph import count_uses, find_sums, fold, values_among
from neuron.engine.many import dot_parts, weighted_sum
from neuron.engine.records import Function

BLOCK = 4  # fewer like steps than this are quicker one by one
_LONG_SUM = 8  # single numbers: so are fewer additions than this
# Without AVX-512, NumPy's log1p takes twice as long as its log.
_LOG1P_IS_SLOW = all(
    loop["current"].startswith("baseline")
    for loop in opt_func_info("^log1p$", "float64").get("log1p", {}).values()
)


@dataclass(eq=False, slots=True)
class Call:
    """A call of `function`. With no function it is given: a parameter, a column, or all ones.

    For `matmul`, the inputs are the weights and then as many columns.
    """

    function: Function | None
    inputs: tuple[Ref, ...]
    per_row: bool


Ref = Call | float
_Term = tuple[float, tuple[Ref, ...]]  # a sign, and one or two factors


class Mean(NamedTuple):
    """scale · mean(left · right)"""

    scale: Ref
    left: Call
    right: Call


def is_per_row(ref: Ref) -> bool:
    return isinstance(ref, Call) and ref.per_row


@dataclass(frozen=True)
class OneByOne:
    """A user's operation on columns. It is plain Python, so it takes one number at a time."""

    op: Op

    def __call__(self, *arrays: Array) -> None:
        *inputs, out = arrays
        try:
            out[...] = np.frompyfunc(self.op.forward, len(inputs), 1)(*inputs)
        except (ValueError, TypeError) as error:
            raise FloatingPointError from error
        if not np.isfinite(out).all():
            raise FloatingPointError


class _Placeholder(NDArrayOperatorsMixin):
    """Stands in for a column, to learn which NumPy functions an operation calls.

    Two operations can then share work, as sigmoid and softplus share an exp.
    """

    def __init__(self, plan: Plan, ref: Ref) -> None:
        self.plan, self.ref = plan, ref

    def __array_ufunc__(
        self, ufunc: np.ufunc, method: str, *inputs: _Placeholder | float
    ) -> _Placeholder:
        refs = [each.ref if isinstance(each, _Placeholder) else float(each) for each in inputs]
        return _Placeholder(self.plan, self.plan.call(ufunc, *refs))


def _log1p(x: Any) -> Any:  # noqa: ANN401 - a column, or a placeholder for one
    rounded = 1 + x
    lost = x - (rounded - 1)  # in that rounding: for a tiny x, all of it
    return np.log(rounded) + lost / rounded


class Plan:
    """The steps that lead from the `parameters` and `columns` to the `outputs`."""

    def __init__(self, program: Program) -> None:
        self.parameters = [Call(None, (), per_row=False) for _ in program.parameters]
        self.columns = [Call(None, (), per_row=True) for _ in program.columns]
        self.ones = Call(None, (), per_row=True)
        self._steps: dict[tuple[Function | Ref, ...], Call] = {}  # in running order
        # In a model large enough to have blocks, even a short sum gains by joining one.
        self._shortest_sum = 2 if len(self.parameters) > 2 * BLOCK else BLOCK

        nodes = program.nodes
        self._uses = count_uses(nodes)
        self._uses.update(values_among(program.outputs))
        self._sums = {found.totals[0]: found.terms for found in find_sums(nodes, self._uses)}
        leaves = zip(program.parameters + program.columns, self.parameters + self.columns)
        self._refs: dict[Value, Ref] = dict(leaves)
        fold(nodes, self._refs, self._convert)
        self.outputs = [*map(self._ref, program.outputs)]

    def _ref(self, operand: Value | float) -> Ref:
        return self._refs[operand] if isinstance(operand, Value) else float(operand)

    def call(self, function: Function, *inputs: Ref) -> Ref:
        """The result of a call: from an earlier step if one did the same, else from a new one."""
        if isinstance(function, np.ufunc) and all(isinstance(each, float) for each in inputs):
            with np.errstate(all="ignore"):  # a fault is left for the run to find and report
                if np.isfinite(result := float(function(*inputs))):
                    return result
        if function is positive or (function is power and inputs[1] == 1):
            return inputs[0]
        if function is multiply and inputs[1] == 1:
            return inputs[0]
        if function is add and inputs[0] == 0:  # where sum() starts
            return inputs[1]
        if function is power and isinstance(inputs[1], float) and inputs[1] in (2, 3, 4):
            lower = self.call(power, inputs[0], inputs[1] - 1)
            return self.call(multiply, lower, inputs[0])  # products are far quicker than pow
        if function is np.log1p and _LOG1P_IS_SLOW:
            return _log1p(_Placeholder(self, inputs[0])).ref  # type: ignore[no-any-return]
        key = function, *inputs
        if key not in self._steps:
            self._steps[key] = Call(function, inputs, any(map(is_per_row, inputs)))
        return self._steps[key]

    def _convert(self, node: Value, op: Op, inputs: list[Ref]) -> Ref:
        terms = self._terms(node, inputs)
        if len(terms) >= self._shortest_sum and (total := self._as_weighted_sum(terms)):
            return total
        if op.array is None:
            return self.call(OneByOne(op), *inputs)
        placeholder: _Placeholder = op.array(*[_Placeholder(self, each) for each in inputs], lib=np)
        return placeholder.ref

    def _terms(self, node: Value, inputs: list[Ref]) -> list[_Term]:
        """If `node` is a whole sum, the sign and the one or two factors of each term."""
        if node.op is weighted_sum:
            left, right, bias = dot_parts(inputs)
            return [(1.0, factors) for factors in [*zip(left, right), *zip(bias)]]
        terms: list[_Term] = []
        for sign, operand in self._sums.get(node, []):
            ref = self._ref(operand)
            is_only_here = isinstance(operand, Value) and self._uses[operand] == 1
            if is_only_here and isinstance(ref, Call) and ref.function is multiply:
                terms.append((sign, ref.inputs))
            else:
                terms.append((sign, (ref,)))
        return terms

    def _as_weighted_sum(self, terms: list[_Term]) -> Ref | None:
        """The sum with matrix products for most of its terms, or None if there is no gain."""
        weights: dict[Ref, Ref] = {}  # of each column
        rest = []
        for sign, factors in terms:
            weight, *others = sorted(factors, key=is_per_row)
            is_pair = len(others) == 1 and is_per_row(others[0]) and not is_per_row(weight)
            if sign > 0 and is_pair and others[0] not in weights:
                weights[others[0]] = weight
            else:
                rest.append((sign, self._product(factors)))
        parts = []
        if len(weights) >= self._shortest_sum:
            parts.append((1.0, self.call(matmul, *weights.values(), *weights)))
        else:
            rest += [(1.0, self._product((weight, column))) for column, weight in weights.items()]

        # A penalty has a term for each parameter, which is the same in every row.
        counts: dict[Ref, float] = defaultdict(float)
        for sign, term in rest:
            if isinstance(term, Call) and not term.per_row:
                counts[term] += sign
        if len(counts) >= _LONG_SUM:
            parts.append((1.0, self.call(matmul, *counts.values(), *counts)))
            rest = [(sign, term) for sign, term in rest if term not in counts]
        if not parts:
            return None
        total: Ref = 0.0
        for sign, term in parts + rest:
            total = self.call(add if sign > 0 else subtract, total, term)
        return total

    def _product(self, factors: Sequence[Ref]) -> Ref:
        return self.call(multiply, *factors) if len(factors) > 1 else factors[0]

    def as_mean(self, ref: Ref) -> Mean:
        """Take out of the mean what is the same in every row, and leave the last product undone."""
        scalings = []
        while isinstance(ref, Call) and (inner := _scaled_column(ref)):
            scalings.append(ref)
            ref = inner
        if not (isinstance(ref, Call) and ref.per_row):
            return Mean(ref, self.ones, self.ones)
        scale: Ref = 1.0
        for step in reversed(scalings):
            assert step.function is not None
            scale = self.call(step.function, *[scale if is_per_row(e) else e for e in step.inputs])
        factors = [each for each in ref.inputs if isinstance(each, Call)]
        return Mean(scale, *factors) if ref.function is multiply else Mean(scale, ref, self.ones)

    def groups(self, wanted: Iterable[Ref]) -> list[list[Call]]:
        """The steps that `wanted` needs, in running order, with like steps together.

        Steps are alike if they do the same thing to inputs that are alike.
        """
        needed = set(wanted)
        for step in reversed(self._steps.values()):
            if step in needed:
                needed.update(step.inputs)
        groups: dict[tuple[object, ...], list[Call]] = {}
        first_alike: dict[Ref, Ref] = {}
        for given in self.parameters, self.columns:
            first_alike.update((step, given[0]) for step in given)

        def kinds(refs: Sequence[Ref]) -> list[Ref]:
            return [first_alike.get(ref, ref) for ref in refs]

        for step in self._steps.values():
            if step in needed:
                key: tuple[object, ...] = (step.function, *kinds(step.inputs))
                if step.function is matmul:
                    weights, columns, _ = dot_parts(step.inputs)
                    key = (matmul, frozenset(columns), frozenset(kinds(weights)))
                groups.setdefault(key, []).append(step)
                first_alike[step] = groups[key][0]
        return list(groups.values())


def _scaled_column(step: Call) -> Call | None:
    """The column of which `step` is a multiple, if it is one."""
    columns = [each for each in step.inputs if isinstance(each, Call) and each.per_row]
    if len(columns) != 1:
        return None
    is_divided = step.function is divide and step.inputs[0] is columns[0]
    return columns[0] if is_divided or step.function in (multiply, negative) else None
