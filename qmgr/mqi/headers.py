"""The chain of MQ headers ahead of a message's data. Each describes the part that follows it."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from qmgr.mqi import limits
from qmgr.mqi.dead_letter import DLH, FORMAT_DEAD_LETTER
from qmgr.mqi.errors import MQError
from qmgr.mqi.layouts import Layout
from qmgr.mqi.message import Descriptor, Message
from qmgr.mqi.names import quote, trim
from qmgr.mqi.reasons import Reason
from qmgr.mqi.transmission import FORMAT_TRANSMISSION, XQH

FORMAT_RFH = "MQHRF"
FORMAT_RFH2 = "MQHRF2"
FORMAT_EXTENSION = "MQHMDE"

# StrucId, Version, StrucLength, Encoding, CodedCharSetId, Format, Flags.
_COMMON = "4t i i i i 8t i"
RFH = Layout(_COMMON)
_LINK = Layout("i i 8t")


class Kind(NamedTuple):
    """`link` is the offset of its Encoding, CodedCharSetId and Format.

    A `sized` header has its length in its third field.
    """

    eyecatcher: str
    version: int
    layout: Layout
    link: int
    sized: bool
    reason: Reason


KINDS = {
    FORMAT_RFH: Kind("RFH", 1, RFH, 12, True, Reason.RFH_ERROR),
    FORMAT_RFH2: Kind("RFH", 2, RFH, 12, True, Reason.RFH_ERROR),
    FORMAT_EXTENSION: Kind("MDE", 2, Layout(f"{_COMMON} 24s i i i i"), 12, True, Reason.MDE_ERROR),
    FORMAT_DEAD_LETTER: Kind("DLH", 1, DLH, 108, False, Reason.DLH_ERROR),
    FORMAT_TRANSMISSION: Kind("XQH", 1, XQH, 128, False, Reason.XQH_ERROR),
}
# A quick test for a format that may be among them, padded or not.
PREFIXES = tuple(KINDS)


class Header(NamedTuple):
    """One header's bytes, and a descriptor that has its format, encoding and character set."""

    described_by: Descriptor
    data: bytes

    @property
    def format(self) -> str:
        return trim(self.described_by.format)

    @property
    def kind(self) -> Kind:
        return KINDS[self.format]

    def follower(self) -> Descriptor:
        """Describe what comes next."""
        own = self.described_by
        encoding, ccsid, name = _LINK.unpack(self.data, own, self.kind.link)
        # Zero and MQCCSI_INHERIT both mean the header's own character set.
        return replace(own, encoding=encoding, ccsid=ccsid if ccsid > 0 else own.ccsid, format=name)

    def leading_to(self, follower: Descriptor) -> bytes:
        """Its bytes, altered only if they do not describe this follower already."""
        now, at = self.follower(), self.kind.link
        wanted = follower.encoding, follower.ccsid, trim(follower.format)
        if (now.encoding, now.ccsid, now.format) == wanted:
            return self.data
        return self.data[:at] + _LINK.pack(wanted, self.described_by) + self.data[at + _LINK.size :]


def read(body: bytes, described_by: Descriptor, offset: int = 0) -> Header:
    """Read the header that the descriptor announces. Its format must be among the `KINDS`."""
    name = trim(described_by.format)
    kind = KINDS[name]
    try:
        eyecatcher, version, third, *_ = kind.layout.unpack(body, described_by, offset)
        if (eyecatcher, version) != (kind.eyecatcher, kind.version):
            raise ValueError(
                f"it starts {quote(eyecatcher)}, version {version},"
                f" not {quote(kind.eyecatcher)}, version {kind.version}"
            )
        length = third if kind.sized else kind.layout.size
        if not kind.layout.size <= length <= min(len(body), limits.HEADER_BYTES) - offset:
            raise ValueError(
                f"its length of {length} does not fit the message,"
                f" or takes the headers past {limits.HEADER_BYTES} bytes"
            )
    except ValueError as error:
        raise MQError(kind.reason, f"the {name} header is malformed: {error}") from None
    return Header(described_by, body[offset : offset + length])


class Chain(NamedTuple):
    """`data` is what follows the headers. If a `fault` ended them, it starts with the bad one."""

    headers: list[Header]
    described_by: Descriptor
    data: memoryview
    fault: MQError | None


def split(message: Message) -> Chain:
    headers: list[Header] = []
    md, offset, fault = message.descriptor, 0, None
    try:
        while kind := KINDS.get(trim(md.format)):
            if len(headers) == limits.HEADERS:
                raise MQError(kind.reason, f"the message has more than {limits.HEADERS} headers")
            header = read(message.body, md, offset)
            headers.append(header)
            md, offset = header.follower(), offset + len(header.data)
    except MQError as error:
        fault = error
    return Chain(headers, md, memoryview(message.body)[offset:], fault)


def join(
    headers: Sequence[Header], described_by: Descriptor, data: bytes | memoryview
) -> tuple[bytes, Descriptor]:
    """Link headers to each other and to their data. Return the body and its descriptor."""
    parts = [data]
    for header in reversed(headers):
        parts.append(header.leading_to(described_by))
        described_by = header.described_by
    return b"".join(reversed(parts)), described_by
