"""What the user says about a file, where the file cannot say it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    decimal: str | None = None
    encoding: str | None = None
    missing: frozenset[str] = frozenset()  # cells that mark a missing value, beside the usual ones

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"--decimal is '.' or ',', not {self.decimal!r}.")
        if self.encoding is not None:
            try:
                "".encode(self.encoding)
            except (LookupError, ValueError):
                raise ValueError(
                    f"--encoding {self.encoding!r} is not known. "
                    "Give a name such as utf-8, cp1251 or shift_jis."
                ) from None
