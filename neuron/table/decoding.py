"""Turn the bytes of a file into lines of text."""

from charset_normalizer import from_bytes

from neuron.files import FilePath

MAX_MEGABYTES = 250
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx, which is a zip file, and .xls
DOS_END_OF_FILE = "\x1a"


def read_lines(path: FilePath) -> list[str]:
    """The lines of a text file, less the blank ones at its end."""
    text = read_text(path)
    if "\r" in text:
        # "\r\r\n" comes from a program that wrote "\r\n" in text mode on Windows.
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    lines = text.split("\n")
    while lines and not lines[-1].strip(" " + DOS_END_OF_FILE):
        lines.pop()
    return lines


def read_text(path: FilePath) -> str:
    """The text of a file, in whichever of the `ENCODINGS` it was saved."""
    max_bytes = MAX_MEGABYTES * 10**6
    with open(path, "rb") as file:
        data = file.read(max_bytes + 1)
    if len(data) > max_bytes:
        raise ValueError(f"{path} is over {MAX_MEGABYTES} MB. Keep fewer rows or columns.")
    if data.startswith(WORKBOOK_STARTS):
        raise ValueError(f"{path} is a workbook or an archive. Open it and save the table as CSV.")
    # These numbers switch off its test of how messy a text looks, which trips on € and −.
    match = from_bytes(data, steps=1, chunk_size=1, threshold=100, cp_isolation=ENCODINGS).best()
    if match is None or "\0" in str(match):
        raise ValueError(f"{path} is not plain text. Save the table as CSV (UTF-8).")
    return str(match)
