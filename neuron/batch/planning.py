"""Rearranging a tape so that NumPy needs few passes over the data.

A sum of weights times inputs becomes one step. Steps that differ only in which parameters and
columns they read, such as the neurons of a layer, are grouped to run as one. And an output whose
mean is wanted is left as a product, for one `dot` to multiply and add up.
"""

from __future__ import annotations

from collections import Counter
from typing import Any

import numpy as np
from numpy import add, divide, multiply, negative, positive, power
from numpy.lib.mixins import NDArrayOperatorsMixin

from neuron.batch.tracing import Ref, Step, Tape

WEIGHTED_SUM = "weighted sum"  # its step lists weight, input, weight, input, ...
ONES = "ones"
BLOCK = 4  # fewer like steps than this are quicker one by one


class _Spy(NDArrayOperatorsMixin):
    """Stands in for a column, to learn which NumPy functions an operation calls.

    Two operations can then share work, as sigmoid and softplus share an exp.
    """

    def __init__(self, plan: Plan, ref: Ref) -> None:
        self.plan, self.ref = plan, ref

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **_: Any) -> _Spy:
        refs = [each.ref if isinstance(each, _Spy) else float(each) for each in inputs]
        return _Spy(self.plan, self.plan._step(ufunc, *refs))


class Plan:
    """`groups` of like `steps`, in running order, and each output as (scale, column, column)."""

    def __init__(self, tape: Tape, mean: bool) -> None:
        self.steps: dict[Ref, Step] = {}
        self.per_row: set[Ref] = {ONES, *(f"x{i}" for i in range(tape.n_columns))}
        self._names: dict[Step, Ref] = {}
        renamed: dict[Ref, Ref] = {}
        for index, (op, *refs) in enumerate(tape.steps):
            refs = [renamed.get(ref, ref) for ref in refs]
            if isinstance(op.array, np.ufunc):
                renamed[f"v{index}"] = self._step(op.array, *refs)
            else:
                renamed[f"v{index}"] = op.array(*[_Spy(self, ref) for ref in refs]).ref
        outputs = [renamed.get(ref, ref) for ref in tape.outputs]
        self.outputs = [self._as_product(ref) if mean else (ref,) for ref in outputs]
        self._make_weighted_sums(2 if tape.n_parameters > 2 * BLOCK else BLOCK)
        self.groups = self._group()

    def _step(self, op: Any, *refs: Ref) -> Ref:
        if isinstance(refs[0], float) and all(isinstance(ref, float) for ref in refs):
            with np.errstate(all="ignore"):  # a fault is left for the run to find and report
                if np.isfinite(result := float(op(*refs))):
                    return result
        if op is positive or (op is power and refs[1] == 1):
            return refs[0]
        if op is power and refs[1] in (2, 3, 4):  # products are far quicker than pow
            return self._step(multiply, self._step(power, refs[0], float(refs[1]) - 1), refs[0])
        name = self._names.setdefault((op, *refs), f"s{len(self._names)}")
        self.steps[name] = (op, *refs)
        if not self.per_row.isdisjoint(refs):
            self.per_row.add(name)
        return name

    def _as_product(self, ref: Ref) -> tuple[Ref, ...]:
        scalings = []
        while ref in self.steps and ref in self.per_row:
            op, *refs = self.steps[ref]
            varying = [each for each in refs if each in self.per_row]
            if op not in (multiply, divide, negative) or (op is not negative and varying == refs):
                break
            if op is divide and varying != refs[:1]:
                break
            scalings.append(self.steps[ref])
            ref = varying[0]
        if ref not in self.per_row:
            return ref, ONES, ONES
        scale: Ref = 1.0
        for op, *refs in reversed(scalings):
            scale = self._step(op, *[scale if each in self.per_row else each for each in refs])
        op, *refs = self.steps.get(ref, (None,))
        return (scale, *refs) if op is multiply else (scale, ref, ONES)

    def _uses(self) -> Counter[Ref]:
        """How often each result is read on the way to the outputs. Dead steps count for none."""
        uses = Counter(ref for output in self.outputs for ref in output)
        for name, (_, *refs) in reversed(self.steps.items()):
            if name in uses:
                uses.update(refs)
        return uses

    def _make_weighted_sums(self, shortest: int) -> None:
        uses = self._uses()
        live = {name: step for name, step in self.steps.items() if name in uses}
        absorbed = {r for op, *refs in live.values() if op is add for r in refs if uses[r] == 1}
        terms: dict[Ref, list[Ref]] = {}
        renamed: dict[Ref, Ref] = {}

        def rename(ref: Ref) -> Ref:
            return renamed.get(ref, ref)

        for name, (op, *refs) in live.items():
            renamed[name] = self._step(op, *map(rename, refs))
            if op is not add:
                continue
            parts, right = (terms.pop(ref, [ref]) for ref in refs)
            parts += right
            if name in absorbed:
                terms[name] = parts
                continue
            pairs, rest = [], []
            for part in parts:
                kind, *factors = self.steps.get(rename(part), (None,))
                if (
                    kind is multiply
                    and uses[part] == 1
                    and sum(f in self.per_row for f in factors) == 1
                ):
                    pairs.append(sorted(factors, key=self.per_row.__contains__))
                else:
                    rest.append(rename(part))
            if len(pairs) >= shortest and len({column for _, column in pairs}) == len(pairs):
                renamed[name] = self._step(WEIGHTED_SUM, *[ref for pair in pairs for ref in pair])
                for part in rest:
                    renamed[name] = self._step(add, renamed[name], part)
        self.outputs = [tuple(map(rename, output)) for output in self.outputs]

    def _group(self) -> list[list[Ref]]:
        """Steps are alike if they do the same thing to inputs that are alike."""
        uses = self._uses()
        groups: dict[tuple[Any, ...], list[Ref]] = {}
        first_alike: dict[Ref, Ref] = {}

        def kind(ref: Ref) -> Ref:
            return ref if isinstance(ref, float) else first_alike.get(ref, ref[0])

        for name, (op, *refs) in self.steps.items():
            if name in uses:
                key: tuple[Any, ...] = (op, *map(kind, refs))
                if op == WEIGHTED_SUM:
                    key = (op, frozenset(refs[1::2]), frozenset(key[1::2]))
                groups.setdefault(key, []).append(name)
                first_alike[name] = groups[key][0]
        return list(groups.values())
