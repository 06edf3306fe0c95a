"""The forward pass and then the backward pass of an outline, one step to a line."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import groupby, islice
from typing import NamedTuple

from neuron.engine.core import Op, Value, div, mul, sub, walk
from neuron.engine.functions import complement, ratio, sigmoid, sigmoid_slope, tanh, tanh_slope
from neuron.engine.graph import Graph, fold
from neuron.engine.reals import NumericalError
from neuron.engine.symbolic import differentiate
from neuron.explain.outline import Box, Link, Outline
from neuron.formula.notation import SYMBOLS, Notation, Piece
from neuron.text import DIGITS, FEW_DIGITS, as_printed

_MOST_TERMS, _MOST_NUMBERS, _MOST_DATA = 6, 8, 40  # in a formula, in a sum of shares, and given
_LONGEST_RULE = 14  # operations: a longer local derivative helps less than its number
_LONGEST_FORMULA = 2000  # nodes, of which the derivatives are worked out in symbols
_SLIP = 0.1  # how far the rounded numbers of a line may be from giving its result

_AS_READ = {ratio: div}  # the engine takes 0 / 0 for 0 there, and a reader cannot
Rule = Value | float


class Step(NamedTuple):
    """One line: `parts` are equal to each other, from the quantity to its `result`."""

    phase: str  # "forward" or "backward"
    name: str  # of the node whose value or gradient it finds
    parts: tuple[str, ...]
    result: float
    note: str = ""
    box: Box | None = None  # data has none
    is_total: bool = True  # false for one path's share of a gradient
    links: Sequence[Link] = ()  # along which it applies the chain rule

    def __str__(self) -> str:
        return " = ".join(self.parts) + (f"   ({self.note})" if self.note else "")


class Writer:
    def __init__(self, outline: Outline, digits: int = DIGITS, kind: type[Notation] = Notation):
        self.outline, self._digits = outline, digits
        self.symbols = kind(digits=digits).brief(_MOST_TERMS)
        self.numbers = kind(" × ", digits=digits).brief(_MOST_TERMS)
        self._chain = kind(" · ", digits=digits).brief(_MOST_TERMS)
        self._rules: dict[Link, Rule] = {}

    def steps(self) -> Iterator[Step]:
        outline = self.outline
        note = f"row {outline.named.example + 1}" if outline.detail == "folded" else ""
        for name, datum in islice(outline.data.items(), _MOST_DATA):
            parts = self.symbols.name(name).text, self.numbers.number(datum).text
            yield Step("forward", name, parts, datum, note)
        yield from map(self.value, sorted(outline.boxes, key=lambda box: box.formula is not None))
        boxes = [box for box in outline.backward_order() if box.gradient is not None]
        if outline.detail == "named":  # box by box, and the leaves last
            leaves = [box for box in reversed(boxes) if box.node.op is None]
            yield from map(self.gradient, [box for box in boxes if box.node.op] + leaves)
        else:
            yield from self._arrow_by_arrow(boxes)

    def _arrow_by_arrow(self, boxes: list[Box]) -> Iterator[Step]:
        done = Counter[Box]()
        for box in boxes:
            if not box.uses:
                yield self.gradient(box)
            for link in box.links:
                source = link.source
                if link in source.uses and len(source.shares) == 1:
                    yield self.gradient(source)
                elif link in source.uses:
                    yield self.share(link)
                    done[source] += 1
                    if done[source] == len(source.uses):
                        yield self._total(source)

    def value(self, box: Box) -> Step:
        pieces = [self.symbols.name(box.name)]
        if box.formula is not None:
            if not self.symbols.repeats(box.name, box.formula):
                pieces.append(self.symbols.write(box.formula, self.symbols.symbol))
            pieces.append(self._filled(box.formula, box, box.value))
        return self._step("forward", box, pieces, box.value)

    def gradient(self, box: Box) -> Step:
        """The chain rule, with a term for each box that uses this one."""
        if not box.uses or box.elsewhere is not None:
            return self._total(box)
        assert box.gradient is not None
        pieces = [self._slope(box), *self._chain_rule(box.uses)]
        step = self._step("backward", box, pieces, box.gradient, self._shortcut(box.uses))
        return step._replace(links=box.uses)

    def share(self, link: Link) -> Step:
        user = self.symbols.whole(self.symbols.name(link.target.name))
        name = Piece(self._slope(link.source).text + self.symbols.words(" via ") + user.text)
        step = self._step("backward", link.source, [name, *self._chain_rule([link])], link.share)
        return step._replace(is_total=False, links=[link])

    def _total(self, box: Box) -> Step:
        assert box.gradient is not None
        note = "the paths add up" if box.uses else ""
        if box.elsewhere is not None:
            note = ("the last part comes from " if box.uses else "from ") + self.outline.rest
        total = self.numbers.brief(_MOST_NUMBERS).total(box.shares or [box.gradient])
        return self._step("backward", box, [self._slope(box), total], box.gradient, note)

    def _step(
        self, phase: str, box: Box, pieces: list[Piece], result: float, note: str = ""
    ) -> Step:
        texts = [piece.text for piece in (*pieces, self.numbers.number(result))]
        parts = (texts[0], *(text for text, _ in groupby(texts[1:])))  # say nothing twice
        return Step(phase, box.name, parts, result, note, box)

    def _slope(self, box: Box) -> Piece:
        return self.symbols.partial(self.outline.output.name, box.name)

    def _filled(self, rule: Rule, box: Box, result: float) -> Piece:
        """With its numbers filled in. Where those are too rough, as in 1 / (1 − 1), its result."""
        if not isinstance(rule, Value) or not _gives(rule, result, max(self._digits, FEW_DIGITS)):
            return self.numbers.number(result)
        terms = defaultdict(list)  # the stand-in for a sum of rows has one for each
        for link in box.links:
            terms[link.stand_in].append(link.source.value)

        def amount(leaf: Value) -> Piece:
            if len(terms[leaf]) > 1:
                return self.numbers.total(terms[leaf])
            return self.numbers.amount(leaf)

        return self.numbers.write(rule, amount)

    def _chain_rule(self, links: Sequence[Link]) -> list[Piece]:
        """The sum over some paths: in derivatives, in symbols, and in numbers."""
        rows = []
        for link in links:
            target, rule = link.target, self.rule(link)
            symbols = self.symbols.number(link.factor)
            if isinstance(rule, Value):
                symbols = self.symbols.write(rule, self.symbols.symbol)
            filled = self._filled(rule if len(links) == 1 else link.factor, target, link.factor)
            if target is self.outline.output:
                rows.append([symbols, symbols, filled])
                continue
            slope, gradient = self._slope(target), self.numbers.number(target.gradient or 0.0)
            local = self.symbols.partial(target.name, link.source.name)
            if self.outline.detail == "named" and not isinstance(rule, Value):
                symbols = local
            rows.append(
                [
                    self._chain.apply(mul, [slope, local]),
                    self._chain.apply(mul, [slope, symbols._replace(fraction=None)]),
                    self.numbers.apply(mul, [gradient, filled._replace(fraction=None)]),
                ]
            )
        sums = [self._chain.sum(terms) for terms in zip(*rows)]
        return sums[1:] if self.outline.detail == "named" else sums

    def rule(self, link: Link) -> Rule:
        """The local derivative, as a formula if that is short."""
        box = link.target
        if link not in self._rules:
            assert box.formula is not None
            self._rules |= {each: each.factor for each in box.links}
            links = [each for each in box.links if math.isfinite(each.share)]
            if len(walk(box.formula)) <= _LONGEST_FORMULA:
                try:
                    rules = differentiate(box.formula, [each.stand_in for each in links])
                except NumericalError:
                    rules = []
                for each, rule in zip(links, rules):
                    short = self._in_names(rule) if isinstance(rule, Value) else None
                    if short is not None and len(Graph(short).inner) <= _LONGEST_RULE:
                        self._rules[each] = short
        return self._rules[link]

    def _in_names(self, rule: Value) -> Value:
        """A rule may work out again what a box holds, as a·(1 − a) does: use the box's name."""

        def rebuilt(node: Value, op: Op, inputs: list[Value | float]) -> Value:
            source = {sigmoid_slope: sigmoid, tanh_slope: tanh}.get(op, op)
            box = self._results.get((source, *map(id, node.inputs)))
            if box is None or (source is op and op.arity is not None):
                return op(*inputs)
            result = Value(self.outline.graph.numbers[box.node], box.name)
            if source is op:
                return result
            return result * complement(result) if source is sigmoid else 1 - result**2

        nodes = walk(rule)
        return fold(nodes, {node: node for node in nodes if node.op is None}, rebuilt)[rule]

    @cached_property
    def _results(self) -> dict[tuple[object, ...], Box]:
        """Each box, by the last operation of its formula and that one's inputs."""
        formulas = [(box.formula, box) for box in self.outline.boxes if box.formula is not None]
        return {(last.op, *map(id, last.inputs)): box for last, box in formulas}

    def _shortcut(self, links: Sequence[Link]) -> str:
        """The slopes of a log loss and of the sigmoid before it are made to cancel."""
        box = links[0].target
        if len(links) > 1 or len(box.shares) != 1 or not box.uses or box.node.op is not sigmoid:
            return ""
        loss = box.uses[0].target.formula
        is_logit = box.node.inputs[0] is links[0].source.node
        if loss is None or str(loss.op) != "log_loss" or not is_logit:
            return ""
        error = Notation(digits=self._digits).write(sub(*loss.inputs), SYMBOLS.symbol).text
        product = Notation(digits=self._digits).number(box.uses[0].factor * links[0].factor).text
        return f"the slopes of the loss and the sigmoid multiply to {error} = {product}"


def _gives(rule: Value, result: float, digits: int) -> bool:
    nodes = walk(rule)
    known = {node: as_printed(node.data, digits) for node in nodes if node.op is None}
    found = fold(nodes, known, lambda node, op, inputs: _AS_READ.get(op, op).or_nan(inputs))[rule]
    return result == 0 or math.isclose(found, result, rel_tol=_SLIP)


@lru_cache(maxsize=1)  # since one outline is tried in several styles
def fewest_digits(outline: Outline) -> int:
    """Three, unless an input was typed with more, or the numbers would not give their results."""
    inputs = [*outline.data.values(), *(box.value for box in outline.boxes if not box.node.op)]
    typed = [each for each in inputs if as_printed(each, DIGITS) == each]
    formulas = [(box.formula, box.value) for box in outline.boxes if box.formula is not None]
    for digits in range(FEW_DIGITS, DIGITS):
        are_whole = all(as_printed(each, digits) == each for each in typed)
        if are_whole and all(_gives(formula, value, digits) for formula, value in formulas):
            return digits
    return DIGITS
