"""Run the `neuron` command, with one clear message for each kind of bad input."""

import errno
import os
import sys
import warnings
from argparse import Namespace
from collections.abc import Callable
from importlib import import_module

from neuron.cli.arguments import read_arguments
from neuron.cli.console import set_up_streams

SUCCESS = 0
BAD_INPUT = 2  # as argparse has it; 1 is for a wrong answer to `neuron check`
INTERRUPTED = 130  # what shells report after Ctrl-C


def main(argv: list[str] | None = None) -> int:
    set_up_streams()
    options = read_arguments(sys.argv[1:] if argv is None else argv)
    module = import_module(f"neuron.cli.{options.module}")  # a command loads only what it needs
    command = getattr(module, options.command)
    try:
        return _run(command, options)
    except (ValueError, OSError) as error:
        if _is_a_closed_pipe(error):  # the reader, such as `head`, has seen enough
            # Python flushes stdout as it exits, and would meet the same error there.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return SUCCESS
        print(f"neuron {options.command}: {_describe(error)}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED


def _run(command: Callable[[Namespace], int | None], options: Namespace) -> int:
    with warnings.catch_warnings():
        warnings.simplefilter("default", UserWarning)
        warnings.showwarning = _show_warning
        status = command(options)
    sys.stdout.flush()  # so that a closed pipe shows up while it can still be caught
    return SUCCESS if status is None else status


def _show_warning(message: Warning | str, *_args: object, **_kwargs: object) -> None:
    """The message alone, without the file and line that Python would add."""
    print(f"warning: {message}", file=sys.stderr)


def _is_a_closed_pipe(error: Exception) -> bool:
    """Windows reports one as an invalid argument, with no file's name."""
    is_invalid = isinstance(error, OSError) and error.errno == errno.EINVAL and not error.filename
    return is_invalid or isinstance(error, BrokenPipeError)


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)
