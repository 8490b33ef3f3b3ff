"""The SQLite file gives back the disk that drained messages used."""

import os

import pytest

from qmgr.mqi import limits
from qmgr.store import redo
from tests.support.waiting import until


@pytest.fixture
def daemon_url():
    return None


def test_an_idle_store_shrinks_and_keeps_the_messages_whose_pages_it_moves(daemon, qm):
    qm.mqsc("DEFINE QLOCAL(Q) DEFPSIST(YES)\nDEFINE QLOCAL(KEPT) DEFPSIST(YES)")
    kept = [os.urandom(100_000) for _ in range(10)]
    for _ in range(24):
        qm.put1("Q", bytes(limits.MIB))
    for body in kept:
        qm.put1("KEPT", body)
    until(lambda: daemon.location.store.stat().st_size > 20 * limits.MIB)

    qm.mqsc("CLEAR QLOCAL(Q)")
    files = [daemon.location.store, *redo.paths(daemon.location.store)]
    until(lambda: sum(each.stat().st_size for each in files) < 11 * limits.MIB)
    qm.put1("KEPT", b"later")
    daemon.crash_and_restart()

    queue = daemon.connect().open("KEPT")
    assert [queue.get().body for _ in range(queue.depth)] == [*kept, b"later"]
