"""The redo log's two files, in which a commit costs one write and one sync.

A record is a salt, a CRC-32, its number, its length and its payload. The salt is random, and new
for each run, so neither an old record nor the body of a message can pass for one of this run's.
"""

import os
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from qmgr.home.location import sync_file, sync_folder
from qmgr.mqi import limits
from qmgr.store import rows

MARK = "redo"

_SALT_BYTES = 8
_GUARD = struct.Struct(f">{_SALT_BYTES}sI")
_PLACE = struct.Struct(">QI")
# A sync is dearer if the file has grown, so it grows seldom.
_GROWTH = 256 * limits.KIB


class Mark(NamedTuple):
    """A place in a log: just after the record with this number."""

    salt: bytes
    number: int


def mark_fact(mark: Mark | None) -> tuple[str, ...]:
    """The row by which the tables say how much of a log they have, or that there is no log."""
    return rows.seal(MARK, f"{mark.salt.hex()} {mark.number}" if mark else "")


def mark_in(facts: Iterable[tuple[object, ...]]) -> Mark | None:
    """Raise `ValueError` if it is damaged or missing."""
    (fact,) = (rows.unseal(each) for each in facts if each[0] == MARK)
    if fact is None:
        raise ValueError(MARK)
    salt, _, number = fact[1].partition(" ")
    return Mark(bytes.fromhex(salt), int(number)) if salt else None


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
        self._number += 1
        place = _PLACE.pack(self._number, len(payload))
        guard = _GUARD.pack(self._salt, crc32(payload, crc32(place)))
        self.used = self._file.write(guard + place + payload, self.used)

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
        sync_file(self._descriptor)
        return end

    def empty(self) -> None:
        if self._size:
            os.ftruncate(self._descriptor, 0)
            self._size = 0

    def close(self) -> None:
        os.close(self._descriptor)


def read(store: Path, after: Mark) -> tuple[dict[int, bytes], str | None]:
    """Return the sound records' payloads, in order of number, and what is wrong with the log.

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
    return dict(sorted(found.items())), flaw


def _records(data: bytes, after: Mark) -> Iterator[tuple[int, bytes]]:
    offset, head = 0, _GUARD.size + _PLACE.size
    while 0 <= (offset := data.find(after.salt, offset)) <= len(data) - head:
        _, checksum = _GUARD.unpack_from(data, offset)
        number, length = _PLACE.unpack_from(data, offset + _GUARD.size)
        end = offset + head + length
        if number > after.number and crc32(data[offset + _GUARD.size : end]) == checksum:
            yield number, data[offset + head : end]
            offset = end
        else:
            offset += 1
