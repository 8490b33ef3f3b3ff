"""Whether a queue manager runs. A file lock is the truth, since no crash can leave one held."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import Enum
from typing import NamedTuple

from qmgr.home.location import Location, write_whole

_PID_WIDTH = 12


class State(Enum):
    STARTING = "Starting"
    RUNNING = "Running"
    QUIESCING = "Quiescing"
    ENDING_IMMEDIATELY = "Ending immediately"
    ENDING_PREEMPTIVELY = "Ending pre-emptively"
    ENDED_NORMALLY = "Ended normally"
    ENDED_IMMEDIATELY = "Ended immediately"
    ENDED_PREEMPTIVELY = "Ended pre-emptively"
    ENDED_UNEXPECTEDLY = "Ended unexpectedly"
    UNKNOWN = "Status not available"

    @property
    def active(self) -> bool:
        return not self.name.startswith(("ENDED", "UNKNOWN"))


class Status(NamedTuple):
    state: State
    pid: int


class AlreadyRunning(Exception):
    """Another process holds the queue manager's lock."""


def record(location: Location, state: State) -> None:
    """Only the holder of the lock may call this."""
    write_whole(location.state, f"{state.name} {os.getpid()}\n", sync=not location.scratch)


def recorded(location: Location) -> Status:
    with suppress(OSError, ValueError, KeyError):
        name, pid = location.state.read_text(encoding="ascii").split()
        return Status(State[name], int(pid))
    return Status(State.UNKNOWN, 0)


def status(location: Location) -> Status:
    with _lock_file(location) as lock:
        # While we share the lock nobody can start, so the record cannot change under us.
        if _try(lock, fcntl.LOCK_SH):
            state = recorded(location).state
            return Status(State.ENDED_UNEXPECTEDLY if state.active else state, 0)
        holder = os.pread(lock, _PID_WIDTH, 0).strip()
    pid, found = int(holder) if holder.isdigit() else 0, recorded(location)
    if found.pid == pid:
        return Status(found.state if found.state.active else State.QUIESCING, pid)
    # The record is an earlier instance's: this one is only just starting, or its disk is full.
    return Status(
        State.RUNNING if location.socket.exists() and not found.state.active else State.STARTING,
        pid,
    )


@contextmanager
def sole_instance(location: Location) -> Iterator[None]:
    """Hold the lock for a block, or raise `AlreadyRunning`."""
    with _lock_file(location) as lock:
        while not _try(lock, fcntl.LOCK_EX):
            # Onlookers share the lock for a moment. Only an instance keeps us from sharing it too.
            if not _try(lock, fcntl.LOCK_SH):
                raise AlreadyRunning(location.name)
            fcntl.flock(lock, fcntl.LOCK_UN)
            time.sleep(0.001)
        # Overwritten in place, which works even on a full disk.
        os.pwrite(lock, b"%*d" % (_PID_WIDTH, os.getpid()), 0)
        yield


def wait_until_ended(location: Location, seconds: float = float("inf")) -> bool:
    deadline = time.monotonic() + seconds
    with _lock_file(location) as lock:
        while not _try(lock, fcntl.LOCK_SH):
            if time.monotonic() > deadline:
                return False
            time.sleep(0.005)
    return True


@contextmanager
def _lock_file(location: Location) -> Iterator[int]:
    descriptor = os.open(location.lock, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _try(lock: int, how: int) -> bool:
    try:
        fcntl.flock(lock, how | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
