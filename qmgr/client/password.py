"""How a command asks for a password, which is never one of its arguments."""

import sys
from collections.abc import Iterator
from io import BufferedReader, RawIOBase
from typing import cast

from qmgr.mqi import limits
from qmgr.mqi.errors import MQError
from qmgr.mqi.reasons import Reason


def ask_password(prompt: str = "Enter password: ", lines: Iterator[str] | None = None) -> str:
    """Prompt on a terminal, or else take the first line of standard input.

    A command that decodes standard input for itself passes its `lines`.
    """
    if sys.stdin.isatty():
        from getpass import getpass

        try:
            return getpass(prompt)
        except (EOFError, UnicodeError):
            raise MQError(Reason.NOT_AUTHORIZED, "no password could be read") from None
    if (password := next(lines or _first_line(), None)) is None:
        cause = "standard input is empty, and its first line must be the password"
        raise MQError(Reason.NOT_AUTHORIZED, cause)
    return password


def _first_line() -> Iterator[str]:
    """Read past the buffer, which would take what follows from whoever reads the descriptor."""
    unbuffered = cast("BufferedReader[RawIOBase]", sys.stdin.buffer).raw
    if line := unbuffered.readline(limits.FIRST_FRAME_BYTES):
        yield line.decode("utf-8-sig", "surrogateescape").removesuffix("\n").removesuffix("\r")
