"""The redo log's two files, in which a commit costs one write and one sync.

A record is a salt, a CRC-32, its number, its length and its payload. The salt is random, and new
for each run, so neither an old record nor the body of a message can pass for one of this run's.
"""

import fcntl
import os
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Self
from zlib import crc32

from qmgr.home.location import sync_folder
from qmgr.mqi import limits

_SALT_BYTES = 8
_HEAD = struct.Struct(f">{_SALT_BYTES}sIQI")
# A sync is dearer if the file has grown, so it grows seldom.
_GROWTH = 256 * limits.KIB


class Mark(NamedTuple):
    """A place in a log: just after the record with this number."""

    salt: bytes
    number: int

    def __str__(self) -> str:
        return f"{self.salt.hex()} {self.number}"

    @classmethod
    def parse(cls, text: str) -> Self:
        """It raises `ValueError`."""
        salt, number = text.split()
        if len(salt) != 2 * _SALT_BYTES:
            raise ValueError(text)
        return cls(bytes.fromhex(salt), int(number))


def paths(store: Path) -> tuple[Path, Path]:
    return Path(f"{store}-redo0"), Path(f"{store}-redo1")


class RedoLog:
    """A new, empty log. Records go to one file until `switch`, and then over those in the other."""

    def __init__(self, store: Path) -> None:
        self._salt, self._number = os.urandom(_SALT_BYTES), 0
        self._file, self._other = (_File(each) for each in paths(store))
        self.used = 0
        sync_folder(store.parent)

    @property
    def end(self) -> Mark:
        return Mark(self._salt, self._number)

    def append(self, payload: bytes) -> None:
        """Return only when it is on the disk."""
        self._number = number = self._number + 1
        head = _HEAD.pack(self._salt, crc32(payload, number), number, len(payload))
        self.used = self._file.write(head + payload, self.used)

    def switch(self) -> None:
        """Nothing in the other file may be needed any more."""
        self._file, self._other, self.used = self._other, self._file, 0

    def shrink(self) -> None:
        """Nothing in either file may be needed any more."""
        self.used = 0
        self._file.empty()
        self._other.empty()

    def close(self) -> None:
        self._file.close()
        self._other.close()


class _File:
    def __init__(self, path: Path) -> None:
        self._descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_TRUNC, 0o600)
        self._size = 0

    def write(self, data: bytes, offset: int) -> int:
        """Write and sync. Return the offset that follows."""
        end = offset + len(data)
        if end > self._size:
            data, self._size = data + bytes(_GROWTH), end + _GROWTH
        while (written := os.pwrite(self._descriptor, data, offset)) < len(data):
            data, offset = data[written:], offset + written
        sync(self._descriptor)
        return end

    def empty(self) -> None:
        if self._size:
            os.ftruncate(self._descriptor, 0)
            self._size = 0

    def close(self) -> None:
        os.close(self._descriptor)


def sync(descriptor: int) -> None:
    if sys.platform == "darwin":
        # No other call empties the drive's cache.
        fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    else:
        os.fdatasync(descriptor)


def read(store: Path, after: Mark) -> tuple[list[bytes], str | None]:
    """Return the payloads of the sound records, in order, and what is wrong with the log.

    A record is written only once the one before is synced. So the last may have been torn by a
    power cut, unacknowledged, but if any other is missing then the disk has damaged it.
    """
    found: dict[int, bytes] = {}
    flaw = None
    for path in paths(store):
        try:
            found.update(_records(path.read_bytes(), after))
        except FileNotFoundError:
            flaw = f"{path.name} is missing, and may have held its latest commits"
    if lost := max(found, default=after.number) - after.number - len(found):
        flaw = flaw or f"its redo log has lost {lost} of its latest commits"
    return [found[number] for number in sorted(found)], flaw


def _records(data: bytes, after: Mark) -> Iterator[tuple[int, bytes]]:
    offset = 0
    while 0 <= (offset := data.find(after.salt, offset)) <= len(data) - _HEAD.size:
        _, checksum, number, length = _HEAD.unpack_from(data, offset)
        start = offset + _HEAD.size
        payload = data[start : start + length] if number > after.number else b""
        if payload and crc32(payload, number) == checksum:
            yield number, payload
            offset = start + length
        else:
            offset += 1
