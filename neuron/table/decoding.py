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


def with_plain_line_ends(text: str) -> str:
    """`text` with one newline at the end of each line, and no blank lines at its end."""
    if "\r" in text:
        # "\r\r\n" comes from a program that wrote "\r\n" in text mode on Windows.
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    end = len(text)
    while end > 0 and text[end - 1] in " \n" + DOS_END_OF_FILE:
        end -= 1
    return text if text[end:] == "\n" else text[:end] + "\n"


def decode(data: bytes, path: FilePath, encoding: str | None, notes: list[str]) -> str:
    """The text of a file, in the given `encoding` or else in one of the usual `ENCODINGS`."""
    try:
        text = data.decode(encoding) if encoding else in_usual_encoding(data, notes)
    except UnicodeError:
        text = None
    if text is None or "\0" in text:
        raise ValueError(
            f"{path} is not plain text in {encoding or 'a usual encoding'}. Name its encoding, "
            "as in --encoding cp1251 or --encoding shift_jis, or save the table as CSV (UTF-8)."
        )
    return text.removeprefix("\N{BYTE ORDER MARK}")


def in_usual_encoding(data: bytes, notes: list[str]) -> str | None:
    # These numbers switch off its test of how messy a text looks, which trips on € and −.
    match = from_bytes(data, steps=1, chunk_size=1, threshold=100, cp_isolation=ENCODINGS).best()
    if match is None:
        return None
    if match.encoding == "cp1252" and not data.isascii():  # nearly any code page passes for it
        notes.append("Read as Windows-1252. If any letters look wrong, give --encoding.")
    return str(match)
