"""What the pytest fixture costs: once for a session, and then for each test."""

import time
from contextlib import closing
from statistics import median

from qmgr.testing import QueueManager

QUEUES = 50
_RESETS = 30
_MQSC = "\n".join(f"DEFINE QLOCAL(Q{number}) DEFPSIST(YES)" for number in range(QUEUES))


def cold_start_and_reset() -> tuple[float, float]:
    """Seconds for each. Before every reset, a test has left a message and a connection behind."""
    started = time.perf_counter()
    with closing(QueueManager(_MQSC)) as manager:
        cold, resets = time.perf_counter() - started, []
        for _ in range(_RESETS):
            connection = manager.connect()
            connection.put1("Q0", "left behind")
            started = time.perf_counter()
            manager.reset()
            resets.append(time.perf_counter() - started)
    return cold, median(resets)
