"""Turn the bytes of a file into lines of text."""

from charset_normalizer import from_bytes

from neuron.files import FilePath

MAX_MEGABYTES = 250
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
DOS_END_OF_FILE = "\x1a"


def read_bytes(path: FilePath) -> bytes:
    max_bytes = MAX_MEGABYTES * 10**6
    with open(path, "rb") as file:
        data = file.read(max_bytes + 1)
    if len(data) > max_bytes:
        raise ValueError(f"{path} is over {MAX_MEGABYTES} MB. Keep fewer rows or columns.")
    return data


def split_lines(text: str) -> list[str]:
    """The lines of a text, less the blank ones at its end."""
    if "\r" in text:
        # "\r\r\n" comes from a program that wrote "\r\n" in text mode on Windows.
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    lines = text.split("\n")
    while lines and not lines[-1].strip(" " + DOS_END_OF_FILE):
        lines.pop()
    return lines


def decode(data: bytes, path: FilePath, encoding: str | None, notes: list[str]) -> str:
    """The text of a file, in the given `encoding` or else in one of the usual `ENCODINGS`."""
    encodings = [encoding] if encoding else ENCODINGS
    # These numbers switch off its test of how messy a text looks, which trips on € and −.
    match = from_bytes(data, steps=1, chunk_size=1, threshold=100, cp_isolation=encodings).best()
    if match is None or "\0" in str(match):
        raise ValueError(
            f"{path} is not plain text in {encoding or 'a usual encoding'}. Name its encoding, "
            "as in --encoding cp1251 or --encoding shift_jis, or save the table as CSV (UTF-8)."
        )
    if not encoding and match.encoding == "cp1252" and not data.isascii():
        notes.append("Read as Windows-1252. If any letters look wrong, give --encoding.")
    return str(match)
