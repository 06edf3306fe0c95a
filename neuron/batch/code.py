"""Writing a plan out as straight-line NumPy code that reuses a few buffers.

The code makes the buffers for `n` rows of `dtype`, and defines `run(p, x, m)`. That takes the
parameters p and the columns x. It gives each output in each row, or each output's sum over m, or
None if one of those is not finite.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neuron.batch.planning import BLOCK, Call, Mean, Plan, Ref, is_per_row
from neuron.data import Array
from neuron.engine.many import dot_parts
from neuron.engine.records import Function

_CLAMPS = np.maximum, np.minimum
_DENSE_ENOUGH = 1 / 4  # of a matrix product's cells must be wanted, or single dots are quicker
_RETURN_IF_FINITE = "return out if np.isfinite(out).all() else None"


def _product(left: Array, right: Array, out: Array | None = None) -> Array:
    """Some processors flag a fault in a matrix product of finite numbers: go by the result."""
    try:
        return np.matmul(left, right, out)
    except FloatingPointError:
        with np.errstate(all="ignore"):
            if np.isfinite(result := np.matmul(left, right, out)).all():
                return result
        raise


class _Buffer(NamedTuple):
    """A variable of the code. With a `height` it is a block, with one result in each row."""

    name: str
    height: int | None
    per_row: bool

    @property
    def shape(self) -> str:
        sizes = [] if self.height is None else [str(self.height)]
        return f"[{', '.join([*sizes, 'n'] if self.per_row else sizes)}]"


class _Place(NamedTuple):
    buffer: _Buffer
    row: int


class _Statement(NamedTuple):
    code: str
    reads: set[_Buffer]
    fills: _Buffer | None


class Code:
    """`source`, and the `constants` that it reads. Neither holds any text of a user's."""

    def __init__(self, plan: Plan, mean: bool) -> None:
        self.constants: dict[str, object] = {"np": np, "isfinite": math.isfinite}
        self._parameters = _Buffer("P", len(plan.parameters), per_row=False)
        self._columns = _Buffer("X", len(plan.columns), per_row=True)
        self._places = {plan.ones: _Place(_Buffer("ones", None, per_row=True), 0)}
        self._put(plan.parameters, self._parameters)
        self._put(plan.columns, self._columns)
        self._sums = _Buffer("S", len(plan.outputs), per_row=False)
        self._lines: list[_Statement] = []
        self._reads: set[_Buffer] = set()  # of the line that is being written
        self._views: dict[str, str] = {}  # names for parts of buffers: made once, not at each run
        self._filled = {1.0: "ones"}  # names for whole columns of one number
        self._has_blocks = self._needs_table = False

        means = [*map(plan.as_mean, plan.outputs)] if mean else []
        for group in plan.groups([ref for each in means for ref in each] or plan.outputs):
            self._write_group(group)
        if not mean:
            self._write_rows(plan.outputs)
        elif self._has_blocks:
            self._write_array_of_means(means)
        else:
            self._write_list_of_means(means)
        self.source = self._assemble()

    @property
    def tallest_block(self) -> int:
        filled = [line.fills for line in self._lines if line.fills and line.fills.per_row]
        return max([buffer.height or 1 for buffer in filled], default=1)

    def _put(self, steps: Sequence[Call], buffer: _Buffer) -> None:
        self._places |= {step: _Place(buffer, row) for row, step in enumerate(steps)}

    def _write(self, code: str, fills: _Buffer | None = None) -> None:
        self._lines.append(_Statement(code, self._reads, fills))
        self._reads = set()

    def _constant(self, content: object) -> str:
        name = content.__name__ if isinstance(content, np.ufunc) else f"c{len(self.constants)}"
        self.constants[name] = content if callable(content) else np.array(content)
        return name

    def _view(self, buffer: _Buffer, index: str) -> str:
        return self._views.setdefault(f"{buffer.name}[{index}]", f"v{len(self._views)}")

    def _one(self, ref: Ref) -> str:
        """Code for one result."""
        if isinstance(ref, float):
            return self._constant(ref)
        buffer, row = self._places[ref]
        self._reads.add(buffer)
        if buffer is self._columns:
            return f"x[{row}]"
        return buffer.name if buffer.height is None else self._view(buffer, f"{row}, ...")

    def _stack(self, refs: Sequence[Ref]) -> str:
        """Code for a block of these results."""
        self._has_blocks = True
        places = [self._places[ref] for ref in refs if isinstance(ref, Call)]
        if not places:
            return self._constant(refs)
        buffers = {place.buffer for place in places}
        if len(places) < len(refs) or len(buffers) > 1 or places[0].buffer.height is None:
            return f"np.array([{', '.join(map(self._one, refs))}])"
        buffer, rows = buffers.pop(), [place.row for place in places]
        self._reads.add(buffer)
        self._needs_table |= buffer is self._columns
        if rows != list(range(rows[0], rows[-1] + 1)):
            return f"{buffer.name}.take({self._constant(rows)}, 0)"
        run = f"{rows[0]}:{rows[-1] + 1}"
        return f"X[{run}]" if buffer is self._columns else self._view(buffer, run)

    def _one_or_stack(self, refs: Sequence[Ref]) -> str:
        return self._stack(refs) if len(set(refs)) > 1 else self._one(refs[0])

    def _write_group(self, group: list[Call]) -> None:
        if group[0].function is np.matmul:
            self._write_weighted_sums(group)
        elif len(group) >= BLOCK:
            self._write_like_steps(group)
        else:
            for step in group:
                self._write_like_steps([step])

    def _write_call(self, group: list[Call], function: Function | None, *arguments: str) -> None:
        height = len(group) if len(group) > 1 else None
        target = _Buffer(f"t{len(self._lines)}", height, group[0].per_row)
        self._put(group, target)
        # Passing it by position is quicker, but these two do not allow that.
        into = f"out={target.name}" if function in _CLAMPS else target.name
        self._write(f"{self._constant(function)}({', '.join(arguments)}, {into})", target)

    def _write_like_steps(self, group: list[Call]) -> None:
        def places_read(step: Call) -> list[_Place]:
            return [self._places[e] for e in step.inputs if isinstance(e, Call) and e.per_row]

        group = sorted(group, key=places_read)  # so that they can read a block as it lies
        inputs = zip(*[step.inputs for step in group])
        self._write_call(group, group[0].function, *[self._argument(group[0], r) for r in inputs])

    def _argument(self, step: Call, refs: Sequence[Ref]) -> str:
        """Code for one input of all the steps that are like `step`."""
        if step.per_row and isinstance(refs[0], float) and step.function in _CLAMPS:
            # These two are three times quicker against a column than against a number.
            return self._filled.setdefault(refs[0], f"f{len(self._filled)}")
        if step.per_row and not is_per_row(refs[0]) and len(set(refs)) > 1:
            return f"{self._stack(refs)}[:, None]"
        return self._one_or_stack(refs)

    def _write_weighted_sums(self, group: list[Call]) -> None:
        group = sorted(group, key=lambda step: self._place_or_first(step.inputs[0]))
        parts = [dot_parts(step.inputs) for step in group]
        weights = [dict(zip(columns, numbers)) for numbers, columns, _ in parts]
        columns = sorted(weights[0], key=self._places.__getitem__)
        matrix = self._stack([each[column] for each in weights for column in columns])
        if len(group) > 1:
            matrix += f".reshape({len(group)}, -1)"
        self._write_call(group, _product, matrix, self._stack(columns))

    def _place_or_first(self, ref: Ref) -> _Place:
        return self._places[ref] if isinstance(ref, Call) else _Place(self._parameters, 0)

    def _write_rows(self, outputs: list[Ref]) -> None:
        self._write(f"out = np.empty([{len(outputs)}, n], dtype)")
        for index, output in enumerate(outputs):
            self._write(f"out[{index}] = {self._one(output)}")
        self._write(_RETURN_IF_FINITE)

    def _write_list_of_means(self, means: list[Mean]) -> None:
        """On a few numbers, Python's own arithmetic is far quicker than NumPy's."""
        for index, mean in enumerate(means):
            into = self._view(self._sums, f"{index}, ...")
            self._write(f"{self._one(mean.left)}.dot({self._one(mean.right)}, {into})")
        self._write("s = S.tolist()")
        scaled = [f"s[{index}] * {self._scale(mean)} / m" for index, mean in enumerate(means)]
        self._write(f"out = [{', '.join(scaled)}]")
        self._write("return out if isfinite(sum(out)) else None")

    def _write_array_of_means(self, means: list[Mean]) -> None:
        self._write(f"out = np.empty({len(means)}, dtype)")
        by_buffers: dict[tuple[_Buffer, _Buffer], dict[int, Mean]] = defaultdict(dict)
        for index, mean in enumerate(means):
            left, right = self._places[mean.left], self._places[mean.right]
            by_buffers[left.buffer, right.buffer][index] = mean
        for group in by_buffers.values():
            lefts = sorted({mean.left for mean in group.values()}, key=self._places.__getitem__)
            rights = sorted({mean.right for mean in group.values()}, key=self._places.__getitem__)
            is_dense = len(group) >= _DENSE_ENOUGH * len(lefts) * len(rights)
            if len(group) >= BLOCK and is_dense:
                self._write_block_of_means(group, lefts, rights)
            else:
                for index, mean in group.items():
                    total = f"{self._one(mean.left)}.dot({self._one(mean.right)})"
                    self._write(f"out[{index}] = {total} * {self._scale(mean)} / m")
        self._write(_RETURN_IF_FINITE)

    def _write_block_of_means(
        self, group: dict[int, Mean], lefts: list[Call], rights: list[Call]
    ) -> None:
        """One matrix product has the sum for every pair of a left and a right."""
        row = {step: index for index, step in enumerate(lefts)}
        column = {step: index for index, step in enumerate(rights)}
        cells = [row[mean.left] * len(rights) + column[mean.right] for mean in group.values()]
        product = f"{self._one_or_stack(lefts)}, {self._one_or_stack(rights)}.T"
        sums = f"{self._constant(_product)}({product}).take({self._constant(cells)})"
        scales = self._one_or_stack([mean.scale for mean in group.values()])
        self._write(f"out[{self._constant([*group])}] = {sums} * ({scales} / m)")

    def _scale(self, mean: Mean) -> str:
        if isinstance(mean.scale, float):
            return repr(mean.scale)
        return f"{self._one(mean.scale)}.item()"

    def _assemble(self) -> str:
        setup = [f"{b.name} = np.empty({b.shape}, dtype)" for b in (self._parameters, self._sums)]
        setup += [f"{name} = np.full(n, {fill!r}, dtype)" for fill, name in self._filled.items()]
        setup += self._share_buffers()
        setup += [f"{name} = {view}" for view, name in self._views.items()]
        body = ["X = np.asarray(x)"] if self._needs_table else []
        body += ["P[...] = p", *(line.code for line in self._lines)]
        return "\n".join([*setup, "def run(p, x, m):", *(f"    {line}" for line in body)])

    def _share_buffers(self) -> list[str]:
        """A variable takes over the memory of one that is finished, so the work stays in cache."""
        last_read = {buffer: line for line in self._lines for buffer in line.reads}
        temporary = {line.fills for line in self._lines}
        spare: dict[str, list[str]] = defaultdict(list)  # by shape
        setup = []
        for line in self._lines:
            for buffer in sorted(line.reads):
                if buffer in temporary and last_read[buffer] is line:
                    spare[buffer.shape].append(buffer.name)
            if line.fills:
                free = spare[line.fills.shape]
                memory = free.pop() if free else f"np.empty({line.fills.shape}, dtype)"
                setup.append(f"{line.fills.name} = {memory}")
        return setup
