"""Turns the lines of a dump file into messages, one at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import msgspec

from qmgr.mqi import ccsid, limits
from qmgr.mqi.errors import MQError
from qmgr.mqi.message import Descriptor, Message
from qmgr.mqi.names import quote
from qmgr.mqi.properties import measure
from qmgr_cli.message_dump.layout import (
    FIELDS,
    MARK,
    PROPERTY_TYPES,
    VERSION,
    checksums,
    unquoted,
)

# JSON can take six characters to spell one byte of a property.
LONGEST_LINE = 6 * limits.MESSAGE_BYTES + limits.MIB

_FIELD_TYPES = {field.name: field.type for field in msgspec.structs.fields(Descriptor)}
_PROPERTY_TYPES = {kind.word: kind for kind in PROPERTY_TYPES.values()}
_IF_EDITED = "if it was edited on purpose, add --edited"
_UNFINISHED = (
    "the dump stops without its end mark. It was cut short, or is still being written, or dmpmqmsg"
    " was killed; if that had -I, the last messages here may also still be on their queue"
)


@dataclass(frozen=True)
class Found:
    """A message is `altered` if its body is as it was saved, and something else is not."""

    message: Message
    altered: bool = False


@dataclass(frozen=True)
class Damage:
    """A fault in a message, or else between two. Reading can go on after it."""

    line: int
    cause: str
    in_message: bool
    at_end: bool = False


def read(lines: Iterable[str], *, verify: bool = True) -> Iterator[Found | Damage]:
    """Without `verify`, checksums and counts are ignored. A dump must still have its end."""
    reader = _Reader(verify)
    for line in lines:
        reader.feed(line)
        if reader.results:
            yield from reader.results
            reader.results.clear()
    reader.end_dump(at_end=True)
    yield from reader.results


class _Draft:
    """The message whose lines are being read."""

    def __init__(self) -> None:
        self.fields: dict[str, Any] = {}
        self.properties: dict[str, Any] = {}
        self.codes: set[str] = set()
        self.body = bytearray()
        self.last_data_key = ""
        self.damage: Damage | None = None

    def message(self) -> Message:
        return Message(bytes(self.body), Descriptor(**self.fields), self.properties)

    def add_attribute(self, code: str, text: str) -> None:
        self.codes.add(code)
        if code in FIELDS:
            self._set(code, FIELDS[code].read(text))
        elif code != "VER":
            raise ValueError("no field of the descriptor has this code")

    def add_exact(self, text: str) -> None:
        code, _, value = text.partition(" ")
        if code not in FIELDS:
            raise ValueError("no field of the descriptor has this code")
        self._set(code, unquoted(value))

    def _set(self, code: str, value: object) -> None:
        name = FIELDS[code].name
        self.fields[name] = msgspec.convert(value, _FIELD_TYPES[name], builtin_types=(bytes,))

    def add_property(self, text: str) -> None:
        name, _, text = text.partition(" ")
        word, _, text = text.partition(" ")
        if word not in _PROPERTY_TYPES:
            raise ValueError(f"the type is not one of {', '.join(_PROPERTY_TYPES)}")
        value = _PROPERTY_TYPES[word].read(text)
        measure({name: value})
        self.properties[name] = value

    def add_data(self, key: str, text: str) -> None:
        previous, self.last_data_key = self.last_data_key, key
        if len(self.body) > limits.MESSAGE_BYTES:
            raise ValueError(f"no message may pass {limits.MESSAGE_BYTES} bytes")
        if key == "X":
            try:
                self.body += bytes.fromhex(text.partition("<")[0])
            except ValueError:
                raise ValueError("the data is not pairs of hexadecimal digits") from None
        elif key == "T":
            self.body += self._encode("\n" + text if previous == "T" else text)
        else:
            text = text.strip()
            if len(text) < 2 or not text[0] == text[-1] == '"':
                raise ValueError("the data is not between straight double quotes")
            self.body += self._encode(text[1:-1])

    def _encode(self, text: str) -> bytes:
        """ASCII stands for its own bytes, whatever the message's character set."""
        if text.isascii():
            return text.encode()
        return text.encode(ccsid.codec(self.fields.get("ccsid", ccsid.UTF_8)))


class _Reader:
    """`_count` is of the messages since our `begin` mark, and None outside a dump that has one."""

    def __init__(self, verify: bool) -> None:
        self.results: list[Found | Damage] = []
        self._verify = verify
        self._line = 0
        self._draft: _Draft | None = None
        self._count: int | None = None

    def feed(self, line: str) -> None:
        self._line += 1
        try:
            # Files that are joined with cat bring their byte order marks along.
            self._interpret(line.removeprefix("\ufeff"))
        except MQError as error:
            self._fault(f"{quote(line.rstrip())}: {error.explanation}")
        except (ValueError, LookupError, OverflowError, msgspec.ValidationError) as error:
            self._fault(f"{quote(line.rstrip())}: {error}")

    def end_dump(self, *, at_end: bool) -> None:
        if self._count is None:
            self._end_message()
        else:
            self.results.append(Damage(self._line, _UNFINISHED, bool(self._draft), at_end))
            self._draft = self._count = None

    def _interpret(self, line: str) -> None:
        key, _, text = line.partition(" ")
        if key in ("X", "S", "T"):
            self._current().add_data(key, text)
        elif key == "A":
            code, _, text = text.partition(" ")
            # The N line is optional, so an attribute that cannot be this message's starts the next.
            if self._draft and (self._draft.last_data_key or code in self._draft.codes):
                self._end_message()
            self._current().add_attribute(code, text)
        elif key.startswith(MARK):
            word, _, text = line.removeprefix(f"{MARK} ").strip().partition(" ")
            self._mark(word, text)
        elif line.rstrip() == "N":
            self._end_message()
            self._current()
        elif line.strip(" \t\x1a") and not line.startswith("*"):
            raise ValueError("a line of a dump starts with N, A, X, S, T or *, and a blank")

    def _mark(self, word: str, text: str) -> None:
        match word:
            case "property":
                self._current().add_property(text)
            case "exact":
                self._current().add_exact(text)
            case "begin":
                self.end_dump(at_end=False)
                if text != str(VERSION):
                    raise ValueError(f"this release reads version {VERSION} of the format")
                self._count = 0
            case "check":
                self._end_message(text.split() if self._verify else None)
            case "end":
                self._end_message()
                count, self._count = self._count, None
                if self._verify and count is not None and text != str(count):
                    raise ValueError(f"the messages before this number {count}; {_IF_EDITED}")
            case _:
                raise ValueError("this mark is not known")

    def _current(self) -> _Draft:
        self._draft = self._draft or _Draft()
        return self._draft

    def _end_message(self, expected: list[str] | None = None) -> None:
        if not (draft := self._draft):
            return
        message, altered = draft.message(), False
        if expected is not None:
            body, rest = checksums(message)
            if len(expected) != 2 or expected[0] != body:
                self._fault(f"the body does not match its checksum; {_IF_EDITED}")
            altered = expected[-1:] != [rest]
        elif self._verify and self._count is not None:
            self._fault(f"the message is cut short, for it has no checksum; {_IF_EDITED}")
        self.results.append(draft.damage or Found(message, altered))
        self._draft = None
        if self._count is not None:
            self._count += 1

    def _fault(self, cause: str) -> None:
        if not self._draft:
            self.results.append(Damage(self._line, cause, in_message=False))
        elif not self._draft.damage:
            self._draft.damage = Damage(self._line, cause, in_message=True)
