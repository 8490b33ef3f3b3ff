"""Finds scripts, and turns their bytes into lines of text, as they arrive."""

import codecs
import io
from collections.abc import Iterable, Iterator
from pathlib import Path

_LATIN_1_FALLBACK = "mqsc.latin-1"


def _read_as_latin_1(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return bytes(error.object[error.start : error.end]).decode("latin-1"), error.end


codecs.register_error(_LATIN_1_FALLBACK, _read_as_latin_1)


def script_files(paths: Iterable[Path]) -> Iterator[Path]:
    """Each file as it is given; and from each folder its `*.mqsc` files, in order of name."""
    for path in paths:
        if path.is_dir():
            yield from sorted(each for each in path.iterdir() if each.suffix.lower() == ".mqsc")
        else:
            yield path


def read_lines(stream: io.BufferedReader, max_length: int) -> Iterator[str]:
    """Yield lines without their ends, each in bounded memory.

    Of a line longer than `max_length` we keep enough to show that, and its last character that is
    not a blank, which may continue the command.

    The text is UTF-8, or UTF-16 if it starts with that byte order mark. Bytes that are not UTF-8
    are Latin-1, in which older scripts are written.
    """
    if not (start := stream.peek(2)):
        return
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = io.TextIOWrapper(stream, "utf-16", errors="replace")
    else:
        text = io.TextIOWrapper(stream, "utf-8-sig", errors=_LATIN_1_FALLBACK)
    while line := text.readline(max_length + 1):
        part, tail = line, ""
        while part and not part.endswith("\n") and len(part) > max_length:
            part = text.readline(max_length + 1)
            tail = part.rstrip(" \t\n")[-1:] or tail
        yield line.removesuffix("\n") + tail
