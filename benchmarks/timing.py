"""Timing rivals side by side."""

import gc
import statistics
import time
from collections.abc import Callable

Work = Callable[[], object]


def race(*rivals: Work, rounds: int = 7, pause: float = 0.0) -> list[float]:
    """The median seconds per call of each. They take turns, so the machine's moods hit all alike.

    `pause` lets one library's worker threads go to sleep before the next one's turn.
    """
    repeats = []
    for work in rivals:
        work()
        repeats.append(max(1, int(0.03 / _seconds(work, 1))))
    times: list[list[float]] = [[] for _ in rivals]
    for _ in range(rounds):
        for work, count, own in zip(rivals, repeats, times):
            gc.collect()  # nobody pays for a rival's garbage
            time.sleep(pause)
            own.append(_seconds(work, count))
    return [statistics.median(own) for own in times]


def _seconds(work: Work, count: int) -> float:
    start = time.perf_counter()
    for _ in range(count):
        work()
    return (time.perf_counter() - start) / count


def show(seconds: float) -> str:
    for unit, size in ("s", 1), ("ms", 1e-3):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds / 1e-6:.3g} µs"


def report(work: str, peer: str, ours: float, theirs: float) -> None:
    ratio = theirs / ours
    times = f"{ratio:.2g}×" if ratio < 1 else f"{ratio:.1f}×"
    print(f"| {work} | {peer} | {show(theirs)} | {show(ours)} | {times} |", flush=True)
