"""`check`: testing gradients against finite differences, and marking a learner's answer."""

from __future__ import annotations

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from typing import Any, NamedTuple

from neuron.engine import NumericalError, Value, div, mul, remembered, walk
from neuron.show.differences import measure
from neuron.show.notation import Notation
from neuron.show.parser import parse
from neuron.show.rows import find_rows, shapes
from neuron.symbolic import gradients
from neuron.text import number

_POINTS = 12
_TEXT = Notation()
_FACTOR_OF_2 = "a factor of 2 is lost: the derivative of u² is 2·u, and a ½ in front cancels it"
Slip = tuple[str, Any]  # what went wrong, and where


@dataclass(frozen=True)
class Verdict:
    """True when all is right. As text it says why."""

    is_right: bool
    reason: str

    def __bool__(self) -> bool:
        return self.is_right

    def __repr__(self) -> str:
        return self.reason


class _Trial(NamedTuple):
    point: dict[Value, float]
    truth: float
    answer: float
    tolerance: float
    slips: dict[Slip, float]  # the answer that each slip would give here

    def matches(self, expected: float) -> bool:
        return abs(self.answer - expected) <= self.tolerance


def check(
    output: Value, leaf: Value | None = None, answer: float | Value | str | None = None
) -> Verdict:
    """Compare each leaf's gradient with finite differences, or mark an `answer` for one leaf.

    An answer is a number, or a formula: a Value, or text in the graph's labels. A formula must
    be right at other numbers too. No `.grad` is changed.
    """
    if not isinstance(output, Value) or not isinstance(
        leaf, Value if answer is not None else Value | None
    ):
        raise TypeError("write check(J), or check(J, w, answer=...), where J and w are Values")
    slopes = gradients(output)
    if leaf is not None and leaf not in slopes:
        raise ValueError(
            f"{output.label or 'the output'} was not computed from {leaf.label or leaf}"
        )
    if leaf is not None and answer is not None:
        return mark(output, leaf, answer)
    if leaf is not None and leaf.op is not None:
        raise ValueError("only a leaf can be nudged: pass one, or give an answer to mark")
    leaves = walk(output)[1] if leaf is None else [leaf]
    results = measure(output, leaves, slopes)
    lines = [
        f"{_name(output, each)} = {number(slopes[each])}, and nudging gives {number(found.measured)}"
        + (": they disagree" if not found.agrees else " (a kink: the sides differ)" * found.is_kink)
        for each, found in sorted(zip(leaves, results), key=lambda pair: pair[1].agrees)[:10]
    ]
    wrong = sum(not found.agrees for found in results)
    count = (
        f"Wrong: {wrong} of {len(leaves):,}"
        if wrong
        else f"Right: {len(leaves):,} of {len(leaves):,}"
    )
    summary = f"{count} gradients {'disagree' if wrong else 'agree'} with finite differences."
    return Verdict(not wrong, "\n  ".join([summary, *lines]))


def _name(output: Value, leaf: Value) -> str:
    return _TEXT.partial(output.label or "J", leaf.label or f"({number(leaf.data)})").text


def mark(
    output: Value, leaf: Value, answer: float | Value | str, anywhere: bool = False
) -> Verdict:
    """With `anywhere`, even an answer that is a plain number must hold at other points."""
    inner, leaves = walk(output)
    labels = Counter(node.label for node in inner + leaves)
    known = {node.label: node for node in inner + leaves if node.label and labels[node.label] == 1}
    numbers = {output: output.data} | remembered(inner)
    start = {each: numbers[each] for each in leaves}
    if isinstance(answer, str):
        try:
            guess = parse(answer, dict(known))
        except NumericalError as error:
            return Verdict(False, f"Wrong: your formula has no value here, since {error}.")
    else:
        guess = answer if isinstance(answer, Value) else Value(answer)
    same = {each: known.get(each.label, each) for each in walk(guess)[1]}
    is_formula = anywhere or any(each in start for each in same.values())
    moving = [e for e in leaves if e.label or e is leaf or e in {*same.values()}] * is_formula

    def trials() -> Iterator[_Trial]:
        dice = random.Random(0)
        for attempt in range(20 * _POINTS if moving else 1):
            point = start | {each: _near(start[each], attempt, dice) for each in moving}
            try:
                graph = _rebuild(output, point)
                truth, noise, slips = _slips(graph[output], graph[leaf])
            except NumericalError:  # outside the domain
                continue
            try:
                given = _rebuild(guess, {e: point.get(to, e.data) for e, to in same.items()})[guess]
            except NumericalError:
                yield _Trial(point, truth, math.nan, 0.0, slips)
                continue
            tolerance = 1e-7 * abs(given.data) + noise
            tolerance += _rounding(given) if is_formula else _last_digit(given.data)
            yield _Trial(point, truth, given.data, tolerance, slips)

    tried, slope = list(islice(trials(), _POINTS)), _name(output, leaf)
    misses = [trial for trial in tried if not trial.matches(trial.truth)]
    if not misses:
        if is_formula:
            return Verdict(
                True, f"Right: your formula gives {slope} at all {len(tried)} points tried."
            )
        return Verdict(True, f"Right: {slope} = {number(tried[0].truth)}.")
    fitting = [s for s in tried[0].slips if all(t.matches(t.slips[s]) for t in tried)]
    causes = list(dict.fromkeys(cause for cause, _ in fitting))
    causes = causes[: 1 + (_FACTOR_OF_2 in causes)] or ["it is none of the usual slips"]
    miss = misses[0]
    where = ", ".join(f"{e.label} = {number(miss.point[e])}" for e in moving[:8] if e.label)
    yours = f"gives {number(miss.answer)}" if math.isfinite(miss.answer) else "has no value"
    facts = f"{slope} = {number(miss.truth)}, but your answer {yours}"
    return Verdict(
        False, f"Wrong: {'; or '.join(causes)}.\n{f'At {where}: ' * bool(where)}{facts}."
    )


def _near(value: float, attempt: int, dice: random.Random) -> float:
    """The value itself first. Then by turns close to it, and anywhere of about its size."""
    if not attempt:
        return value
    size = abs(value) or 1.0
    moved = (
        value + size * dice.uniform(-0.3, 0.3)
        if attempt % 2
        else dice.uniform(-2, 2) * (size if attempt % 4 else 1)
    )
    return float(f"{moved:.4g}")


def _rounding(given: Value) -> float:
    """How much of a formula's result may be rounding, as in 1 − tanh(x)² far out."""
    try:
        return 1e-14 * sum(abs(slope * node.data) for node, slope in gradients(given).items())
    except NumericalError:
        return 0.0


def _last_digit(answer: float) -> float:
    """A number may be rounded, if it keeps about three digits."""
    exponent = int(Decimal(repr(answer)).normalize().as_tuple().exponent)
    return min(0.500001 * 10.0 ** min(exponent, 0), 0.005 * abs(answer))


def _rebuild(output: Value, point: dict[Value, float]) -> dict[Value, Value]:
    graph = {leaf: Value(number, leaf.label) for leaf, number in point.items()}
    for node in reversed(walk(output)[0]):
        graph[node] = node.op(*[graph[e] if isinstance(e, Value) else e for e in node.inputs])
    return graph


def _slips(output: Value, leaf: Value) -> tuple[float, float, dict[Slip, float]]:
    """The true gradient, its rounding, and what each of the usual slips would make of it."""
    inner, _ = walk(output)
    outer, shape = gradients(output), shapes(inner)
    uses = Counter(each for node in inner for each in (node._left, node._right))
    truth, noise = outer[leaf], 0.0
    slips: dict[Slip, float] = {("the sign is flipped", 0): -truth, (_FACTOR_OF_2, 0): truth / 2}
    slips["there is a factor of 2 too many: a ½ cancels the 2 from a square", 0] = truth * 2
    rows = find_rows(inner, uses)
    divisors = [node._y for node in inner[:8] if node.op is div and node._y]
    divisors += [1 / n for node in inner[:8] if node.op is mul for n in (node._x, node._y) if n]
    for index, m in enumerate([rows.size if rows else 1, *divisors, *(d / 2 for d in divisors)]):
        slips["the 1/m is missing: the cost is a mean over the rows, not a sum", index] = (
            truth * m if m > 1 and (rows or m > 2) and m == round(m) else math.nan
        )

    # The paths through one arrow give: the gradient above it · its local derivative · the
    # derivative below it. Each slip drops one of these, in one place or alike in every row.
    below, dropped = {leaf: 1.0}, defaultdict[Slip, float](float)
    for index, node in enumerate(reversed(inner)):
        for position, (each, rule) in enumerate(
            zip((node._left, node._right), node.op.derivatives)
        ):
            if each not in below or node is leaf:
                continue
            local = rule(*(node._x, node._y)[: len(node.op.derivatives)])
            below[node] = below.get(node, 0.0) + local * below[each]
            share = outer[node] * local * below[each]
            noise += 1e-14 * abs(share)
            for place in (
                (shape[node], position),
                (index if len(inner) < 500 else None, position, "once"),
            ):
                if uses[each] > 1:
                    dropped[
                        f"a path is missed: {each.label or 'a part of the formula'} is used more than once, and every use adds a share",
                        place,
                    ] += share
                inner_slip = "an inner derivative is missing: the chain rule multiplies by the derivative of every step"
                dropped[inner_slip, (place, "all below")] += share - outer[node] * local
                dropped[inner_slip, place] += share - outer[node] * below[each]
    slips |= {slip: truth - lost for slip, lost in sorted(dropped.items(), key=lambda s: s[0][0])}
    return truth, noise, slips
