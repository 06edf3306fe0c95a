"""Reading a formula as people type and paste it. Nothing in it is ever run as Python."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection, Iterable
from functools import cache
from typing import NamedTuple, NoReturn
from unicodedata import combining, east_asian_width

from neuron.engine import OPS, Op, Value
from neuron.engine.core import add, div, mul, neg, power, sub
from neuron.engine.functions import absolute, cos, exp, pos, sin
from neuron.engine.many import Operand, softmax
from neuron.engine.reals import finite
from neuron.engine.records import Function
from neuron.engine.tracing import Unknown
from neuron.formula.names import as_typed
from neuron.formula.tokens import NAME, Token, number_in, plain_letters, tokens_of
from neuron.nn.losses import huber, log_loss
from neuron.text import printable

MOST_LETTERS, DEEPEST = 4000, 100
_LONGEST_PRODUCT = 24  # letters with no sign between them, as in w1x1
_STEP = re.compile(r"[^;\n]*[^;\s][^;\n]*")
_STEP_NAME = re.compile(rf"\s*({NAME})\s*(\([\w\s,]*\))?\s*=")
_HINTS = {"|": ": write abs(x)", "=": ": put ; between named steps", "\\": ": LaTeX is not read"}
_HINTS[","] = ": decimals are written with a point"
_STARTS_AN_OPERAND = "number", "name", "("
CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e}


class Constant(Value):
    """A named step with no variable in it, as in k = 2*3."""

    __slots__ = ()


class _Callable(NamedTuple):
    function: Function
    counts: tuple[int, ...] | None = (1,)  # of inputs; None for any


def _huber(prediction: Value, target: Operand = 0.0, delta: float = 1.0) -> Value:
    if isinstance(delta, Unknown):  # which has no number for `huber` to check
        return OPS["huber_with_delta"](prediction - target, delta)
    return huber(prediction, target, delta)


_ALIASES = {"ln": "log", "max": "maximum", "min": "minimum", "σ": "sigmoid", "√": "sqrt"}
_ALIASES |= {"arctan": "atan", "cosec": "csc", "sgn": "sign"}
_FUNCTIONS = {
    op.name: _Callable(op, None if op.arity is None else (op.arity,))
    for op in OPS.values()
    if op.text.startswith(op.name + "(")
} | {
    "sec": _Callable(lambda x: 1 / cos(x)),
    "csc": _Callable(lambda x: 1 / sin(x)),
    "cot": _Callable(lambda x: cos(x) / sin(x)),
    "sinh": _Callable(lambda x: (exp(x) - exp(-x)) / 2),
    "cosh": _Callable(lambda x: (exp(x) + exp(-x)) / 2),
    "sech": _Callable(lambda x: 2 / (exp(x) + exp(-x))),
    "log_loss": _Callable(log_loss, (2,)),
    "huber": _Callable(_huber, (1, 2, 3)),
    "softmax": _Callable(lambda *logits: softmax(logits), None),
}
_FUNCTIONS |= {alias: _FUNCTIONS[name] for alias, name in _ALIASES.items()}


def parse(
    text: str,
    known: dict[str, Value],
    invent: Callable[[str], float] | None = None,
    operations: Iterable[Op] = (),
) -> Value:
    """The graph of `text`, such as "z = w*x + b; J = (z - y)^2", over the `known` Values.

    Named steps are added to `known`. So are unknown names, if `invent` gives them numbers. The
    text may call a user's own `operations`, where no built-in one has that name.
    """
    if len(text) > MOST_LETTERS:
        raise ValueError(f"the formula has {len(text):,} characters: the limit is {MOST_LETTERS:,}")
    text = plain_letters(text)
    own = {op.name: _Callable(op, (len(op.derivatives),)) for op in operations if not op.array}
    reader = _Reader(text, known, invent, own | _FUNCTIONS)
    result: Value | None = None
    steps = [*_STEP.finditer(text)]
    for step in steps:
        named = _STEP_NAME.match(text, *step.span())
        if not named and step is not steps[-1]:
            reader.fail(
                step.end(), "only the last step counts: give one formula, or name this step"
            )
        found = reader.read(named.end() if named else step.start(), step.end())
        result = found if isinstance(found, Value) else Constant(found)
        if named:
            if named[1] in known:
                reader.fail(named.start(1), f"{named[1]} has a value already: use a new name")
            result = known[named[1]] = +result if result.label else result
            result.label = named[1]
    if result is None:
        raise ValueError("the formula is empty")
    return result


def step_names(text: str) -> set[str]:
    steps = _STEP.findall(plain_letters(text[:MOST_LETTERS]))
    return {named[1] for step in steps if (named := _STEP_NAME.match(step))}


class _Reader:
    """Recursive descent, with a method for each level of precedence."""

    def __init__(
        self,
        text: str,
        known: dict[str, Value],
        invent: Callable[[str], float] | None,
        functions: dict[str, _Callable],
    ) -> None:
        self.text, self.known, self.invent, self.functions = text, known, invent, functions
        # u_1 may stand for u₁. But where any name can be made up, it is a name of its own.
        self._spellings = {} if invent else {as_typed(name): name for name in reversed(known)}
        self._tokens: list[Token] = []  # those still to come, with the next at the end
        self._end = self._depth = 0  # where the last one ended, and how many brackets are open

    def fail(self, place: int, problem: str) -> NoReturn:
        before = printable(self.text[:place][-40:])  # with what follows, this fits on a line
        after = printable(self.text[place:][:30])
        width = sum(1 + (east_asian_width(e) in "WF") - bool(combining(e)) for e in before)
        raise ValueError(f"{problem}\n  {before}{after}\n  {' ' * width}^")

    def read(self, start: int, end: int) -> Operand:
        self._tokens = [*tokens_of(self.text, start, end)][::-1]
        try:
            result = self._sum()
        except RecursionError:
            self.fail(start, "the formula is nested too deeply: split it into named steps")
        if self._next.kind != "end":
            self._refuse_next("this parenthesis was never opened")
        return result

    @property
    def _next(self) -> Token:
        return self._tokens[-1]

    def _take(self, *kinds: str) -> Token | None:
        if self._next.kind not in kinds:
            return None
        self._end = self._next.end
        return self._tokens.pop()

    def _refuse_next(self, problem: str) -> NoReturn:
        kind, text, place = self._next
        if kind not in ("end", *"+-*/^)"):
            problem = f"{printable(text)} cannot be used here{_HINTS.get(text, '')}"
        self.fail(place, problem)

    def _sum(self) -> Operand:
        total = self._product()
        while sign := self._take("+", "-"):
            total = (add if sign.kind == "+" else sub)(total, self._product())
        return total

    def _product(self) -> Operand:
        start, result = self._next.place, self._signed()
        while self._next.kind in ("*", "/", *_STARTS_AN_OPERAND):
            sign = self._take("*", "/")
            if not sign and self._next.kind == "number" and self.text[self._end - 1].isdigit():
                self.fail(self._next.place, "a sign is missing between these numbers")
            if not sign and self._next.kind == "number" and self.text[self._end - 1] == "x":
                self.fail(self._end - 1, "this x may be a name or a times sign: write * for times")
            if sign and sign.kind == "/":
                result = div(result, self._signed())
                if self._next.kind in _STARTS_AN_OPERAND:
                    self._refuse_both_readings(start, sign.end)
            else:
                result = mul(result, self._signed())
        return result

    def _refuse_both_readings(self, start: int, inner: int) -> NoReturn:
        """The next factor may or may not belong with what began at `inner`, as in 1/2x."""
        text, middle, place = self.text, self._end, self._next.place
        self._power()
        outside = f"({text[start:middle]})*{text[place : self._end]}"
        inside = f"{text[start:inner]}({text[inner : self._end].strip()})"
        self.fail(place, printable(f"this can be read in two ways: write {outside} or {inside}"))

    def _signed(self) -> Operand:
        if sign := self._take("+", "-"):
            return (pos if sign.kind == "+" else neg)(self._signed())
        return self._power()

    def _power(self) -> Operand:
        start, base = self._next.place, self._operand()
        if raised := self._take("raised"):
            return power(base, number_in(raised))
        if not (sign := self._take("^")):
            return base
        exponent = self._signed()
        # x^2y is plain, but e^2x and x^ny are not.
        is_plain = isinstance(base, Value) and not isinstance(exponent, Value)
        if self._runs_on() and not (
            is_plain or self.text[self._end - 1] in ")]}" or self.text[sign.place] not in "^*"
        ):
            self._refuse_both_readings(start, sign.end)
        return power(base, exponent)

    def _runs_on(self) -> bool:
        """Whether a name that is no function follows without a gap."""
        kind, text, place = self._next
        return kind == "name" and place == self._end and text not in self.functions

    def _operand(self) -> Operand:
        if token := self._take("number"):
            if "e" in self.known and re.search(r"e[-−+][12]$", token.text):
                self.fail(
                    token.place, "this can be read in two ways: write it with a *, or as a decimal"
                )
            return finite(number_in(token))
        if self._take("|"):
            inside = self._sum()
            return absolute(inside) if self._take("|") else self._refuse_next("a | is missing here")
        if token := self._take("name"):
            return self._named(token)
        if self._next.kind != "(":
            self._refuse_next("a number or a name is missing here")
        (inside,) = self._in_brackets(is_a_list=False)
        return inside

    def _in_brackets(self, is_a_list: bool) -> list[Operand]:
        place = self._tokens.pop().place
        self._depth += 1
        if self._depth > DEEPEST:
            self.fail(place, f"parentheses are nested more than {DEEPEST} deep")
        items = [self._sum()]
        while is_a_list and self._take(","):
            items.append(self._sum())
        if self._next.kind == "end":
            self.fail(place, "this parenthesis is never closed")
        if not self._take(")"):
            self._refuse_next("")
        self._depth -= 1
        return items

    def _named(self, token: Token) -> Operand:
        name = token.text if token.text in self.known else self._spellings.get(as_typed(token.text))
        is_a_name = bool(name) or token.text == "σ"
        if token.text in self.functions and self._is_a_call(is_a_name):
            return self._call(token)
        if name:
            return self.known[name]
        if token.text.lower() in self.functions and self._next.kind == "(":
            return self._call(token._replace(text=token.text.lower()))
        if token.text in CONSTANTS:
            return CONSTANTS[token.text]
        if self._split(token):
            return self._operand()
        name = token.text
        if self._next.kind == "(" and not re.fullmatch(r"\w[\d_₀-₉']*", name):
            names = ", ".join(filter(str.isascii, self.functions))
            self.fail(token.place, f"unknown function {name}: use {names}")
        if self.invent is None:
            problem = f"unknown name {name}: no number such as {name}=2 is given"
            some = ", ".join(list(self.known)[:12])  # enough to show the kind
            self.fail(token.place, f"{problem} (known: {some})" if some else problem)
        self.known[name] = Value(self.invent(name), name)
        return self.known[name]

    def _is_a_call(self, is_a_name: bool) -> bool:
        """A function's name may be a variable's too."""
        kinds = [token.kind for token in self._tokens[:-3:-1]]
        return not is_a_name or kinds[0] == "(" or kinds == ["raised", "("]

    def _split(self, token: Token) -> bool:
        """Put wx back as w and x, if it is a product of names."""
        names = {*self.known, *self._spellings, *CONSTANTS}
        if self.invent:  # then those that are still to come count too
            typed = {each.text for each in tokens_of(self.text, 0, len(self.text))}
            names |= typed - {token.text, *step_names(self.text), *self.functions}
        last = self.functions if self._next.kind in ("(", "^", "raised") else ()
        ways = _products(token.text, names, last) if len(token.text) <= _LONGEST_PRODUCT else []
        if len(ways) > 1:
            first, second = ("*".join(way) for way in ways[:2])
            self.fail(token.place, f"this can be read in two ways: write {first} or {second}")
        end = token.end
        for part in reversed(ways[0]) if ways else ():
            end -= len(part)
            self._tokens.append(Token("name", part, end))
        return bool(ways)

    def _call(self, token: Token) -> Operand:
        function, counts = self.functions[token.text]
        raised = self._take("raised") or (self._take("^") and self._take("number"))  # cos²(x)
        if token.text == "√" and self._next.kind in ("number", "name"):
            inputs = [self._operand()]
            if self._runs_on():
                self._refuse_both_readings(token.place, token.end)
        elif self._next.kind == "(" and not (raised and number_in(raised) < 0):
            inputs = self._in_brackets(is_a_list=True)
        else:
            problem = (
                f"write {token.text}(x) with parentheses, and any power after them (or use atan)"
            )
            self.fail(self._next.place, problem)
        if counts is not None and len(inputs) not in counts:
            self.fail(token.place, f"{token.text} takes {' or '.join(map(str, counts))} input(s)")
        result: Operand = function(*inputs)
        if isinstance(result, list):
            result = self._picked(result)
        return power(result, number_in(raised)) if raised else result

    def _picked(self, results: list[Value]) -> Value:
        """One of a softmax's, as in softmax(a, b)₂ or softmax(a, b)_2."""
        places = {f"_{place}": each for place, each in enumerate(results, 1)}
        index = "_" + as_typed(self._next.text).removeprefix("_")
        if index not in places or not self._take("name"):
            self.fail(self._next.place, "say which probability you mean, as in softmax(a, b)_1")
        return places[index]


def _products(text: str, names: Collection[str], functions: Collection[str]) -> list[list[str]]:
    """Up to two ways to cut `text` into `names`. The last part may be one of the `functions`."""

    @cache
    def ways(rest: str) -> list[list[str]]:
        if rest in names or rest in functions:
            return [[rest]]
        cuts = [at for at in range(1, len(rest)) if rest[:at] in names and rest[0].isalpha()]
        found = [[rest[:at], *way] for at in cuts if rest[at].isalpha() for way in ways(rest[at:])]
        return found[:2]

    return ways(text)
