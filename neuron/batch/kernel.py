"""Writing a plan out as straight-line NumPy code that reuses a few buffers."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from contextvars import copy_context
from functools import partial
from typing import Any

import numpy as np

from neuron.batch.planning import BLOCK, ONES, WEIGHTED_SUM, Plan
from neuron.batch.tracing import Ref, Tape
from neuron.data import Array
from neuron.engine.core import Function

_CHUNK_ROWS = 10_000  # a few columns of this length fit in the processor's cache
_CLAMPS = np.maximum, np.minimum


class Kernel:
    """A tape, compiled. The results of like steps are the rows of one block: print `source`."""

    def __init__(self, tape: Tape, mean: bool) -> None:
        writer = _Writer(tape, mean)
        self.source = writer.source()
        tallest = max([1, *(shape[0] for shape in writer.shapes.values() if len(shape) == 2)])
        self.chunk_rows = max(256, min(_CHUNK_ROWS, 4 * _CHUNK_ROWS // tallest))
        scope: dict[str, Any] = {"np": np} | writer.constants
        exec(self.source, scope)  # it holds only our own names and numbers, never a user's text
        self._bind: Function = scope["bind"]
        self._idle: dict[tuple[int, Any], list[Function]] = {}  # code with buffers, by their size

    def run(self, parameters: Any, chunk: Any, count: int, out: Array) -> bool:
        """Fill `out`, and tell whether all went well.

        With `mean`, `out[i]` is the sum of output i over `count`; without, its value in each row.
        """
        size = len(chunk[0]), out.dtype
        if (idle := self._idle.get(size)) is None:
            if len(self._idle) > 3:
                self._idle.clear()
            idle = self._idle[size] = []
        try:
            code = idle.pop()  # no two threads may use the same buffers
        except IndexError:
            # Entering errstate costs as much as two operations, so keep a context that is in it.
            with np.errstate(all="raise", under="ignore"):
                code = partial(copy_context().run, self._bind(*size))
        try:
            return math.isfinite(code(parameters, chunk, count, out))
        except ArithmeticError:
            return False
        finally:
            idle.append(code)


class _Writer:
    def __init__(self, tape: Tape, mean: bool) -> None:
        self.plan = plan = Plan(tape, mean)
        self.constants: dict[str, Any] = {}
        self.lines: list[tuple[str, str]] = []  # the variable that a line fills, and its code
        self.shapes: dict[str, tuple[Any, ...]] = {}  # of each variable
        self.fills = {1.0: ONES}  # whole columns of one number
        self.has_blocks = False
        self.sizes = {"P": tape.n_parameters, "x": tape.n_columns}  # of each block
        self.place: dict[Ref, tuple[str, int]] = {ONES: (ONES, 0)}  # a variable, and a row in it
        for block, size in self.sizes.items():
            self.place |= {f"{block.lower()}{i}": (block, i) for i in range(size)}
        for group in plan.groups:
            if plan.steps[group[0]][0] == WEIGHTED_SUM:
                self._weighted_sums(group)
            else:
                for part in [group] if len(group) >= BLOCK else [[name] for name in group]:
                    self._like_steps(part)
        if mean:
            self._means()
        else:
            self.lines += [("", f"out[{i}] = {self._get(r)}") for i, r in enumerate(plan.outputs)]
        zeros = self._constant(np.zeros(len(plan.outputs)))
        self.lines.append(("", f"return {zeros}.dot(out)" + ("" if mean else ".sum()")))

    def _constant(self, content: Any, name: str = "") -> str:
        name = name or f"c{len(self.constants)}"
        self.constants[name] = content if callable(content) else np.array(content)
        return name

    def _get(self, refs: Sequence[Ref]) -> str:
        """Code for these results: the one result if they are all the same, else their block."""
        if len(set(refs)) > 1:
            return self._stack(refs)
        if isinstance(refs[0], float):
            return self._constant(refs[0])
        block, row = self.place[refs[0]]
        if block not in self.sizes:
            return block
        return f"x[{row}]" if block == "x" else f"{block}[{row}, ...]"

    def _stack(self, refs: Sequence[Ref]) -> str:
        self.has_blocks = True
        blocks, rows = zip(*[self.place.get(ref, ("", 0)) for ref in refs])
        if len(set(blocks)) > 1 or blocks[0] not in self.sizes:
            return f"np.array([{', '.join(self._get([ref]) for ref in refs)}])"
        block = "X" if blocks[0] == "x" else blocks[0]
        if rows == tuple(range(rows[0], rows[-1] + 1)):
            return f"{block}[{rows[0]}:{rows[-1] + 1}]"
        return f"{block}.take({self._constant(rows)}, 0)"

    def _call(self, group: list[Ref], function: Function, *arguments: str) -> None:
        target = f"t{len(self.lines)}"
        name = self._constant(function, function.__name__)
        into = f"out={target}" if function in _CLAMPS else target  # quicker, where it is allowed
        self.lines.append((target, f"{name}({', '.join(arguments)}, {into})"))
        self.place |= {name: (target, row) for row, name in enumerate(group)}
        if len(group) > 1:
            self.sizes[target] = len(group)
        self.shapes[target] = (len(group),) * (len(group) > 1) + ("n",) * (
            group[0] in self.plan.per_row
        )

    def _like_steps(self, group: list[Ref]) -> None:
        steps, per_row = self.plan.steps, self.plan.per_row
        # In the order of their inputs, they can read a block as it lies.
        group = sorted(group, key=lambda g: [self.place[r] for r in steps[g][1:] if r in per_row])
        (function, *_), *inputs = zip(*[steps[name] for name in group])
        arguments = [self._get(refs) for refs in inputs]
        for position, refs in enumerate(inputs if group[0] in per_row else []):
            if refs[0] not in per_row and len(set(refs)) > 1:
                arguments[position] += "[:, None]"
            elif isinstance(refs[0], float) and function in _CLAMPS:
                # These two are three times quicker against a column than against a number.
                arguments[position] = self.fills.setdefault(refs[0], f"f{len(self.fills)}")
        self._call(group, function, *arguments)

    def _weighted_sums(self, group: list[Ref]) -> None:
        sums = [self.plan.steps[name] for name in group]
        weights = [dict(zip(step[2::2], step[1::2])) for step in sums]
        columns = sorted(weights[0], key=self.place.__getitem__)
        matrix = self._stack([each[column] for each in weights for column in columns])
        shape = f".reshape({len(group)}, -1)" if len(group) > 1 else ""
        self._call(group, np.matmul, matrix + shape, self._stack(columns))

    def _means(self) -> None:
        by_blocks = defaultdict(list)
        for index, (scale, a, b) in enumerate(self.plan.outputs):
            by_blocks[self.place[a][0], self.place[b][0]].append((index, scale, a, b))
        for group in by_blocks.values():
            indices, scales, *sides = zip(*group)
            left, right = (sorted(set(side), key=self.place.__getitem__) for side in sides)
            if self.has_blocks and BLOCK <= len(group) >= len(left) * len(right) / 4:
                row, column = ({ref: i for i, ref in enumerate(side)} for side in (left, right))
                cells = self._constant([row[a] * len(right) + column[b] for a, b in zip(*sides)])
                sums = f"({self._get(left)} @ {self._get(right)}.T).take({cells})"
                code = f"out[{self._constant(indices)}] = {sums} * ({self._get(scales)} / m)"
                self.lines.append(("", code))
                continue
            for index, scale, a, b in group:
                factor = repr(scale) if isinstance(scale, float) else self._get([scale]) + "[()]"
                total = f"{self._get([a])}.dot({self._get([b])})"
                self.lines.append(("", f"out[{index}] = {total} * {factor} / m"))

    def source(self) -> str:
        """A variable takes over the buffer of one that is finished, so the work stays in cache."""
        reads = [set(re.findall(r"\bt\d+", code)) for _, code in self.lines]
        last_use = {name: index for index, names in enumerate(reads) for name in names}
        setup = [f"P = np.empty({self.sizes['P']}, dtype)"]
        setup += [f"{name} = np.full(n, {fill!r}, dtype)" for fill, name in self.fills.items()]
        spare: dict[tuple[Any, ...], list[str]] = defaultdict(list)
        for index, (target, _) in enumerate(self.lines):
            for name in sorted(reads[index] - {target}):
                if last_use[name] == index:
                    spare[self.shapes[name]].append(name)
            if target:
                shape, free = self.shapes[target], spare[self.shapes[target]]
                fresh = f"np.empty([{', '.join(map(str, shape))}], dtype)"
                setup.append(f"{target} = {free.pop() if free else fresh}")
        body = ["P[:] = p", *(code for _, code in self.lines)]
        if any("X" in code for code in body):
            body.insert(0, "X = np.asarray(x)")
        views: dict[str, str] = {}  # of the buffers: made once, not at each run

        def name_view(view: re.Match[str]) -> str:
            return views.setdefault(view[0], f"v{len(views)}")

        body = [re.sub(r"\b(P|t\d+)\[\d+(, \.\.\.|:\d+)\]", name_view, code) for code in body]
        setup += [f"{name} = {view}" for view, name in views.items()]
        run = "\n        ".join(["def run(p, x, m, out):", *body])
        return "\n    ".join(["def bind(n, dtype):", *setup, run, "return run"])
