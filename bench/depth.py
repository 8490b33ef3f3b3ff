"""What one browse, and one get by CorrelId, cost on a shallow queue and on a deep one."""

import random
import time

import qmgr
from bench.rig import BODY, NAME, daemon

SIZES = (10_000, 100_000)
_CALLS = 3_000


def browse_and_match(depth: int) -> tuple[float, float]:
    """Seconds a message. The browses are of the queue's far end, and the gets from all over it."""
    ids = [b"%024d" % number for number in range(depth)]
    with daemon(), qmgr.connect(NAME) as qm:
        qm.mqsc(f"DEFINE QLOCAL(Q) MAXDEPTH({depth})")
        queue = qm.open("Q")
        with queue.pipeline() as pipeline:
            for correl_id in ids:
                pipeline.put(BODY, correl_id=correl_id)

        # This also builds the index, which is paid for once.
        queue.get(correl_id=ids[-_CALLS - 1], options=qmgr.GetOption.BROWSE_FIRST)
        start = time.perf_counter()
        for _ in range(_CALLS):
            queue.get(options=qmgr.GetOption.BROWSE_NEXT)
        browsed = time.perf_counter() - start

        wanted = random.Random(0).sample(ids, _CALLS)
        start = time.perf_counter()
        for correl_id in wanted:
            queue.get(correl_id=correl_id)
        return browsed / _CALLS, (time.perf_counter() - start) / _CALLS
