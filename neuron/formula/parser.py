"""Reading a formula as people type and paste it. Nothing in it is ever run as Python."""

from __future__ import annotations

import ast
import math
import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, NoReturn

from neuron.engine.core import (
    OPS,
    Function,
    Op,
    Value,
    add,
    cos,
    div,
    exp,
    mul,
    neg,
    pos,
    power,
    sin,
    sub,
)
from neuron.text import printable

MOST_LETTERS, DEEPEST = 4000, 100
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_FRACTIONS = "½⅓⅔¼¾⅛"
_NAME = rf"[^\W\d{_RAISED}{_FRACTIONS}](?:[^\W{_RAISED}{_FRACTIONS}]|['′])*"
_TOKEN = re.compile(
    rf"(?P<number>(\d+\.?\d*|\.\d+)([eE][-+−]?\d+)?|[{_FRACTIONS}])|(?P<raised>⁻?[{_RAISED[:-1]}]+)"
    rf"|(?P<root>√\s*(?=[\w.]))|(?P<name>{_NAME}|√)|(?P<sign>\*\*|\S)"
)
_STEP_NAME = re.compile(rf"\s*({_NAME})\s*(\([\w\s,]*\))?\s*=")
_SIGNS = dict(zip("+-−–*×·⋅∙∗/÷,([{)]}", "+---******//,((()))")) | {"^": "**", "**": "**"}
_OPERATORS: dict[type, Op] = {
    ast.Add: add,
    ast.Sub: sub,
    ast.Mult: mul,
    ast.Div: div,
    ast.Pow: power,
}
_OPERATORS |= {ast.USub: neg, ast.UAdd: pos}
_ALIASES = {"ln": "log", "max": "maximum", "min": "minimum", "σ": "sigmoid", "√": "sqrt"}
_DERIVED: dict[str, Function] = {
    "tan": lambda x: sin(x) / cos(x),
    "sec": lambda x: 1 / cos(x),
    "sinh": lambda x: (exp(x) - exp(-x)) / 2,
    "cosh": lambda x: (exp(x) + exp(-x)) / 2,
    "sech": lambda x: 2 / (exp(x) + exp(-x)),
}
_HINTS = {"|": ": write abs(x)", "=": ": put ; between named steps", "\\": ": LaTeX is not read"}
_CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e}


class _Token(NamedTuple):
    kind: str
    text: str
    place: int


def parse(text: str, known: dict[str, Value], invent: Callable[[], float] | None = None) -> Value:
    """The graph of `text`, such as "z = w*x + b; J = (z - y)^2", over the `known` Values.

    Named steps are added to `known`. So are unknown names, if `invent` gives them numbers.
    """
    if len(text) > MOST_LETTERS:
        raise ValueError(f"the formula has {len(text):,} characters: the limit is {MOST_LETTERS:,}")
    text = plain_letters(text)
    result: Value | None = None
    for step in re.finditer(r"[^;\n]*[^;\s][^;\n]*", text):
        reader = _Reader(text, known, invent)
        named = _STEP_NAME.match(text, *step.span())
        result = reader.read(named.end() if named else step.start(), step.end())
        if not isinstance(result, Value):
            result = Value(result)
        if named:
            if named[1] in known:
                reader.fail(named.start(1), f"{named[1]} has a value already: use a new name")
            result = known[named[1]] = +result if result.label else result
            result.label = named[1]
    if result is None:
        raise ValueError("the formula is empty")
    return result


def plain_letters(text: str) -> str:
    """Text pasted from an equation editor has 𝑤 for w."""
    italic = "[\U0001d400-\U0001d7ffℎ]"
    text = re.sub(italic, lambda letter: unicodedata.normalize("NFKC", letter[0]), text)
    return unicodedata.normalize("NFC", text)


def _tokens(text: str, start: int, end: int) -> Iterator[_Token]:
    """The tokens of one step, with x² spelled x^2, and √x spelled √(x)."""
    under_root = False
    for match in _TOKEN.finditer(text, start, end):
        token = _Token(str(match.lastgroup), match[0], match.start())
        if token.kind == "raised":
            yield _Token("sign", "^", token.place)
            yield _Token("number", unicodedata.normalize("NFKC", token.text), token.place)
        elif token.kind == "root":
            yield from (_Token("name", "√", token.place), _Token("sign", "(", token.place))
        else:
            yield token
        if under_root:
            yield _Token("sign", ")", match.end())
        under_root = token.kind == "root"


class _Reader:
    def __init__(self, text: str, known: dict[str, Value], invent: Callable[[], float] | None):
        self.text, self.known, self.invent = text, known, invent
        self.functions = _DERIVED | {
            name: op for name, op in OPS.items() if op.text.startswith(name + "(")
        }
        self.functions |= {alias: OPS[name] for alias, name in _ALIASES.items()}

    def fail(self, place: int, problem: str) -> NoReturn:
        before = printable(self.text[max(0, place - 40) : place])
        after = printable(self.text[place : place + 30])
        raise ValueError(f"{problem}\n  {before}{after}\n  {' ' * len(before)}^")

    def read(self, start: int, end: int) -> Any:
        """Rewrite the step in Python's signs, let `ast` settle the precedence, and build it."""
        tokens = list(_tokens(self.text, start, end))
        self._check(tokens, end)
        # Each token becomes three letters. Names are all "n", so that `lambda` can be one.
        source = "".join((_SIGNS[t.text] if t.kind == "sign" else "n").ljust(3) for t in tokens)
        try:
            tree = ast.parse(source, mode="eval").body
        except (SyntaxError, RecursionError, MemoryError):
            self.fail(start, "the formula is nested too deeply: split it into named steps")
        called = {node.func for node in ast.walk(tree) if isinstance(node, ast.Call)}
        nodes = [n for n in ast.walk(tree) if isinstance(n, ast.expr) and n not in called]
        at = {node: tokens[node.col_offset // 3] for node in [*nodes, *called]}
        names = sorted((n for n in nodes if isinstance(n, ast.Name)), key=lambda n: n.col_offset)
        built: dict[ast.AST, Any] = {name: self._operand(at[name]) for name in names}
        for node in reversed(nodes):
            if isinstance(node, ast.BinOp):
                built[node] = _OPERATORS[type(node.op)](built[node.left], built[node.right])
            elif isinstance(node, ast.UnaryOp):
                built[node] = _OPERATORS[type(node.op)](built[node.operand])
            elif isinstance(node, ast.Call):
                built[node] = self._call(at[node.func], [built[a] for a in node.args])
            elif node not in built:
                problem = "expected one formula here (decimals are written with a point)"
                self.fail(at[node].place, problem)
        return built[tree]

    def _check(self, tokens: list[_Token], end: int) -> None:
        """Catch the usual slips while it is still known exactly where they are."""
        opened: list[_Token] = []
        ends_operand, previous = False, _Token("", "", 0)
        for token in [*tokens, _Token("end", "", end)]:
            sign = _SIGNS.get(token.text)
            if token.kind == "sign" and not sign:
                hint = _HINTS.get(token.text, "")
                self.fail(token.place, f"{printable(token.text)} cannot be used here{hint}")
            starts_operand = token.kind in ("number", "name") or sign == "("
            after_function = previous.text in self.functions
            if after_function and previous.text not in ("σ", *self.known) and sign != "(":
                self.fail(
                    token.place,
                    f"write {previous.text}(x) with parentheses, and a power after them",
                )
            if ends_operand and starts_operand and not (after_function and sign == "("):
                is_word = previous.kind == "name" and len(previous.text) > 1
                if sign == "(" and is_word and previous.text not in self.known:
                    names = ", ".join(name for name in self.functions if name.isascii())
                    self.fail(previous.place, f"unknown function {previous.text}: use {names}")
                grouped = re.search(r"[/^]\s*$", self.text[: previous.place])
                hint = ", and perhaps parentheses, as in 1/(2*m)" if grouped else ""
                self.fail(token.place, f"a * is missing here{hint}")
            if not ends_operand and not starts_operand and sign not in ("+", "-"):
                self.fail(token.place, "a number or a name is missing here")
            if sign == "(":
                opened.append(token)
                if len(opened) > DEEPEST:
                    self.fail(token.place, f"parentheses are nested more than {DEEPEST} deep")
            elif sign == ")" and not (opened and opened.pop()):
                self.fail(token.place, "this parenthesis was never opened")
            ends_operand = token.kind in ("number", "name") or sign == ")"
            previous = token
        if opened:
            self.fail(opened[-1].place, "this parenthesis is never closed")

    def _call(self, token: _Token, inputs: list[Any]) -> Any:
        op = self.functions[token.text]
        count = len(op.derivatives) if isinstance(op, Op) else 1
        if len(inputs) != count:
            self.fail(token.place, f"{token.text} takes {count} input(s)")
        return op(*inputs)

    def _operand(self, token: _Token) -> Value | float:
        name = token.text
        if name in _FRACTIONS:
            return unicodedata.numeric(name)
        if token.kind == "number":
            return Value(float(name.replace("−", "-"))).data
        if name not in self.known:
            if name in _CONSTANTS:
                return _CONSTANTS[name]
            if len(name) > 1 and all(letter in self.known for letter in name):
                self.fail(
                    token.place,
                    f"unknown name {name}: if you mean {'*'.join(name)}, a * is missing",
                )
            if self.invent is None:
                have = f" (known: {', '.join(list(self.known)[:12])})" if self.known else ""
                self.fail(
                    token.place, f"unknown name {name}: no number such as {name}=2 is given{have}"
                )
            self.known[name] = Value(self.invent(), name)
        return self.known[name]
