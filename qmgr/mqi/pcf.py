"""Programmable command format: an MQCFH, and the parameter structures that follow it.

Strings keep their padding, so that a message which is unpacked and packed again says the same.
"""

import struct
from collections.abc import Sequence
from enum import IntEnum

from msgspec import Struct

from qmgr.mqi import ccsid as ccsids
from qmgr.mqi import limits
from qmgr.mqi.errors import MQError
from qmgr.mqi.message import LITTLE_ENDIAN
from qmgr.mqi.reasons import Reason

FORMAT_ADMIN = "MQADMIN"
FORMAT_EVENT = "MQEVENT"
FORMAT_PCF = "MQPCF"
FORMATS = (FORMAT_ADMIN, FORMAT_EVENT, FORMAT_PCF)
HEADER_SIZE = 36


class Type(IntEnum):
    """The MQCFT_* that an MQCFH may have."""

    NONE = 0
    COMMAND = 1
    RESPONSE = 2
    EVENT = 7
    USER = 8
    TRACE_ROUTE = 10
    REPORT = 12
    COMMAND_XR = 16
    XR_MSG = 17
    XR_ITEM = 18
    XR_SUMMARY = 19
    STATISTICS = 21
    ACCOUNTING = 22
    APP_ACTIVITY = 26
    STATUS = 27


class Comparison(IntEnum):
    """MQCFOP_*, named as in MQSC's WHERE."""

    LT = 1
    EQ = 2
    LE = 3
    GT = 4
    NE = 5
    GE = 6
    CT = 10
    EX = 13
    LK = 18
    NL = 21
    CTG = 26
    EXG = 29


class Integer(Struct, frozen=True):
    """MQCFIN."""

    id: int
    value: int


class Integer64(Struct, frozen=True):
    """MQCFIN64."""

    id: int
    value: int


class IntegerList(Struct, frozen=True):
    """MQCFIL."""

    id: int
    value: tuple[int, ...]


class Integer64List(Struct, frozen=True):
    """MQCFIL64."""

    id: int
    value: tuple[int, ...]


class String(Struct, frozen=True):
    """MQCFST."""

    id: int
    value: str


class StringList(Struct, frozen=True):
    """MQCFSL. Packing pads the strings with blanks to the length of the longest."""

    id: int
    value: tuple[str, ...]


class Bytes(Struct, frozen=True):
    """MQCFBS."""

    id: int
    value: bytes


class IntegerFilter(Struct, frozen=True):
    """MQCFIF."""

    id: int
    comparison: Comparison
    value: int


class StringFilter(Struct, frozen=True):
    """MQCFSF."""

    id: int
    comparison: Comparison
    value: str


class BytesFilter(Struct, frozen=True):
    """MQCFBF."""

    id: int
    comparison: Comparison
    value: bytes


class Group(Struct, frozen=True):
    """MQCFGR, with the parameters that it counts."""

    id: int
    value: "tuple[Parameter, ...]"


AnyFilter = IntegerFilter | StringFilter | BytesFilter
Parameter = (
    Integer | Integer64 | IntegerList | Integer64List | String | StringList | Bytes | Group
) | AnyFilter


class Pcf(Struct, frozen=True):
    """One message: the fields of its MQCFH, and its parameters."""

    type: Type
    command: int
    parameters: Sequence[Parameter] = ()
    completion: int = 0
    reason: int = 0
    sequence: int = 1
    last: bool = True
    version: int = 1


def pack(message: Pcf, encoding: int = LITTLE_ENDIAN, ccsid: int = ccsids.UTF_8) -> bytes:
    """Raise `MQError` if the encoding or CCSID is unknown, or the CCSID lacks a character."""
    writer = _Writer(encoding, ccsid)
    writer.integers(message.type, HEADER_SIZE, message.version, message.command, message.sequence)
    writer.integers(message.last, message.completion, message.reason, len(message.parameters))
    for parameter in message.parameters:
        writer.parameter(parameter)
    return bytes(writer.data)


def unpack(data: bytes, encoding: int = LITTLE_ENDIAN, ccsid: int = ccsids.UTF_8) -> Pcf:
    """Read a whole message, or raise `MQError` with the MQRCCF reason for what is wrong."""
    message, rest = split(data, encoding, ccsid)
    if rest:
        cause = f"{len(rest)} bytes follow the last parameter that the MQCFH counts"
        raise MQError(Reason.MSG_LENGTH_ERROR, cause)
    return message


def split(data: bytes, encoding: int, ccsid: int) -> tuple[Pcf, bytes]:
    """Like `unpack`, but return whatever follows the parameters as well."""
    reader = _Reader(data, encoding, ccsid)
    return reader.message(), data[reader.offset :]


def command_of(data: bytes, encoding: int) -> int:
    """The Command field of a message that may be malformed, or 0 if it has none."""
    try:
        return int(struct.unpack_from(f"{_byte_order(encoding)}4i", data)[-1])
    except (struct.error, MQError):
        return 0


class _Shape(Struct, frozen=True):
    """A structure's MQCFT_*, its name, and the size of its fixed part."""

    code: int
    name: str
    size: int

    def reason(self, ending: str) -> Reason:
        """The 64-bit structures have no reason codes of their own."""
        return Reason[f"{self.name.removeprefix('MQ').removesuffix('64')}_{ending}"]


_SHAPES: dict[type[Parameter], _Shape] = {
    Integer: _Shape(3, "MQCFIN", 16),
    String: _Shape(4, "MQCFST", 20),
    IntegerList: _Shape(5, "MQCFIL", 16),
    StringList: _Shape(6, "MQCFSL", 24),
    Bytes: _Shape(9, "MQCFBS", 16),
    IntegerFilter: _Shape(13, "MQCFIF", 20),
    StringFilter: _Shape(14, "MQCFSF", 24),
    BytesFilter: _Shape(15, "MQCFBF", 20),
    Group: _Shape(20, "MQCFGR", 16),
    Integer64: _Shape(23, "MQCFIN64", 24),
    Integer64List: _Shape(25, "MQCFIL64", 16),
}
_BY_CODE = {shape.code: shape for shape in _SHAPES.values()}


class Fault(MQError):
    """A refusal that the parameter with this id is to blame for."""

    def __init__(self, reason: Reason, parameter: int, explanation: str) -> None:
        super().__init__(reason, explanation)
        self.parameter = parameter


def wrong_comparison(given: AnyFilter, cause: str) -> Fault:
    return Fault(_SHAPES[type(given)].reason("OPERATOR_ERROR"), given.id, cause)


def unexpected(parameter: Parameter, cause: str) -> Fault:
    """The refusal of a well-formed parameter that does not belong in its command."""
    shape = _SHAPES[type(parameter)]
    cause = f"{shape.name} parameter {parameter.id} {cause}"
    return Fault(shape.reason("PARM_ID_ERROR"), parameter.id, cause)


def _byte_order(encoding: int) -> str:
    """An encoding that leaves integers undefined is taken to be ours."""
    if encoding & 0xF > 2:
        raise MQError(Reason.ENCODING_ERROR, f"encoding {encoding} names no order for integers")
    return ">" if encoding & 0xF == 1 else "<"


def _codec(ccsid: int) -> str:
    try:
        return ccsids.codec(ccsid)
    except LookupError as error:
        raise MQError(Reason.CCSID_ERROR, str(error)) from None


class _Writer:
    def __init__(self, encoding: int, ccsid: int) -> None:
        self._order, self._ccsid, self._codec = _byte_order(encoding), ccsid, _codec(ccsid)
        self.data = bytearray()

    def integers(self, *values: int) -> None:
        self.data += self._array("i", values)

    def parameter(self, parameter: Parameter) -> None:
        fields: tuple[int, ...]
        tail = b""
        match parameter:
            case Integer():
                fields = (parameter.value,)
            case String():
                tail = self._text(parameter.value)
                fields = self._ccsid, len(tail)
            case Integer64():
                fields, tail = (0,), self._array("q", (parameter.value,))
            case IntegerList():
                fields = len(parameter.value), *parameter.value
            case Integer64List():
                fields, tail = (len(parameter.value),), self._array("q", parameter.value)
            case StringList():
                tail, width = self._texts(parameter.value)
                fields = self._ccsid, len(parameter.value), width
            case Bytes():
                fields, tail = (len(parameter.value),), parameter.value
            case IntegerFilter():
                fields = parameter.comparison, parameter.value
            case StringFilter():
                tail = self._text(parameter.value)
                fields = parameter.comparison, self._ccsid, len(tail)
            case BytesFilter():
                fields, tail = (parameter.comparison, len(parameter.value)), parameter.value
            case Group():
                fields = (len(parameter.value),)
        tail += bytes(-len(tail) % 4)
        length = 4 * (3 + len(fields)) + len(tail)
        self.integers(_SHAPES[type(parameter)].code, length, parameter.id, *fields)
        self.data += tail
        if isinstance(parameter, Group):
            for member in parameter.value:
                self.parameter(member)

    def _array(self, code: str, values: Sequence[int]) -> bytes:
        return struct.pack(f"{self._order}{len(values)}{code}", *values)

    def _texts(self, texts: Sequence[str]) -> tuple[bytes, int]:
        """They are padded to one width, which is returned too."""
        blank, joined = self._text(" "), "".join(texts)
        if joined.isascii() and len(set(map(len, texts))) == 1:
            # A list of every queue's name is like this, and must not take a call for each.
            return self._text(joined), len(texts[0]) * len(blank)
        encoded = [self._text(each) for each in texts]
        width = max(map(len, encoded), default=0)
        padded = (each + blank * ((width - len(each)) // len(blank)) for each in encoded)
        return b"".join(padded), width

    def _text(self, text: str) -> bytes:
        try:
            return text.encode(self._codec)
        except UnicodeEncodeError as error:
            cause = f"CCSID {self._ccsid} has no {text[error.start]!r}"
            raise MQError(Reason.CHAR_CONVERSION_ERROR, cause) from None


class _Reader:
    def __init__(self, data: bytes, encoding: int, ccsid: int) -> None:
        self._data, self._order, self._ccsid = data, _byte_order(encoding), ccsid
        self._allowance = limits.PCF_VALUES
        self.offset = 0

    def message(self) -> Pcf:
        self._need(HEADER_SIZE, "the MQCFH")
        fields = self._array("i", 9, self._data)
        kind, length, version, command, sequence, control, completion, reason, count = fields
        for valid, field, value, refusal in (
            (kind in set(Type), "Type", kind, Reason.CFH_TYPE_ERROR),
            (length == HEADER_SIZE, "StrucLength", length, Reason.CFH_LENGTH_ERROR),
            (1 <= version <= 3, "Version", version, Reason.CFH_VERSION_ERROR),
            (control in (0, 1), "Control", control, Reason.CFH_CONTROL_ERROR),
        ):
            if not valid:
                raise MQError(refusal, f"the MQCFH cannot have a {field} of {value}")
        self.offset = HEADER_SIZE
        self._spend(count, Reason.CFH_PARM_COUNT_ERROR)
        parameters = tuple(self._parameter(0) for _ in range(count))
        last = bool(control)
        return Pcf(Type(kind), command, parameters, completion, reason, sequence, last, version)

    def _parameter(self, depth: int) -> Parameter:
        self._need(8, "a parameter that is counted")
        code, length = struct.unpack_from(f"{self._order}2i", self._data, self.offset)
        if (shape := _BY_CODE.get(code)) is None:
            cause = f"the structure at byte {self.offset} has the unknown type {code}"
            raise MQError(Reason.STRUCTURE_TYPE_ERROR, cause)
        where = f"the {shape.name} at byte {self.offset}"
        misfit = MQError(
            shape.reason("LENGTH_ERROR"), f"{where} cannot have a StrucLength of {length}"
        )
        if length < shape.size or length % 4:
            raise misfit
        self._need(length, where)
        body = self._data[self.offset + 8 : self.offset + length]
        self.offset += length
        fields, tail = self._array("i", shape.size // 4 - 2, body), body[shape.size - 8 :]

        def leading(size: int, reason: Reason) -> bytes:
            if size < 0:
                raise MQError(reason, f"{where} has a string of length {size}")
            if size > len(tail):
                raise misfit
            return tail[:size]

        def numbers(letter: str, count: int) -> tuple[int, ...]:
            self._spend(count, Reason.CFIL_COUNT_ERROR)
            if count * struct.calcsize(letter) != len(tail):
                raise misfit
            return self._array(letter, count, tail)

        def comparison(number: int) -> Comparison:
            if number not in set(Comparison):
                reason = shape.reason("OPERATOR_ERROR")
                raise MQError(reason, f"{where} has the unknown operator {number}")
            return Comparison(number)

        match shape.name, fields:
            case "MQCFIN", (number, value) if not tail:
                return Integer(number, value)
            case "MQCFIN64", (number, *_) if not tail:
                return Integer64(number, self._array("q", 1, body[8:])[0])
            case "MQCFIL", (number, count):
                return IntegerList(number, numbers("i", count))
            case "MQCFIL64", (number, count):
                return Integer64List(number, numbers("q", count))
            case "MQCFST", (number, ccsid, size):
                text = leading(size, Reason.CFST_STRING_LENGTH_ERR)
                return String(number, self._text(text, ccsid))
            case "MQCFSL", (number, ccsid, count, size):
                self._spend(count, Reason.CFSL_COUNT_ERROR)
                text = leading(min(size, 0) or count * size, Reason.CFSL_STRING_LENGTH_ERR)
                texts = (text[index * size : (index + 1) * size] for index in range(count))
                return StringList(number, tuple(self._text(each, ccsid) for each in texts))
            case "MQCFBS", (number, size):
                return Bytes(number, leading(size, Reason.CFBS_STRING_LENGTH_ERR))
            case "MQCFIF", (number, operator, value) if not tail:
                return IntegerFilter(number, comparison(operator), value)
            case "MQCFSF", (number, operator, ccsid, size):
                text = leading(size, Reason.CFSF_FILTER_VAL_LEN_ERR)
                return StringFilter(number, comparison(operator), self._text(text, ccsid))
            case "MQCFBF", (number, operator, size):
                octets = leading(size, Reason.CFBF_FILTER_VAL_LEN_ERR)
                return BytesFilter(number, comparison(operator), octets)
            case "MQCFGR", (number, count) if not tail:
                if depth == limits.PCF_DEPTH:
                    raise MQError(
                        shape.reason("PARM_ID_ERROR"), f"{where} is inside {depth} other groups"
                    )
                self._spend(count, Reason.CFGR_PARM_COUNT_ERROR)
                return Group(number, tuple(self._parameter(depth + 1) for _ in range(count)))
        raise misfit

    def _need(self, size: int, what: str) -> None:
        if self.offset + size > len(self._data):
            cause = f"the message ends after {len(self._data)} bytes, before the end of {what}"
            raise MQError(Reason.MSG_LENGTH_ERROR, cause)

    def _spend(self, count: int, reason: Reason) -> None:
        """Counts are the sender's word, and empty strings take no room."""
        if not 0 <= count <= self._allowance:
            cause = f"a count is {count}, and a message holds 0 to {limits.PCF_VALUES} values"
            raise MQError(reason, cause)
        self._allowance -= count

    def _array(self, code: str, count: int, data: bytes) -> tuple[int, ...]:
        return struct.unpack_from(f"{self._order}{count}{code}", data)

    def _text(self, data: bytes, ccsid: int) -> str:
        """A C program may leave anything at all after a string's terminator."""
        ccsid = ccsid or self._ccsid
        for candidate in data, data.partition(b"\0")[0]:
            try:
                return candidate.decode(_codec(ccsid))
            except UnicodeDecodeError:
                continue
        raise MQError(Reason.CCSID_ERROR, f"a string is not valid text in CCSID {ccsid}")
