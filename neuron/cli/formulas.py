"""The commands `draw`, `slides`, `explain` and `check`, for people who write no Python."""

import re
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

import neuron
from neuron.check.answers import Answer, readings, without_heading
from neuron.check.marking import mark_text
from neuron.cli.console import say_written, use_utf8_if_redirected
from neuron.engine import Value
from neuron.engine.core import walk
from neuron.files import write_file
from neuron.formula.numbers import graph_anywhere, number_from
from neuron.formula.parser import Constant, parse
from neuron.formula.tokens import plain_letters

RIGHT_ANSWER, WRONG_ANSWER = 0, 1  # how `neuron check` exits

_FORMATS = {".md": "markdown", ".tex": "latex", ".html": "html", ".txt": "text", "": "text"}


def draw(options: Namespace) -> None:
    neuron.draw(path=options.output, **_picture_options(options))
    say_written(options.output)


def slides(options: Namespace) -> None:
    frames = neuron.slides(path=options.output, **_picture_options(options))
    say_written(options.output, f" (steps: {len(frames)})")


def _picture_options(options: Namespace) -> dict[str, Any]:
    output, wrt = _evaluate(options)
    return {
        "thing": output,
        "wrt": wrt,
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
    output, wrt = _evaluate(options)
    explanation = neuron.explain(output, wrt=wrt, detail=options.detail, **digits)
    # Each format but text is a method of the explanation, such as .latex().
    text = f"{explanation}\n" if format == "text" else getattr(explanation, format)()
    if options.output:
        write_file(options.output, text)
        say_written(options.output)
    else:
        if format != "text":  # a document is UTF-8 whatever Python is set to, and HTML says so
            use_utf8_if_redirected(sys.stdout)
        print(text, end="")


def check(options: Namespace) -> int:
    given = _given_numbers(options.numbers)
    graph = graph_anywhere(options.formula, given)
    invented = [
        leaf
        for leaf in graph.leaves
        if leaf.label and leaf.label not in given and not isinstance(leaf, Constant)
    ]
    verdict = mark_text(graph, options.wrt, options.answer, invented, options.tolerance)
    if not verdict.is_readable:
        raise ValueError(verdict.reason)
    answer = readings(without_heading(options.answer)[1])[0]
    if not verdict and given and invented and not Answer(graph, answer).mentions:
        missing = ", ".join(leaf.label for leaf in invented)
        raise ValueError(f"to mark a number, give numbers for {missing} too")
    print(verdict)
    return RIGHT_ANSWER if verdict else WRONG_ANSWER


def _evaluate(options: Namespace) -> tuple[Value, list[Value] | None]:
    """The result of the formula at the numbers that were given, and the leaves of --wrt."""
    words = [
        each for word in options.wrt or [] for each in ([word] if "=" in word else word.split(","))
    ]
    given = _given_numbers(options.numbers + [word for word in words if "=" in word])
    learnt = [plain_letters(word.strip()) for word in words if word and "=" not in word]
    for name in learnt:
        if name not in given:
            raise ValueError(f"--wrt {name} is none of the inputs, which are {', '.join(given)}")
    output = parse(options.formula, dict(given))
    used = set(walk(output))
    if unused := [name for name, leaf in given.items() if leaf not in used]:
        print(f"note: the result does not use {', '.join(unused)}", file=sys.stderr)
    return output, None if options.wrt is None else [given[name] for name in learnt]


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
        numbers[name] = Value(number_from(name, text), name)
    return numbers


def _join_at_equals(words: list[str]) -> list[str]:
    """The shell cuts `x = 2` into three words: make them one again."""
    if not words:
        return []
    text = plain_letters("\0".join(words))  # no word from a shell can hold \0
    return re.sub(r"\0*=\0*", "=", text).split("\0")
