"""Reading a formula as people type and paste it. Nothing in it is ever run as Python."""

from __future__ import annotations

import ast
import math
import re
import unicodedata
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import NamedTuple, NoReturn

from neuron.engine import OPS, Op, Value
from neuron.engine.core import add, div, mul, neg, power, sub
from neuron.engine.functions import cos, exp, pos
from neuron.engine.reals import finite
from neuron.engine.records import Function
from neuron.engine.tracing import Unknown
from neuron.formula.tokens import FRACTIONS, NAME, Token, plain_letters, tokens_of
from neuron.nn.losses import huber, log_loss
from neuron.text import printable

MOST_LETTERS, DEEPEST = 4000, 100
_TOKEN_WIDTH = 3  # letters, in the Python source that we write
_STEP = re.compile(r"[^;\n]*[^;\s][^;\n]*")
_STEP_NAME = re.compile(rf"\s*({NAME})\s*(\([\w\s,]*\))?\s*=")
_OPERATORS: dict[type, Op] = {
    ast.Add: add,
    ast.Sub: sub,
    ast.Mult: mul,
    ast.Div: div,
    ast.Pow: power,
    ast.USub: neg,
    ast.UAdd: pos,
}
_HINTS = {"|": ": write abs(x)", "=": ": put ; between named steps", "\\": ": LaTeX is not read"}
CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e}


class _Callable(NamedTuple):
    function: Function
    counts: tuple[int, ...] | None = (1,)  # of inputs; None for any


def _by_printed_name(operations: Iterable[Op]) -> dict[str, _Callable]:
    return {
        op.name: _Callable(op, None if op.arity is None else (op.arity,))
        for op in operations
        if op.text.startswith(op.name + "(")
    }


def _huber(prediction: Value, target: Value | float = 0.0, delta: float = 1.0) -> Value:
    if isinstance(delta, Unknown):  # which has no number for `huber` to check
        return OPS["huber_with_delta"](prediction - target, delta)
    return huber(prediction, target, delta)


_ALIASES = {"ln": "log", "max": "maximum", "min": "minimum", "σ": "sigmoid", "√": "sqrt"}
_ALIASES["arctan"] = "atan"
_FUNCTIONS = _by_printed_name(OPS.values()) | {
    "sec": _Callable(lambda x: 1 / cos(x)),
    "sinh": _Callable(lambda x: (exp(x) - exp(-x)) / 2),
    "cosh": _Callable(lambda x: (exp(x) + exp(-x)) / 2),
    "sech": _Callable(lambda x: 2 / (exp(x) + exp(-x))),
    "log_loss": _Callable(log_loss, (2,)),
    "huber": _Callable(_huber, (1, 2, 3)),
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
    for step in _STEP.finditer(text):
        named = _STEP_NAME.match(text, *step.span())
        found = reader.read(named.end() if named else step.start(), step.end())
        result = found if isinstance(found, Value) else Value(found)
        if named:
            if named[1] in known:
                reader.fail(named.start(1), f"{named[1]} has a value already: use a new name")
            result = known[named[1]] = +result if result.label else result
            result.label = named[1]
    if result is None:
        raise ValueError("the formula is empty")
    return result


def names_in(text: str) -> list[str]:
    """The names that `text` needs numbers for: neither its functions nor its own named steps."""
    text = plain_letters(text[:MOST_LETTERS])
    steps = [_STEP_NAME.match(text, *step.span()) for step in _STEP.finditer(text)]
    defined = {step[1] for step in steps if step}
    names = []
    for token, following in pairwise([*tokens_of(text, 0, len(text)), Token("end", "", 0)]):
        is_call = token.text in _FUNCTIONS and following.sign == "("
        if token.kind == "name" and not is_call and token.text not in defined:
            names.append(token.text)
    return list(dict.fromkeys(names))


class _Reader:
    def __init__(
        self,
        text: str,
        known: dict[str, Value],
        invent: Callable[[str], float] | None,
        functions: dict[str, _Callable],
    ) -> None:
        self.text, self.known, self.invent, self.functions = text, known, invent, functions

    def fail(self, place: int, problem: str) -> NoReturn:
        before = printable(self.text[:place][-40:])  # with what follows, this fits on a line
        after = printable(self.text[place:][:30])
        raise ValueError(f"{problem}\n  {before}{after}\n  {' ' * len(before)}^")

    def read(self, start: int, end: int) -> Value | float:
        """Rewrite the step in Python's signs, let `ast` settle the precedence, and build it."""
        tokens = list(tokens_of(self.text, start, end))
        self._check(tokens, end)
        # Every name and number becomes "n", so that `lambda` can be one.
        source = "".join((token.sign or "n").ljust(_TOKEN_WIDTH) for token in tokens)
        try:
            tree = ast.parse(source, mode="eval").body
        except (SyntaxError, RecursionError, MemoryError):
            self.fail(start, "the formula is nested too deeply: split it into named steps")
        return self._build(tree, tokens)

    def _build(self, tree: ast.expr, tokens: list[Token]) -> Value | float:
        def token_at(node: ast.expr) -> Token:
            return tokens[node.col_offset // _TOKEN_WIDTH]

        called = {node.func for node in ast.walk(tree) if isinstance(node, ast.Call)}
        nodes = [n for n in ast.walk(tree) if isinstance(n, ast.expr) and n not in called]
        names = sorted((n for n in nodes if isinstance(n, ast.Name)), key=lambda n: n.col_offset)
        built: dict[ast.AST, Value | float] = {n: self._operand(token_at(n)) for n in names}
        for node in reversed(nodes):
            if isinstance(node, ast.BinOp):
                built[node] = _OPERATORS[type(node.op)](built[node.left], built[node.right])
            elif isinstance(node, ast.UnaryOp):
                built[node] = _OPERATORS[type(node.op)](built[node.operand])
            elif isinstance(node, ast.Call):
                built[node] = self._call(token_at(node.func), [built[a] for a in node.args])
            elif node not in built:
                problem = "expected one formula here (decimals are written with a point)"
                self.fail(token_at(node).place, problem)
        return built[tree]

    def _check(self, tokens: list[Token], end: int) -> None:
        """Catch the usual slips while it is still known exactly where they are."""
        opened: list[Token] = []
        for previous, token in pairwise([Token("start", "", 0), *tokens, Token("end", "", end)]):
            self._check_neighbours(previous, token)
            if token.sign == "(":
                opened.append(token)
                if len(opened) > DEEPEST:
                    self.fail(token.place, f"parentheses are nested more than {DEEPEST} deep")
            elif token.sign == ")":
                if not opened:
                    self.fail(token.place, "this parenthesis was never opened")
                opened.pop()
        if opened:
            self.fail(opened[-1].place, "this parenthesis is never closed")

    def _check_neighbours(self, previous: Token, token: Token) -> None:
        if token.kind == "sign" and not token.sign:
            hint = _HINTS.get(token.text, "")
            self.fail(token.place, f"{printable(token.text)} cannot be used here{hint}")
        if previous.text in self.functions:
            if token.sign == "(":
                return
            if previous.text not in ("σ", *self.known):  # which may be plain names
                problem = f"write {previous.text}(x) with parentheses, and a power after them"
                self.fail(token.place, problem)
        if previous.ends_operand and token.starts_operand:
            self._fail_for_no_sign(previous, token)
        if not previous.ends_operand and not token.starts_operand and token.sign not in ("+", "-"):
            self.fail(token.place, "a number or a name is missing here")

    def _fail_for_no_sign(self, previous: Token, token: Token) -> NoReturn:
        is_word = previous.kind == "name" and len(previous.text) > 1
        if token.sign == "(" and is_word and previous.text not in self.known:
            names = ", ".join(name for name in self.functions if name.isascii())
            self.fail(previous.place, f"unknown function {previous.text}: use {names}")
        is_ambiguous = re.search(r"[/^]\s*$", self.text[: previous.place])
        hint = ", and perhaps parentheses, as in 1/(2*m)" if is_ambiguous else ""
        self.fail(token.place, f"a * is missing here{hint}")

    def _call(self, token: Token, inputs: list[Value | float]) -> Value | float:
        function, counts = self.functions[token.text]
        if counts is not None and len(inputs) not in counts:
            self.fail(token.place, f"{token.text} takes {' or '.join(map(str, counts))} input(s)")
        result: Value | float = function(*inputs)
        return result

    def _operand(self, token: Token) -> Value | float:
        name = token.text
        if name in FRACTIONS:
            return unicodedata.numeric(name)
        if token.kind == "number":
            return finite(float(name.replace("−", "-")))
        if name in self.known:
            return self.known[name]
        if name in CONSTANTS:
            return CONSTANTS[name]
        if len(name) > 1 and all(letter in self.known for letter in name):
            product = "*".join(name)
            self.fail(token.place, f"unknown name {name}: if you mean {product}, a * is missing")
        if self.invent is None:
            problem = f"unknown name {name}: no number such as {name}=2 is given"
            some = ", ".join(list(self.known)[:12])  # enough to show the kind
            self.fail(token.place, f"{problem} (known: {some})" if some else problem)
        self.known[name] = Value(self.invent(name), name)
        return self.known[name]
