"""Recording what a function does to one row, without giving it any numbers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, NoReturn

from neuron.engine.core import Function, Unknown, Value, add, div, mul, neg, pos, power, sub

# A plain number, or a name: "p0" is a parameter, "x0" a column, and "v0" the result of step 0.
Ref = str | float
Step = tuple[Any, ...]  # an Op, then a Ref for each input


class _Untouchable(Unknown):
    """Any use of a traced Value's number would hold for one row only, so each use is refused."""

    def _refuse(self, *_: object) -> NoReturn:
        raise TypeError(
            "this function is traced once for all rows, so it cannot branch on a Value, look it "
            "up, read its .data or call grad: use maximum, minimum, abs or relu in place of `if`"
        )

    __bool__ = __float__ = __int__ = __round__ = __neg__ = __abs__ = _refuse
    __lt__ = __le__ = __gt__ = __ge__ = __eq__ = __ne__ = _refuse
    __add__ = __sub__ = __mul__ = __truediv__ = __pow__ = _refuse
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rpow__ = _refuse

    def __repr__(self) -> str:
        return "<traced>"


_UNKNOWN = _Untouchable()


class _Datum(Value):
    """A row's number while it is traced. As the key of a dict, it would silently match nothing."""

    __slots__ = ()
    __hash__: Any = _UNKNOWN._refuse


def unknowns(count: int) -> list[Value]:
    """Leaves to trace with."""
    leaves = [Value(0.0) for _ in range(count)]
    for leaf in leaves:
        leaf._data = _UNKNOWN
    return leaves


class Tape(NamedTuple):
    """A graph as a list of steps, with repeated work shared. Equal graphs give equal tapes."""

    n_parameters: int
    n_columns: int
    steps: tuple[Step, ...]
    outputs: tuple[Ref, ...]

    def run(self, parameters: Sequence[Any], row: Sequence[Any]) -> list[Any]:
        """Do the steps on numbers or on Values."""
        known: dict[Ref, Any] = dict(
            zip(_names(self.n_parameters, self.n_columns), [*parameters, *row])
        )
        for index, (op, *refs) in enumerate(self.steps):
            known[f"v{index}"] = op(*[known.get(ref, ref) for ref in refs])
        return [known.get(ref, ref) for ref in self.outputs]

    def degree(self, kind: str) -> float:
        """The outputs' degree as a polynomial in the parameters ("p") or in the columns ("x")."""
        names = _names(self.n_parameters, self.n_columns)
        degrees: dict[Ref, float] = {name: 1 for name in names if name[0] == kind}
        for index, (op, *refs) in enumerate(self.steps):
            first, *others = found = [degrees.get(ref, 0) for ref in refs]
            if op in (add, sub, neg, pos) or not any(found) or (op is div and not any(others)):
                degrees[f"v{index}"] = max(found)
            elif op is mul or (op is power and refs[1] == 2):
                degrees[f"v{index}"] = sum(found) if op is mul else 2 * first
            else:
                degrees[f"v{index}"] = math.inf
        return max(degrees.get(ref, 0) for ref in self.outputs)


def _names(n_parameters: int, n_columns: int) -> list[str]:
    return [f"p{i}" for i in range(n_parameters)] + [f"x{i}" for i in range(n_columns)]


def trace(function: Function, parameters: Sequence[Value], n_columns: int) -> Tape:
    """Record `function(row)`, which returns a list, with the numbers of `parameters` hidden."""
    row, numbers = unknowns(n_columns), [each._data for each in parameters]
    try:
        for each in parameters:
            each._data = _UNKNOWN
        for each in row:
            each.__class__ = _Datum
        outputs = function(row)
        for each in row:
            each.__class__ = Value
        return record(outputs, parameters, row)
    finally:
        for each, number in zip(parameters, numbers):
            each._data = number


def record(outputs: Sequence[Any], parameters: Sequence[Value], row: Sequence[Value]) -> Tape:
    refs: dict[Value, Ref] = dict(zip([*parameters, *row], _names(len(parameters), len(row))))
    steps: dict[Step, str] = {}
    results = [each if isinstance(each, Value) else Value(each) for each in outputs]
    stack = results[::-1]
    while stack:
        node = stack.pop()
        if node in refs:
            continue
        if node._data is not _UNKNOWN:
            refs[node] = Value(node._data).data  # a constant from outside, checked to be finite
        elif node.op is None:
            raise TypeError("a Value from an earlier trace was kept and used again")
        elif pending := [e for e in (node._right, node._left) if e is not None and e not in refs]:
            stack += node, *pending
        else:
            step = (node.op, *[refs[e] if isinstance(e, Value) else e for e in node.inputs])
            refs[node] = steps.setdefault(step, f"v{len(steps)}")
    return Tape(len(parameters), len(row), tuple(steps), tuple(refs[each] for each in results))
