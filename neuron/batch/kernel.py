"""Writing a plan out as straight-line NumPy code."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from neuron.batch.planning import ONES, WEIGHTED_SUM, Plan
from neuron.batch.tracing import Ref, Tape
from neuron.engine import OPS, Function, Op, add, div, mul, sub

_SMALLEST_BLOCK = 4  # fewer like steps than this are quicker one by one
_SIGNS = {add: "+", sub: "-", mul: "*", div: "/"}


class Kernel:
    """`run(p, x, ones, m, out)` fills `out` from the parameters `p` and a chunk's columns `x`.

    With `mean`, `out[i]` is the chunk's sum of output i over `m`; without, its value in each row.
    It returns 0 if all of `out` is finite. Results of like steps are kept as the rows of one
    block, at most `height` rows tall.
    """

    def __init__(self, tape: Tape, mean: bool) -> None:
        self._plan = plan = Plan(tape, mean)
        self._scope: dict[str, Any] = {f"{name}_": op.array for name, op in OPS.items()}
        self._scope |= {"array": np.array, "asarray": np.asarray}
        self._lines: list[tuple[str, Op | None, list[str]]] = []  # target = op(arguments)
        self._sizes = {"p": tape.n_parameters, "x": tape.n_columns}  # of each block
        self._place: dict[Ref, tuple[str, int]] = {ONES: (ONES, 0)}  # variable, and row in it
        for block, size in self._sizes.items():
            self._place |= {f"{block}{i}": (block, i) for i in range(size)}
        self._columns: dict[str, int] = {}  # the height of each variable that we may overwrite
        for group in plan.groups:
            if plan.steps[group[0]][0] == WEIGHTED_SUM:
                self._weighted_sums(group)
            elif len(group) >= _SMALLEST_BLOCK:
                self._like_steps(group)
            else:
                for name in group:
                    self._like_steps([name])
        if mean:
            self._means()
        else:
            for index, (ref,) in enumerate(plan.outputs):
                self._lines.append((f"out[{index}]", None, [self._get([ref])]))
        probe = f"{self._constant(np.zeros(len(plan.outputs)))}.dot(out)"
        self._result = probe if mean else f"{probe}.sum()"
        self.height = max([1, *self._columns.values()])
        self.source = self._source()
        exec(self.source, self._scope)  # it holds only our own names and numbers, no user's text
        self.run: Function = self._scope["run"]
        del self._plan, self._place, self._lines

    def _constant(self, content: Any) -> str:
        name = f"c{len(self._scope)}"
        self._scope[name] = np.array(content)
        return name

    def _get(self, refs: Sequence[Ref]) -> str:
        """Code for these results: the one result if they are all the same, else their block."""
        if len(set(refs)) > 1:
            return self._stack(refs)
        if isinstance(refs[0], float):
            return f"({refs[0]!r})"
        block, row = self._place[refs[0]]
        return f"{block}[{row}]" if block in self._sizes else block

    def _stack(self, refs: Sequence[Ref]) -> str:
        blocks, rows = zip(*[self._place.get(ref, ("", 0)) for ref in refs])
        if len(set(blocks)) > 1 or blocks[0] not in self._sizes:
            return f"array([{', '.join(self._get([ref]) for ref in refs)}])"
        block = "X" if blocks[0] == "x" else blocks[0]
        if rows == tuple(range(self._sizes[blocks[0]])):
            return block
        if rows == tuple(range(rows[0], rows[-1] + 1)):
            return f"{block}[{rows[0]}:{rows[-1] + 1}]"
        return f"{block}[{self._constant(rows)}]"

    def _keep(self, group: list[Ref], op: Op | None, arguments: list[str]) -> None:
        target = f"t{len(self._lines)}"
        self._lines.append((target, op, arguments))
        self._place |= {name: (target, row) for row, name in enumerate(group)}
        if len(group) > 1:
            self._sizes[target] = len(group)
        if group[0] in self._plan.per_row:
            self._columns[target] = len(group)

    def _like_steps(self, group: list[Ref]) -> None:
        steps, per_row = self._plan.steps, self._plan.per_row
        # In the order of their inputs, they can read a block as it lies.
        group = sorted(group, key=lambda g: [self._place[r] for r in steps[g][1:] if r in per_row])
        ops, *inputs = zip(*[steps[name] for name in group])
        arguments = [self._get(refs) for refs in inputs]
        for position, refs in enumerate(inputs):
            if group[0] in per_row and refs[0] not in per_row and len(set(refs)) > 1:
                arguments[position] += "[:, None]"
        self._keep(group, ops[0], arguments)

    def _weighted_sums(self, group: list[Ref]) -> None:
        sums = [self._plan.steps[name] for name in group]
        weights = [dict(zip(step[2::2], step[1::2])) for step in sums]
        columns = sorted(weights[0], key=self._place.__getitem__)
        matrix = self._stack([each[column] for each in weights for column in columns])
        shape = f".reshape({len(group)}, -1)" if len(group) > 1 else ""
        self._keep(group, None, [f"{matrix}{shape}.dot({self._stack(columns)})"])

    def _means(self) -> None:
        by_blocks: dict[tuple[str, str], list[tuple[Any, ...]]] = {}
        for index, (scale, a, b) in enumerate(self._plan.outputs):
            key = self._place[a][0], self._place[b][0]
            by_blocks.setdefault(key, []).append((index, scale, a, b))
        for group in by_blocks.values():
            indices, scales, *sides = zip(*group)
            left, right = (sorted(set(side), key=self._place.__getitem__) for side in sides)
            if _SMALLEST_BLOCK <= len(group) >= len(left) * len(right) / 4:
                row, column = ({ref: i for i, ref in enumerate(side)} for side in (left, right))
                cells = self._constant([row[a] * len(right) + column[b] for a, b in zip(*sides)])
                table = f"{self._get(left)}.dot({self._get(right)}.T)"
                code = f"{table}.take({cells}) * ({self._get(scales)} / m)"
                self._lines.append((f"out[{self._constant(indices)}]", None, [code]))
                continue
            for index, scale, a, b in group:
                code = f"{self._get([a])}.dot({self._get([b])}) * {self._get([scale])} / m"
                self._lines.append((f"out[{index}]", None, [code]))

    def _source(self) -> str:
        """Each column is overwritten or freed at its last use, so the work stays in the cache."""
        reads = [set(re.findall(r"\b(?:t\d+|X)\b", " ".join(line[2]))) for line in self._lines]
        last_use = {name: index for index, names in enumerate(reads) for name in names}
        body = ["X = asarray(x)"] if last_use.pop("X", None) is not None else []
        for index, (target, op, arguments) in enumerate(self._lines):
            done = [name for name in sorted(reads[index]) if last_use.get(name) == index]
            height = self._columns.get(target, 0)
            spare = [
                name for name in done if name in arguments and self._columns.get(name) == height
            ]
            if op is None:
                code = arguments[0]
            elif op in _SIGNS and not height:
                code = f" {_SIGNS[op]} ".join(arguments)
            else:
                into = [f"out={spare[0]}"] if spare and isinstance(op.array, np.ufunc) else []
                code = f"{op}_({', '.join(arguments + into)})"
            body += [f"{target} = {code}", *(f"del {name}" for name in done)]
        return "\n    ".join(["def run(p, x, ones, m, out):", *body, f"return {self._result}"])
