"""What the user says about a file, where the file cannot say it."""

from collections.abc import Collection
from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    """Lines count from 1, as in the messages."""

    decimal: str | None = None
    encoding: str | None = None
    missing: Collection[str] = ()  # cells that mark a missing value, beside the usual ones
    header: int | None = None  # its line, or 0 for none
    separator: str | None = None
    skip: Collection[int] = ()
    keep: Collection[int] = ()

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"--decimal is '.' or ',', not {self.decimal!r}.")
        try:
            "".encode(self.encoding or "ascii")
        except LookupError:
            raise ValueError(
                f"--encoding {self.encoding!r} is not one that Python knows."
            ) from None
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise ValueError(f"--separator is one character or 'tab', not {self.separator!r}.")
        if min([1, *self.skip, *self.keep, self.header or 1]) < 1:
            raise ValueError("Lines count from 1, for --header, --skip and --keep.")
        if both := {*self.skip} & {*self.keep, self.header}:
            raise ValueError(f"Line {min(both)} is given to --skip and to --keep or --header.")
