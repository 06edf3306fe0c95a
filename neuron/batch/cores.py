"""Sharing the chunks of a table among the processor's cores, where that is quicker.

A chunk's result is the same whichever thread works it out, and the results keep their order. So
the clock may decide how many threads to use: it can never change the answer.

The helper threads last for one call. None is left for a fork or an exit to trip over.
"""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from time import perf_counter
from typing import TypeVar

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")

_TIMED_CHUNKS = 3  # the first ones may have to make their buffers, and to fill the cache
_WORTH_A_THREAD = 1e-3  # seconds of work, for each
_MOST_THREADS = 4  # more would mostly queue for Python's lock
_SHORTEST_PAUSE, _LONGEST_PAUSE = 2, 128  # in calls, after threads have not paid
_HELPER = "neuron-helper"


class Sharing:
    """Learns whether threads pay for one kind of work.

    They run side by side only within a NumPy call, and queue for Python's lock between two. So they
    lose where the calls are short, and also where other programs have the cores.
    """

    def __init__(self) -> None:
        self._pause = _SHORTEST_PAUSE
        self._calls_to_wait = 0

    def map(self, work: Callable[[Chunk], Result], chunks: Sequence[Chunk]) -> Iterator[Result]:
        """As the built-in `map`, for `work` that is safe in any thread."""
        seconds_each = math.inf
        for chunk in chunks[:_TIMED_CHUNKS]:
            start = perf_counter()
            result = work(chunk)
            seconds_each = min(seconds_each, perf_counter() - start)
            yield result
        rest = chunks[_TIMED_CHUNKS:]
        done = self._try_threads(work, rest, seconds_each * len(rest)) if rest else {}
        for index, chunk in enumerate(rest):
            yield done[index] if index in done else work(chunk)

    def _try_threads(
        self, work: Callable[[Chunk], Result], chunks: Sequence[Chunk], seconds_alone: float
    ) -> dict[int, Result]:
        """The results by position, or none if this thread had better work alone."""
        if self._calls_to_wait > 0:
            self._calls_to_wait -= 1
            return {}
        helpers = _helpers_for(seconds_alone)
        if helpers < 1:
            return {}
        start = perf_counter()
        done = _with_helpers(work, chunks, helpers)
        if perf_counter() - start < seconds_alone:
            self._pause = max(self._pause // 2, _SHORTEST_PAUSE)
        else:
            self._calls_to_wait = self._pause
            self._pause = min(self._pause * 2, _LONGEST_PAUSE)
        return done


def _helpers_for(seconds: float) -> int:
    """How many threads should join this one, for that much work."""
    threads = min(int(seconds / _WORTH_A_THREAD), _MOST_THREADS)
    if threads < 2:
        return 0
    # A user's other threads may have helpers of their own.
    busy = sum(thread.name == _HELPER for thread in threading.enumerate())
    return min(threads, usable_cores() - busy) - 1


def usable_cores() -> int:
    """Those that this process may run on. A pool of processes often limits each by the variable."""
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return min(cores, int(limit)) if limit.isdecimal() else cores


def _with_helpers(
    work: Callable[[Chunk], Result], chunks: Sequence[Chunk], helpers: int
) -> dict[int, Result]:
    """The results by position. One is missing if its helper failed, say for lack of memory."""
    waiting = deque(enumerate(chunks))
    done: dict[int, Result] = {}

    def take_turns() -> None:
        while True:
            try:
                index, chunk = waiting.popleft()
            except IndexError:
                return
            done[index] = work(chunk)

    def help_out() -> None:
        with suppress(Exception):  # the caller does that chunk again, and meets the error itself
            take_turns()

    started = []
    try:
        with suppress(RuntimeError):  # this interpreter cannot start a thread, or not now
            for _ in range(helpers):
                thread = threading.Thread(target=help_out, name=_HELPER)
                thread.start()
                started.append(thread)
        take_turns()
    finally:
        waiting.clear()  # after Ctrl-C, each helper stops at the end of its chunk
        for thread in started:
            thread.join()
    return done
