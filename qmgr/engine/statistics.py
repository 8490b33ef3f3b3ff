"""What has passed through a queue since its statistics were last reset."""

from msgspec import Struct


class Statistics(Struct, gc=False):
    """A put or get counts when it is made, and still counts if it is backed out."""

    since: float
    high_depth: int = 0
    enqueued: int = 0
    dequeued: int = 0
