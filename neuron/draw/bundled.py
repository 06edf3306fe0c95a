"""A stand-in for `dot -TFORMAT -O FILE...`, made of the Graphviz inside pygraphviz.

It is run as a program: in the user's process, pygraphviz would ignore Ctrl-C and print warnings.
"""

import sys
from pathlib import Path

CANNOT_START = 3  # an exit status that `dot` does not use


def main() -> None:
    try:
        import pygraphviz
    except ImportError as error:
        print(error, file=sys.stderr)
        sys.exit(CANNOT_START)

    format_option, _, *names = sys.argv[1:]
    try:
        for name in names:
            # We do the files, since pygraphviz's own code for that fails on early Python 3.11.
            graph = pygraphviz.AGraph(string=Path(name).read_text(encoding="utf-8"))
            engine = graph.graph_attr.get("layout") or "dot"
            unplaced = [node for node in graph if not node.attr.get("pos")]
            if engine == "nop2" and unplaced:  # pygraphviz would go on, and draw nothing
                sys.exit(f"Error: node {unplaced[0]} has no position")
            with open(f"{name}.picture", "wb") as picture:
                graph.draw(picture, format=format_option.removeprefix("-T"), prog=engine)
    except ValueError as error:
        sys.exit(str(error))  # Graphviz has said more, and a traceback would bury that


if __name__ == "__main__":
    main()
