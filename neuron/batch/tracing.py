"""Recording what a function does to one row, without giving it any numbers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextvars import Context
from threading import RLock

from neuron.engine import Value
from neuron.engine.tracing import Tape, TracingError, UnknownDatum, hiding, record

OnRow = Callable[[list[Value]], Sequence[Value | float]]

# A model may keep its hidden values as attributes, which two traces at once would mix up.
ONE_AT_A_TIME = RLock()
# A small function is cheap to trace again, so it gets more chances to show that it is random.
_MOST_RETRACES, _RETRACE_BUDGET = 30, 800


def trace(function: OnRow, parameters: Sequence[Value], n_columns: int) -> Tape:
    """The tape of `function(row)`. Its inputs are the parameters, and then the row.

    The function may add columns to the row.
    """
    row: list[Value] = [UnknownDatum() for _ in range(n_columns)]
    with ONE_AT_A_TIME, hiding(parameters):
        outputs = function(row)
    # An empty context, since this may be inside another trace, which would refuse to be read.
    return Context().run(record, outputs, [*parameters, *row])


def require_repeatable(
    tape: Tape, function: OnRow, parameters: Sequence[Value], n_columns: int
) -> None:
    """Trace `function` again, to see that it gives `tape` each time."""
    size = 1 + sum(len(step[1]) for step in tape.steps if not isinstance(step, float))
    for _ in range(1 + min(_MOST_RETRACES, _RETRACE_BUDGET // size)):
        if trace(function, parameters, n_columns) != tape:
            raise TracingError(
                "the function gave two different graphs for one row, so it cannot stand for all "
                "rows: make layers and each Op once, outside it, and pass noise as a data column"
            )
