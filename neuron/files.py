"""Writing a file whole or not at all."""

import os
import shutil
from collections.abc import Collection
from pathlib import Path

FilePath = str | os.PathLike[str]


def write_file(path: FilePath, content: str | bytes) -> None:
    """Replace `path` in one step, so that a failure leaves the old file as it was."""
    target = Path(path).resolve()
    unique = os.urandom(6).hex()  # so that two writers never share a draft
    draft = target.with_name(f".neuron-{unique}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())  # on the disk before it takes the old file's place
        draft.replace(target)
    except OSError as error:  # name the user's file, not the draft
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def suffix_of(path: FilePath, known: Collection[str]) -> str:
    """The format that the name of a file asks for."""
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in known:
        endings = ", ".join(f".{each}" for each in known)
        raise ValueError(
            f"cannot tell the format of {os.fspath(path)!r}: end it in one of {endings}"
        )
    return suffix
