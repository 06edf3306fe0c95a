"""One rule for progress bars: only where someone is watching, and only after a second."""

import sys
import time
from collections.abc import Generator, Iterable
from typing import TypeVar

T = TypeVar("T")
PATIENCE_SECONDS = 1.0


def progress(
    items: Iterable[T], label: str, unit: str, total: int | None = None
) -> Generator[T, None, None]:
    """Yield `items`, with a bar on stderr once they have taken longer than a second."""
    remaining = iter(items)
    if _is_watched():
        deadline = time.monotonic() + PATIENCE_SECONDS
        for done, item in enumerate(remaining, 1):
            yield item
            if time.monotonic() > deadline:
                from tqdm import tqdm  # quick work never pays for the import

                yield from tqdm(remaining, label, total, leave=False, unit=unit, initial=done)
                return
    else:
        yield from remaining


def _is_watched() -> bool:
    in_notebook = "ipykernel" in sys.modules
    return in_notebook or (sys.stderr is not None and sys.stderr.isatty())
