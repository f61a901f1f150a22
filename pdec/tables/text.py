"""Text files, in the encodings that editors and spreadsheets save."""

from __future__ import annotations

from os import PathLike

from charset_normalizer import from_bytes

from pdec.errors import InputError

MOST_BYTES = 256 * 2**20


def read_text(path: str | PathLike[str], most_bytes: int = MOST_BYTES) -> str:
    """The file's text, without a byte order mark and with every line ending as a line feed."""
    # An empty sample turns off the guessing by language, which misreads short formulas: the
    # first of these encodings that fits the bytes is taken.
    match = from_bytes(
        read_bytes(path, most_bytes),
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"],
        steps=1,
        chunk_size=0,
        preemptive_behaviour=False,
    ).best()
    if match is None or "\0" in str(match):
        raise InputError(f"{path} is not plain text; save it as UTF-8 text (a table as CSV)")
    return str(match).replace("\r\n", "\n").replace("\r", "\n")


def read_bytes(path: str | PathLike[str], most_bytes: int) -> bytes:
    try:
        with open(path, "rb") as stream:
            content = stream.read(most_bytes + 1)
    except FileNotFoundError:
        raise InputError(f"there is no file {path}") from None
    except OSError as error:
        raise InputError(
            f"cannot read {path}: {(error.strerror or 'unreadable').lower()}"
        ) from None
    if len(content) > most_bytes:
        raise InputError(f"{path} is larger than the limit of {most_bytes / 2**20:.3g} MiB")
    return content
