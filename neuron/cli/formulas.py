"""The commands `draw`, `slides`, `explain` and `check`, for people who write no Python."""

import random
import re
import sys
from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import Any

import neuron
from neuron.check.answers import is_a_number
from neuron.check.marking import mark_typed
from neuron.engine import NumericalError, Value
from neuron.engine.core import walk
from neuron.engine.graph import Graph
from neuron.files import write_file
from neuron.formula.parser import parse
from neuron.formula.tokens import plain_letters

RIGHT_ANSWER, WRONG_ANSWER = 0, 1  # how `neuron check` exits
ATTEMPTS = 200  # at inventing numbers for which a formula works
LAST_POSITIVE_ATTEMPT = 50  # positive numbers come first, since they suit ln and √
SCALES = [2.0**power for power in range(12)]  # ln(x - 50) needs a large x
ATTEMPTS_PER_SCALE = 2

_FORMATS = {".md": "markdown", ".tex": "latex", ".html": "html", ".txt": "text", "": "text"}


def draw(options: Namespace) -> None:
    neuron.draw(_evaluate(options), options.output, **_picture_options(options))
    print(f"Wrote {options.output}")


def slides(options: Namespace) -> None:
    frames = neuron.slides(_evaluate(options), options.output, **_picture_options(options))
    print(f"Wrote {options.output} (steps: {len(frames)})")


def _picture_options(options: Namespace) -> dict[str, Any]:
    return {
        "gradients": not options.no_gradients,
        "detail": options.detail,
        "digits": options.digits,
        "theme": options.theme,
        "transparent": options.transparent,
        "title": options.title,
        "legend": not options.no_legend,
        "blanks": options.blanks,
    }


def explain(options: Namespace) -> None:
    suffix = Path(options.output or "").suffix.lower()
    format = options.format or _FORMATS.get(suffix)
    if format is None:
        raise ValueError(
            f"end {options.output} in .txt, .md, .tex or .html (pdflatex makes a PDF of .tex)"
        )
    digits = {} if options.digits is None else {"digits": options.digits}
    explanation = neuron.explain(_evaluate(options), detail=options.detail, **digits)
    # Each format but text is a method of the explanation, such as .latex().
    text = f"{explanation}\n" if format == "text" else getattr(explanation, format)()
    if options.output:
        write_file(options.output, text)
        print(f"Wrote {options.output}")
    else:
        print(text, end="")


def check(options: Namespace) -> int:
    given = _given_numbers(options.numbers)
    graph = _graph_anywhere(options.formula, given)
    invented = [leaf for leaf in graph.leaves if leaf.label and leaf.label not in given]
    verdict = mark_typed(graph, options.wrt, options.answer, free=invented)
    if not verdict.is_readable:
        raise ValueError(verdict.reason)
    if not verdict and given and invented and is_a_number(options.answer):
        missing = ", ".join(leaf.label for leaf in invented)
        raise ValueError(f"to mark a number, give numbers for {missing} too")
    print(verdict)
    return RIGHT_ANSWER if verdict else WRONG_ANSWER


def _graph_anywhere(formula: str, given: dict[str, Value]) -> Graph:
    """Names that have no number get one at which the formula has a value and a derivative."""
    dice = random.Random(0)  # seeded, so that a command always gives the same verdict
    for attempt in range(ATTEMPTS):
        try:
            output = parse(formula, dict(given), partial(_invent_number, dice, attempt))
            output.backward()
            return Graph(output)
        except NumericalError as error:
            fault = error
    raise ValueError(f"{fault}: give numbers at which the formula works, as in x=2")


def _invent_number(dice: random.Random, attempt: int) -> float:
    """A number that is short to print. Later attempts go further afield."""
    sign = 1 if attempt <= LAST_POSITIVE_ATTEMPT else dice.choice([1, 1, -1])
    scale = SCALES[(attempt // ATTEMPTS_PER_SCALE) % len(SCALES)]
    size = scale * dice.uniform(0.1, 1)  # clear of 0, where many wrong answers look right
    return round(sign * size, ndigits=2)


def _evaluate(options: Namespace) -> Value:
    """The result of the formula, at the numbers that were given."""
    given = _given_numbers(options.numbers)
    output = parse(options.formula, dict(given))
    used = set(walk(output))
    if unused := [name for name, leaf in given.items() if leaf not in used]:
        print(f"note: the result does not use {', '.join(unused)}", file=sys.stderr)
    return output


def _given_numbers(words: list[str]) -> dict[str, Value]:
    """A Value for each NAME=NUMBER."""
    numbers: dict[str, Value] = {}
    for word in _join_at_equals(words):
        name, _, text = word.partition("=")
        name, text = name.strip(), text.strip()
        if not name or not text:
            raise ValueError(f"expected NAME=NUMBER, as in w=0.5, not {word!r} (quote the formula)")
        if name in numbers:
            raise ValueError(f"{name} is given twice")
        try:
            result = parse(text.rstrip(","), {})  # people type "w=1, x=2"
            numbers[name] = Value(result.data, name)
        except ValueError:
            raise ValueError(
                f"in {word!r}, {text!r} is not a finite number such as 3, -0.5 or 1/3"
            ) from None
    return numbers


def _join_at_equals(words: list[str]) -> list[str]:
    """The shell cuts `x = 2` into three words: make them one again."""
    if not words:
        return []
    text = plain_letters("\0".join(words))  # no word from a shell can hold \0
    return re.sub(r"\0*=\0*", "=", text).split("\0")
