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
_WRITABLE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def write_file(path: FilePath, content: str | bytes) -> None:
    """Replace a file in one step, so that a failure leaves the old one as it was.

    A pipe, a device or a stream that is already open is written to, as a shell would.
    """
    data = content.encode() if isinstance(content, str) else content
    try:
        if (descriptor := descriptor_of(path)) is not None:
            sys.stdout.flush()
            with open(descriptor, "wb", closefd=False) as stream:
                stream.write(data)
        elif Path(path).exists() and not Path(path).is_file():
            Path(path).write_bytes(data)
        else:
            _replace(Path(path).resolve(), data)
    except OSError as error:  # name the user's file, not the draft
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


def descriptor_of(path: FilePath) -> int | None:
    """The open stream that `path` names or links to, as /dev/stdout does to /dev/fd/1.

    Only the name tells: the stream may lead to a plain file, which someone is appending to.
    """
    link = Path(os.path.abspath(path))
    if found := re.fullmatch(rf"/(dev|proc/self|proc/{os.getpid()})/fd/(\d+)", str(link)):
        return int(found[2])
    is_link = link.is_symlink() and link.exists()
    return descriptor_of(link.parent / link.readlink()) if is_link else None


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
