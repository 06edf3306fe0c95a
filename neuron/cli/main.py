"""The `neuron` command: its arguments, and one clear message for each kind of bad input."""

import argparse
import codecs
import io
import os
import re
import sys
import unicodedata
import warnings
from importlib import import_module

# What to print on a console that lacks a sign.
_PLAIN = {"−": "-", "·": "*", "×": "*", "∂": "d", "²": "^2", "³": "^3", "Σ": "sum ", "ŷ": "y_hat"}
_PLAIN |= {"…": "...", "→": "->", "½": "1/2", "√": "sqrt"}


def main(argv: list[str] | None = None) -> int:
    codecs.register_error("neuron", _spell_out)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="neuron")
    options = _read(sys.argv[1:] if argv is None else argv)
    command = getattr(import_module(f"neuron.cli.{options.module}"), options.command)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = lambda text, *_: print(f"warning: {text}", file=sys.stderr)
            status = command(options) or 0
        sys.stdout.flush()
        return int(status)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (ValueError, OSError) as error:
        path = getattr(error, "filename", None)
        message = f"{path}: {error.strerror}" if path and isinstance(error, OSError) else error
        print(f"neuron {options.command}: {message}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def _read(words: list[str]) -> argparse.Namespace:
    # argparse would take "-x^2" for an option, but not " -x^2".
    spaced = [
        f" {word}" if before == "--answer" or re.match(r"-(?!-|[oh]$)", word) else word
        for before, word in zip(["", *words], words)
    ]
    parser, typed = _parser(), dict(zip(spaced, words))
    options, extra = parser.parse_known_args(spaced)
    if options.module == "formulas" and all("=" in word and word[0] != "-" for word in extra):
        options.numbers = [*options.numbers, *extra]  # numbers that come after an option
    elif extra:
        parser.error(f"unrecognized arguments: {' '.join(extra)}")
    for name, given in vars(options).items():
        restored = [*map(typed.get, given)] if isinstance(given, list) else typed.get(given, given)
        setattr(options, name, restored)
    return options


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    text = "".join(_PLAIN.get(sign, sign) for sign in error.object[error.start : error.end])
    return unicodedata.normalize("NFKC", text).encode(
        "ascii", "backslashreplace"
    ).decode(), error.end


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("neuron", description="Gradients, worked out and drawn.")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, module: str, summary: str) -> argparse.ArgumentParser:
        each = commands.add_parser(name, help=summary, description=summary)
        each.set_defaults(module=module)
        if module == "formulas":
            each.add_argument("formula", metavar="FORMULA", help='such as "z = w*x + b; (z - y)^2"')
            each.add_argument("numbers", metavar="NAME=NUMBER", nargs="*", help="such as w=0.5")
        if name in ("draw", "explain"):
            each.add_argument("--detail", default="auto", help="auto, full, rows, folded or top")
        return each

    add = command("demo", "demo", "run the worked examples, and draw them").add_argument
    add("--out", default=".", metavar="DIR", help="where to put the pictures")

    add = command("draw", "formulas", "draw a formula's graph, with its gradients").add_argument
    add("-o", "--output", default="graph.svg", metavar="FILE", help=".svg, .png, .pdf or .dot")
    add("--no-gradients", action="store_true", help="show the forward pass alone")

    add = command("explain", "formulas", "show the chain rule, step by step").add_argument
    add("--format", choices=["text", "markdown", "latex", "html"], help="default: by FILE's suffix")
    add("-o", "--output", metavar="FILE")

    add = command("check", "formulas", "mark a derivative that you worked out").add_argument
    add("--wrt", required=True, metavar="NAME", help="differentiate with respect to this name")
    add("--answer", required=True, metavar="FORMULA", help="your formula or number")

    add = command("fit", "fitting", "fit a neuron to a table of data").add_argument
    add("file", metavar="FILE")
    add("--target", metavar="COLUMN", help="default: the last column of numbers")
    add("--features", metavar="COLUMN", nargs="+", help="default: the other columns of numbers")
    add("--lr", type=float, metavar="RATE", help="do textbook descent at this rate")
    add("--steps", type=int, metavar="N")
    add("--no-bias", action="store_true", help="hold the intercept at 0")
    add("--logistic", action="store_true", help="predict the probability of a 0 or 1 target")
    add("--json", action="store_true", help="print the result as JSON")
    add("--save", metavar="MODEL", help="write the model, for `neuron predict`")
    add("--report", metavar="PAGE.html", help="write a page that steps through the training")

    add = command("predict", "fitting", "print a prediction for each row, as CSV").add_argument
    add("model", metavar="MODEL")
    add("file", metavar="FILE")
    return parser
