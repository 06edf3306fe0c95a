"""`neuron play`: serve the playground until Ctrl-C, or export it."""

import webbrowser
from argparse import Namespace
from contextlib import suppress
from threading import Thread

from neuron.cli.console import note, say_written
from neuron.page.playground.export import export
from neuron.page.playground.server import Playground

USUAL_PORT = 8642  # the same each time, so that a saved link still works
ANY_PORT, LAST_PORT = 0, 65535


def play(options: Namespace) -> None:
    if options.export:
        say_written(str(export(options.export, options.pyodide)), ". Put its folder on a web host.")
        return
    if options.pyodide:
        raise ValueError("--pyodide goes with --export")
    with _server(options.port) as server, suppress(KeyboardInterrupt):
        print(server.address, flush=True)
        note("The playground is open there. Ctrl-C stops it.")
        if not options.no_browser:  # a browser in the terminal returns only when it is closed
            Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
        server.serve_forever()


def _server(port: int | None) -> Playground:
    if port is not None and not ANY_PORT <= port <= LAST_PORT:
        raise ValueError(f"--port must be from {ANY_PORT} to {LAST_PORT}, not {port}")
    try:
        return Playground(USUAL_PORT if port is None else port)
    except OSError as error:
        if port is None:
            return Playground(ANY_PORT)
        raise ValueError(f"port {port} cannot be used ({error.strerror}): choose another") from None
