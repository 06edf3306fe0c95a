"""Writing a file whole or not at all."""

import errno
import os
import re
import shutil
import stat
import sys
from collections.abc import Collection
from pathlib import Path

FilePath = str | os.PathLike[str]
_STDOUT = 1
_WRITABLE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def write_file(path: FilePath, content: str | bytes) -> None:
    """Replace a file in one step, so that a failure leaves the old one as it was.

    A pipe, a device or a stream that is already open is written to, as a shell would.
    """
    data = content.encode() if isinstance(content, str) else content
    try:
        if is_stdout(path):
            sys.stdout.flush()
            with open(_STDOUT, "wb", closefd=False) as stream:
                stream.write(data)
        elif _is_a_stream(Path(path)):
            with open(path, "ab") as stream:
                stream.write(data)
        else:
            _replace(Path(path).resolve(), data)
    except OSError as error:  # name the user's file, not the draft
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


def is_stdout(path: FilePath) -> bool:
    try:
        return os.path.samestat(os.stat(path), os.fstat(_STDOUT))
    except OSError:
        return False


def _is_a_stream(path: Path) -> bool:
    """/dev/stderr or /dev/fd/3 may lead to a plain file, which someone is appending to."""
    is_open_already = re.fullmatch(r"/dev/(stderr|fd/\d+)|/proc/\w+/fd/\d+", os.path.abspath(path))
    return bool(is_open_already) or (path.exists() and not path.is_file())


def _replace(target: Path, data: bytes) -> None:
    # To replace a file needs only its folder's leave, and root needs none. So ask the file.
    if target.exists() and not (target.stat().st_mode & _WRITABLE and os.access(target, os.W_OK)):
        raise OSError(errno.EACCES, "The file is read-only")
    unique = os.urandom(6).hex()  # so that two writers never share a draft
    draft = target.with_name(f".neuron-{unique}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())  # on the disk before it takes the old file's place
        draft.replace(target)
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
