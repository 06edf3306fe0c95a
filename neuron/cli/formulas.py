"""`neuron draw`, `neuron explain` and `neuron check`, for people who write no Python."""

import random
import re
import sys
from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from unicodedata import normalize

import neuron
from neuron.check.marking import mark
from neuron.engine.core import NumericalError, Value, walk
from neuron.engine.graph import Graph
from neuron.files import write_file
from neuron.formula.parser import parse, plain_letters

_SUFFIXES = {".md": "markdown", ".tex": "latex", ".html": "html", ".txt": "text", "": "text"}


def draw(options: Namespace) -> None:
    gradients = not options.no_gradients
    neuron.draw(_graph(options), options.output, gradients=gradients, detail=options.detail)
    print(f"Wrote {options.output}")


def explain(options: Namespace) -> None:
    format = options.format or _SUFFIXES.get(Path(options.output or "").suffix.lower())
    if format is None:
        raise ValueError(
            f"end {options.output} in .txt, .md, .tex or .html (pdflatex makes a PDF of .tex)"
        )
    explanation = neuron.explain(_graph(options), detail=options.detail)
    text = f"{explanation}\n" if format == "text" else getattr(explanation, format)()
    if options.output:
        write_file(options.output, text)
        print(f"Wrote {options.output}")
    else:
        print(text, end="")


def check(options: Namespace) -> int:
    given = _numbers(options.numbers)
    graph = _graph_anywhere(options.formula, given)
    nodes = {node.label: node for node in graph.leaves + graph.inner if node.label}
    alike = {normalize("NFKC", name): node for name, node in nodes.items()}  # θ1 for θ₁
    wrt = nodes.get(options.wrt, alike.get(normalize("NFKC", options.wrt)))
    if wrt is None:
        hint = (
            "e is 2.718… unless it has a number" if options.wrt == "e" else "a product needs its *"
        )
        raise ValueError(f"the formula has no {options.wrt}: it has {', '.join(nodes)} ({hint})")
    invented = [leaf.label for leaf in graph.leaves if leaf.label and leaf.label not in given]
    verdict = mark(graph, wrt, options.answer, anywhere=bool(invented))
    if not verdict and given and invented and not re.search(r"[^\W\d]", options.answer):
        raise ValueError(f"to mark a number, give numbers for {', '.join(invented)} too")
    print(verdict)
    return 0 if verdict else 1


def _graph_anywhere(formula: str, given: dict[str, Value]) -> Graph:
    """Names that have no number get one at which the formula has a value and a derivative."""
    dice = random.Random(0)

    def invent() -> float:
        sign = dice.choice([1, 1, -1]) if attempt > 50 else 1
        return round(sign * 2.0 ** (attempt // 2 % 12) * dice.uniform(0.1, 1), 2)

    for attempt in range(200):  # noqa: B007 - `invent` reads it
        try:
            output = parse(formula, dict(given), invent)
            output.backward()
            return Graph(output)
        except NumericalError as error:
            fault = error
    raise ValueError(f"{fault}: give numbers at which the formula works, as in x=2")


def _graph(options: Namespace) -> Value:
    given = _numbers(options.numbers)
    output = parse(options.formula, dict(given))
    used = set(walk(output)[1])
    if unused := [name for name, leaf in given.items() if leaf not in used]:
        print(f"note: the result does not use {', '.join(unused)}", file=sys.stderr)
    return output


def _numbers(words: list[str]) -> dict[str, Value]:
    numbers: dict[str, Value] = {}
    for word in (
        re.sub(r"\0*=\0*", "=", plain_letters("\0".join(words))).split("\0") if words else []
    ):
        name, equals, text = (part.strip() for part in word.partition("="))
        if not (name and equals and text):
            raise ValueError(f"expected NAME=NUMBER, as in w=0.5, not {word!r} (quote the formula)")
        if name in numbers:
            raise ValueError(f"{name} is given twice")
        with suppress(ValueError):
            numbers[name] = Value(parse(text.rstrip(","), {}).data, name)
        if name not in numbers:
            raise ValueError(f"in {word!r}, {text!r} is not a finite number such as 3, -0.5 or 1/3")
    return numbers
