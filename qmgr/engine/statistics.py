"""What has passed through a queue since its statistics were last reset."""

from msgspec import Struct

from qmgr.objects.kinds import LARGEST


class Statistics(Struct, gc=False):
    """A put or get counts when it is made, and still counts if it is backed out."""

    since: float
    high_depth: int = 0
    enqueued: int = 0
    dequeued: int = 0

    def parameters(self, now: float) -> list[tuple[int, int]]:
        """MQIA_TIME_SINCE_RESET, HIGH_Q_DEPTH, MSG_ENQ_COUNT and MSG_DEQ_COUNT, with values."""
        counts = max(0, int(now - self.since)), self.high_depth, self.enqueued, self.dequeued
        return list(enumerate((min(each, LARGEST) for each in counts), 35))
