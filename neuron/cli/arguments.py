"""The arguments of each command."""

from argparse import ArgumentParser, Namespace

import neuron

_SHORT_OPTIONS = ("-o", "-h", "-V")


def read_arguments(words: list[str]) -> Namespace:
    """The options. `command` is the function to run, and `module` is its file in this folder."""
    parser = _parser()
    shielded = _shield_minus_signs(words)
    options, extra = parser.parse_known_args(shielded)
    # argparse leaves over each NAME=NUMBER that comes after an option.
    are_numbers = all("=" in word and not word.startswith("-") for word in extra)
    if options.module == "formulas" and are_numbers:
        options.numbers = [*options.numbers, *extra]
    elif extra:
        parser.error(f"unrecognized arguments: {' '.join(extra)}")
    _restore(options, as_typed=dict(zip(shielded, words)))
    return options


def _shield_minus_signs(words: list[str]) -> list[str]:
    """Put a space before "-x^2", which argparse would otherwise take for an option."""
    shielded = []
    previous = ""
    for word in words:
        is_option = word.startswith("--") or word in _SHORT_OPTIONS
        if previous == "--answer" or (word.startswith("-") and not is_option):
            shielded.append(" " + word)
        else:
            shielded.append(word)
        previous = word
    return shielded


def _restore(options: Namespace, as_typed: dict[str, str]) -> None:
    """Take those spaces off again."""
    for name, given in vars(options).items():
        if isinstance(given, list):
            setattr(options, name, [as_typed.get(word, word) for word in given])
        else:
            setattr(options, name, as_typed.get(given, given))


def _parser() -> ArgumentParser:
    parser = ArgumentParser("neuron", description="Gradients, worked out and drawn.")
    parser.add_argument("-V", "--version", action="version", version=f"neuron {neuron.__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, module: str, summary: str) -> ArgumentParser:
        subparser = commands.add_parser(name, help=summary, description=summary)
        subparser.set_defaults(module=module)
        return subparser

    _add_demo(command("demo", "demo", "run the worked examples, and draw them"))
    _add_draw(command("draw", "formulas", "draw a formula's graph, with its gradients"))
    _add_slides(command("slides", "formulas", "draw a formula's graph, one step at a time"))
    _add_explain(command("explain", "formulas", "show the chain rule, step by step"))
    _add_check(command("check", "formulas", "mark a derivative that you worked out"))
    _add_play(command("play", "playing", "type a formula in a browser, and step through it"))
    _add_fit(command("fit", "fitting", "fit a neuron to a table of data"))
    _add_predict(command("predict", "predicting", "print a prediction for each row, as CSV"))
    return parser


def _add_formula(parser: ArgumentParser) -> None:
    parser.add_argument("formula", metavar="FORMULA", help='such as "z = w*x + b; (z - y)^2"')
    parser.add_argument("numbers", metavar="NAME=NUMBER", nargs="*", help="such as w=0.5")


def _add_digits_and_wrt(parser: ArgumentParser) -> None:
    learnt = "the names that are learnt; the others are data"
    parser.add_argument("--wrt", metavar="NAME", nargs="+", action="extend", help=learnt)
    parser.add_argument("--digits", type=int, metavar="N", help="significant digits in a number")


def _add_picture_options(parser: ArgumentParser) -> None:
    _add_digits_and_wrt(parser)
    add = parser.add_argument
    add("--detail", default="auto", help="auto, full, named, circuit, rows, folded or top")
    add("--theme", default="light", help="light or dark")
    add("--transparent", action="store_true", help="leave out the background")
    add("--title", default="", metavar="TEXT", help="a heading above the picture")
    add("--no-legend", action="store_true", help="leave out the key to the colours")
    add("--blanks", action="store_true", help="make a worksheet: only the inputs have numbers")
    add("--no-gradients", action="store_true", help="show the forward pass alone")


def _add_demo(parser: ArgumentParser) -> None:
    parser.add_argument("--out", default=".", metavar="DIR", help="where to put the pictures")


def _add_draw(parser: ArgumentParser) -> None:
    _add_formula(parser)
    add = parser.add_argument
    add(
        "-o",
        "--output",
        default="graph.svg",
        metavar="FILE",
        help=".svg, .png, .pdf, .pptx or .dot",
    )
    _add_picture_options(parser)


def _add_slides(parser: ArgumentParser) -> None:
    _add_formula(parser)
    kinds = '.pdf, .pptx, .gif, .html, or numbered files such as "step{}.png"'
    parser.add_argument("-o", "--output", default="slides.pdf", metavar="FILE", help=kinds)
    _add_picture_options(parser)


def _add_explain(parser: ArgumentParser) -> None:
    _add_formula(parser)
    _add_digits_and_wrt(parser)
    add = parser.add_argument
    add("--detail", default="auto", help="auto, full, named, rows, folded or top")
    add("--format", choices=["text", "markdown", "latex", "html"], help="default: by FILE's suffix")
    add("-o", "--output", metavar="FILE")


def _add_check(parser: ArgumentParser) -> None:
    _add_formula(parser)
    add = parser.add_argument
    add("--wrt", required=True, metavar="NAME", help="differentiate with respect to this name")
    add("--answer", required=True, metavar="FORMULA", help="your formula or number")
    add(
        "--tolerance", type=float, default=0.01, metavar="SHARE", help="how far a number may be off"
    )


def _add_play(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, metavar="N", help="0 takes any that is free")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument("--export", metavar="FOLDER", help="write a site that needs no Python")
    parser.add_argument("--pyodide", metavar="FOLDER_OR_URL", help="where that site gets Pyodide")


def _add_data_file(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="CSV or other separated text, or an .xlsx workbook")
    add("--decimal", metavar="MARK", help=". or , where the file does not settle it")
    add("--encoding", metavar="NAME", help="such as cp1251 or shift_jis")
    add("--missing", metavar="TEXT", nargs="+", action="extend", default=[], help="such as -200")
    add("--header", metavar="LINE", type=int, help="the line with the names, or 0 for none")
    add("--separator", metavar="CHAR", type=_separator, help="such as ; or tab")
    for name, summary in ("--skip", "lines to leave out"), ("--keep", "lines that are data"):
        add(name, metavar="LINE", type=int, nargs="+", action="extend", default=[], help=summary)


def _separator(word: str) -> str:
    return {"tab": "\t", "\\t": "\t", "space": " "}.get(word, word)


def _add_fit(parser: ArgumentParser) -> None:
    _add_data_file(parser)
    add = parser.add_argument
    add("--target", metavar="COLUMN", help="default: the last column of numbers")
    add("--features", metavar="COLUMN", nargs="+", help="default: the other columns of numbers")
    add("--lr", type=float, metavar="RATE", help="do textbook descent at this rate")
    add("--steps", type=int, metavar="N")
    add("--no-bias", action="store_true", help="hold the intercept at 0")
    add(
        "--logistic", action="store_true", help="predict classes; default target: the last with two"
    )
    add("--json", action="store_true", help="print the result as JSON")
    add("--save", metavar="MODEL", help="write the model, for `neuron predict`")
    add("--report", metavar="PAGE.html", help="write a page that steps through the training")


def _add_predict(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL")
    _add_data_file(parser)
