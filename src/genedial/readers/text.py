"""A file's text, within the stated limits."""

import zlib
from pathlib import Path

import smart_open
from bs4.dammit import UnicodeDammit

from genedial.errors import InputError

MOST_BYTES = 1_500_000_000  # on disk, and again once decompressed
MOST_GENES = 1_000_000
MOST_SAMPLES = 10_000


def check_size(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(f"{path}: larger than the limit of {MOST_BYTES / 1e9:g} GB, packed or unpacked.")


def check_file(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"{path}: no such file (looked for {path.absolute()}).")
    check_size(path, path.stat().st_size)


def read_text(path: Path) -> str:
    """Decompressed and decoded, with \\n ending each line."""
    check_file(path)
    data = bytearray()
    try:
        with smart_open.open(path.absolute(), "rb") as stream:
            while piece := stream.read(1 << 24):
                data += piece
                check_size(path, len(data))
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: cannot be read ({error}). If it was cut short, fetch it again.") from None
    text = UnicodeDammit(bytes(data), user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise InputError(f"{path}: not a text file. A compressed file needs a name that ends in .gz.")
    if "\r" in text:  # a lone carriage return ends a line only where nothing else does
        text = text.replace("\r\n", "\n").replace("\r", " " if "\n" in text else "\n")
    return text
