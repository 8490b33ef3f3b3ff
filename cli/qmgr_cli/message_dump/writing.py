"""Turns messages into the text of a dump file."""

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from qmgr.mqi import ccsid
from qmgr.mqi.message import Message
from qmgr.version import MQ_VERSION
from qmgr_cli.message_dump.layout import (
    AS_CHARACTERS,
    FIELDS,
    MARK,
    PROPERTY_TYPES,
    VERSION,
    checksums,
    quoted,
)

_DOTS = bytes(byte if 0x20 <= byte < 0x7F else ord(".") for byte in range(256))
_NOT_TEXT = r"\x00-\x1f\x7f-\x9f\udc80-\udcff"
# Editors drop blanks from the ends of lines, so a body that has any is not written as T lines.
_UNFIT_FOR_LINES = re.compile(rb"[^\n -~]| $", re.MULTILINE)


class Body(Enum):
    HEX = auto()
    HEX_BESIDE_TEXT = auto()
    STRINGS = auto()
    LINES = auto()


@dataclass(frozen=True)
class Style:
    """`width` is the characters of data on a line. `origin` says where the messages came from."""

    body: Body = Body.HEX
    width: int = 50
    header: bool = True
    descriptor: bool = True
    index: bool = False
    context_as_characters: bool = False
    origin: tuple[str, ...] = ()


def opening(style: Style) -> bytes:
    if not style.header:
        return b""
    title = f"* DMPMQMSG Version:{MQ_VERSION[0]}.{MQ_VERSION[1]} Created:{time.asctime()}"
    return _joined(title, f"{MARK} begin {VERSION}", *(f"* {each}" for each in style.origin), "")


def closing(style: Style, count: int) -> bytes:
    return _joined(f"{MARK} end {count}") if style.header else b""


def record(message: Message, index: int, style: Style) -> bytes:
    lines = [f"* Index {index}", "N"] if style.index else ["N"]
    if style.descriptor:
        lines += _descriptor(message, style)
        lines += _properties(message)
    else:
        message = Message(message.body)
    lines += _body(message, style)
    if style.header:
        lines.append(" ".join((MARK, "check", *checksums(message))))
    return _joined(*lines, "")


def _joined(*lines: str) -> bytes:
    return "\n".join((*lines, "")).encode()


def _descriptor(message: Message, style: Style) -> Iterator[str]:
    yield "A VER 2"
    for code in FIELDS:
        if code in AS_CHARACTERS.values():
            continue
        if style.context_as_characters:
            code = AS_CHARACTERS.get(code, code)
        field = FIELDS[code]
        value = getattr(message.descriptor, field.name)
        written = field.write(value)
        yield f"A {code} {written}"
        if field.read(written) != value:
            yield f"{MARK} exact {code} {quoted(value)}"


def _properties(message: Message) -> Iterator[str]:
    for name, value in message.properties.items():
        kind = PROPERTY_TYPES[type(value)]
        yield f"{MARK} property {name} {kind.word} {kind.write(value)}".rstrip(" ")


def _body(message: Message, style: Style) -> Iterator[str]:
    body, size = message.body, style.width // 2
    if not body:
        return
    if style.body is Body.HEX:
        yield _hex(body, size)
    elif style.body is Body.HEX_BESIDE_TEXT:
        for start in range(0, len(body), size):
            part = body[start : start + size]
            yield f"X {part.hex().upper():{size * 2}} <{part.translate(_DOTS).decode()}>"
    elif style.body is Body.LINES and not _UNFIT_FOR_LINES.search(body):
        yield "T " + body.decode().replace("\n", "\nT ")
    else:
        codec = "utf-8" if style.descriptor and message.descriptor.ccsid == ccsid.UTF_8 else "ascii"
        runs = rf"[^{_NOT_TEXT}]{{1,{style.width}}}|[{_NOT_TEXT}]{{1,{size}}}"
        for run in re.finditer(runs, body.decode(codec, "surrogateescape")):
            if run[0].isprintable():
                yield f'S "{run[0]}"'
            else:
                yield _hex(run[0].encode(codec, "surrogateescape"), size)


def _hex(data: bytes, size: int) -> str:
    return "X " + data.hex("\n", -size).upper().replace("\n", "\nX ")
